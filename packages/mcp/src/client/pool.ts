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
import { modern } from "../wire.js";
import { Link } from "./connection/connection.js";
import type { Seat } from "./isolation.js";
import { type Entry, LinkTable } from "./link-table.js";
import type { Dialer } from "./transport/dial.js";
import { Watchers } from "./watchers.js";

/** More children than this, starting at once, would only slow each other and everything else. */
const maxStarting = 16;

export interface LinksOptions {
  name: string;
  dialer: Dialer;
  idleMs: number;
  logger: Logger;
  /** The server of this seat has said that a list has changed, or without one, has failed. */
  outdated(seat: Seat, change?: ToolsetChange): void;
}

type Waiter = Pick<Context, "signal" | "queued">;

/**
 * Supervises a backend's links. Each is opened on first use and closed when idle. One that breaks is
 * opened again by the next call, or without waiting for one if somebody is watching for changes.
 */
export class Links {
  state: ConnectionState = "idle";
  /** Of the server, as of its last handshake. */
  isModern?: boolean;
  readonly watchers = new Watchers((seat) => this.peek(seat) !== undefined);
  readonly #options: LinksOptions;
  readonly #table: LinkTable;
  readonly #restarts = new Restarts();
  readonly #starting = new Shares(maxStarting);
  readonly #timers = new Map<string, NodeJS.Timeout>();
  /** The links that replace one that broke, whose watchers may have missed changes. */
  readonly #stale = new Set<string>();
  readonly #closing = new Set<Promise<void>>();
  #lastFailedStart = { key: "", at: 0 };

