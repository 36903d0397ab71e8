import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { type ErrorCode, ProtoError } from "@proto/core";
import { a2aCodes, wireErrorOf } from "../errors.js";
import type { Frame, WireTask } from "../wire.js";
import type { CallOptions, Remote } from "./remote.js";
import { withTimeLimit } from "./time-limit.js";

/** The pause after each try in a row that failed. After the last, the task is given up. */
const retryDelaysMs = [250, 750, 2000];
/** A stream that lasted this long worked, and was cut by something like a proxy's idle limit. */
const soundStreamMs = 5000;
const pollDelayMs = { first: 50, most: 2000 };
const maxRetryAfterMs = 60_000;
const getTaskTimeoutMs = 10_000;

const passing: ErrorCode[] = ["unavailable", "timeout", "rate_limited"];

/** Whether the task may be going on, although this call for it failed. */
export function isInterruption(thrown: unknown): boolean {
  const error = ProtoError.from(thrown);
  const code = wireErrorOf(error)?.code;
  return code === undefined ? passing.includes(error.code) : !isTaskLost(error);
}

export function isTaskLost(thrown: unknown): boolean {
  return wireErrorOf(ProtoError.from(thrown))?.code === a2aCodes.TASK_NOT_FOUND;
}

/**
 * The frames of a task that is under way, for as long as the reader wants them: by subscription, or
 * by polling where there is none. It never ends by itself, but throws once the task is out of reach.
 */
export async function* watch(
  remote: Remote,
  id: string,
  options: CallOptions,
): AsyncGenerator<Frame> {
  const { signal } = options;
  let canSubscribe = remote.canStream;
  let polls = 0;
  let failures = 0;
  let seen: unknown;

  for (;;) {
    let cause: ProtoError | undefined;
    let subscribedAt: number | undefined;
    try {
      const task = await readTask(remote, id, options);
      // A task that has moved on is alive, however soon its streams close.
      const progress = [task.status.state, task.status.message?.parts, task.artifacts];
      if (!isDeepStrictEqual(progress, seen)) failures = 0;
      seen = progress;
      yield { task };
      if (!canSubscribe) {
        failures = 0;
        await pause(polls++, signal);
        continue;
      }
      subscribedAt = performance.now();
      let hasSnapshot = false;
      for await (const frame of remote.stream("SubscribeToTask", { id }, options)) {
        // In 0.3 a subscription need not begin with the task, and then what came just before is lost.
        hasSnapshot ||= frame.task !== undefined;
        canSubscribe = hasSnapshot;
        if (!canSubscribe) break;
        yield frame;
      }
      if (!canSubscribe) continue;
    } catch (thrown) {
      signal?.throwIfAborted();
      if (!isInterruption(thrown)) throw thrown;
      cause = ProtoError.from(thrown);
      // The task has just ended, or this agent takes no subscriptions. Polling covers both.
      if (subscribedAt !== undefined && wireErrorOf(cause)) {
        canSubscribe = false;
        continue;
      }
    }
    if (subscribedAt !== undefined && performance.now() - subscribedAt > soundStreamMs)
      failures = 0;
    const delayMs = retryDelaysMs[failures++];
    if (delayMs === undefined) {
      const why = cause?.message ?? "Its stream keeps closing.";
      const message = `"${remote.name}" went away before finishing the task. ${why}`;
      throw new ProtoError("unavailable", message, { cause });
    }
    const askedMs = Math.min(cause?.retryAfterMs ?? 0, maxRetryAfterMs);
    await sleep(Math.max(delayMs, askedMs), undefined, { signal });
  }
}

/**
 * Resolves when a task has stopped waiting for authorization, which it may get without a message
 * from us (section 7.6). It polls, and outlasts outages, because a person may take hours.
 */
export async function leavesAuthRequired(
  remote: Remote,
  id: string,
  options: CallOptions,
): Promise<void> {
  for (let polls = 0; ; polls++) {
    await pause(polls, options.signal);
    const hasLeft = await readTask(remote, id, options).then(
      ({ status }) => status.state !== "TASK_STATE_AUTH_REQUIRED",
      isTaskLost,
    );
    if (hasLeft) return;
  }
}

function readTask(remote: Remote, id: string, options: CallOptions): Promise<WireTask> {
  const what = `Reading a task of "${remote.name}"`;
  const limit = { what, timeoutMs: getTaskTimeoutMs, signal: options.signal };
  return withTimeLimit(limit, (signal) => remote.getTask(id, { ...options, signal }));
}

function pause(polls: number, signal: AbortSignal | undefined): Promise<void> {
  const delayMs = Math.min(pollDelayMs.first * 1.5 ** polls, pollDelayMs.most);
  return sleep(delayMs, undefined, { signal });
}
