import {
  type AgentBackend,
  type Caller,
  type Context,
  type HttpExchange,
  isFinished,
  ProtoError,
  type Task,
  type TaskEvent,
  type Tasks,
} from "@proto/core";
import type { Push } from "../push/push.js";
import type { Version, WireTask } from "../wire.js";
import type { Admission } from "./admission.js";
import type { Cards } from "./cards.js";
import { TaskView } from "./task-view.js";

/** The parts of a server that its calls share. */
export interface Shared {
  tasks: Tasks;
  cards: Cards;
  admission: Admission;
  push: Push;
  /** A message id that has been used before marks a retry. */
  deduplicate: boolean;
}

/** What an operation needs to know of its request, whichever binding brought it. */
export interface Call extends Shared {
  agent: AgentBackend;
  caller: Caller;
  trace: Context["trace"];
  /** Only what leaves by another way than the reply depends on it: a webhook's body, a signature. */
  version: Version;
  /** The agent's HTTP address, as callers reach it. A call by gRPC does not show it. */
  url?: string;
  /** The address that the request came to. */
  base: string;
  /** The caller was known by a Bearer token, which is all that can be told of `authenticate`. */
  usesBearer: boolean;
  /** The extensions that the caller asked for. */
  extensions: string[];
  /** Those of them that the agent has, once a message has been admitted. */
  activated: string[];
  /** Aborts when the caller leaves or the server closes. It ends the waiting, never the task. */
  signal: AbortSignal;
  exchange?: HttpExchange;
}

/** Another agent's task is not found at this one's endpoint. */
export async function findTask({ tasks, agent, caller }: Call, id: string): Promise<Task> {
  const task = await tasks.get(id, caller);
  if (task.agent !== agent.name) throw new ProtoError("not_found", `There is no task ${id}.`);
  return task;
}

/** What of a task a reply will show, beside its status. The rest of its log is not read. */
export interface Shown {
  history: boolean;
  artifacts: boolean;
  /** Its metadata is to have that of every status update, and not only of the latest. */
  updates: boolean;
  /** The view will be asked how the agent began, or moved on from an earlier place in the log. */
  isLive: boolean;
}

const everything: Shown = { history: true, artifacts: true, updates: true, isLive: true };

/** The task as it was when `task` was read. What came later is for `follow`. */
export async function viewOf(
  call: Pick<Call, "tasks" | "caller">,
  task: Task,
  wanted: Partial<Shown> = {},
): Promise<TaskView> {
  const shown = { ...everything, ...wanted };
  const types: TaskEvent["type"][] = ["warning", "native", "restart", "end"];
  if (shown.history) types.push("message", "question", "answer");
  if (shown.history || shown.updates) types.push("status");
  if (shown.artifacts) types.push("text", "artifact");
  // Of its tools and thoughts, a task shows only the latest, as its status.
  const latest = shown.isLive || !isFinished(task.state) ? statusTypes : [];
  let log: TaskEvent[];
  try {
    log = await call.tasks.history(task.id, call.caller, { types, latest, upTo: task.seq });
  } catch (error) {
    if (ProtoError.from(error).code !== "too_large" || shown.history || !shown.updates) throw error;
    return viewOf(call, task, { ...shown, updates: false });
  }
  const view = new TaskView(task, log);
  // What a reference means is in the caller's messages.
  return view.hasReferences && !shown.history
    ? viewOf(call, task, { ...shown, history: true })
    : view;
}

/** A view without history or artifacts. */
export function statusOf(call: Pick<Call, "tasks" | "caller">, task: Task): Promise<TaskView> {
  return viewOf(call, task, { history: false, artifacts: false, updates: false });
}

const statusTypes = [
  ["status", "thought", "tool"],
  ["question", "answer"],
] as const;

/** The whole task as far as `view` has got. If that has let go of its output, it is read again. */
export async function snapshotOf(
  call: Pick<Call, "tasks" | "caller">,
  task: Task,
  view: TaskView,
  historyLength?: number,
): Promise<WireTask> {
  const history = historyLength !== 0;
  const whole = view.isWhole ? view : await viewOf(call, { ...task, seq: view.seq }, { history });
  return whole.snapshot(historyLength);
}

/** The events that `view` has not seen. Throws the signal's reason if that ends them early. */
export async function* follow(
  { tasks, caller, signal }: Pick<Call, "tasks" | "caller" | "signal">,
  id: string,
  view: TaskView,
): AsyncGenerator<TaskEvent> {
  view.shed();
  yield* tasks.follow(id, caller, { after: view.seq, signal });
  signal.throwIfAborted();
}
