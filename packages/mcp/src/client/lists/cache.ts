import { budget, FairTable, type Warning, weigh } from "@proto/core";
import type { Seat } from "../isolation.js";

/** How long a list is good for, since not every change is announced: while asking costs a request, and while it costs a process. */
const freshMs = { running: 5000, stopped: 60_000 };

export interface Listed<Value> {
  value: Value;
  /** Of the items that were left out. */
  warnings: Warning[];
}

interface Kept extends Listed<unknown> {
  at: number;
  edition: number;
}

/** What children that nobody had used have listed, by their credentials and capabilities. */
export class ListCache {
  readonly #kept = new FairTable<Kept>({
    what: "lists",
    capacity: Math.floor(budget().heapBytes / 64),
    sizeOf: (kept) => 1024 + weigh(kept),
    idleMs: 24 * 60 * 60 * 1000,
  });

  /** A list that was read for another `edition` is out of date. */
  fresh(
    spare: Seat,
    method: string,
    edition: number,
    isRunning: boolean,
  ): Listed<unknown> | undefined {
    const kept = this.#kept.peek(keyOf(spare, method));
    if (kept?.edition !== edition) return undefined;
    const ageMs = performance.now() - kept.at;
    return ageMs < (isRunning ? freshMs.running : freshMs.stopped) ? kept : undefined;
  }

  set(spare: Seat, method: string, edition: number, listed: Listed<unknown>): void {
    try {
      this.#kept.add(keyOf(spare, method), spare.owner, {
        ...listed,
        edition,
        at: performance.now(),
      });
    } catch {
      // A list that is too large to keep is asked for each time.
    }
  }

  /** Gives what it was. */
  expire(spare: Seat, method: string): Listed<unknown> | undefined {
    const kept = this.#kept.peek(keyOf(spare, method));
    if (kept) kept.at = Number.NEGATIVE_INFINITY;
    return kept;
  }

  clear(): void {
    this.#kept.clear();
  }
}

function keyOf({ key }: Seat, method: string): string {
  return `${method} ${key}`;
}
