import { budget, FairTable, type Warning, weigh } from "@proto/core";

/** Not every change is announced, so a list expires: later, if reading it again takes a new process. */
const freshMs = { running: 5000, stopped: 60_000 };

export interface Listed {
  value: unknown;
  /** About the items that were left out. */
  warnings: Warning[];
  /** A list of an earlier generation is out of date. */
  generation: number;
  /** By `performance.now()`. */
  readAt: number;
}

/** What spare children have listed. */
export class ListCache {
  readonly #entries = new FairTable<Listed>({
    what: "lists",
    capacity: Math.floor(budget().heapBytes / 64),
    sizeOf: (listed) => 1024 + weigh(listed),
    idleMs: 24 * 60 * 60 * 1000,
  });

  fresh(key: string, generation: number, isRunning: boolean): Listed | undefined {
    const listed = this.#entries.peek(key);
    if (listed?.generation !== generation) return undefined;
    const ageMs = performance.now() - listed.readAt;
    return ageMs < (isRunning ? freshMs.running : freshMs.stopped) ? listed : undefined;
  }

  set(key: string, owner: string, listed: Listed): void {
    try {
      this.#entries.add(key, owner, listed);
    } catch {
      // A list that is too large to keep is asked for each time.
    }
  }

  /** Returns the list as it was. */
  expire(key: string): Listed | undefined {
    const listed = this.#entries.peek(key);
    if (listed) listed.readAt = Number.NEGATIVE_INFINITY;
    return listed;
  }

  clear(): void {
    this.#entries.clear();
  }
}
