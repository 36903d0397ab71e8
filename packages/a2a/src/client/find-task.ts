import { abortable, sleep } from "@proto/core";
import { backoffMs, objectsOf } from "@proto/core/internal";
import type { Frame } from "../wire.js";
import type { CallOptions, Remote } from "./remote.js";
import { taskIdOf } from "./task-reader.js";

/** Most agents have named their task by the first search. */
const searchSchedule = { firstMs: 125, maxMs: 20_000 };
const maxSearches = 8;

/** A message to which no reply has come. */
interface Unanswered {
  messageId: string;
  contextId?: string;
  firstFrame: Promise<Frame>;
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
  const named = firstFrame.then(taskIdOf);

  const search = async () => {
    for (let searches = 0; searches < maxSearches; searches++) {
      await sleep(backoffMs(searches, searchSchedule), signal, { ref: false });
      const query = { contextId, pageSize: 100, historyLength: 100 };
      const { tasks } = await remote.request("ListTasks", query, { ...options, signal });
      const task = objectsOf(tasks).find(({ history }) =>
        objectsOf(history).some((message) => message.messageId === messageId),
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
