import {
  type AgentDescription,
  type Backend,
  type Capability,
  parseJson,
  stringifyJson,
  type Tool,
} from "@proto/core";
import { createParser } from "eventsource-parser";
import { holdConnection } from "./connections.js";
import { key } from "./key.js";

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
  health: "unchecked" | "working" | "failing";
  seenAt?: number;
  rest?: { until: number };
  problem?: string;
  lastLines?: string[];
  isChecking: boolean;
  check?: { result: "ok" | "unproven" | "failed"; detail: string; at: number };
  active: number;
  series: Step[];
}

export interface ConfigStatus {
  rejected?: { message: string; at: number };
  needRestart?: { keys: string[]; at: number };
}

export type ListedTool = Tool & { needsApproval?: boolean };

export type Description = AgentDescription & { tools?: ListedTool[] };

/** A refusal by the gateway, as against a failure to reach it. */
export class Refusal extends Error {
  readonly code: string;

  constructor({ code, message }: { code: string; message: string }) {
    super(message);
    this.code = code;
  }
}

export const isKeyRefused = (error: unknown) =>
  error instanceof Refusal && error.code === "unauthenticated";

type Failure = { error: { code: string; message: string } };

interface Options {
  body?: object;
  /** By default GET, or with a body POST. */
  method?: "DELETE";
  signal?: AbortSignal;
  /** How long the gateway may be silent. */
  timeoutMs?: number;
  /** A key to try in place of the one that is held. */
  key?: string;
}

const usualTimeoutMs = 8000;
/** The gateway sends a comment on a stream that is quiet, every 15 s. */
const streamTimeoutMs = 40_000;
/** The gateway's own limit is on what it is sent, which it gives back a few levels further down. */
const limits = { jsonDepth: Number.POSITIVE_INFINITY };

export const messageOf = (error: unknown) =>
  error instanceof TypeError ? "The gateway cannot be reached." : (error as Error).message;

export async function request<Value>(route: string, options: Options = {}): Promise<Value> {
  let text = "";
  for await (const piece of read(route, options)) text += piece;
  return parse(text);
}

/** Server-sent events, in batches as they arrive. `EventSource` sends no key. */
export async function* stream<Event>(route: string, options: Options): AsyncGenerator<Event[]> {
  const batch: Event[] = [];
  let failure: Failure | undefined;
  const parser = createParser({
    onEvent({ event, data }) {
      if (event === "error") failure = parse(data);
      else batch.push(parse(data));
    },
  });
  for await (const piece of read(route, { timeoutMs: streamTimeoutMs, ...options })) {
    parser.feed(piece);
    if (batch.length > 0) yield batch.splice(0);
    if (failure) throw new Refusal(failure.error);
  }
}

/** The text of a reply, as it arrives. */
async function* read(route: string, options: Options): AsyncGenerator<string> {
  const { timeoutMs = usualTimeoutMs } = options;
  const release = timeoutMs > usualTimeoutMs ? await holdConnection() : undefined;
  const silence = new AbortController();
  const signal = AbortSignal.any([silence.signal, ...(options.signal ? [options.signal] : [])]);
  const inTime = <Value>(work: Promise<Value>) => {
    const late = () =>
      silence.abort(new Error(`The gateway gave no answer in ${timeoutMs / 1000} s.`));
    const timer = setTimeout(late, timeoutMs);
    return work.finally(() => clearTimeout(timer));
  };
  try {
    const { body } = await inTime(send(route, { ...options, signal }));
    if (!body) return;
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    for (let piece = await inTime(reader.read()); !piece.done; piece = await inTime(reader.read()))
      yield piece.value;
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    silence.abort();
    release?.();
  }
}

async function send(route: string, { body, method, signal, ...options }: Options) {
  const headers = new Headers(body && { "content-type": "application/json" });
  const sent = options.key ?? key.get();
  if (sent) headers.set("authorization", `Bearer ${sent}`);
  const response = await fetch(`${location.pathname}/api${route}`, {
    method: method ?? (body ? "POST" : "GET"),
    headers,
    body: body && stringifyJson(body),
    signal,
    // Through its cache, a browser makes the tabs that ask for one address wait for each other.
    cache: "no-store",
  });
  if (response.ok) {
    if (!response.headers.get("content-type")?.includes("html")) return response;
    throw new Error("Something other than the gateway answered, such as a proxy's login page.");
  }
  // A proxy's error page is not JSON.
  const { error }: Partial<Failure> = await response.json().catch(() => ({}));
  if (!error?.code) throw new Error(`The gateway's address answered with HTTP ${response.status}.`);
  throw new Refusal(error);
}

export const parse = <Value>(text: string) => parseJson(text, limits) as Value;
