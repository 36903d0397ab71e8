import { FairTable } from "@proto/core";
import type { ServerConnection } from "./connection/connection.js";
import type { Scope } from "./isolation.js";

const capacity = 256;
/**
 * Nothing says that a conversation or a burst of calls is over, and a client may leave its session
 * without a word. So a caller keeps only so many idle connections for the previous, and as many for the latter.
 */
const maxLeftOver = 32;

export interface Entry {
  scope: Scope;
  connection: ServerConnection;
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

/** A backend's open connections, by their scopes. No caller can take them all. */
export class LinkTable {
  readonly #options: LinkTableOptions;
  readonly #entries: FairTable<Entry>;

  constructor(options: LinkTableOptions) {
    this.#options = options;
    this.#entries = new FairTable({
      what: "connections to one backend",
      capacity,
      goesFirst: ({ scope }) => scope.session?.awaySince !== undefined,
      ...options,
    });
  }

  /** Counts as a use. */
  get(scope: Scope): Entry | undefined {
    const entry = this.peek(scope);
    if (!entry) return undefined;
    entry.usedAt = performance.now();
    return this.#entries.get(scope.key, entry.scope.owner);
  }

  peek({ key }: Scope): Entry | undefined {
    return this.#entries.peek(key);
  }

  all(): Entry[] {
    return Array.from(this.#entries.entries(), ([, entry]) => entry);
  }

  /** Throws `rate_limited` if the caller has its share, and all of that is busy. */
  add(entry: Entry): void {
    const { key, owner } = entry.scope;
    this.#entries.add(key, owner, entry);
  }

  delete(entry: Entry): void {
    if (this.peek(entry.scope) === entry) this.#entries.delete(entry.scope.key);
  }

  /** Drops what the owner of `scope` has left over beyond its allowance. */
  trim(scope: Scope): void {
    const { isBusy } = this.#options;
    if (hasNoEnd(scope)) {
      this.#keepLatest(scope.owner, (entry) =>
        hasNoEnd(entry.scope) && !isBusy(entry) ? entry.usedAt : undefined,
      );
    } else if (scope.session) {
      this.#keepLatest(scope.owner, (entry) =>
        entry.connection.isBusy ? undefined : entry.scope.session?.awaySince,
      );
    }
  }

  clear(): Entry[] {
    return this.#entries.clear();
  }

  #keepLatest(owner: string, leftOverSince: (entry: Entry) => number | undefined): void {
    const leftOver = this.all().flatMap((entry) => {
      const since = entry.scope.owner === owner ? leftOverSince(entry) : undefined;
      return since === undefined ? [] : [{ entry, since }];
    });
    leftOver.sort((a, b) => b.since - a.since);
    for (const { entry } of leftOver.slice(maxLeftOver)) this.#options.drop(entry);
  }
}

function hasNoEnd({ kind }: Scope): boolean {
  return kind === "conversation" || kind === "sessionless";
}
