import {
  type ConnectionState,
  type Context,
  type Logger,
  onAbort,
  ProtoError,
  type Release,
  Shares,
  type ToolsetChange,
} from "@proto/core";
import { Restarts } from "@proto/wire";
import { hasCode } from "../errors.js";
import { ServerConnection } from "./connection/connection.js";
import type { Scope } from "./isolation.js";
import { type Entry, LinkTable } from "./link-table.js";
import type { Dialer } from "./transport/dial.js";
import { wasRejectedUnread } from "./transport/http.js";
import { Watchers } from "./watchers.js";

/** More children than this, starting at once, would only slow each other and everything else. */
const maxStarting = 16;

export interface PoolOptions {
  name: string;
  dialer: Dialer;
  idleMs: number;
  logger: Logger;
  /** The server of this scope has said that a list has changed, or without one, has failed. */
  outdated(scope: Scope, change?: ToolsetChange): void;
}

type Waiter = Pick<Context, "signal" | "queued">;

/**
 * Supervises a backend's connections. Each is opened on first use and closed when idle. One that breaks is
 * opened again by the next call, or without waiting for one if somebody is watching for changes.
 */
export class Pool {
  state: ConnectionState = "idle";
  /** Of the server, as of its last handshake. */
  isModern?: boolean;
  readonly watchers = new Watchers((scope) => this.peek(scope) !== undefined);
  readonly #options: PoolOptions;
  readonly #table: LinkTable;
  readonly #restarts = new Restarts();
  readonly #starting = new Shares(maxStarting);
  readonly #timers = new Map<string, NodeJS.Timeout>();
  /** The connections that replace one that broke, whose watchers may have missed changes. */
  readonly #stale = new Set<string>();
  readonly #closing = new Set<Promise<void>>();
  #lastFailedStart = { key: "", at: 0 };

