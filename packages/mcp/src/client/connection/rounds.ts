import {
  type Json,
  type JsonObject,
  ProtoError,
  type RetryPolicy,
  retry,
  sleep,
} from "@proto/core";
import { backoffMs } from "@proto/core/internal";
import { RpcError, validate } from "@proto/wire";
import { at, inputRequired, task } from "../../wire.js";
import { allows } from "../capabilities.js";
import { answer, type ServerRequest } from "./answer.js";
import type { OpenCall } from "./open-calls.js";

// The requests that take more than one exchange: input rounds, and the tasks of either revision.

/** Rounds in which nobody is asked anything are paced and counted, or they could spin for ever. */
const unattended = { pauseMs: 100, maxRounds: 100 };
const poll = { firstMs: 25, defaultMs: 1000, maxMs: 30_000 };

/** How one call sends its requests. */
export interface CallChannel {
  name: string;
  call: OpenCall;
  /** What the request declared. */
  capabilities: JsonObject;
  /** There if the transport outlasts an outage, so that a task can be polled again after one. */
  reconnect?: RetryPolicy;
  send(method: string, params: JsonObject): Promise<JsonObject>;
  /** Sends a request that outlives the call, and whose result nobody waits for. */
  tell(method: string, params: JsonObject): void;
}

/** Repeats a modern request with the answers that the server wants, until it is complete. */
export async function runRounds(
  method: string,
  params: JsonObject,
  to: CallChannel,
): Promise<JsonObject> {
  const { name } = to;
  const { context } = to.call;
  let answers: JsonObject = {};
  for (let count = 0; count < unattended.maxRounds; ) {
    const result = await to.send(method, { ...params, ...answers });
    const type = result.resultType ?? "complete";
    if (type === "complete") return result;
    if (type === "task") return followTask(result, to);
    if (type !== "input_required") {
      throw new ProtoError("backend_failed", `"${name}" sent a result of the type "${type}".`);
    }
    const round = validate(inputRequired, result, "request for input", "backend_failed");
    const requests = Object.entries(round.inputRequests ?? {});
    const responses = await Promise.all(
      requests.map(async ([id, request]) => [id, await respond({ ...request, id }, to)]),
    );
    const inputResponses = responses.length > 0 ? Object.fromEntries(responses) : undefined;
    answers = { inputResponses, requestState: round.requestState };
    if (inputResponses && context.canAsk) continue;
    if (count++ > 0) await sleep(unattended.pauseMs, context.signal);
  }
  const message = `"${name}" still wanted input after ${unattended.maxRounds} rounds.`;
  throw new ProtoError("backend_failed", message);
}

/** Runs a legacy call as a task, which its tool requires, and waits for the result. */
export async function runLegacyTask(params: JsonObject, to: CallChannel): Promise<JsonObject> {
  const created = await to.send("tools/call", { ...params, task: {} });
  const taskId = at(created, "task", "taskId");
  if (typeof taskId !== "string") return created;
  to.call.tasks = [...(to.call.tasks ?? []), taskId];
  const over = new AbortController();
  pollForLiveness(taskId, to, over.signal).catch(() => {});
  const result = whileTaskRuns(taskId, to, () => to.send("tasks/result", { taskId }));
  return result.finally(() => over.abort());
}

/** A legacy task is silent until its result. That its server still knows of it is a sign of life. */
async function pollForLiveness(
  taskId: string,
  to: CallChannel,
  signal: AbortSignal,
): Promise<void> {
  for (;;) {
    await sleep(poll.defaultMs, signal);
    await to.send("tasks/get", { taskId });
    if (!signal.aborted) to.call.context.progress({});
  }
}

/** Polls a modern task to its end, and answers each of its requests once. */
function followTask(created: JsonObject, to: CallChannel): Promise<JsonObject> {
  const { context } = to.call;
  let seen = validate(task, created, "task", "backend_failed");
  const { taskId } = seen;
  const asked = new Map<string, AbortController>();
  const failure = new AbortController();
  const signal = AbortSignal.any([context.signal, failure.signal]);
  // Both of a task's requests are safe to repeat.
  const policy = { ...(to.reconnect ?? { maxRetries: 0 }), signal };
  const send = (method: string, params: JsonObject) => retry(() => to.send(method, params), policy);
  const ask = async (request: ServerRequest & { id: string }) => {
    const withdrawn = new AbortController();
    asked.set(request.id, withdrawn);
    try {
      const inputResponses = { [request.id]: await respond(request, to, withdrawn.signal) };
      await send("tasks/update", { taskId, inputResponses });
      asked.delete(request.id);
    } catch (error) {
      if (!withdrawn.signal.aborted) failure.abort(error);
    }
  };

  return whileTaskRuns(taskId, to, async () => {
    for (let count = 0, said: string | undefined; ; count++) {
      const { pollIntervalMs = poll.defaultMs } = seen;
      // A task that is quick need not cost a whole interval.
      await sleep(Math.min(backoffMs(count, poll), Math.max(pollIntervalMs, poll.firstMs)), signal);
      const answered = new Set(asked.keys());
      seen = validate(task, await send("tasks/get", { taskId }), "task", "backend_failed");
      const { status, statusMessage, result, error, inputRequests = {} } = seen;
      if (status === "completed" && result) return result;
      if (error) throw new RpcError(error);
      if (status !== "working" && status !== "input_required") {
        throw new ProtoError("backend_failed", `The task of "${to.name}" ended as ${status}.`);
      }
      // Even with nothing new to say, an answer is a sign of life.
      context.progress(statusMessage && statusMessage !== said ? { message: statusMessage } : {});
      said = statusMessage;
      for (const [id, withdrawn] of asked) {
        if (Object.hasOwn(inputRequests, id)) continue;
        withdrawn.abort(new ProtoError("cancelled", "The question was withdrawn."));
        asked.delete(id);
      }
      for (const [id, request] of Object.entries(inputRequests)) {
        if (!answered.has(id) && !asked.has(id)) void ask({ ...request, id });
      }
    }
  });
}

/** A task outlives its request, so one that we stop waiting for has to be cancelled by name. */
async function whileTaskRuns<T>(
  taskId: string,
  to: CallChannel,
  wait: () => Promise<T>,
): Promise<T> {
  to.call.context.detach?.();
  try {
    return await wait();
  } catch (error) {
    if (!(error instanceof RpcError)) to.tell("tasks/cancel", { taskId });
    throw error;
  }
}

function respond(request: ServerRequest, to: CallChannel, withdrawn?: AbortSignal): Promise<Json> {
  if (allows(to.capabilities, request.method)) return answer(request, to.call, withdrawn);
  const message = `"${to.name}" wants "${request.method}", which was not offered to it.`;
  throw new ProtoError("backend_failed", message);
}
