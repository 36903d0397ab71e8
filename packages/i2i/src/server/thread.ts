import { type Caller, ProtoError, type TaskEvent, type Tasks } from "@proto/core";
import type { Address } from "../wire/address.js";
import type { Bottle } from "../wire/bottle.js";
import { keptIn } from "../wire/content.js";
import { automaticReply, names, says } from "../wire/extensions.js";

/** A task as a reply chain. Its log's first event says all of this, so any process can write to it. */
export interface Thread {
  taskId: string;
  request: Pick<Bottle, "from" | "to" | "id">;
  agent: Address;
  wantsStream: boolean;
}

export async function threadOf(tasks: Tasks, taskId: string, caller: Caller): Promise<Thread> {
  const first = await eventOf(tasks, taskId, caller, 1);
  const request = first?.type === "message" && keptIn(first.message);
  if (!request) throw new ProtoError("not_found", `Task ${taskId} was not begun by a bottle.`);
  const wantsStream = says(request, names.stream);
  const { from, to, id } = request;
  return { taskId, request: { from, to, id }, agent: `agent:${first.message.target}`, wantsStream };
}

/** `seq` must not be past the end of the log. */
export async function eventOf(
  tasks: Tasks,
  taskId: string,
  caller: Caller,
  seq: number,
): Promise<TaskEvent | undefined> {
  for await (const event of tasks.follow(taskId, caller, { after: seq - 1, upTo: seq }))
    return event;
  return undefined;
}

/** The bottle for event `seq`. Its id names both, so it is the same whoever writes it, and whenever. */
export function threadBottle(
  thread: Omit<Thread, "wantsStream">,
  seq: number,
  state: string,
  fields: Partial<Bottle>,
): Bottle {
  const { taskId, request, agent } = thread;
  return automaticReply(request, agent, {
    ...fields,
    id: `${taskId}.${seq}`,
    headers: [[names.taskId, taskId], [names.taskState, state], ...(fields.headers ?? [])],
  });
}

/** The event that one of our ids names. */
export function eventNamedBy(id: string): { taskId: string; seq: number } | undefined {
  const [, taskId, seq] = /^([\da-f-]{36})\.([1-9]\d{0,9})$/.exec(id) ?? [];
  return taskId === undefined ? undefined : { taskId, seq: Number(seq) };
}
