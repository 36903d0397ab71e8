import { type Logger, ProtoError } from "@proto/core";
import type { Bottle } from "../wire/bottle.js";

/** How a bottle arrived. */
export interface Arrival {
  /** Which of the receiver's names this copy is for. */
  recipient: string;
  /** Sends a bottle back by the way that this one came. */
  send(bottle: Bottle): Promise<void>;
  /** Stops the reading of that way, where it can be, until what this returns is called. */
  pause?(): () => void;
}

/** The reader of one or more agents' bottles. */
export interface Receiver {
  /** The agents that it is, to `all` and to groups. */
  readonly names: readonly string[];
  /** Whether it takes a bottle for the agent `name`. Default: if that is among `names`. */
  accepts?(name: string, bottle: Omit<Bottle, "body">): boolean;
  /** In a directory, the bottle is given again if the process dies before this settles. */
  receive(bottle: Bottle, arrival: Arrival): unknown;
  /** The replies to the bottle `id`, or without one to any, can no longer arrive. */
  lost?(reason: ProtoError, id?: string): void;
}

export interface Transport {
  /** Gives `receiver` its bottles, each name's in order. Resolves to a function that stops that. */
  join(receiver: Receiver): Promise<() => void>;
  /**
   * Delivers as `To` says. It resolves when the bottle is on its way, not when it has been read.
   * `headers` are for a transport that makes an HTTP request of each bottle.
   */
  send(bottle: Bottle, headers?: Record<string, string>): Promise<void>;
  close(): Promise<void>;
}

/** The receivers that have joined a transport. */
export class Receivers {
  readonly all = new Set<Receiver>();
  readonly #queues = new Map<string, Promise<void>>();

  add(receiver: Receiver): () => void {
    this.all.add(receiver);
    return () => void this.all.delete(receiver);
  }

  names(): string[] {
    return [...this.all].flatMap(({ names }) => names);
  }

  /** One that picks its bottles goes before one that takes all for the name. */
  find(name: string, bottle: Omit<Bottle, "body">): Receiver | undefined {
    const all = [...this.all];
    return (
      all.find((one) => one.accepts?.(name, bottle)) ??
      all.find((one) => !one.accepts && one.names.includes(name))
    );
  }

  /** Runs `work`, which must not reject, after what was queued for `name` before. */
  enqueue(name: string, work: () => Promise<void>): void {
    const queue = (this.#queues.get(name) ?? Promise.resolve()).then(work).then(() => {
      if (this.#queues.get(name) === queue) this.#queues.delete(name);
    });
    this.#queues.set(name, queue);
  }

  /** Gives a bottle to a receiver in its turn. What that throws is logged. */
  deliver(receiver: Receiver, bottle: Bottle, arrival: Arrival, logger?: Logger): void {
    this.enqueue(arrival.recipient, async () => {
      try {
        await receiver.receive(bottle, arrival);
      } catch (error) {
        logger?.warn({ bottle: bottle.id }, ProtoError.from(error).message);
      }
    });
  }

  async close(): Promise<void> {
    this.all.clear();
    await Promise.all(this.#queues.values());
  }
}
