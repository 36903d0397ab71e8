import type { Caller, Ending, JsonObject, Message, Task, Tasks, Waiting } from "@proto/core";
import { endingStatus } from "../errors.js";
import { originalInput } from "../from-wire.js";
import { agentId, ignore, timeOf, toCreation } from "../to-wire.js";
import type { RunStatus } from "../wire.js";

/** The task store, and the caller on whose behalf it is read. */
export type Reader = { tasks: Tasks; caller: Caller };

/** A task, with the message that began it. That holds the request, so a run needs no record of its own. */
export type Run = { task: Task; message: Message };

export function threadOf({ message }: Run): string | undefined {
  const id = message.native?.agntcy?.$thread;
  return typeof id === "string" ? id : undefined;
}

/** A run that waits for an operator has no question for its caller, and so is pending. */
export function statusOf({ question, ending }: Waiting & { ending?: Ending }): RunStatus {
  if (ending) return endingStatus(ending);
  return question ? "interrupted" : "pending";
}

export function toRun(run: Run, status: RunStatus, updatedAt = run.task.updatedAt): JsonObject {
  const { task, message } = run;
  return {
    run_id: task.id,
    thread_id: threadOf(run),
    agent_id: agentId(task.agent),
    created_at: timeOf(task.createdAt),
    updated_at: timeOf(updatedAt),
    status,
    creation: toCreation(message, originalInput(message), ignore),
  };
}
