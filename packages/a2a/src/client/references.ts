import type { Message } from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { kept } from "../native.js";
import type { Warn } from "../to-wire.js";

/**
 * The message with its references under the ids that `backend` knows. A server in front of us has
 * said in `$references` where the caller's own tasks ran. Without one, the ids are the backend's.
 */
export function withBackendIds(message: Message, backend: string, warn: Warn): Message {
  const { $references, referenceTaskIds: ours, ...rest } = kept(message);
  if (!$references || !Array.isArray(ours)) return message;
  const theirs = ours.flatMap((id) => {
    const origin = objectOf(objectOf($references)[`${id}`]);
    if (origin.backend === backend && origin.taskId) return [origin.taskId];
    const problem = `The reference to task ${id} was left out: this agent ran no such task for you.`;
    warn({ feature: "referenceTaskIds", message: problem });
    return [];
  });
  const a2a = { ...rest, referenceTaskIds: theirs.length > 0 ? theirs : undefined };
  return { ...message, native: { a2a } };
}
