import { randomUUID } from "node:crypto";
import {
  isFinished,
  type Json,
  type JsonObject,
  ProtoError,
  type Task,
  waitingFor,
} from "@proto/core";
import { weigh } from "@proto/core/internal";
import * as z from "zod";
import { messagesIn } from "../from-wire.js";
import { ignore, timeOf, toContent } from "../to-wire.js";
import { json, object, uuid } from "../wire.js";
import {
  type Call,
  type Handler,
  hasMetadata,
  noContent,
  ok,
  pageOf,
  pageSchema,
  readBody,
  readQuery,
} from "./call.js";
import { deleteRun, runOf } from "./run-store.js";
import { RunView } from "./run-view.js";
import {
  changing,
  findThread,
  forgetThread,
  listThreads,
  newThread,
  readThread,
  saveThread,
  type Thread,
  tasksOf,
} from "./thread-store.js";

const threadStatus = z.enum(["idle", "busy", "interrupted", "error"]);

function threadStatusOf(tasks: Task[]): z.infer<typeof threadStatus> {
  if (tasks.some((task) => waitingFor(task).question)) return "interrupted";
  if (tasks.some(({ state }) => !isFinished(state))) return "busy";
  return ["failed", "rejected"].includes(tasks.at(-1)?.state ?? "") ? "error" : "idle";
}

function summary(thread: Thread, tasks: Task[]): JsonObject {
  const updatedAt = tasks.reduce(
    (latest, task) => Math.max(latest, task.updatedAt),
    thread.updatedAt,
  );
  return {
    thread_id: thread.id,
    created_at: timeOf(thread.createdAt),
    updated_at: timeOf(updatedAt),
    metadata: thread.metadata,
    status: threadStatusOf(tasks),
  };
}

/** What each run said and was told, from its log. */
async function turnsOf(call: Call, tasks: Task[]) {
  const turns: { task: Task; values?: Json; messages: JsonObject[] }[] = [];
  for (const task of tasks) {
    const run = await runOf(call, task);
    if (!run) continue;
    const { values, messages } = await (await RunView.read(call, run)).result();
    const asked = { role: "user", content: toContent(run.message.parts, ignore) };
    const said = call.holding.add([asked, ...(messagesIn(messages) ?? [])]);
    turns.push({ task, values, messages: said });
  }
  return turns;
}

async function show(call: Call, thread: Thread) {
  call.holding.add(thread);
  const tasks = await tasksOf(call, thread);
  const turns = await turnsOf(call, tasks);
  const messages = turns.flatMap((turn) => turn.messages);
  return ok({ ...summary(thread, tasks), values: turns.at(-1)?.values, messages });
}

function stateIsTheAgents(what: string): ProtoError {
  return new ProtoError(
    "unsupported",
    `A thread's state is kept by its agent, so it cannot be ${what}.`,
  );
}

const createSchema = z.object({
  thread_id: uuid.nullish(),
  metadata: object.nullish(),
  if_exists: z.enum(["raise", "do_nothing"]).nullish(),
});

export const createThread: Handler = async (call) => {
  const { thread_id, metadata, if_exists } = await readBody(call, createSchema);
  const id = thread_id ?? randomUUID();
  return changing(call, id, async () => {
    const earlier = await findThread(call, id);
    if (earlier && if_exists !== "do_nothing")
      throw new ProtoError("conflict", `The thread ${id} exists already.`);
    return show(
      call,
      earlier ?? (await saveThread(call, await newThread(call, id, metadata ?? {}))),
    );
  });
};

const searchSchema = pageSchema.extend({
  metadata: object.nullish(),
  values: object.nullish(),
  status: threadStatus.nullish(),
});

export const searchThreads: Handler = async (call) => {
  const { metadata, values, status, ...page } = await readBody(call, searchSchema);
  if (Object.keys(values ?? {}).length > 0) throw stateIsTheAgents("searched by values");
  async function* found() {
    for await (const thread of listThreads(call, (one) => hasMetadata(one.metadata, metadata))) {
      const shown = summary(thread, await tasksOf(call, thread));
      if (!status || shown.status === status) yield shown;
    }
  }
  return ok(await pageOf(call, found(), page));
};

export const getThread: Handler = async (call) => show(call, await readThread(call));

const patchSchema = z.object({
  metadata: object.nullish(),
  checkpoint: json.optional(),
  values: json.optional(),
  messages: json.optional(),
});

export const patchThread: Handler = async (call) => {
  const { metadata, ...state } = await readBody(call, patchSchema);
  return changing(call, call.params.thread, async () => {
    const thread = await readThread(call);
    if (Object.values(state).some((value) => value != null)) throw stateIsTheAgents("changed");
    // Patches add up, and a thread that is too large to show must not be stored.
    const merged = { ...thread.metadata, ...metadata };
    if (weigh(merged) > call.limits.messageBytes)
      throw new ProtoError("too_large", "A thread's metadata must fit in limits.messageBytes.");
    return show(call, await saveThread(call, { ...thread, metadata: merged }));
  });
};

export const deleteThread: Handler = (call) =>
  changing(call, call.params.thread, async () => {
    const thread = await readThread(call);
    // The last first, or a run that is queued would start when the one before it is cancelled.
    for (const task of (await tasksOf(call, thread)).reverse()) await deleteRun(call, task);
    await forgetThread(call, thread);
    return noContent;
  });

export const copyThread: Handler = async (call) => {
  const thread = await readThread(call);
  if ((await tasksOf(call, thread)).length > 0) throw stateIsTheAgents("copied after a run");
  return show(call, await saveThread(call, await newThread(call, randomUUID(), thread.metadata)));
};

const historySchema = pageSchema.extend({ before: uuid.optional() });

/** Each finished run is a checkpoint of the same id. The latest comes first. */
export const getHistory: Handler = async (call) => {
  const { limit, before } = readQuery(call, historySchema);
  const tasks = (await tasksOf(call, await readThread(call))).filter(({ state }) =>
    isFinished(state),
  );
  const end = before ? tasks.findIndex(({ id }) => id === before) : tasks.length;
  if (end === -1) throw new ProtoError("not_found", `There is no checkpoint ${before}.`);
  const turns = await turnsOf(call, tasks.slice(0, end));
  const latest = [...turns.entries()].slice(-limit).reverse();
  return ok(
    // Each repeats the messages before it, so the reply is larger than what it is made of.
    latest.map(([index, { task, values }]) =>
      call.holding.add({
        checkpoint: { checkpoint_id: task.id },
        values: values ?? {},
        messages: turns.slice(0, index + 1).flatMap(({ messages }) => messages),
      }),
    ),
  );
};
