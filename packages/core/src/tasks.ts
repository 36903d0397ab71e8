import type { AgentBackend, Backends } from "./backends.js";
import type { Caller, Context, Warning } from "./context.js";
import type { Json } from "./json.js";
import type { Message } from "./message.js";
import type { Ending, Outcome, OutputEvent } from "./ports/agent.js";
import type { Answer, Question } from "./question.js";

export const taskStates = [
  "submitted",
  "working",
  "input-required",
  "completed",
  "failed",
  "cancelled",
  "rejected",
] as const;

export type TaskState = (typeof taskStates)[number];

export type OpenQuestion = Question & {
  id: string;
  /** The caller may see this permission, but only an operator may answer it. */
  operatorOnly?: boolean;
};

/** One run of an agent. Its id is the same in every protocol. */
export type Task = {
  id: string;
  agent: string;
  /** The id of the caller that it belongs to. */
  caller: string;
  conversationId: string;
  state: TaskState;
  question?: OpenQuestion;
  /** The number of its latest event. */
  seq: number;
  createdAt: number;
  /** When `state` last changed. */
  updatedAt: number;
  /** How long it is kept after its end. Without it, for ever. */
  retentionMs?: number;
};

export type TaskEventBody =
  /** The caller's message: the first event of every task. */
  | { type: "message"; message: Message }
  | OutputEvent
  | { type: "question"; question: OpenQuestion }
  /** Closes a question. Without `by`, it timed out or the agent withdrew it. */
  | { type: "answer"; questionId: string; answer: Answer; by?: string }
  | { type: "warning"; warning: Warning }
  | Ending;

/** An entry in a task's log. They are numbered from 1, without gaps. */
export type TaskEvent = TaskEventBody & { seq: number; at: number };

export interface TaskRequest extends Pick<Context, "caller" | "trace" | "peer"> {
  agent: AgentBackend;
  /** A caller that sends an agent the same message id again gets the same task. */
  message: Message;
  /** The message begins a task of its own, whatever its id. */
  distinct?: boolean;
  /** Continues this conversation of the caller's. Without it, a new one begins. */
  conversationId?: string;
  /** The protocol puts questions to a person. Where it does not, a model may be answering. */
  attended: boolean;
  /** The work has begun already, and the task only records it. So it waits in no queue. */
  isUnderWay?: boolean;
}

export interface TaskQuery {
  agent?: string;
  /** Of the tasks that may be seen, only those of the caller with this id. */
  caller?: string;
  conversationId?: string;
  state?: TaskState;
  /** Only tasks whose state changed at this time or later. */
  updatedSince?: number;
  /** Only tasks whose state last changed before this time. */
  updatedBefore?: number;
  /** Which come first, by `updatedAt`. Default "newest". */
  order?: "newest" | "oldest";
  /** Default 50. */
  limit?: number;
  /** The `next` of the page before. */
  cursor?: string;
}

/** A part of a task's log. The store picks it out, so what is left out costs nothing. */
export interface LogQuery {
  /** Every event of these types. Without this or `latest`, all events. */
  types?: readonly TaskEvent["type"][];
  /** Besides those, the latest event of each of these groups of types. */
  latest?: readonly (readonly TaskEvent["type"][])[];
  /** Only events up to this number, such as the `seq` of a task that was read before. */
  upTo?: number;
}

/** The last events of some types: no more than `count`, and than were stored in so many `bytes`. */
export interface RecentEvents {
  types: readonly TaskEvent["type"][];
  count?: number;
  bytes?: number;
}

export interface FoldQuery extends Omit<LogQuery, "latest"> {
  /** Besides `types`. Where that is cheaper than picking, a fold is given earlier ones too. */
  recent?: readonly RecentEvents[];
}

/** Makes something of a log, and keeps no more of it than that takes. */
export interface Fold {
  add(event: TaskEvent): void;
  /** How much it keeps. It is asked after each page, and may first let go of what it can spare. */
  keptBytes(): number;
  /** Is told, before any event, that some of `recent` up to number `seq` will be left out. */
  cut?(recent: RecentEvents, seq: number): void;
}

