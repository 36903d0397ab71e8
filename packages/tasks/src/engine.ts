import {
  anonymous,
  type Backend,
  type Backends,
  type Caller,
  type Fold,
  type FoldQuery,
  isFinished,
  type Logger,
  type LogQuery,
  ProtoError,
  type Records,
  silentLogger,
  type Task,
  type TaskEvent,
  type TaskQuery,
  type TaskRequest,
  type Tasks,
} from "@proto/core";
import { host } from "@proto/core/internal";
import { Conversation } from "./conversation.js";
import { Directory } from "./directory.js";
import { mayBeWorking } from "./fence.js";
import { Followers } from "./follow.js";
import { Heartbeat } from "./heartbeat.js";
import { foldLog, readHistory } from "./history.js";
import { createMemoryStore } from "./memory-store.js";
import { isParked } from "./parking.js";
import { Retention } from "./retention.js";
import { Runner } from "./runner.js";
import type { StoredTask, TaskStore } from "./store.js";
import { answer, cancel, isOperator, publicView } from "./transitions.js";

const dayMs = 24 * 60 * 60 * 1000;

export interface TaskEngineOptions {
  /** Default: in memory. The engine closes it. */
  store?: TaskStore;
  /**
   * Finds what a name means to a caller, for a task that another node left or handed on. The task
   * fails if that is no agent. If it is nothing, the task may be another program's. Default: the
   * agents of the servers that were given this engine.
   */
  findAgent?(name: string, protocol: string | undefined, caller: Caller): Backend | undefined;
  /** How long such a task is left for a node that knows its name, before it fails. Default 7 days. */
  unknownAgentMs?: number;
  /** Whether to take over such tasks, and to delete expired ones. Default true; a short-lived process should not. */
  recover?: boolean;
  /** A question that is open this long is declined. Default 24 hours. */
  questionTimeoutMs?: number;
  /** A node that is silent this long has its tasks taken over. Default 10 seconds. */
  leaseMs?: number;
  /** How many tasks this node runs at once, apart from those at a question. Default 10,000. */
  maxRunning?: number;
  /** How many more may wait on it, before new ones are refused. Default 10,000. */
  maxQueued?: number;
  /**
   * How long the tasks that this engine makes are kept after their end. By default that is for ever,
   * and it deletes nothing. With `Infinity`, it still deletes what other engines have let expire.
   */
  retentionMs?: number;
  logger?: Logger;
}

/** Runs agents as stored tasks. Each engine is one node, and several may share a store. */
export class TaskEngine implements Tasks {
  /** Its id among the nodes that share its store. */
  readonly node = host.uniqueId();
  readonly #store: TaskStore;
  readonly #logger: Logger;
  readonly #directory: Directory;
  readonly #followers: Followers;
  readonly #runner: Runner;
  readonly #heartbeat: Heartbeat;
  readonly #retention: Retention;
  readonly #unwatch: () => void;
  readonly #closed = new AbortController();
  readonly #pruning?: Promise<void>;
  #closing?: Promise<void>;
  #hasClosed = false;

