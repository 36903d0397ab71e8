import { Backoff, type Context, hasCode, type JsonObject, type ToolsetChange } from "@proto/core";
import { validate } from "@proto/wire";
import { noReply } from "@proto/wire/internal";
import { keepUnknown } from "../unknown-fields.js";
import * as wire from "../wire.js";
import type { Remote } from "./remote.js";

type Listener = (change: ToolsetChange) => void;
type Subject = { uri?: string };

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
  try {
    const { ended } = await subscribe(remote, subject, listener, signal);
    void ended.then(() => resubscribe(remote, subject, listener, signal));
  } catch (error) {
    if (!hasCode(error, "unsupported")) throw error;
  }
}

/** Subscribes again each time that a watch ends, and then reports that anything may have changed. */
async function resubscribe(
  remote: Remote,
  subject: Subject,
  listener: Listener,
  given: AbortSignal,
) {
  const signal = AbortSignal.any([given, remote.closed]);
  const { firstMs = 1000, maxMs } = remote.reconnect;
  const backoff = new Backoff({ firstMs, maxMs, ref: false });
  while (!signal.aborted) {
    try {
      await backoff.wait({}, signal);
      const { ended } = await subscribe(remote, subject, listener, signal);
      backoff.reset();
      for (const change of missed(subject)) listener(change);
      await ended;
    } catch {
      // Nobody waits for a watch, so it is tried for as long as it is wanted.
    }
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
      const parsed = validate(wire.change, change, "change");
      listener(keepUnknown(parsed, change, remote.framing.protocol));
    };
    const params = { backend: remote.config.target, uri };
    const options = { target: remote.target, signal, related: { notification } };
    const ended: Promise<unknown> = link
      .request("proto.toolset.watch", params, options)
      .then(() => resolve({ ended }), reject);
  }).finally(() => clearTimeout(timer));
}

function missed({ uri }: Subject): ToolsetChange[] {
  if (uri !== undefined) return [{ type: "resource", uri }];
  return (["tools", "resources", "prompts"] as const).map((list) => ({ type: "list", list }));
}
