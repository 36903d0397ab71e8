import {
  type AgentDescription,
  type Backend,
  type Capability,
  type ConnectionState,
  parseJson,
  stringifyJson,
  type Tool,
} from "@proto/core";
import { createParser } from "eventsource-parser";

export interface Me {
  id: string;
  admin: boolean;
  approve: string[];
  gateway: { url: string; needsKey: boolean; protocols: string[] };
}

export interface Step {
  at: number;
  calls: number;
  errors: number;
  totalMs: number;
}

export interface Status {
  name: string;
  kind: Backend["kind"];
  protocol: string;
  capabilities: Capability[];
  state: ConnectionState | "resting";
  problem?: string;
  active: number;
  series: Step[];
}

export type Description = AgentDescription & { tools?: Tool[] };

/** A refusal by the gateway, as against a failure to reach it. */
export class Refusal extends Error {
  readonly code: string;

  constructor({ code, message }: { code: string; message: string }) {
    super(message);
    this.code = code;
  }
}

type Failure = { error: { code: string; message: string } };
type Options = { body?: object; signal?: AbortSignal };

const keyName = `proto-key:${location.pathname}`;
/** The gateway's own limit is on what it is sent, which it gives back a few levels further down. */
const limits = { jsonDepth: Number.POSITIVE_INFINITY };

/** The key lasts as long as the tab. No cookie holds it, so no other page can have it sent. */
export const key = {
  get: () => sessionStorage.getItem(keyName),
  set: (value: string) => sessionStorage.setItem(keyName, value),
  forget: () => sessionStorage.removeItem(keyName),
};

/** Joins path segments, each of which stays one whatever it holds. */
export const path = (...segments: string[]) => `/${segments.map(encodeURIComponent).join("/")}`;

export const messageOf = (error: unknown) =>
  error instanceof TypeError ? "The gateway cannot be reached." : (error as Error).message;

/** A GET, or with a body a POST. */
export async function request<Value>(route: string, options: Options = {}): Promise<Value> {
  return parse(await (await send(route, options)).text());
}

/** The same for server-sent events, which come in batches as they arrive. `EventSource` sends no key. */
export async function* stream<Event>(route: string, options: Options): AsyncGenerator<Event[]> {
  const { body } = await send(route, options);
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  const batch: Event[] = [];
  let failure: Failure | undefined;
  const parser = createParser({
    onEvent({ event, data }) {
      if (event === "error") failure = parse(data);
      else batch.push(parse(data));
    },
  });
  for (let chunk = await reader?.read(); chunk?.done === false; chunk = await reader?.read()) {
    parser.feed(chunk.value);
    if (batch.length > 0) yield batch.splice(0);
    if (failure) throw new Refusal(failure.error);
  }
}

async function send(route: string, { body, signal }: Options): Promise<Response> {
  const headers = new Headers(body && { "content-type": "application/json" });
  const held = key.get();
  if (held) headers.set("authorization", `Bearer ${held}`);
  const response = await fetch(`${location.pathname}/api${route}`, {
    headers,
    signal,
    ...(body && { method: "POST", body: stringifyJson(body) }),
  });
  if (response.ok) return response;
  // A proxy's error page is not JSON.
  const { error }: Partial<Failure> = await response.json().catch(() => ({}));
  const message = `The gateway answered with HTTP ${response.status}.`;
  throw new Refusal(error ?? { code: "unavailable", message });
}

const parse = <Value>(text: string) => parseJson(text, limits) as Value;
