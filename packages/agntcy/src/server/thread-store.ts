import { randomUUID } from "node:crypto";
import { type JsonObject, ProtoError, type Task } from "@proto/core";
import { uuid } from "../wire.js";
import type { Call } from "./call.js";
import { keyOf, listTasks } from "./run-store.js";

/** It is stored, so a later release must still read every field. */
export type Thread = {
  id: string;
  /** The same as `id`, unless a deleted thread had that, whose history must not come back. */
  conversationId: string;
  /** That of its first run. A conversation is with one agent. */
  agent?: string;
  metadata: JsonObject;
  createdAt: number;
  updatedAt: number;
};

const gone = "deleted";
const records = ({ tasks, caller }: Call) => tasks.records("agntcy/threads", caller.id);

export async function findThread(
  call: Call,
  given: string | undefined,
): Promise<Thread | undefined> {
  const id = uuid.safeParse(given).data;
  const stored = id && (await records(call).get(keyOf(call, id)));
  return stored === gone ? undefined : (stored as Thread | undefined);
}

/** The one that the path names. */
export async function readThread(call: Call): Promise<Thread> {
  const thread = await findThread(call, call.params.thread);
  if (!thread) throw new ProtoError("not_found", `There is no thread ${call.params.thread}.`);
  return thread;
}

/** The threads that `isWanted`, the most recently changed first. Only their ids are held at once. */
export async function* listThreads(
  call: Call,
  isWanted: (thread: Thread) => boolean,
): AsyncGenerator<Thread> {
  const found: Pick<Thread, "id" | "updatedAt">[] = [];
  for await (const [, stored] of records(call).scan(keyOf(call, ""))) {
    call.signal.throwIfAborted();
    const thread = stored as Thread | typeof gone;
    if (thread !== gone && isWanted(thread))
      found.push(call.holding.add({ id: thread.id, updatedAt: thread.updatedAt }));
  }
  for (const { id } of found.sort((a, b) => b.updatedAt - a.updatedAt)) {
    const thread = await findThread(call, id);
    if (thread) yield thread;
  }
}

/** A thread that is not stored yet. */
export async function newThread(
  call: Call,
  id: string,
  metadata: JsonObject = {},
): Promise<Thread> {
  const wasDeleted = (await records(call).get(keyOf(call, id))) === gone;
  const now = Date.now();
  return {
    id,
    conversationId: wasDeleted ? randomUUID() : id,
    metadata,
    createdAt: now,
    updatedAt: now,
  };
}

/** Writing it also keeps it from expiring. */
export async function saveThread(call: Call, thread: Thread): Promise<Thread> {
  const saved = { ...thread, updatedAt: Date.now() };
  await records(call).put(keyOf(call, thread.id), saved);
  return saved;
}

export function forgetThread(call: Call, { id }: Thread): Promise<void> {
  return records(call).put(keyOf(call, id), gone);
}

/** Makes a change after those that this server is already making to the thread. */
export function changing<T>(
  call: Call,
  id: string | undefined,
  change: () => Promise<T>,
): Promise<T> {
  return call.turns.take(keyOf(call, `${id}`.toLowerCase()), change);
}

/** The oldest first. */
export async function tasksOf(call: Call, { conversationId, agent }: Thread): Promise<Task[]> {
  const tasks: Task[] = [];
  for await (const task of listTasks(call, { conversationId, agent })) tasks.push(task);
  return tasks.sort((a, b) => a.createdAt - b.createdAt || a.updatedAt - b.updatedAt);
}
