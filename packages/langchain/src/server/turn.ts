import {
  type AgentBackend,
  attend,
  budget,
  type Context,
  createMessage,
  isFinished,
  onAbort,
  type Part,
  ProtoError,
  ResultEvents,
  resultTypes,
  type Task,
  type TaskEvent,
  type Tasks,
} from "@proto/core";
import type { Place } from "./replay.js";

export interface Turn {
  agent: AgentBackend;
  tasks: Tasks;
  parts: Part[];
  conversationId?: string;
  context: Context;
  /** With a place, questions are interrupts. Without, they go to the context. */
  place?: Place;
}

/**
 * Runs a turn as a task, and returns the events of its result. The task waits while the graph is interrupted, and a
 * replay finds it again. `show` gets each event once, whichever run of the node it comes in.
 */
export async function takeTurn(
  turn: Turn,
  show: (event: TaskEvent) => Promise<void>,
): Promise<TaskEvent[]> {
  const { tasks, context, place } = turn;
  const { caller } = context;
  const records = tasks.records("langchain", caller.id);
  context.signal.throwIfAborted();
  const known = place && ((await records.get(`call/${place.id}`)) as Mark | undefined);
  if (place?.isReplay && !known) {
    const message = `The run of "${turn.agent.name}" that this graph was waiting on is gone, and is not repeated. For one that outlasts its process, give "tasks" with a store.`;
    throw new ProtoError("unavailable", message);
  }
  // A graph that is run again after a failure or a cancel asks for another try.
  const { state } = known && !place?.isReplay ? await tasks.get(known.task, caller) : {};
  const kept = state && isFinished(state) && state !== "completed" ? undefined : known;
  const id = kept?.task ?? (await start(turn, place && `${place.id}${known?.task ?? ""}`)).id;
  const mark = (shown: number) =>
    place && records.put(`call/${place.id}`, { task: id, shown } satisfies Mark);
  if (!kept) await mark(0);

  // A signal of LangChain's may have any reason, and only a cancel ends the task.
  const stop = new AbortController();
  const abort = () => {
    const { reason } = context.signal;
    const isShutdown = reason instanceof ProtoError && reason.code === "shutdown";
    stop.abort(isShutdown ? reason : new ProtoError("cancelled", "The call was cancelled."));
  };
  const release = onAbort(context.signal, abort);
  const result = new ResultEvents();
  const events = place
    ? tasks.follow(id, caller, { signal: stop.signal })
    : attend(tasks, id, { ...context, signal: stop.signal, canAsk: true });
  try {
    for await (const event of events) {
      if (resultTypes.some((type) => type === event.type)) {
        result.add(event);
        budget().checkSize(result.keptBytes(), `The output of task ${id}`);
      }
      const isNew = event.seq > (kept?.shown ?? 0);
      if (isNew) await show(event);
      if (!place || (event.type !== "question" && event.type !== "end")) continue;
      if (isNew) await mark(event.seq);
      if (event.type === "end" || event.question.operatorOnly) continue;
      const { question } = event;
      const answer = await place.ask(question);
      await tasks
        .answer(id, caller, { questionId: question.id, answer, attended: true })
        .catch((error) => {
          // An earlier run of the node has answered it, or it has timed out.
          if (ProtoError.from(error).code !== "conflict") throw error;
        });
    }
  } catch (error) {
    // Nobody is left to answer a question whose callback threw.
    if (!place && !stop.signal.aborted) await tasks.cancel(id, caller);
    throw error;
  } finally {
    release();
  }
  if (stop.signal.reason?.code === "cancelled") await tasks.cancel(id, caller);
  context.signal.throwIfAborted();
  return result.events;
}

type Mark = { task: string; shown: number };

async function start(turn: Turn, messageId?: string): Promise<Task> {
  const { agent, tasks, parts, conversationId, context, place } = turn;
  const { caller, trace, peer } = context;
  const records = tasks.records("langchain", caller.id);
  if (place && conversationId) {
    // A thread that got new input in place of an answer has left its question behind.
    const query = { agent: agent.name, conversationId, state: "input-required" as const };
    for (const { id } of (await tasks.list(query, caller)).tasks) {
      const step = await records.get(`step/${id}`);
      if (step !== undefined && step !== place.step) await tasks.cancel(id, caller);
    }
  }
  const message = createMessage(parts, { id: messageId });
  const request = { agent, message, conversationId, caller, trace, peer };
  const task = await tasks.start({ ...request, attended: true });
  if (place && conversationId) await records.put(`step/${task.id}`, place.step);
  return task;
}
