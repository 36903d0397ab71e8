import { onAbort } from "./abort.js";

export interface Wanted<Value> {
  /** Whether there is room for it now. */
  fits(): boolean;
  take(): Value;
  /** Whether there is room for anything that its party wants. It saves looking through a long queue. */
  mayFit?(): boolean;
}

interface Waiter extends Omit<Wanted<unknown>, "take"> {
  admit(): void;
}

/** Those who wait for room in a pool. Parties take turns, and each party's first that fits is served. */
export class FairQueue {
  /** Each party's waiters in order, and the parties in the order in which they are served next. */
  readonly #queues = new Map<string, Set<Waiter>>();

  get hasWaiters(): boolean {
    return this.#queues.size > 0;
  }

  /** Rejects with the reason if `signal` aborts first. */
  wait<Value>(party: string, wanted: Wanted<Value>, signal?: AbortSignal): Promise<Value> {
    const queue = this.#queues.get(party) ?? new Set();
    this.#queues.set(party, queue);
    return new Promise((resolve, reject) => {
      const leave = () => {
        queue.delete(waiter);
        if (queue.size === 0) this.#queues.delete(party);
      };
      const admit = () => {
        stopListening();
        leave();
        resolve(wanted.take());
      };
      const waiter = { fits: wanted.fits, mayFit: wanted.mayFit, admit };
      queue.add(waiter);
      const stopListening = onAbort(signal, () => {
        leave();
        reject(signal?.reason);
      });
    });
  }

  /** Call it when room has been made. */
  admit(): void {
    // A party that is served goes to the end of the map, where this loop comes to it again.
    for (const [party, queue] of this.#queues) {
      const waiter = firstThatFits(queue);
      if (!waiter) continue;
      this.#queues.delete(party);
      this.#queues.set(party, queue);
      waiter.admit();
    }
  }
}

function firstThatFits(queue: Set<Waiter>): Waiter | undefined {
  for (const waiter of queue) {
    if (waiter.fits()) return waiter;
    if (waiter.mayFit?.() === false) break;
  }
  return undefined;
}
