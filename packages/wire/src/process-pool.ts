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
} from "@proto/core";

/** The processes of an agent that takes one for each turn, of which no more than `max` run at once. */
export class ProcessPool<Child> {
  readonly #name: string;
  readonly #max: number;
  readonly #stop: (child: Child, reason: ProtoError) => Promise<void>;
  readonly #alive = new Set<Child>();
  /** Those who wait for a place, the longest first. */
  readonly #waiting = new Set<() => void>();
  #isClosed = false;

  /** `stop` ends one that is still running when the connection is closed, and waits until it has gone. */
  constructor(options: {
    name: string;
    max: number;
    stop(child: Child, reason: ProtoError): Promise<void>;
  }) {
    this.#name = options.name;
    this.#max = options.max;
    this.#stop = options.stop;
  }

  /** Calls `spawn` once there is a place and no process `blocks` it. The place is held until `release`. */
  async start(
    context: Context,
    spawn: () => Child,
    blocks: (other: Child) => boolean = () => false,
  ): Promise<Child> {
    const isFull = () => this.#alive.size >= this.#max;
    if (isFull()) {
      const message = `Waiting for one of the ${this.#max} processes of "${this.#name}".`;
      context.progress({ message });
    }
    while (!this.#isClosed && (isFull() || [...this.#alive].some(blocks)))
      await this.#change(context.signal);
    context.signal.throwIfAborted();
    if (this.#isClosed) throw this.#closed();
    const child = spawn();
    this.#alive.add(child);
    return child;
  }

  /** For a process that has gone. */
  release(child: Child): void {
    if (this.#alive.delete(child)) for (const wake of this.#waiting) wake();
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
      yield { type: "end", outcome: "completed" };
    }

    return {
      port: {
        describe: () => ({ ...agent.description }),
        run: (message, context) => meter.stream(run(message, context)),
      },
      get state() {
        if (pool.#isClosed) return "closed";
        if (pool.#alive.size > 0) return "connected";
        return hasFailed ? "failed" : "idle";
      },
      stats: () => meter.stats(),
      check: agent.check,
      close: async () => {
        this.#isClosed = true;
        const stop = async (child: Child) => {
          await this.#stop(child, this.#closed());
          this.release(child);
        };
        await Promise.all([...this.#alive].map(stop));
      },
    };
  }

  async #change(signal: AbortSignal): Promise<void> {
    let wake = () => {};
    const woken = new Promise<void>((resolve) => (wake = resolve));
    this.#waiting.add(wake);
    await abortable(woken, signal).finally(() => this.#waiting.delete(wake));
  }

  #closed(): ProtoError {
    return new ProtoError("shutdown", `The connection to "${this.#name}" is closed.`);
  }
}
