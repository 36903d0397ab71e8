import { FairTable } from "@proto/core";
import { budget } from "@proto/core/internal";

/** What an entry costs beside its value. */
const entryBytes = 1024;

/** What was last learnt from lists, and when. An old entry is still given, for its user to judge. */
export class ListCache<Value> {
  readonly #entries: FairTable<{ value: Value; readAt: number }>;

  constructor(idleMs: number, sizeOf: (value: Value) => number) {
    const capacity = Math.floor(budget().heapBytes / 64);
    this.#entries = new FairTable({
      what: "lists",
      capacity,
      // The list that was just read always fits, since the request that it was read for needs it.
      sizeOf: ({ value }) => Math.min(entryBytes + sizeOf(value), capacity / 2),
      idleMs,
    });
  }

  get(key: string): Value | undefined {
    return this.#entries.peek(key)?.value;
  }

  /** The value, unless it is older than `maxAgeMs` or was expired. */
  fresh(key: string, maxAgeMs: number): Value | undefined {
    const entry = this.#entries.peek(key);
    return entry && performance.now() - entry.readAt < maxAgeMs ? entry.value : undefined;
  }

  set(key: string, owner: string, value: Value): void {
    this.#entries.add(key, owner, { value, readAt: performance.now() });
  }

  expire(key: string): void {
    const entry = this.#entries.peek(key);
    if (entry) entry.readAt = Number.NEGATIVE_INFINITY;
  }

  clear(): void {
    this.#entries.clear();
  }
}