/** The events that `collectOutput` makes a result of. */
export const resultTypes = ["text", "artifact", "restart", "end"] as const;

/**
 * Small values that an adapter keeps in the store, under a namespace of its own. One that is not
 * written again expires as tasks do, but not while a task that was there at its writing is unfinished.
 */
export interface Records {
  get(key: string): Promise<Json | undefined>;
  put(key: string, value: Json): Promise<void>;
  /** Stores `value` unless the key has one, and says whether it did. Of several nodes, one succeeds. */
  add(key: string, value: Json): Promise<boolean>;
  delete(key: string): Promise<void>;
  /** The entries whose key starts with `prefix`, in the order of their keys. */
  list(prefix?: string): Promise<[key: string, value: Json][]>;
  /** The same in no certain order, read a few at a time. Use it where callers decide how much there is. */
  scan(prefix: string): AsyncIterable<[key: string, value: Json]>;
}

/**
 * Agent runs that outlive the connection that began them. To anyone but its caller and the
 * operators of its agent, a task is `not_found`.
 */
export interface Tasks {
  /** A server tells of its agents, so that their stored tasks can go on here. Returns a way to stop. */
  serve?(backends: Backends): () => void;
  /** Resolves once the task is stored. Throws `conflict` while the conversation has a question open. */
  start(request: TaskRequest): Promise<Task>;
  get(id: string, caller: Caller): Promise<Task>;
  /** The caller's tasks, or everyone's for an admin. By default the most recently updated are first. */
  list(query: TaskQuery, caller: Caller): Promise<{ tasks: Task[]; next?: string }>;
  /** How many tasks `list` has in all, up to `query.limit`, which here is 10,000 by default. */
  count(query: TaskQuery, caller: Caller): Promise<number>;
  /**
   * The log so far, or a part of it, all at once. Ask for no more than is needed: a large one waits
   * for room in the process's budget and may be `rate_limited`, and one that could never fit is
   * `too_large`. To go through a log of any size, use `follow` with `upTo`.
   */
  history(id: string, caller: Caller, query?: LogQuery): Promise<TaskEvent[]>;
  /** Gives `fold` a part of the log in order. As `history`, but its limit is on what `fold` keeps. */
  fold(id: string, caller: Caller, query: FoldQuery, fold: Fold): Promise<void>;
  /**
   * The events after number `after` (default 0) as they are stored, up to the ending. Aborting
   * `signal` ends the iteration quietly, and does nothing to the task. With `upTo`, it ends at that
   * number, and with `types` it gives only those. The log is read in pages, so keep no more than you need.
   */
  follow(
    id: string,
    caller: Caller,
    options?: { after?: number; signal?: AbortSignal } & Omit<LogQuery, "latest">,
  ): AsyncIterable<TaskEvent>;
  /** Throws `conflict` unless that question is open, and `forbidden` if it takes an operator. */
  answer(
    id: string,
    caller: Caller,
    reply: { questionId: string; answer: Answer; attended: boolean },
  ): Promise<Task>;
  /** Ends the task as cancelled and stops its backend. One that has ended is returned as it is. */
  cancel(id: string, caller: Caller): Promise<Task>;
  /** One of the caller's conversations as its agent sees it, for a call that is no task. */
  conversation(agent: string, id: string, caller: Caller): Promise<Context["conversation"]>;
  /** Give the id of the `caller` that they are written for, so that a full memory store forgets fairly. */
  records(namespace: string, caller?: string): Records;
}

export function isFinished(state: TaskState): state is Outcome {
  return state !== "submitted" && state !== "working" && state !== "input-required";
}

/** What a caller is told in place of a permission that it may not answer. */
export function operatorNotice(taskId: string, question: Question): string {
  const hint = 'If there is no operator, "approvals: caller" on the agent lets its caller answer.';
  return `Task ${taskId} is waiting for an operator to answer: ${question.text}\n${hint}`;
}
