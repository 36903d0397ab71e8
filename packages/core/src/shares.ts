import { FairQueue } from "./fair-queue.js";

/** Who takes from a pool. In a pool that several backends share, it is a caller at one of them. */
export interface Party {
  caller: string;
  backend?: string;
}

/** Gives back what was taken. Only the first call counts. */
export type Release = () => void;

// A party leaves free one part for each so many that it holds. So alone it gets three quarters of a
// pool, and a caller over all backends, or a backend over all callers, gets nine tenths.
const partsOfParty = 3;
const partsOfGroup = 9;

/** Whether a party that holds `held` may take `amount` more of the `free` that is left. */
export function leavesRoom(free: number, held: number, amount = 1, parts = partsOfParty): boolean {
  return free - amount >= Math.floor((held + amount - 1) / parts);
}

/**
 * A pool of places or bytes that no party can fill: the more one holds, the more it has to leave for
 * the others. A pool of three places or fewer is too small to keep any back.
 */
export class Shares {
  capacity: number;
  #used = 0;
  readonly #byParty = new Map<string, number>();
  readonly #byCaller = new Map<string, number>();
  readonly #byBackend = new Map<string, number>();
  readonly #queue = new FairQueue();

  constructor(capacity: number) {
    this.capacity = capacity;
  }

  get used(): number {
    return this.#used;
  }

  get hasWaiters(): boolean {
    return this.#queue.hasWaiters;
  }

  heldBy(party: Party): number {
    return this.#byParty.get(keyOf(party)) ?? 0;
  }

  hasRoom(party: Party, amount = 1): boolean {
    const { caller, backend } = party;
    const free = this.capacity - this.#used;
    if (!leavesRoom(free, this.heldBy(party), amount)) return false;
    if (backend === undefined) return true;
    const most = Math.max(this.#byCaller.get(caller) ?? 0, this.#byBackend.get(backend) ?? 0);
    return leavesRoom(free, most, amount, partsOfGroup);
  }

  /** For what is under way, and so cannot wait. It may go past the capacity. */
  force(party: Party, amount = 1): Release {
    this.#count(party, amount);
    let isHeld = true;
    return () => {
      if (!isHeld) return;
      isHeld = false;
      this.#count(party, -amount);
      this.#queue.admit();
    };
  }

  tryTake(party: Party, amount = 1): Release | undefined {
    return this.hasRoom(party, amount) ? this.force(party, amount) : undefined;
  }

  /** Waits for room. Parties take turns. Rejects with the reason if `signal` aborts first. */
  async take(party: Party, amount: number, signal: AbortSignal | undefined): Promise<Release> {
    signal?.throwIfAborted();
    const taken = this.tryTake(party, amount);
    if (taken) return taken;
    const wanted = {
      fits: () => this.hasRoom(party, amount),
      mayFit: () => this.hasRoom(party),
      take: () => this.force(party, amount),
    };
    return this.#queue.wait(keyOf(party), wanted, signal);
  }

  #count(party: Party, amount: number): void {
    this.#used += amount;
    add(this.#byParty, keyOf(party), amount);
    if (party.backend === undefined) return;
    add(this.#byCaller, party.caller, amount);
    add(this.#byBackend, party.backend, amount);
  }
}

function keyOf({ caller, backend }: Party): string {
  return backend === undefined ? caller : `${backend.length} ${backend} ${caller}`;
}

function add(totals: Map<string, number>, key: string, amount: number): void {
  const total = (totals.get(key) ?? 0) + amount;
  if (total === 0) totals.delete(key);
  else totals.set(key, total);
}