  constructor(options: PoolOptions) {
    this.#options = options;
    this.#table = new LinkTable({
      idleMs: options.idleMs,
      isBusy: ({ scope, connection }) => connection.isBusy || this.#isKeptByWatchers(scope),
      drop: (entry) => this.#stop(entry),
    });
  }

  peek(scope: Scope): ServerConnection | undefined {
    return this.#table.peek(scope)?.connection;
  }

  /** The scope whose connection has the lists of `scope`. */
  sourceOf(scope: Scope): Scope {
    return scope.spare && !this.peek(scope) ? scope.spare : scope;
  }

  /** Gives a promise only if the server has to be waited for. */
  get(scope: Scope, waiter: Waiter, place?: Release): ServerConnection | Promise<ServerConnection> {
    try {
      if (this.state === "closed") {
        throw new ProtoError("shutdown", `The connection to "${this.#options.name}" is closed.`);
      }
      waiter.signal.throwIfAborted();
      const open = this.#table.get(scope) ?? this.#adoptPrevious(scope) ?? this.#adoptSpare(scope);
      // A caller's token is renewed while its connection lasts.
      if (open) open.scope.headers = scope.headers;
      if (open) return open.connection;
      // Dialling costs little, so only a process is held back from a call that wants it.
      if (!this.#options.dialer.spawns) return this.#open(scope);
      const delay =
        this.#restarts.wait(startKey(scope), waiter.signal) ??
        this.#restarts.wait(scope.key, waiter.signal);
      if (delay) return delay.then(() => this.get(scope, waiter));
      const own = place ?? this.#starting.tryTake({ caller: scope.owner });
      if (!own) return this.#queue(scope, waiter);
      place = own;
      const connection = this.#open(scope);
      connection.ready.then(own, own);
      place = undefined;
      return connection;
    } finally {
      place?.();
    }
  }

  /** Does `work` on the connection of `scope`, and again on a new one if its session has expired. */
  async use<T>(
    scope: Scope,
    context: Context,
    work: (connection: ServerConnection) => Promise<T>,
  ): Promise<T> {
    for (let isRepeat = false; ; isRepeat = true) {
      try {
        const connection = this.get(scope, context);
        // At once if it can be, so that nobody takes over a spare connection in between.
        const result = await work(connection instanceof Promise ? await connection : connection);
        this.note("connected");
        return result;
      } catch (error) {
        if (!hasCode(error, "unavailable")) throw error;
        if (!isRepeat && wasRejectedUnread(error)) continue;
        this.note("failed");
        throw error;
      }
    }
  }

  /** Notes how a backend behaved. */
  note(state: ConnectionState): void {
    if (this.state !== "closed") this.state = state;
  }

  recovered({ key }: Scope): void {
    this.#restarts.recovered(key);
  }

  /** A call on this scope is over. */
  trim(scope: Scope): void {
    this.#table.trim(scope);
  }

  async close(): Promise<void> {
    this.state = "closed";
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#restarts.close();
    for (const entry of this.#table.clear()) this.#retire(entry);
    await Promise.all(this.#closing);
  }

  /** A child's lists cannot change while it is stopped, and a spare connection can watch those of a URL. */
  #isKeptByWatchers(scope: Scope): boolean {
    const isKeptForLists = !this.#options.dialer.spawns && !scope.spare;
    const watcher = this.watchers.any(scope);
    return watcher !== undefined && (watcher.uri !== undefined || isKeptForLists);
  }

  async #queue(scope: Scope, waiter: Waiter): Promise<ServerConnection> {
    const dequeue = waiter.queued?.();
    const place = this.#starting.take({ caller: scope.owner }, 1, waiter.signal);
    return this.get(scope, waiter, await place.finally(dequeue));
  }

  /** A requester that has had a common connection to itself takes it along, and so keeps its state. */
  #adoptPrevious(scope: Scope): Entry | undefined {
    const { previous } = scope;
    const entry = previous && this.#table.peek(previous.scope);
    if (!previous || entry?.connection.onlyRequester !== previous.requester) return undefined;
    const [subscriber] = this.watchers.ofResources(previous.scope);
    return subscriber ? undefined : this.#adopt(entry, scope);
  }

  /** A legacy server asks for roots once, and a spare one has been told that there are none. */
  #adoptSpare(scope: Scope): Entry | undefined {
    const entry = scope.spare && this.#table.peek(scope.spare);
    if (!entry?.connection.isUnused || (scope.capabilities.roots && !this.isModern))
      return undefined;
    return this.#adopt(entry, scope);
  }

  #adopt(entry: Entry, scope: Scope): Entry {
    this.#table.delete(entry);
    entry.release?.();
    entry.scope = scope;
    this.#admit(entry);
    entry.connection.resubscribe();
    this.#watchSpare(scope);
    return entry;
  }

  #open(scope: Scope): ServerConnection {
    const { name, dialer, logger, outdated } = this.#options;
    const openedAt = performance.now();
    let readyAt: number | undefined;
    // A spare connection changes its scope when it is adopted.
    const current = { scope, usedAt: openedAt };
    const connection: ServerConnection = new ServerConnection({
      name,
      logger,
      scope: () => current.scope,
      transports: dialer.transports(scope.caller, () => current.scope.headers),
      isChild: dialer.spawns,
      // Any session at a URL may be served by the same thread.
      siblings: () =>
        dialer.spawns ? [connection] : this.#table.all().map((one) => one.connection),
      watchers: this.watchers,
      changed: (change) => {
        if (change.type === "list") {
          entry.hasChanged = true;
          outdated(entry.scope, change);
        }
        this.watchers.tell(entry.scope, change);
      },
      broken: (reason, hasHung) => {
        // However long it ran, one that hangs again and again is held back.
        const livedMs = readyAt === undefined || hasHung ? 0 : performance.now() - readyAt;
        const delayMs =
          readyAt === undefined
            ? this.#failedToStart(entry.scope, reason, openedAt)
            : this.#restarts.failed(entry.scope.key, reason, livedMs);
        this.#broken(entry, reason, delayMs, hasHung);
      },
    });
    const entry: Entry = Object.assign(current, { connection });
    this.#admit(entry);
    if (this.state !== "connected") this.note("connecting");
    connection.ready.then(
      ({ isModern }) => {
        readyAt = performance.now();
        this.isModern = isModern;
        this.note("connected");
        this.#restarts.recovered(startKey(scope));
        if (!this.#stale.delete(scope.key)) return;
        for (const one of new Set([scope, entry.scope])) this.watchers.catchUp(one);
      },
      () => {},
    );
    return connection;
  }

  #admit(entry: Entry): void {
    const { scope, connection } = entry;
    if (scope.session) this.#table.trim(scope);
    try {
      this.#table.add(entry);
    } catch (error) {
      this.#retire(entry);
      throw error;
    }
    const end = () => {
      // A task that the session began may still be running.
      connection.onIdle = () => this.#retire(entry);
      setImmediate(() => connection.hasCalls || this.#retire(entry));
    };
    const releases = [
      onAbort(scope.session?.closed, end),
      onAbort(scope.revoked, end),
      scope.session?.onGone?.(end),
    ];
    entry.release = () => {
      for (const release of releases) release?.();
    };
  }

  /** Children that were started together fail together, which counts once. */
  #failedToStart(scope: Scope, reason: ProtoError, openedAt: number): number {
    const key = startKey(scope);
    if (this.#lastFailedStart.key === key && this.#lastFailedStart.at > openedAt) {
      return this.#restarts.failed(scope.key, reason, 0);
    }
    this.#lastFailedStart = { key, at: performance.now() };
    return this.#restarts.failed(key, reason, 0);
  }

  #broken(entry: Entry, reason: ProtoError, delayMs: number, hasHung: boolean): void {
    const { name, logger, outdated } = this.#options;
    const { scope, connection } = entry;
    // So that the next list, which will not wait long, finds it running.
    const isWanted = hasHung && connection.isBusy && !scope.spare;
    this.note("failed");
    this.#retire(entry);
    logger[hasHung ? "warn" : "debug"]({ backend: name }, reason.message);
    outdated(scope);
    this.#reopen(scope, delayMs, isWanted);
  }

  #reopen(scope: Scope, delayMs: number, isWanted = false): void {
    const { key } = scope;
    if (this.state === "closed") return;
    if (this.watchers.any(scope)) this.#stale.add(key);
    const reopen = async () => {
      this.#timers.delete(key);
      const signal = this.watchers.any(scope)?.context.signal;
      if (!signal) this.#stale.delete(key);
      if (signal || isWanted)
        await this.get(scope, { signal: signal ?? new AbortController().signal });
    };
    const again = (error: unknown) =>
      this.#reopen(scope, ProtoError.from(error).retryAfterMs ?? 1000);
    clearTimeout(this.#timers.get(key));
    this.#timers.set(key, setTimeout(() => reopen().catch(again), delayMs).unref());
  }

  /** Ends a connection that is in good order. Its watchers go back to the lists of a new one. */
  #stop(entry: Entry): void {
    this.#retire(entry);
    // Not while the table is making room.
    setImmediate(() => {
      const { scope, hasChanged } = entry;
      if (hasChanged && scope.spare) this.watchers.listsChanged(scope);
      this.#watchSpare(scope);
    });
  }

  /** A server at a URL runs on, so those who watch its lists need a connection to it. */
  #watchSpare({ spare }: Scope): void {
    const watcher = spare && !this.#options.dialer.spawns && this.watchers.any(spare);
    if (!watcher) return;
    (async () => (await this.get(spare, watcher.context)).resubscribe())().catch(() => {});
  }

  #retire(entry: Entry): void {
    this.#table.delete(entry);
    entry.release?.();
    const closed = entry.connection.close().finally(() => this.#closing.delete(closed));
    this.#closing.add(closed);
  }
}

/** A command that cannot start for one scope cannot for any other with the same spare. */
function startKey(scope: Scope): string {
  return `start ${(scope.spare ?? scope).key}`;
}
