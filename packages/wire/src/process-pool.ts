import {
  type Agent,
  type AgentDescription,
  type AgentEvent,
  abortable,
  type Connection,
  type Context,
  type Message,
  Meter,
  ProtoError,
  type Release,
  Shares,
} from "@proto/core";
import { Crashes } from "./crashes.js";

interface Alive {
  callerId: string;
  startedAt: number;
  gone: Promise<void>;
  /** Gives its place back. */
  release: Release;
}

/**
 * The processes of an agent that takes one for each turn. No more than `max` run at once, and no
 * caller has them all.
 */
export class ProcessPool<Child> {
  readonly #name: string;
  readonly #stop: (child: Child, reason: ProtoError) => Promise<void>;
  readonly #places: Shares;
  readonly #alive = new Map<Child, Alive>();
  readonly #crashes = new Crashes();
  readonly #closing = new AbortController();

  /** `stop` ends one that is still running when the connection is closed, and waits until it has gone. */
  constructor(options: {
    name: string;
    max: number;
    stop(child: Child, reason: ProtoError): Promise<void>;
  }) {
    this.#name = options.name;
    this.#places = new Shares(options.max);
    this.#stop = options.stop;
  }

  /**
   * Calls `spawn` once there is a place, no process `blocks` it, and any back-off is over. The place is
   * held until `release`.
   */
  async start(
    context: Context,
    spawn: () => Child,
    blocks: (other: Child) => boolean = () => false,
  ): Promise<Child> {
    const party = { caller: context.caller.id };
    const signal = AbortSignal.any([context.signal, this.#closing.signal]);
    const blocker = () => [...this.#alive].find(([other]) => blocks(other))?.[1];
    signal.throwIfAborted();
    if (!this.#places.hasRoom(party)) {
      const message = `Waiting for one of the ${this.#places.capacity} processes of "${this.#name}".`;
      context.progress({ message });
    }
    const begin = context.queued?.();
    let leave: Release | undefined;
    try {
      leave = await this.#places.take(party, 1, signal);
      await this.#crashes.wait({ ...context, signal });
      for (let other = blocker(); other; other = blocker()) await abortable(other.gone, signal);
      signal.throwIfAborted();
      return this.#add(spawn(), party.caller, leave);
    } catch (error) {
      leave?.();
      throw error;
    } finally {
      begin?.();
    }
  }

  /** For a process that has gone. */
  release(child: Child): void {
    this.#alive.get(child)?.release();
    this.#alive.delete(child);
  }

  /**
   * For a process that died by itself, before its `release`. Its caller's next start is put off, or
   * with `atStart`, for a failure that no caller can have caused, everyone's.
   */
  crashed(child: Child, reason: ProtoError, { atStart = false } = {}): void {
    const alive = this.#alive.get(child);
    if (atStart) this.#crashes.failedToStart(reason);
    else if (alive)
      this.#crashes.crashed(alive.callerId, reason, performance.now() - alive.startedAt);
  }

  /** The agent whose turns `converse` takes. That gives no ending: it returns, or it throws. */
  connection(agent: {
    description: AgentDescription;
    converse(message: Message, context: Context): AsyncIterable<AgentEvent>;
    check(): Promise<void>;
  }): Connection<Agent> {
    const pool = this;
    const meter = new Meter();
    let hasFailed = false;

    async function* run(message: Message, context: Context): AsyncGenerator<AgentEvent> {
      const { signal } = context;
      try {
        yield* agent.converse(message, context);
      } catch (thrown) {
        const error = signal.aborted
          ? ProtoError.from(signal.reason, "cancelled")
          : ProtoError.from(thrown);
        hasFailed = error.code === "unavailable" || error.code === "unauthenticated";
        if (error.code !== "cancelled") throw error;
        return yield { type: "end", outcome: "cancelled" };
      }
      hasFailed = false;
      pool.#crashes.recovered(context.caller.id);
      yield { type: "end", outcome: "completed" };
    }

    return {
      port: {
        describe: () => ({ ...agent.description }),
        run: (message, context) => meter.stream(run(message, context)),
      },
      get state() {
        if (pool.#closing.signal.aborted) return "closed";
        if (pool.#alive.size > 0) return "connected";
        return hasFailed ? "failed" : "idle";
      },
      stats: () => meter.stats(),
      check: agent.check,
      close: async () => {
        const reason = new ProtoError("shutdown", `The connection to "${this.#name}" is closed.`);
        this.#closing.abort(reason);
        const stop = async (child: Child) => {
          await this.#stop(child, reason);
          this.release(child);
        };
        await Promise.all([...this.#alive.keys()].map(stop));
        this.#crashes.close();
      },
    };
  }

  #add(child: Child, callerId: string, leave: Release): Child {
    let release = leave;
    const gone = new Promise<void>((resolve) => {
      release = () => resolve(leave());
    });
    this.#alive.set(child, { callerId, startedAt: performance.now(), gone, release });
    return child;
  }
}
