import { type Json, ProtoError } from "@proto/core";
import { type HttpCall, replyError } from "@proto/wire";
import { isLoopback, retryAfterOf } from "@proto/wire/internal";
import type { OAuthSettings } from "../../config.js";
import type { Http } from "../transport/transport.js";

/** An MCP server as OAuth sees it. */
export interface Resource {
  name: string;
  url: URL;
  settings: OAuthSettings;
  /** Sends the configured headers, and so is only for the server's own origin. */
  http: Http;
  elsewhere: Http;
}

export const exchangeMs = 15_000;

/** One request of the OAuth machinery. `json` is absent if the body is not JSON. */
export async function exchange(
  resource: Resource,
  url: string,
  call: HttpCall = {},
): Promise<{ status: number; json?: Json }> {
  const http = new URL(url).origin === resource.url.origin ? resource.http : resource.elsewhere;
  const timeout = AbortSignal.timeout(exchangeMs);
  const signal = AbortSignal.any([timeout, call.signal ?? timeout]);
  try {
    const headers = { accept: "application/json", ...call.headers };
    const reply = await http.request(url, { ...call, headers, signal });
    const isBusy = reply.status >= 429 && retryAfterOf(reply) !== undefined;
    if (isBusy) throw replyError(reply, resource.name).with({ dispatched: false });
    return { status: reply.status, json: parse(await reply.text()) };
  } catch (thrown) {
    call.signal?.throwIfAborted();
    if (ProtoError.from(thrown).retryAfterMs !== undefined) throw thrown;
    // A new error, since the MCP request that this was for has not been dispatched.
    const why = timeout.aborted ? "It did not answer." : ProtoError.from(thrown).message;
    throw failure(resource, `failed at ${new URL(url).origin}: ${why}`, "unavailable");
  }
}

/** Returns an address that a server gave us, if secrets may be sent there. */
export function secure(resource: Resource, url: string): string {
  const { protocol, hostname = "" } = URL.canParse(url) ? new URL(url) : ({} as Partial<URL>);
  // A remote server has no business with the ports of this machine.
  const isAllowed = isLoopback(hostname)
    ? isLoopback(resource.url.hostname) && (protocol === "http:" || protocol === "https:")
    : protocol === "https:";
  if (isAllowed) return url;
  throw failure(resource, `names ${quote(url)}, which is not a remote https URL.`);
}

export function failure(
  { name }: Resource,
  what: string,
  code: ProtoError["code"] = "backend_failed",
) {
  return new ProtoError(code, `The OAuth of "${name}" ${what}`);
}

/** A server's text, made fit for a message of one line. */
export function quote(text: string): string {
  return JSON.stringify(text.slice(0, 200));
}

/** Many servers write `null` for what they should leave out. */
function parse(text: string): Json | undefined {
  try {
    return JSON.parse(text, (_key, value) => value ?? undefined);
  } catch {
    return undefined;
  }
}
