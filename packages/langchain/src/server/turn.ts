import {
  type AgentBackend,
  type Appended,
  AppendOnly,
  asCallerSees,
  attend,
  type Context,
  createMessage,
  hasCode,
  isFinished,
  type Part,
  ProtoError,
  type Task,
  type TaskEvent,
  type Tasks,
} from "@proto/core";
import { budget, isShutdown, ResultEvents, resultTypes } from "@proto/core/internal";
import type { CallSite } from "./replay.js";

export interface Turn {
  agent: AgentBackend;
  tasks: Tasks;
  parts: Part[];
  conversationId?: string;
  context: Context;
  /** With a call site, questions are interrupts. Without, they go to the context. */
  site?: CallSite;
}

/**
 * Runs a turn as a task, and returns the events of its result. The task waits while the graph is
 * interrupted, and a replay finds it again. `show` gets each event once, in whichever run of the node.
 */
export async function takeTurn(
  turn: Turn,
  show: (next: Appended<TaskEvent>) => Promise<void>,
): Promise<TaskEvent[]> {
  const { tasks, context, site } = turn;
  const { caller, signal } = context;
  const records = tasks.records("langchain", caller.id);
  signal.throwIfAborted();
  const known = site && ((await records.get(`call/${site.id}`)) as CallRecord | undefined);
  if (site?.isReplay && !known) {
    const message = `The run of "${turn.agent.name}" that this graph was waiting on is gone, and is not repeated. For one that outlasts its process, give "tasks" with a store.`;
    throw new ProtoError("unavailable", message);
  }
  // A graph that is run again after a failure or a cancel asks for another try.
  const { state } = known && !site?.isReplay ? await tasks.get(known.task, caller) : {};
  const kept = state && isFinished(state) && state !== "completed" ? undefined : known;
  const id = kept?.task ?? (await start(turn, site && `${site.id}${known?.task ?? ""}`)).id;
  const saveShown = (shown: number) =>
    site && records.put(`call/${site.id}`, { task: id, shown } satisfies CallRecord);
  if (!kept) await saveShown(0);

  const result = new ResultEvents();
  const output = new AppendOnly();
  const events = site
    ? tasks.follow(id, caller, { signal })
    : attend(tasks, id, { ...context, canAsk: true });
  try {
    for await (const logged of events) {
      const event = asCallerSees(id, logged);
      if (resultTypes.some((type) => type === event.type)) {
        result.add(event);
        budget().checkSize(result.keptBytes(), `The output of task ${id}`);
      }
      const isNew = event.seq > (kept?.shown ?? 0);
      const next = output.next(event);
      if (isNew) await show(next);
      if (!site || (event.type !== "question" && event.type !== "end")) continue;
      if (isNew) await saveShown(event.seq);
      if (event.type === "end") continue;
      const { question } = event;
      const answer = await site.ask(question);
      await tasks
        .answer(id, caller, { questionId: question.id, answer, attended: true })
        .catch((error) => {
          // An earlier run of the node has answered it, or it has timed out.
          if (!hasCode(error, "conflict")) throw error;
        });
    }
    signal.throwIfAborted();
  } catch (error) {
    // A shutdown leaves the task for another process, and an interrupt leaves it for the replay.
    if (signal.aborted ? !isShutdown(signal) : !site) await tasks.cancel(id, caller);
    throw error;
  }
  return result.events;
}

/** It is stored: the task of a call, and the number of the last event that the graph was shown. */
type CallRecord = { task: string; shown: number };

async function start(turn: Turn, messageId?: string): Promise<Task> {
  const { agent, tasks, parts, conversationId, context, site } = turn;
  const { caller, trace, peer } = context;
  const records = tasks.records("langchain", caller.id);
  if (site && conversationId) {
    // A thread that got new input in place of an answer has left its question behind.
    const query = { agent: agent.name, conversationId, state: "input-required" as const };
    for (const { id } of (await tasks.list(query, caller)).tasks) {
      const step = await records.get(`step/${id}`);
      if (step !== undefined && step !== site.step) await tasks.cancel(id, caller);
    }
  }
  const message = createMessage(parts, { id: messageId });
  const request = { agent, message, conversationId, caller, trace, peer };
  const task = await tasks.start({ ...request, attended: true });
  if (site && conversationId) await records.put(`step/${task.id}`, site.step);
  return task;
}
