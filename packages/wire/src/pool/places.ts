import type { Release } from "@proto/core";
import { FairQueue, leavesRoom } from "@proto/core/internal";

/**
 * Who may use which of `max` places, each known by a key. As in core's `Shares`, no party can keep
 * them all busy, and those who wait take turns. Unlike there, many calls can share one place.
 */
export class Places {
  readonly #max: number;
  /** For each key in use, how many calls each party has in it. */
  readonly #byKey = new Map<string, Map<string, number>>();
  /** How many keys each party is using. */
  readonly #held = new Map<string, number>();
  readonly #queue = new FairQueue();

  constructor(max: number) {
    this.#max = max;
  }

  isInUse(key: string): boolean {
    return this.#byKey.has(key);
  }

  tryTake(key: string, party: string): Release | undefined {
    return this.#hasRoom(key, party) ? this.force(key, party) : undefined;
  }

  /** For when `tryTake` has given nothing. Rejects with the reason if `signal` aborts first. */
  wait(key: string, party: string, signal: AbortSignal): Promise<Release> {
    const wanted = { fits: () => this.#hasRoom(key, party), take: () => this.force(key, party) };
    return this.#queue.wait(party, wanted, signal);
  }

  /** For a call that is under way, and so cannot wait. */
  force(key: string, party: string): Release {
    const users = this.#byKey.get(key) ?? new Map<string, number>();
    this.#byKey.set(key, users);
    if (add(users, party, 1) === 1) add(this.#held, party, 1);
    let isHeld = true;
    return () => {
      if (!isHeld) return;
      isHeld = false;
      if (add(users, party, -1) > 0) return;
      add(this.#held, party, -1);
      if (users.size === 0) this.#byKey.delete(key);
      this.#queue.admit();
    };
  }

  #hasRoom(key: string, party: string): boolean {
    const users = this.#byKey.get(key);
    if (users?.has(party)) return true;
    const held = this.#held.get(party) ?? 0;
    // To join others takes no new place, but it can keep theirs busy after they have left.
    return leavesRoom(this.#max - (users ? held : this.#byKey.size), held);
  }
}

function add(counts: Map<string, number>, key: string, amount: number): number {
  const count = (counts.get(key) ?? 0) + amount;
  if (count === 0) counts.delete(key);
  else counts.set(key, count);
  return count;
}
