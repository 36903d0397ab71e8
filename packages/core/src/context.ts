import type { ProtoError } from "./errors.js";
import type { Json, JsonObject } from "./json.js";
import type { Message } from "./message.js";
import type { Toolset } from "./ports/toolset.js";
import type { Answer, Question } from "./question.js";
import type { UsageSoFar } from "./usage.js";

/** Who is calling, as established by authentication. */
export type Caller = {
  id: string;
  /** An operator of everything: may use any caller's tasks, and answer any permission. */
  admin?: boolean;
  /** The agents for which this caller is an operator. */
  approve?: string[];
  /** The scopes of its access token that mean something here. */
  scopes?: string[];
  /** The caller that this one is an agent's process for, whose spend its calls are. It gives no rights. */
  payer?: Payer;
};

export type Payer = { id: string; scopes?: string[] };

/** The caller wherever there is no authentication. */
export const anonymous: Readonly<Caller> = { id: "anonymous" };

/** Something was degraded or left out on the way, because the other side cannot carry it. */
export type Warning = { feature: string; message: string };

export type Progress = { message?: string; done?: number; total?: number };

/** A way to send the caller messages of its own protocol. */
export interface PeerChannel {
  /** `id` names the request, where the protocol lets the asker choose its name. */
  request(
    method: string,
    params?: JsonObject,
    options?: { signal?: AbortSignal; id?: string },
  ): Promise<Json>;
  notify(method: string, params?: JsonObject): void;
}

/** The caller's own connection, for what only its protocol has. Use it only if you speak that. */
export interface Peer extends PeerChannel {
  protocol: string;
  /** What the caller declared, in its protocol's own terms. */
  capabilities: JsonObject;
  /** What it has chosen for this call, likewise. */
  settings?: JsonObject;
  session?: PeerSession;
  /** Aborts when the caller's key is taken away, though the call may be long over. */
  revoked?: AbortSignal;
  /** Toolsets that the caller lends, by name. Unlike the rest, any backend may use these. */
  toolsets?: Record<string, Toolset>;
}

/** The caller between its calls, where the protocol has that. All its calls have the same object. */
export interface PeerSession extends PeerChannel {
  id: string;
  closed: AbortSignal;
  /** While the caller has no connection, and so may have left: since when, by `performance.now()`. */
  readonly awaySince?: number;
  /** Tells when the caller seems to have left without closing. Returns a function that stops that. */
  onGone?(listener: () => void): () => void;
  /** Hears the caller's own notifications. Returns a function that stops that. */
  listen(listener: (method: string, params?: JsonObject) => void): () => void;
}

export interface AskOptions {
  /** Withdraws the question. */
  signal?: AbortSignal;
  /** The question is this stored task's, and so outlasts this process. */
  taskId?: string;
  /** If a task's latest question had this key, it is not put again, and its answer is the one given. */
  key?: string;
}

/** For a caller that wants to know if its call of a tool has to be approved, or to come back to one. */
export interface Holding {
  /** Waits for the call that was held as this task, in place of making one. */
  taskId?: string;
  /**
   * Is told of the task that the call has become. If it gives a signal and that aborts, the call ends
   * with a tool error that says how to pick it up, and a cancel no longer withdraws the task.
   */
  onHeld?(taskId: string): AbortSignal | undefined;
}

/** What goes with every call. */
export interface Context {
  /** Stops the work. Its reason is a `ProtoError` whose code tells `cancelled` from `shutdown`. */
  signal: AbortSignal;
  /**
   * Aborts shortly before the caller gives up waiting. It stops no work: a port that can hand back
   * a partial result, to be continued later, should do that now.
   */
  deadline?: AbortSignal;
  caller: Caller;
  /** How the work came about, for the record of calls. The calls that an agent makes have its own. */
  origin?: {
    /** The caller's, which may be known where there is no `peer`. */
    protocol?: string;
    /** The stored task that the call is, or is a part of. */
    taskId?: string;
    /** A person has approved this call of a tool, so its record keeps its arguments. */
    isApproved?: boolean;
  };
  /** W3C trace context. */
  trace?: { traceparent: string; tracestate?: string };
  /** What a backend that is reached over HTTP is to be told of the caller. These win over its own. */
  headers?: Record<string, string>;
  conversation?: {
    /** The same for each turn, and never the same for two callers. */
    id: string;
    /** What the agent last stored with a `conversation` event. */
    state?: Json;
    /** Its last turn ran in another process, so whatever this one remembers of it is out of date. */
    hasMoved?: boolean;
  };
  /** Whether `ask` reaches anyone. When it does not, every question is declined. */
  canAsk: boolean;
  /** Waits for an answer. Rejects if the call is aborted, or the question withdrawn. */
  ask(question: Question, options?: AskOptions): Promise<Answer>;
  progress(update: Progress): void;
  warn(warning: Warning): void;
  /**
   * Says that the work will take long. It is there if the caller can follow a task, and gives it one
   * in place of the wait. The work goes on with the same context.
   */
  detach?(): void;
  holding?: Holding;
  /**
   * Says that the work has not begun and waits for a place, such as a process, until what this returns
   * is called. Meanwhile it is queued work: it is not silent, and is cancelled if its caller is revoked.
   */
  queued?(): () => void;
  /**
   * Says that a cancel is still on its way to the backend, and may be after the turn has ended. If the
   * process stops before `delivery` settles, the next one resumes the task with an aborted signal.
   */
  cancelling?(delivery: Promise<unknown>): void;
  /**
   * It is there if a route has other backends for this call, and says whether one of them would get
   * it after this failure. The port should then fail at once, and not wait to try again.
   */
  fallsBack?(error: ProtoError): boolean;
  /**
   * It is there if the run is a stored task's. For `resume`, it has the entries that the agent has
   * stored with its handles, in order.
   */
  journal?: { message: Message; entries: Json[] };
  /**
   * A model gives this a way to read what its backend has reported of the reply so far. A reply that
   * is cut short has no `usage` event, and is counted from that.
   */
  metering?(read: () => UsageSoFar | undefined): void;
  /** The call is to find out whether the backend works, so no cache or back-off may answer for it. */
  isCheck?: boolean;
  peer?: Peer;
}

/** A context for calling a port directly. By default nobody listens and questions are declined. */
export function createContext(fields: Partial<Context> = {}): Context {
  return {
    ...fields,
    signal: fields.signal ?? new AbortController().signal,
    caller: fields.caller ?? anonymous,
    canAsk: fields.canAsk ?? fields.ask !== undefined,
    ask: fields.ask ?? decline,
    progress: fields.progress ?? ignore,
    warn: fields.warn ?? ignore,
  };
}

const decline = async (): Promise<Answer> => ({ kind: "declined" });
const ignore = () => {};
