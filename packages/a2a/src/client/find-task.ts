import { setTimeout as sleep } from "node:timers/promises";
import { abortable, type Logger, ProtoError } from "@proto/core";
import { objectsIn } from "../native.js";
import type { Frame } from "../wire.js";
import type { CallOptions, Remote } from "./remote.js";
import { taskIdOf } from "./task-reader.js";

/** The pause before each search. Most agents have named their task by the first. */
const searchDelaysMs = [100, 400, 1500, 5000, 20_000];

/** A message to which no reply has come. */
export interface Unanswered {
  messageId: string;
  contextId?: string;
  firstFrame: Promise<Frame | undefined>;
}

/**
 * The id of the task that a message began. An agent may hold its first frame back until it has
 * something to say, so the task is also looked for among those that the agent lists.
 */
export async function findTaskId(
  remote: Remote,
  { messageId, contextId, firstFrame }: Unanswered,
  options: CallOptions,
): Promise<string | undefined> {
  const found = new AbortController();
  const { signal } = found;
  const named = firstFrame.then((frame) => taskIdOf(frame ?? {}));

  const search = async () => {
    for (const delayMs of searchDelaysMs) {
      await sleep(delayMs, undefined, { signal, ref: false });
      const query = { contextId, pageSize: 100, historyLength: 100 };
      const { tasks } = await remote.request("ListTasks", query, { ...options, signal });
      const task = objectsIn(tasks).find(({ history }) =>
        objectsIn(history).some((message) => message.messageId === messageId),
      );
      if (task) return `${task.id}`;
    }
    return named;
  };

  try {
    return await abortable(Promise.race([named, search().catch(() => named)]), options.signal);
  } finally {
    found.abort();
  }
}

export function warnUncancelled(logger: Logger, backend: string, error: unknown): void {
  logger.warn({ backend }, `A task could not be cancelled: ${ProtoError.from(error).message}`);
}
