import {
  asAgent,
  createMessage,
  isFinished,
  isJsonObject,
  type Json,
  ProtoError,
  readAnswer,
  taskStates,
} from "@proto/core";
import { RpcError, validate } from "@proto/wire";
import { Holding, rpcCodes } from "@proto/wire/internal";
import type { ZodType } from "zod";
import * as z from "zod";
import { toRpcError } from "../errors.js";
import { type Families, familyOf, inputParts } from "../families.js";
import { json, object } from "../wire.js";
import { backendOf, type Call, type Method, servedBackends } from "./call.js";
import { report, settle } from "./report.js";

const id = z.string().min(1);
const timeout_ms = z
  .int()
  .nonnegative()
  .max(2 ** 31 - 1)
  .optional();
const turn = z.object({ input: json, agent_id: id.optional(), session_id: id.optional() });
const task = z.object({ task_id: id });
const session = z.object({ session_id: id });
const none = z.object({});

const method =
  <Params>(schema: ZodType<Params>, work: (params: Params, call: Call) => Promise<Json>): Method =>
  (params, call) =>
    work(validate(schema, params, "params"), call);

const refused =
  (message: string): Method =>
  () => {
    throw new RpcError({ code: rpcCodes.methodNotFound, message, data: { code: "unsupported" } });
  };

const noMemory = refused("This server keeps no memory records, so it has no memory methods.");
const fixedAgents = refused("A caller cannot spawn or terminate agents: they are in the config.");

const families: { [Category in keyof Families]: Record<keyof Families[Category], Method> } = {
  task: {
    submit: method(turn.extend({ timeout_ms }), async (params, call) => {
      const taskId = await start(params, call);
      if (params.timeout_ms) void cancelAfter(params.timeout_ms, taskId, call);
      return reportOn(taskId, call);
    }),
    query: method(task, ({ task_id }, call) => reportOn(task_id, call)),
    wait: method(task.extend({ timeout_ms }), (params, call) =>
      waitFor(params.task_id, call, params.timeout_ms),
    ),
    cancel: method(task, async ({ task_id }, call) => {
      await call.server.tasks.cancel(task_id, call.caller);
      return reportOn(task_id, call);
    }),
    answer: method(task.extend({ question_id: id, input: json }), async (params, call) => {
      const { task_id, question_id: questionId, input } = params;
      const { question } = await call.server.tasks.get(task_id, call.caller);
      if (question?.id !== questionId)
        throw new ProtoError("conflict", `The question ${questionId} is not open.`);
      const answer = readAnswer(question, createMessage(inputParts(input)));
      await call.server.tasks.answer(task_id, call.caller, { questionId, answer, attended: false });
      return waitFor(task_id, call);
    }),
  },
  memory: { write: noMemory, search: noMemory, get: noMemory, delete: noMemory },
  session: {
    create: method(z.object({ metadata: object.optional() }), async ({ metadata }, call) => {
      const created = { session_id: crypto.randomUUID(), metadata };
      await sessionsOf(call).put(created.session_id, created);
      return created;
    }),
    get: method(session, async ({ session_id }, call) => {
      const { record, turns } = await findSession(session_id, call);
      return { ...record, task_ids: turns.map((one) => one.id) };
    }),
    close: method(session, async ({ session_id }, call) => {
      const { record, turns } = await findSession(session_id, call);
      for (const one of turns)
        if (!isFinished(one.state)) await call.server.tasks.cancel(one.id, call.caller);
      await sessionsOf(call).delete(session_id);
      return record;
    }),
    list: method(none, async (_params, call) => ({ sessions: await listSessions(call) })),
  },
  telemetry: {
    metrics: method(none, async (_params, { server, caller }) => {
      const counts = taskStates.map(async (state) => {
        return [state, await server.tasks.count({ state }, caller)] as const;
      });
      return { tasks: Object.fromEntries(await Promise.all(counts)) };
    }),
    traces: refused("This server stores no traces."),
  },
  agent: {
    spawn: fixedAgents,
    terminate: fixedAgents,
    invoke: method(turn.extend({ agent_id: id, input: json.default("") }), async (params, call) => {
      const result = await waitFor(await start(params, call), call);
      if (result.error === undefined) return result;
      throw toRpcError(
        new ProtoError("backend_failed", result.error, { dispatched: true }),
        result,
      );
    }),
    list: method(none, async (_params, { server, caller }) => ({
      agents: servedBackends(server, caller).map(({ name, kind }) => ({ agent_id: name, kind })),
    })),
  },
};

/** What answers, or refuses, a method of one of the five families. */
export function familyMethod(name: string): Method | undefined {
  const found = familyOf(name);
  if (!found) return undefined;
  const verbs: Record<string, Method> = families[found.category];
  return Object.hasOwn(verbs, found.verb) ? verbs[found.verb] : undefined;
}

async function start(params: z.infer<typeof turn>, call: Call): Promise<string> {
  const agent = asAgent(backendOf(call, params.agent_id));
  const source = call.incoming.header.source || undefined;
  const message = createMessage(inputParts(params.input), { source, target: agent.name });
  const request = { agent, message, caller: call.caller, conversationId: params.session_id };
  return (await call.server.tasks.start({ ...request, attended: false })).id;
}

const reportOn = (taskId: string, { server, caller }: Call) => report(server.tasks, taskId, caller);

async function waitFor(taskId: string, call: Call, timeoutMs?: number) {
  const { signal } = call.incoming;
  const deadline = new AbortController();
  const timer = timeoutMs ? setTimeout(() => deadline.abort(), timeoutMs) : undefined;
  try {
    await settle(
      call.server.tasks,
      taskId,
      call.caller,
      AbortSignal.any([signal, deadline.signal]),
    );
    signal.throwIfAborted();
    return await reportOn(taskId, call);
  } catch (error) {
    throw ProtoError.from(error).afterDispatch();
  } finally {
    clearTimeout(timer);
  }
}

async function cancelAfter(timeoutMs: number, taskId: string, { server, caller }: Call) {
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    for await (const _ of server.tasks.follow(taskId, caller, { types: ["end"], signal })) return;
    await server.tasks.cancel(taskId, caller);
  } catch (error) {
    server.logger.warn({ taskId }, `The task's time-out lapsed: ${ProtoError.from(error).message}`);
  }
}

function sessionsOf({ server, caller }: Call) {
  const records = server.tasks.records(`${server.framing.protocol}/sessions`, caller.id);
  const prefix = `${encodeURIComponent(caller.id)}/`;
  return {
    get: (key: string) => records.get(prefix + key),
    put: (key: string, value: Json) => records.put(prefix + key, value),
    delete: (key: string) => records.delete(prefix + key),
    scan: () => records.scan(prefix),
  };
}

async function listSessions(call: Call): Promise<Json[]> {
  const holding = new Holding(call.caller.id);
  const entries: [string, Json][] = [];
  try {
    for await (const entry of sessionsOf(call).scan()) entries.push(holding.add(entry));
    return entries.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, record]) => record);
  } finally {
    holding.end();
  }
}

/** A session is a conversation, whether it was created as one or began with a turn. */
async function findSession(session_id: string, call: Call) {
  const { server, caller } = call;
  const stored = await sessionsOf(call).get(session_id);
  // An operator's list would hold other callers' conversations of the same name.
  const query = { conversationId: session_id, limit: 1000 };
  const { tasks: turns } = await server.tasks.list(query, { id: caller.id });
  if (stored === undefined && turns.length === 0)
    throw new ProtoError("not_found", `There is no session ${session_id}.`);
  return { record: isJsonObject(stored) ? stored : { session_id }, turns };
}
