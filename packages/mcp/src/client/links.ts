import {
  type ConnectionState,
  type Logger,
  onAbort,
  ProtoError,
  type ToolsetChange,
} from "@proto/core";
import { Restarts } from "@proto/wire";
import { hasCode } from "../errors.js";
import { IdleTable } from "../idle-table.js";
import type { Dialer } from "./dial.js";
import { Link } from "./link.js";
import type { Seat } from "./seats.js";
import { catchUp, concerns, type Watcher } from "./subscriptions.js";

export interface LinksOptions {
  name: string;
  dialer: Dialer;
  idleMs: number;
  logger: Logger;
}

interface Entry {
  seat: Seat;
  link: Link;
  /** Until it is ready, the signals of those who have waited for it. */
  waiters?: Set<AbortSignal>;
  release(): void;
}

/**
 * Supervises a backend's links. Each is opened on first use and closed when idle. One that breaks is
 * opened again by the next call, or without waiting for one if somebody is watching for changes.
 */
export class Links {
  state: ConnectionState = "idle";
  readonly #options: LinksOptions;
  readonly #links: IdleTable<Entry>;
  readonly #watchers = new Map<string, Set<Watcher>>();
  readonly #restarts = new Restarts();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  /** The seats whose watchers may have missed changes, or been given a list without this backend. */
  readonly #stale = new Set<string>();
  readonly #closing = new Set<Promise<void>>();

  constructor(options: LinksOptions) {
    this.#options = options;
    this.#links = new IdleTable({
      what: "connections to one backend",
      capacity: 256,
      idleMs: options.idleMs,
      // The lists of a child cannot change while it is stopped, so watching them does not keep it.
      isBusy: ({ seat, link }) =>
        link.isBusy ||
        this.#watching(seat).some(({ uri }) => uri !== undefined || !options.dialer.spawns),
      drop: (entry) => this.#retire(entry),
    });
  }

  /** Gives a promise only if the server has to be waited for. */
  for(seat: Seat, signal: AbortSignal): Link | Promise<Link> {
    if (this.state === "closed") {
      throw new ProtoError("shutdown", `The connection to "${this.#options.name}" is closed.`);
    }
    signal.throwIfAborted();
    const open = this.#links.get(seat.key, seat.caller ?? "");
    open?.waiters?.add(signal);
    // A caller's token is renewed while its link lasts.
    if (open) open.seat.headers = seat.headers;
    if (open) return open.link;
    // Dialling costs little, so only a process is held back from a call that wants it.
    const wait = this.#options.dialer.spawns ? this.#restarts.wait(seat.key, signal) : undefined;
    return wait?.then(() => this.for(seat, signal)) ?? this.#add(seat, signal);
  }

  async watch(seat: Seat, watcher: Watcher): Promise<void> {
    const { key } = seat;
    const { uri, context } = watcher;
    const watchers = this.#watchers.get(key) ?? new Set();
    this.#watchers.set(key, watchers.add(watcher));
    const leave = () => {
      if (!watchers.delete(watcher)) return;
      if (watchers.size === 0) {
        this.#watchers.delete(key);
        this.#stale.delete(key);
      }
      this.#links
        .peek(key)
        ?.link.watch()
        .catch(() => {});
    };
    const release = onAbort(context.signal, leave);
    if (uri === undefined && this.#options.dialer.spawns && !this.#links.peek(key)) return;
    try {
      await (await this.for(seat, context.signal)).watch(uri);
    } catch (error) {
      // The lists are still watched: they change when the server comes back.
      if (uri === undefined) return;
      release();
      leave();
      throw error;
    }
  }

  /** Notes how a backend behaved. */
  note(state: ConnectionState): void {
    if (this.state !== "closed") this.state = state;
  }

  recovered({ key }: Seat): void {
    this.#restarts.recovered(key);
  }

  async close(): Promise<void> {
    this.state = "closed";
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#restarts.close();
    for (const entry of this.#links.clear()) this.#retire(entry);
    await Promise.all(this.#closing);
  }

  #watching({ key }: Seat): Watcher[] {
    return [...(this.#watchers.get(key) ?? [])];
  }

  #add(seat: Seat, signal: AbortSignal): Link {
    const { name, dialer, logger } = this.#options;
    const { key, caller, capabilities, session, roots } = seat;
    const changed = (change: ToolsetChange) => {
      for (const watcher of this.#watching(seat)) {
        if (concerns(watcher, change)) watcher.listener(change);
      }
    };
    let readyAt: number | undefined;
    const link = new Link({
      ...{ name, logger, capabilities, session, roots, changed },
      route: dialer.route(caller, () => seat.headers),
      watchers: () => this.#watching(seat),
      broken: (reason) => this.#broken(entry, reason, Date.now() - (readyAt ?? Date.now())),
    });
    const entry: Entry = { seat, link, waiters: new Set([signal]), release() {} };
    try {
      this.#links.add(key, caller ?? "", entry);
    } catch (error) {
      this.#retire(entry);
      throw error;
    }
    entry.release = onAbort(session?.closed, () => {
      // A task that the session began may still be running.
      link.onIdle = () => this.#retire(entry);
      if (!link.isBusy) link.onIdle();
    });
    if (this.state !== "connected") this.note("connecting");
    link.ready.then(
      () => {
        readyAt = Date.now();
        this.note("connected");
        // One who ran out of patience has made a list without this backend.
        const wasMissed = [...(entry.waiters ?? [])].some(({ reason }) =>
          hasCode(reason, "timeout"),
        );
        entry.waiters = undefined;
        if (this.#stale.delete(key) || wasMissed) catchUp(this.#watching(seat));
        if (!link.isBusy) link.onIdle?.();
      },
      () => {},
    );
    return link;
  }

  #broken(entry: Entry, reason: ProtoError, livedMs: number): void {
    const { key } = entry.seat;
    this.note("failed");
    this.#retire(entry);
    this.#options.logger.debug({ backend: this.#options.name }, reason.message);
    const delayMs = this.#restarts.failed(key, reason, livedMs);
    if (this.#watchers.has(key)) this.#stale.add(key);
    const restart = async () => {
      this.#timers.delete(key);
      const [watcher] = this.#watching(entry.seat);
      if (watcher) await this.for(entry.seat, watcher.context.signal);
    };
    clearTimeout(this.#timers.get(key));
    this.#timers.set(key, setTimeout(() => restart().catch(() => {}), delayMs).unref());
  }

  #retire(entry: Entry): void {
    if (this.#links.peek(entry.seat.key) === entry) this.#links.delete(entry.seat.key);
    entry.release();
    const closed = entry.link.close().finally(() => this.#closing.delete(closed));
    this.#closing.add(closed);
  }
}
