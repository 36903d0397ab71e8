import {
  abortable,
  type ConnectionState,
  type Context,
  ProtoError,
  type Release,
} from "@proto/core";
import { Crashes } from "@proto/wire";
import { editorOf } from "../peer.js";
import type { AgentConnection } from "./agent-connection.js";
import { Seats } from "./seats.js";

/** The right to use the process of one key, until `release`. */
export interface Seat {
  /** Gives that process, after starting it if need be. */
  enter(start: () => AgentConnection): Promise<AgentConnection>;
  release: Release;
}

export interface Wish {
  key: string;
  /** It is started in a way of its own, so that a failure to start says nothing of the others. */
  isPersonal: boolean;
}

interface Entry {
  agent: AgentConnection;
  /** The calls that are using it. */
  users: Set<Context>;
  /** The caller who started it, unless others have used it too. */
  owner?: string;
  idleTimer?: NodeJS.Timeout;
}

/** An agent's processes, or its connections: one for each key, and no more than `max` in all. */
export class Pool {
  readonly crashes = new Crashes();
  readonly #limits: { name: string; max: number; idleMs: number };
  readonly #seats: Seats;
  /** The least recently used first. */
  readonly #entries = new Map<string, Entry>();
  /** These too, and those that are stopping, since each still takes a place. */
  readonly #alive = new Set<AgentConnection>();
  readonly #closing = new AbortController();
  #change = signalled();
  #hasFailed = false;

  constructor(limits: { name: string; max: number; idleMs: number }) {
    this.#limits = limits;
    this.#seats = new Seats(limits.max);
  }

  get state(): ConnectionState {
    if (this.#closing.signal.aborted) return "closed";
    const states = [...this.#entries.values()].map(({ agent }) => agent.state);
    const rest = states[0] ?? (this.#hasFailed ? "failed" : "idle");
    return states.includes("connected") ? "connected" : rest;
  }

  /** Waits until the caller has room for a process, and after a crash until one may be started. */
  async reserve(wish: Wish, context: Context): Promise<Seat> {
    const { key } = wish;
    const leave = await this.#sit(key, context);
    let entry: Entry | undefined;
    const release = () => {
      entry?.users.delete(context);
      leave();
      this.#rest(key);
    };
    const enter: Seat["enter"] = async (start) => {
      entry = await this.#enter(wish, start, context);
      return entry.agent;
    };
    try {
      if (!this.#running(key)) await this.crashes.wait(context);
    } catch (error) {
      release();
      throw error;
    }
    return { enter, release };
  }

  /** Resolves when the process with this key, if there is one, is gone. */
  async stop(key: string): Promise<void> {
    const entry = this.#entries.get(key);
    this.#entries.delete(key);
    await entry?.agent.close();
  }

  async close(): Promise<void> {
    const message = `The connection to "${this.#limits.name}" is closed.`;
    this.#closing.abort(new ProtoError("shutdown", message));
    this.#changed();
    await Promise.all([...this.#alive].map((agent) => agent.close()));
    this.crashes.close();
  }

  async #sit(key: string, context: Context): Promise<Release> {
    const { name, max } = this.#limits;
    const { caller, peer, signal } = context;
    this.#closing.signal.throwIfAborted();
    // Editors on this machine have no key, and must not use up the share of others who have none.
    const party = `${editorOf(peer)?.isLocal ? "local" : "remote"} ${caller.id}`;
    if (this.#seats.hasRoom(key, party)) return this.#seats.take(key, party, signal);
    context.progress({ message: `Waiting for one of the ${max} processes of "${name}".` });
    const begin = context.queued?.();
    const waiting = AbortSignal.any([signal, this.#closing.signal]);
    return this.#seats.take(key, party, waiting).finally(begin);
  }

  /** With a seat, a place is sure to come: in a full pool, some process is idle or is stopping. */
  async #enter(wish: Wish, start: () => AgentConnection, context: Context): Promise<Entry> {
    for (;;) {
      this.#closing.signal.throwIfAborted();
      context.signal.throwIfAborted();
      const hasPlace = this.#alive.size < this.#limits.max;
      const entry = this.#running(wish.key) ?? (hasPlace && this.#start(wish, start(), context));
      if (entry) {
        clearTimeout(entry.idleTimer);
        entry.users.add(context);
        if (entry.owner !== context.caller.id) entry.owner = undefined;
        return entry;
      }
      if (this.#alive.size === this.#entries.size) this.#evict();
      await abortable(this.#change.promise, context.signal);
    }
  }

  #running(key: string): Entry | undefined {
    if (this.#entries.get(key)?.agent.state === "failed") this.#entries.delete(key);
    return this.#entries.get(key);
  }

  #start({ key, isPersonal }: Wish, agent: AgentConnection, { caller }: Context): Entry {
    const entry: Entry = { agent, users: new Set(), owner: caller.id };
    const startedAt = performance.now();
    this.#entries.set(key, entry);
    this.#alive.add(agent);
    this.#hasFailed = false;
    agent.onFailure = (reason, wasReady) => {
      this.#hasFailed = true;
      if (!wasReady && !isPersonal) return this.crashes.failedToStart(reason);
      for (const id of new Set([...entry.users].map((user) => user.caller.id)))
        this.crashes.crashed(id, reason, performance.now() - startedAt);
    };
    void agent.stopped.then(() => {
      clearTimeout(entry.idleTimer);
      this.#alive.delete(agent);
      if (this.#entries.get(key) === entry) this.#entries.delete(key);
      this.#changed();
    });
    return entry;
  }

  #rest(key: string): void {
    const entry = this.#entries.get(key);
    if (!entry || this.#seats.isInUse(key)) return;
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    // Stopping a process that alone has its sessions' history is left until its place is needed.
    const stop = () => {
      const isIdle = this.#entries.get(key) === entry && !this.#seats.isInUse(key);
      if (isIdle && !entry.agent.holdsHistory) void this.stop(key);
    };
    clearTimeout(entry.idleTimer);
    entry.idleTimer = setTimeout(stop, this.#limits.idleMs).unref();
    this.#changed();
  }

  /** The longest idle makes room. If history has to be lost, it is of the caller with most processes. */
  #evict(): void {
    const all = [...this.#entries.values()];
    const ownedWith = ({ owner }: Entry) =>
      owner === undefined ? 0 : all.filter((other) => other.owner === owner).length;
    const idle = [...this.#entries].filter(([key]) => !this.#seats.isInUse(key));
    const [key] =
      idle.find(([, { agent }]) => !agent.holdsHistory) ??
      idle.sort(([, a], [, b]) => ownedWith(b) - ownedWith(a))[0] ??
      [];
    if (key !== undefined) void this.stop(key);
  }

  #changed(): void {
    this.#change.resolve();
    this.#change = signalled();
  }
}

function signalled() {
  let resolve = () => {};
  const promise = new Promise<void>((given) => (resolve = given));
  return { promise, resolve };
}
