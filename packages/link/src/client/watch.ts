import { setTimeout as sleep } from "node:timers/promises";
import { type Context, type JsonObject, ProtoError, type ToolsetChange } from "@proto/core";
import { durationMs, noReply, validate } from "@proto/wire";
import { keepUnknown } from "../unknown-fields.js";
import * as schemas from "../wire.js";
import type { Remote } from "./remote.js";

type Listener = (change: ToolsetChange) => void;
type Subject = { uri?: string };

const maxDelayMs = 60_000;

/**
 * Watches a toolset, by a request that stays open and is made again whenever it ends. Resolves once
 * the server is listening. One that has no such method is taken never to change.
 */
export async function watch(
  remote: Remote,
  subject: Subject,
  listener: Listener,
  { signal }: Context,
) {
  const begin = () => subscribe(remote, subject, listener, signal);
  try {
    const { ended } = await begin();
    void keepUp(remote, ended, begin, () => missed(subject).forEach(listener), signal);
  } catch (error) {
    if (ProtoError.from(error).code !== "unsupported") throw error;
  }
}

/** Resolves when the server is listening, with a promise of when it no longer is. */
async function subscribe(remote: Remote, { uri }: Subject, listener: Listener, given: AbortSignal) {
  const { link } = await remote.shared(given);
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(noReply(remote.timeoutMs)), remote.timeoutMs);
  const signal = AbortSignal.any([given, late.signal]);
  return new Promise<{ ended: Promise<unknown> }>((resolve, reject) => {
    const notification = (method: string, { change }: JsonObject = {}) => {
      if (method === "proto.watching") resolve({ ended });
      if (method !== "proto.change") return;
      const parsed = validate(schemas.change, change, "change");
      listener(keepUnknown(parsed, change, remote.framing.protocol));
    };
    const params = { backend: remote.config.target, uri };
    const options = { target: remote.target, signal, related: { notification } };
    const ended: Promise<unknown> = link
      .request("proto.toolset.watch", params, options)
      .then(() => resolve({ ended }), reject);
  }).finally(() => clearTimeout(timer));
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
