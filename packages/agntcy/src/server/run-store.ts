import {
  type Caller,
  isFinished,
  type JsonObject,
  ProtoError,
  stringifyJson,
  type Task,
  type TaskQuery,
  waitingFor,
} from "@proto/core";
import { type RunStatus, uuid } from "../wire.js";
import { type Reader, type Run, statusOf, toRun } from "./run.js";

/** The caller without admin rights: here even an operator sees only its own runs. */
const owner = ({ caller }: Reader): Caller => ({ id: caller.id });

export const keyOf = ({ caller }: Reader, id: string): string =>
  `${stringifyJson(caller.id)}/${id}`;

/** A task cannot be deleted before its time, so a run that was is listed here. */
const deleted = ({ tasks, caller }: Reader) => tasks.records("agntcy/deleted", caller.id);

export function noRun(id: string | undefined): ProtoError {
  return new ProtoError("not_found", `There is no run ${id} here.`);
}

async function eventAfter(reader: Reader, id: string, after: number) {
  const range = { after, upTo: after + 1 };
  for await (const event of reader.tasks.follow(id, owner(reader), range)) return event;
  throw noRun(id);
}

export async function withMessage(reader: Reader, task: Task): Promise<Run> {
  const first = await eventAfter(reader, task.id, 0);
  if (first.type !== "message") throw noRun(task.id);
  return { task, message: first.message };
}

export async function isDeleted(reader: Reader, { id }: Task): Promise<boolean> {
  return (await deleted(reader).get(keyOf(reader, id))) !== undefined;
}

/** Nothing if it was deleted. */
export async function runOf(reader: Reader, task: Task): Promise<Run | undefined> {
  return (await isDeleted(reader, task)) ? undefined : withMessage(reader, task);
}

export async function readRun(reader: Reader, given: string | undefined): Promise<Run> {
  const id = uuid.safeParse(given).data;
  const run = id && (await runOf(reader, await reader.tasks.get(id, owner(reader))));
  if (!run) throw noRun(given);
  return run;
}

export async function deleteRun(reader: Reader, task: Task): Promise<void> {
  if (!isFinished(task.state)) await reader.tasks.cancel(task.id, reader.caller);
  await deleted(reader).put(keyOf(reader, task.id), true);
}

/** The caller's tasks, the most recently changed first. */
export async function* listTasks(reader: Reader, query: TaskQuery): AsyncGenerator<Task> {
  let cursor: string | undefined;
  do {
    const page = await reader.tasks.list({ ...query, cursor, limit: 100 }, owner(reader));
    yield* page.tasks;
    cursor = page.next;
  } while (cursor);
}

/** Only its ending tells whether a task that failed had timed out. */
export async function readStatus(reader: Reader, task: Task): Promise<RunStatus> {
  if (!isFinished(task.state)) return statusOf(waitingFor(task));
  const last =
    task.state === "failed" ? await eventAfter(reader, task.id, task.seq - 1) : undefined;
  return statusOf({ ending: last?.type === "end" ? last : { type: "end", outcome: task.state } });
}

export async function showRun(reader: Reader, run: Run): Promise<JsonObject> {
  return toRun(run, await readStatus(reader, run.task));
}
