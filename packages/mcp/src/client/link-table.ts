import { FairTable } from "@proto/core";
import type { Link } from "./connection/connection.js";
import type { Seat } from "./isolation.js";

const capacity = 256;
/**
 * Nothing says that a conversation or a burst of calls is over, and a client may leave its session
 * without a word. So a caller keeps only so many idle links for the former, and as many for the latter.
 */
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
    this.#entries = new FairTable({
      what: "connections to one backend",
      capacity,
      goesFirst: ({ seat }) => seat.session?.awaySince !== undefined,
      ...options,
    });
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
    const { isBusy } = this.#options;
    if (hasNoEnd(seat)) {
      this.#keepLatest(seat.owner, (entry) =>
        hasNoEnd(entry.seat) && !isBusy(entry) ? entry.usedAt : undefined,
      );
    } else if (seat.session) {
      this.#keepLatest(seat.owner, (entry) =>
        entry.link.isBusy ? undefined : entry.seat.session?.awaySince,
      );
    }
  }

  clear(): Entry[] {
    return this.#entries.clear();
  }

  #keepLatest(owner: string, leftOverSince: (entry: Entry) => number | undefined): void {
    const leftOver = this.all().flatMap((entry) => {
      const since = entry.seat.owner === owner ? leftOverSince(entry) : undefined;
      return since === undefined ? [] : [{ entry, since }];
    });
    leftOver.sort((a, b) => b.since - a.since);
    for (const { entry } of leftOver.slice(maxLeftOver)) this.#options.drop(entry);
  }
}

function hasNoEnd({ use }: Seat): boolean {
  return use === "conversation" || use === "lane";
}
