import { setTimeout as sleep } from "node:timers/promises";
import { type Context, type JsonObject, ProtoError, type ToolsetChange } from "@proto/core";
import { durationMs, validate } from "@proto/wire";
import { noReply } from "../link.js";
import * as schemas from "../schemas.js";
import { keepUnknown } from "../unknown.js";
import type { Remote } from "./remote.js";

type Listener = (change: ToolsetChange) => void;
type Subject = { uri?: string };

const maxDelayMs = 60_000;

/** A toolset's watches. Each is a request that stays open, and is made again whenever it ends. */
export class Watches {
  /** What hears each open request's notifications, by its id. */
  readonly #open = new Map<unknown, (method: string, params: JsonObject) => void>();

  hear(method: string, params: JsonObject): void {
    this.#open.get(params.requestId)?.(method, params);
  }

  /** The connection has closed, and the next will use the same ids. */
  forget(): void {
    this.#open.clear();
  }

  /** Resolves once the server is listening. One that has no such method is taken never to change. */
  async start(remote: Remote, subject: Subject, listener: Listener, { signal }: Context) {
    const begin = () => this.#begin(remote, subject, listener, signal);
    try {
      const { ended } = await begin();
      void keepUp(remote, ended, begin, () => missed(subject).forEach(listener), signal);
    } catch (error) {
      if (ProtoError.from(error).code !== "unsupported") throw error;
    }
  }

  async #begin(remote: Remote, { uri }: Subject, listener: Listener, given: AbortSignal) {
    const { link } = await remote.shared(given);
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(noReply(remote.timeoutMs)), remote.timeoutMs);
    const signal = AbortSignal.any([given, late.signal]);
    return new Promise<{ ended: Promise<unknown> }>((resolve, reject) => {
      let id: number | undefined;
      const hear = (method: string, { change }: JsonObject) => {
        if (method === "proto.watching") resolve({ ended });
        if (method !== "proto.change") return;
        const parsed = validate(schemas.change, change, "change");
        listener(keepUnknown(parsed, change, remote.framing.protocol));
      };
      const onId = (given: number) => {
        id = given;
        this.#open.set(id, hear);
      };
      const params = { backend: remote.config.target, uri };
      const ended: Promise<unknown> = link
        .request("proto.toolset.watch", params, { target: remote.target, signal, onId })
        .then(() => resolve({ ended }), reject)
        .finally(() => link.socket.closed || this.#open.delete(id));
    }).finally(() => clearTimeout(timer));
  }
}

/** Watches again each time that a watch ends, and then reports that anything may have changed. */
async function keepUp(
  remote: Remote,
  first: Promise<unknown>,
  begin: () => Promise<{ ended: Promise<unknown> }>,
  restarted: () => void,
  signal: AbortSignal,
): Promise<void> {
  const firstDelayMs = durationMs(remote.config.reconnect?.delay ?? "1s");
  await first;
  for (let failures = 0; !signal.aborted && remote.state !== "closed"; ) {
    try {
      const delayMs = Math.min(firstDelayMs * 2 ** failures, maxDelayMs);
      await sleep(delayMs, undefined, { signal, ref: false });
      const { ended } = await begin();
      failures = 0;
      restarted();
      await ended;
    } catch {
      failures++;
    }
  }
}

function missed({ uri }: Subject): ToolsetChange[] {
  if (uri !== undefined) return [{ type: "resource", uri }];
  return (["tools", "resources", "prompts"] as const).map((list) => ({ type: "list", list }));
}
