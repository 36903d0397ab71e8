import { FairTable } from "@proto/core";
import type { Link } from "./link.js";
import type { Seat } from "./seats.js";

const capacity = 256;
/** Nothing says that a conversation or a burst of calls is over, so a caller keeps only so many idle links for those. */
const maxLeftOver = 32;

export interface Entry {
  seat: Seat;
  link: Link;
  usedAt: number;
  /** Whether its server has changed a list since it started. */
  hasChanged?: boolean;
  /** Stops listening to its session. */
  release?(): void;
}

export interface LinkTableOptions {
  idleMs: number;
  isBusy(entry: Entry): boolean;
  drop(entry: Entry): void;
}

/** A backend's open links, by their seats. No caller can take them all. */
export class LinkTable {
  readonly #options: LinkTableOptions;
  readonly #entries: FairTable<Entry>;

  constructor(options: LinkTableOptions) {
    this.#options = options;
    this.#entries = new FairTable({ what: "connections to one backend", capacity, ...options });
  }

  /** Counts as a use. */
  get(seat: Seat): Entry | undefined {
    const entry = this.peek(seat);
    if (!entry) return undefined;
    entry.usedAt = performance.now();
    return this.#entries.get(seat.key, entry.seat.owner);
  }

  peek({ key }: Seat): Entry | undefined {
    return this.#entries.peek(key);
  }

  all(): Entry[] {
    return Array.from(this.#entries.entries(), ([, entry]) => entry);
  }

  /** Throws `rate_limited` if the caller has its share, and all of that is busy. */
  add(entry: Entry): void {
    const { key, owner } = entry.seat;
    this.#entries.add(key, owner, entry);
  }

  delete(entry: Entry): void {
    if (this.peek(entry.seat) === entry) this.#entries.delete(entry.seat.key);
  }

  /** Drops what the owner of `seat` has left over beyond its allowance. */
  trim(seat: Seat): void {
    if (!hasNoEnd(seat)) return;
    const { isBusy, drop } = this.#options;
    const idle = this.all().filter(
      (entry) => entry.seat.owner === seat.owner && hasNoEnd(entry.seat) && !isBusy(entry),
    );
    for (const entry of idle.sort((a, b) => b.usedAt - a.usedAt).slice(maxLeftOver)) drop(entry);
  }

  clear(): Entry[] {
    return this.#entries.clear();
  }
}

function hasNoEnd({ use }: Seat): boolean {
  return use === "conversation" || use === "lane";
}
