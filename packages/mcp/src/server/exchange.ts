import type { Caller, Json, JsonObject, ProtoError } from "@proto/core";
import type { RpcId } from "@proto/wire";
import { missingCapability } from "../errors.js";
import { at, logLevels, modern } from "../wire.js";
import type { Session } from "./session.js";

/** What a client said of itself: once in a legacy handshake, or in each modern request. */
export interface Client {
  revision: string;
  capabilities: JsonObject;
  /** The least severe log line that it wants. */
  logLevel?: string;
  /** What a client without a session calls itself. */
  name?: string;
  session?: Session;
}

/** A way to send a client messages. */
export interface Channel {
  notify(method: string, params?: JsonObject): void;
  /** For legacy clients only: a modern one is asked through an input round. */
  request(method: string, params: JsonObject | undefined, signal: AbortSignal): Promise<Json>;
}

/** One request on the wire and the way back to its sender, whichever transport carries them. */
export interface Exchange extends Channel {
  readonly caller: Caller;
  /** The one backend that is served here. Without it, all are. */
  readonly backend: string | undefined;
  /** By `performance.now()`. */
  readonly startedAt: number;
  /** Whether anything but the reply can reach the client. */
  readonly canStream: boolean;
  /** There only over HTTP. */
  header?(name: string): string | undefined;
  /** Keeps the request counted against its caller's memory, until what this returns is called. */
  retain(): () => void;
  /** Says that the response only reports what happens, and so ends with its caller's token. */
  subscribed?(): void;
  /** Takes one listener, which is called if the request is stopped before its reply. */
  onAbort(listener: (reason: ProtoError) => void): void;
}

/** A request, and all that a method needs to know of it. */
export interface Invocation {
  id: RpcId;
  method: string;
  params: JsonObject;
  client: Client;
  exchange: Exchange;
}

/** Throws unless the client has declared that it takes this request. */
export function checkTakes({ capabilities }: Client, method: string, params?: JsonObject): void {
  const [family = ""] = method.split("/", 1);
  const [feature] = [params?.mode === "url" && "url", params?.tools && "tools"].filter(Boolean);
  const path = typeof feature === "string" ? [family, feature] : [family];
  if (method === "ping" || at(capabilities, ...path)) return;
  const required = path.reduceRight((inner: JsonObject, key) => ({ [key]: inner }), {});
  throw missingCapability(required, `"${method}"`);
}

/** Whether a notification is for this client. A modern one gets log lines only by asking. */
export function wants(
  { revision, logLevel }: Client,
  method: string,
  params?: JsonObject,
): boolean {
  if (method === "notifications/elicitation/complete") return revision < modern;
  if (method !== "notifications/message") return true;
  if (logLevel === undefined) return revision < modern;
  const rank = (level: unknown) => (logLevels as readonly unknown[]).indexOf(level);
  return rank(params?.level) >= rank(logLevel);
}
