import { type HttpResponse, hasCode, type JsonObject, onAbort, ProtoError } from "@proto/core";
import * as z from "zod";
import { fromResume } from "../from-wire.js";
import { agentId } from "../to-wire.js";
import { json, object, runStatus, uuid } from "../wire.js";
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
import { type Run, threadOf, toRun } from "./run.js";
import {
  deleteRun,
  isDeleted,
  listTasks,
  noRun,
  readRun,
  readStatus,
  runOf,
  showRun,
  withMessage,
} from "./run-store.js";
import { RunView, viewTypes } from "./run-view.js";
import { noRollback, startRun } from "./start.js";
import { streamRun } from "./stream.js";
import { readThread, tasksOf } from "./thread-store.js";

/** The run that the path names, which has to be on the thread that it names, or else on none. */
async function inPath(call: Call): Promise<Run> {
  const thread = call.params.thread === undefined ? undefined : await readThread(call);
  const run = await readRun(call, call.params.run);
  const isThere = thread ? run.task.conversationId === thread.conversationId : !threadOf(run);
  if (!isThere) throw noRun(call.params.run);
  return call.holding.add(run);
}

/** Cancels the run if its creator leaves, unless that asked otherwise. Returns what ends the watch. */
function watchCreator({ tasks, caller, signal, logger }: Call, { task, message }: Run) {
  const isWatched = message.native?.agntcy?.on_disconnect !== "continue";
  const report = (error: unknown) =>
    logger.warn(
      { task: task.id },
      `A run could not be cancelled: ${ProtoError.from(error).message}`,
    );
  return onAbort(signal, () => {
    // A connection that we drop ourselves says nothing of what the caller wants.
    if (isWatched && hasCode(signal.reason, "cancelled"))
      tasks.cancel(task.id, caller).catch(report);
  });
}

/** Only its creator is told that a run waits for an operator. A later wait goes on waiting. */
async function waitFor(call: Call, run: Run, isCreator: boolean): Promise<HttpResponse> {
  const { tasks, caller, signal } = call;
  const view = await RunView.read(call, run);
  const hasStopped = () => view.status !== "pending" || (isCreator && view.open !== undefined);
  if (!hasStopped()) {
    const range = { after: view.seq, types: viewTypes, signal };
    for await (const event of tasks.follow(run.task.id, caller, range)) {
      view.apply(event);
      if (hasStopped()) break;
    }
    if (!hasStopped()) throw signal.reason;
  }
  return ok({ run: view.snapshot(), output: await view.output() });
}

const cancelSchema = z.object({ action: z.enum(["interrupt", "rollback"]).optional() });
const searchSchema = pageSchema.extend({
  agent_id: uuid.nullish(),
  status: runStatus.nullish(),
  metadata: object.nullish(),
});

export const runs = {
  create: async (call) => ok(await showRun(call, await startRun(call))),
  async createAndWait(call) {
    const run = await startRun(call);
    const release = watchCreator(call, run);
    try {
      return await waitFor(call, run, true);
    } finally {
      release();
    }
  },
  async createAndStream(call) {
    const run = await startRun(call);
    return streamRun(call, run, 0, watchCreator(call, run));
  },
  get: async (call) => ok(await showRun(call, await inPath(call))),
  wait: async (call) => waitFor(call, await inPath(call), false),
  async stream(call) {
    const run = await inPath(call);
    const last = /^\d{1,15}/.exec(call.request.header("last-event-id") ?? "");
    return streamRun(call, run, last ? Number(last[0]) : run.task.seq);
  },
  async resume(call) {
    const payload = await readBody(call, json);
    const run = await inPath(call);
    const { id, question } = run.task;
    if (!question) throw new ProtoError("conflict", `Run ${id} is not interrupted.`);
    const reply = {
      questionId: question.id,
      answer: fromResume(question, payload),
      attended: false,
    };
    return ok(
      await showRun(call, { ...run, task: await call.tasks.answer(id, call.caller, reply) }),
    );
  },
  async cancel(call) {
    const { action } = readQuery(call, cancelSchema);
    const { task } = await inPath(call);
    if (action === "rollback") throw noRollback();
    await call.tasks.cancel(task.id, call.caller);
    return noContent;
  },
  async delete(call) {
    await deleteRun(call, (await inPath(call)).task);
    return noContent;
  },
  async listRuns(call) {
    const page = readQuery(call, pageSchema);
    const tasks = await tasksOf(call, await readThread(call));
    async function* kept() {
      for (const task of tasks.reverse()) if (!(await isDeleted(call, task))) yield task;
    }
    const rows: JsonObject[] = [];
    for (const task of await pageOf(call, kept(), page))
      rows.push(call.holding.add(await showRun(call, await withMessage(call, task))));
    return ok(rows);
  },
  async searchRuns(call) {
    const { agent_id, status, metadata, ...page } = await readBody(call, searchSchema);
    async function* found() {
      for await (const task of listTasks(call, {})) {
        call.signal.throwIfAborted();
        if (agent_id && agentId(task.agent) !== agent_id) continue;
        const own = await readStatus(call, task);
        const run = own === (status ?? own) && (await runOf(call, task));
        if (run && !threadOf(run) && hasMetadata(run.message.metadata, metadata))
          yield toRun(run, own);
      }
    }
    return ok(await pageOf(call, found(), page));
  },
} satisfies Record<string, Handler>;