  constructor(options: TaskEngineOptions = {}) {
    const { store = createMemoryStore(), logger = silentLogger, findAgent, retentionMs } = options;
    const { leaseMs = 10_000, recover = true } = options;
    const node = this.node;
    const report = (error: unknown) => this.#report(error);
    this.#store = store;
    this.#logger = logger;
    this.#directory = new Directory(findAgent, options.unknownAgentMs);
    this.#followers = new Followers(store);
    this.#retention = new Retention(store, retentionMs);
    this.#runner = new Runner({
      node,
      store,
      logger,
      followers: this.#followers,
      retention: this.#retention,
      directory: this.#directory,
      recover,
      isAlive: (other) => this.#heartbeat.alive.has(other),
      mayBeWorking: (other) => mayBeWorking(other, this.#heartbeat.alive),
      questionTimeoutMs: options.questionTimeoutMs ?? dayMs,
      maxRunning: options.maxRunning ?? 10_000,
      maxQueued: options.maxQueued ?? 10_000,
    });
    this.#unwatch = store.watch({
      changed: (id, seq, owner) => this.#changed(id, seq, owner),
      wanted: () => new Set([...this.#runner.runs.keys(), ...this.#followers.ids()]),
    });
    this.#heartbeat = new Heartbeat(this.#runner, { node, store, leaseMs, recover, report });
    if (retentionMs === undefined) return;
    const serves = (agent: string) => !findAgent || Boolean(findAgent(agent, undefined, anonymous));
    this.#pruning = recover
      ? this.#retention.keepPruning(serves, this.#closed.signal, report)
      : this.#retention.readClock().catch(report);
  }

  /** Why new tasks are being refused, if they are: it is draining, or its store is down or full. */
  get trouble(): ProtoError | undefined {
    if (this.#runner.isDraining) return new ProtoError("shutdown", "The server is shutting down.");
    const { failure } = this.#heartbeat;
    return failure === undefined ? undefined : ProtoError.from(failure, "unavailable");
  }

  serve(backends: Backends): () => void {
    return this.#directory.add(backends);
  }

  async start(request: TaskRequest): Promise<Task> {
    if (this.#closing) throw new ProtoError("shutdown", "The server is shutting down.");
    return publicView(await this.#runner.start(request));
  }

  async get(id: string, caller: Caller): Promise<Task> {
    return publicView(visible(id, await this.#store.get(id), caller));
  }

  async list({ cursor, limit = 50, ...query }: TaskQuery, caller: Caller) {
    const after = cursor === undefined ? undefined : readCursor(cursor);
    const filter = scoped(query, caller);
    const found = filter ? await this.#store.list({ ...filter, after, limit: limit + 1 }) : [];
    const tasks = found.slice(0, limit).map(publicView);
    const last = found.length > limit ? tasks.at(-1) : undefined;
    return { tasks, next: last && `${last.updatedAt}_${last.id}` };
  }

  async count({ cursor: _cursor, limit = 10_000, ...query }: TaskQuery, caller: Caller) {
    const filter = scoped(query, caller);
    return filter ? this.#store.count({ ...filter, limit }) : 0;
  }

  async history(id: string, caller: Caller, query: LogQuery = {}): Promise<TaskEvent[]> {
    const { seq } = await this.get(id, caller);
    const upTo = Math.min(query.upTo ?? seq, seq);
    return readHistory(this.#store, id, { ...query, upTo }, { caller: caller.id });
  }

  async fold(id: string, caller: Caller, query: FoldQuery, fold: Fold): Promise<void> {
    const { seq } = await this.get(id, caller);
    const upTo = Math.min(query.upTo ?? seq, seq);
    return foldLog(this.#store, id, { ...query, upTo }, { caller: caller.id }, fold);
  }

  follow(
    id: string,
    caller: Caller,
    { after = 0, upTo, types, signal }: Parameters<Tasks["follow"]>[2] = {},
  ): AsyncIterable<TaskEvent> {
    const check = (task: StoredTask | undefined) => visible(id, task, caller);
    const party = { caller: caller.id };
    return this.#followers.follow(id, { after, upTo, types, signal, party, check });
  }

  async answer(id: string, caller: Caller, reply: Parameters<Tasks["answer"]>[2]): Promise<Task> {
    const task = await this.#store.update(id, (task) =>
      answer(visible(id, task, caller), caller, reply),
    );
    if (task && isParked(task)) this.#runner.wake(task).catch((error) => this.#report(error));
    return publicView(visible(id, task, caller));
  }

  async cancel(id: string, caller: Caller): Promise<Task> {
    // Its store may stay open for others. A server that closes now must not end what was handed on.
    if (this.#hasClosed) throw new ProtoError("shutdown", "The server is shutting down.");
    const run = this.#runner.runs.get(id)?.run;
    await run?.flush();
    const stored = await this.#store.update(id, (task) => cancel(visible(id, task, caller)));
    const task = visible(id, stored, caller);
    // Not left to the store's hint: a shutdown right after this must find the run cancelled.
    run?.observe(task);
    return publicView(task);
  }

  /** This node's tasks that their agent has not begun on, each with who asked for it. */
  queued(): { id: string; caller: Caller }[] {
    return this.#runner.runs
      .values()
      .filter(({ run }) => run.isQueued && !isFinished(run.task.state))
      .map(({ run: { task } }) => ({ id: task.id, caller: task.identity }));
  }

  async conversation(agent: string, id: string, caller: Caller) {
    const options = { store: this.#store, node: this.node, expiry: this.#retention.expiry };
    return (await Conversation.read({ caller: caller.id, agent, id }, options)).view;
  }

  records(namespace: string, caller?: string): Records {
    return this.#store.records(namespace, { expiry: this.#retention.expiry, caller });
  }

  /**
   * Refuses new tasks from now on, and resolves when the running ones have ended or `signal` aborts.
   * Tasks can still be read, answered and cancelled, until `close`.
   */
  drain(signal: AbortSignal): Promise<void> {
    return this.#runner.drain(AbortSignal.any([signal, this.#closed.signal]));
  }

  /** Stops this node's runs, and leaves to other nodes those that can go on. The rest fail. */
  close(): Promise<void> {
    this.#closing ??= (async () => {
      this.#closed.abort();
      // A first beat that is under way may still take tasks up, which are then stopped with the rest.
      await Promise.all([this.#heartbeat.stop(), this.#pruning]);
      await this.#runner.stop();
      await this.#heartbeat.release();
      this.#followers.close(new ProtoError("shutdown", "The server is shutting down."));
      // Followers read the endings that were just written before the store goes.
      await this.#followers.idle();
      this.#unwatch();
      this.#hasClosed = true;
      await this.#store.close();
    })();
    return this.#closing;
  }

  #changed(id: string, seq: number, owner: string | undefined): void {
    this.#followers.wake(id, seq);
    const run = this.#runner.runs.get(id)?.run;
    const report = (error: unknown) => this.#report(error);
    if (!run && owner === this.node) this.#runner.takeUp(id).catch(report);
    if (run && seq > run.task.seq) run.refresh().catch(report);
  }

  #report(error: unknown): void {
    this.#logger.error({}, ProtoError.from(error).message);
  }
}

/** An operator is shown everyone's tasks, and any other caller its own, so none if it asks for another's. */
function scoped<Query extends TaskQuery>(query: Query, caller: Caller) {
  const seesAll = query.agent === undefined ? caller.admin : isOperator(caller, query.agent);
  if (seesAll) return query;
  return (query.caller ?? caller.id) === caller.id ? { ...query, caller: caller.id } : undefined;
}

/** Another caller's task is not found, rather than forbidden, so that its id tells nothing. */
function visible(id: string, task: StoredTask | undefined, caller: Caller): StoredTask {
  if (task && (task.caller === caller.id || isOperator(caller, task.agent))) return task;
  throw new ProtoError("not_found", `There is no task ${id}.`);
}

function readCursor(cursor: string): Pick<Task, "updatedAt" | "id"> {
  const [, updatedAt, id] = /^(\d{1,15})_(.+)$/.exec(cursor) ?? [];
  if (id === undefined)
    throw new ProtoError("invalid_request", "That is not a cursor from this list.");
  return { updatedAt: Number(updatedAt), id };
}
