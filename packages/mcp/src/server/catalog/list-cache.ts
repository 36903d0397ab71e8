import { budget, type Caller, FairTable } from "@proto/core";

const freshMs = 30_000;
const entryBytes = 1024;

/** What was last learnt from each backend's lists, for each caller. */
export class ListCache<Value> {
  readonly #entries: FairTable<{ value: Value; at: number }>;

  constructor(sizeOf: (value: Value) => number) {
    const capacity = Math.floor(budget().heapBytes / 64);
    this.#entries = new FairTable({
      what: "lists",
      capacity,
      sizeOf: ({ value }) => Math.min(entryBytes + sizeOf(value), capacity / 2),
      idleMs: 10 * 60 * 1000,
    });
  }

  get(backend: string, { id }: Caller): { value: Value; isFresh: boolean } | undefined {
    const entry = this.#entries.get(keyOf(backend, id), id);
    return entry && { value: entry.value, isFresh: performance.now() - entry.at < freshMs };
  }

  set(backend: string, { id }: Caller, value: Value): Value {
    this.#entries.add(keyOf(backend, id), id, { value, at: performance.now() });
    return value;
  }

  clear(): void {
    this.#entries.clear();
  }
}

function keyOf(backend: string, caller: string): string {
  return `${backend.length} ${backend}${caller}`;
}