  constructor(options: LinksOptions) {
    this.#options = options;
    this.#table = new LinkTable({
      idleMs: options.idleMs,
      isBusy: ({ seat, link }) => link.isBusy || this.#isKeptByWatchers(seat),
      drop: (entry) => this.#stop(entry),
    });
  }

  peek(seat: Seat): Link | undefined {
    return this.#table.peek(seat)?.link;
  }

  /** The seat whose link has the lists of `seat`. */
  sourceOf(seat: Seat): Seat {
    return seat.spare && !this.peek(seat) ? seat.spare : seat;
  }

  /** Gives a promise only if the server has to be waited for. */
  for(seat: Seat, waiter: Waiter, place?: Release): Link | Promise<Link> {
    try {
      if (this.state === "closed") {
        throw new ProtoError("shutdown", `The connection to "${this.#options.name}" is closed.`);
      }
      waiter.signal.throwIfAborted();
      const open = this.#table.get(seat) ?? this.#adoptFormer(seat) ?? this.#adoptSpare(seat);
      // A caller's token is renewed while its link lasts.
      if (open) open.seat.headers = seat.headers;
      if (open) return open.link;
      // Dialling costs little, so only a process is held back from a call that wants it.
      if (!this.#options.dialer.spawns) return this.#open(seat);
      const delay =
        this.#restarts.wait(startKey(seat), waiter.signal) ??
        this.#restarts.wait(seat.key, waiter.signal);
      if (delay) return delay.then(() => this.for(seat, waiter));
      const own = place ?? this.#starting.tryTake({ caller: seat.owner });
      if (!own) return this.#queue(seat, waiter);
      place = own;
      const link = this.#open(seat);
      link.ready.then(own, own);
      place = undefined;
      return link;
    } finally {
      place?.();
    }
  }

  /** Notes how a backend behaved. */
  note(state: ConnectionState): void {
    if (this.state !== "closed") this.state = state;
  }

  recovered({ key }: Seat): void {
    this.#restarts.recovered(key);
  }

  /** A call on this seat is over. */
  left(seat: Seat): void {
    this.#table.trim(seat);
  }

  async close(): Promise<void> {
    this.state = "closed";
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#restarts.close();
    for (const entry of this.#table.clear()) this.#retire(entry);
    await Promise.all(this.#closing);
  }

  /** A child's lists cannot change while it is stopped, and a spare link can watch those of a URL. */
  #isKeptByWatchers(seat: Seat): boolean {
    const isKeptForLists = !this.#options.dialer.spawns && !seat.spare;
    const watcher = this.watchers.any(seat);
    return watcher !== undefined && (watcher.uri !== undefined || isKeptForLists);
  }

  async #queue(seat: Seat, waiter: Waiter): Promise<Link> {
    const dequeue = waiter.queued?.();
    const place = this.#starting.take({ caller: seat.owner }, 1, waiter.signal);
    return this.for(seat, waiter, await place.finally(dequeue));
  }

  /** A party that has had a common link to itself takes it along, and so keeps its state. */
  #adoptFormer(seat: Seat): Entry | undefined {
    const { former } = seat;
    const entry = former && this.#table.peek(former.seat);
    if (!former || !entry?.link.hasServedOnly(former.party)) return undefined;
    const [subscriber] = this.watchers.ofResources(former.seat);
    return subscriber ? undefined : this.#adopt(entry, seat);
  }

  /** A legacy server asks for roots once, and a spare one has been told that there are none. */
  #adoptSpare(seat: Seat): Entry | undefined {
    const entry = seat.spare && this.#table.peek(seat.spare);
    if (!entry?.link.isUnused || (seat.capabilities.roots && !this.isModern)) return undefined;
    return this.#adopt(entry, seat);
  }

  #adopt(entry: Entry, seat: Seat): Entry {
    this.#table.delete(entry);
    entry.release?.();
    entry.seat = seat;
    this.#admit(entry);
    entry.link.rewatch();
    this.#watchSpare(seat);
    return entry;
  }

  #open(seat: Seat): Link {
    const { name, dialer, logger, outdated } = this.#options;
    const openedAt = performance.now();
    let readyAt: number | undefined;
    // A spare link changes its seat when it is adopted.
    const current = { seat, usedAt: openedAt };
    const link: Link = new Link({
      name,
      logger,
      seat: () => current.seat,
      route: dialer.route(seat.caller, () => current.seat.headers),
      isChild: dialer.spawns,
      // Any session at a URL may be served by the same thread.
      neighbours: () => (dialer.spawns ? [link] : this.#table.all().map((one) => one.link)),
      watchers: this.watchers,
      changed: (change) => {
        if (change.type === "list") {
          entry.hasChanged = true;
          outdated(entry.seat, change);
        }
        this.watchers.tell(entry.seat, change);
      },
      broken: (reason, hasHung) => {
        // However long it ran, one that hangs again and again is held back.
        const livedMs = readyAt === undefined || hasHung ? 0 : performance.now() - readyAt;
        const delayMs =
          readyAt === undefined
            ? this.#failedToStart(entry.seat, reason, openedAt)
            : this.#restarts.failed(entry.seat.key, reason, livedMs);
        this.#broken(entry, reason, delayMs, hasHung);
      },
    });
    const entry: Entry = Object.assign(current, { link });
    this.#admit(entry);
    if (this.state !== "connected") this.note("connecting");
    link.ready.then(
      ({ revision }) => {
        readyAt = performance.now();
        this.isModern = revision >= modern;
        this.note("connected");
        this.#restarts.recovered(startKey(seat));
        if (!this.#stale.delete(seat.key)) return;
        for (const one of new Set([seat, entry.seat])) this.watchers.catchUp(one);
      },
      () => {},
    );
    return link;
  }

  #admit(entry: Entry): void {
    const { seat, link } = entry;
    if (seat.session) this.#table.trim(seat);
    try {
      this.#table.add(entry);
    } catch (error) {
      this.#retire(entry);
      throw error;
    }
    const end = () => {
      // A task that the session began may still be running.
      link.onIdle = () => this.#retire(entry);
      setImmediate(() => link.hasCalls || this.#retire(entry));
    };
    const releases = [
      onAbort(seat.session?.closed, end),
      onAbort(seat.revoked, end),
      seat.session?.onGone?.(end),
    ];
    entry.release = () => {
      for (const release of releases) release?.();
    };
  }

  /** Children that were started together fail together, which counts once. */
  #failedToStart(seat: Seat, reason: ProtoError, openedAt: number): number {
    const key = startKey(seat);
    if (this.#lastFailedStart.key === key && this.#lastFailedStart.at > openedAt) {
      return this.#restarts.failed(seat.key, reason, 0);
    }
    this.#lastFailedStart = { key, at: performance.now() };
    return this.#restarts.failed(key, reason, 0);
  }

  #broken(entry: Entry, reason: ProtoError, delayMs: number, hasHung: boolean): void {
    const { name, logger, outdated } = this.#options;
    const { seat, link } = entry;
    // So that the next list, which will not wait long, finds it running.
    const isWanted = hasHung && link.isBusy && !seat.spare;
    this.note("failed");
    this.#retire(entry);
    logger[hasHung ? "warn" : "debug"]({ backend: name }, reason.message);
    outdated(seat);
    this.#reopen(seat, delayMs, isWanted);
  }

  #reopen(seat: Seat, delayMs: number, isWanted = false): void {
    const { key } = seat;
    if (this.state === "closed") return;
    if (this.watchers.any(seat)) this.#stale.add(key);
    const reopen = async () => {
      this.#timers.delete(key);
      const signal = this.watchers.any(seat)?.context.signal;
      if (!signal) this.#stale.delete(key);
      if (signal || isWanted)
        await this.for(seat, { signal: signal ?? new AbortController().signal });
    };
    const again = (error: unknown) =>
      this.#reopen(seat, ProtoError.from(error).retryAfterMs ?? 1000);
    clearTimeout(this.#timers.get(key));
    this.#timers.set(key, setTimeout(() => reopen().catch(again), delayMs).unref());
  }

  /** Ends a link that is in good order. Its watchers go back to the lists of a new one. */
  #stop(entry: Entry): void {
    this.#retire(entry);
    // Not while the table is making room.
    setImmediate(() => {
      const { seat, hasChanged } = entry;
      if (hasChanged && seat.spare) this.watchers.listsChanged(seat);
      this.#watchSpare(seat);
    });
  }

  /** A server at a URL runs on, so those who watch its lists need a link to it. */
  #watchSpare({ spare }: Seat): void {
    const watcher = spare && !this.#options.dialer.spawns && this.watchers.any(spare);
    if (!watcher) return;
    (async () => (await this.for(spare, watcher.context)).rewatch())().catch(() => {});
  }

  #retire(entry: Entry): void {
    this.#table.delete(entry);
    entry.release?.();
    const closed = entry.link.close().finally(() => this.#closing.delete(closed));
    this.#closing.add(closed);
  }
}

/** A command that cannot start for one seat cannot for any other with the same spare. */
function startKey(seat: Seat): string {
  return `start ${(seat.spare ?? seat).key}`;
}
