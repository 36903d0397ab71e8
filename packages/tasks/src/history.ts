import {
  budget,
  type LogQuery,
  type Party,
  type Release,
  type TaskEvent,
  weigh,
} from "@proto/core";
import { isOfTypes, pageLimits } from "./page.js";
import type { LogRange, TaskStore } from "./store.js";

/** A log as short as this is cheaper to read whole than to pick from. */
const shortLog = { limit: 16, maxBytes: 8 * 1024 };

type Types = NonNullable<LogQuery["types"]>;

/** The events of task `id` that `query` asks for, all at once, read within `party`'s share of memory. */
export async function readHistory(
  store: TaskStore,
  id: string,
  query: LogQuery & { upTo: number },
  party: Party,
): Promise<TaskEvent[]> {
  const { upTo, latest = [], types = query.latest && [] } = query;
  if (upTo <= shortLog.limit) {
    const { events, nextBytes } = await store.page(id, { after: 0, upTo, ...shortLog });
    const lasts = latest.map((group) => events.findLast((event) => isOfTypes(event, group)));
    if (nextBytes === undefined)
      return events.filter((event) => isOfTypes(event, types) || lasts.includes(event));
  }

  const all = types?.length === 0 ? [] : [{ after: 0, upTo, types }];
  const lasts = await Promise.all(latest.map((group) => fromLatest(store, id, group, upTo)));
  const reading = new Reading(store, id, [...all, ...lasts], party);
  try {
    const found = new Map<number, TaskEvent>();
    for (const range of reading.ranges) {
      const events = await reading.read(range, { keepsAll: range === all[0] });
      for (const event of events) found.set(event.seq, event);
    }
    return [...found.values()].sort((a, b) => a.seq - b.seq);
  } finally {
    reading.end();
  }
}

async function fromLatest(store: TaskStore, id: string, types: Types, upTo: number) {
  const seq = await store.latest(id, { upTo, types });
  return { after: Math.max(seq - 1, 0), upTo, types };
}

/** One read of several ranges. Past its first page it takes room for all at once, so two cannot block each other. */
class Reading {
  readonly ranges: LogRange[];
  readonly #store: TaskStore;
  readonly #id: string;
  readonly #party: Party;
  #release?: Release;

  constructor(store: TaskStore, id: string, ranges: LogRange[], party: Party) {
    this.#store = store;
    this.#id = id;
    this.ranges = ranges;
    this.#party = party;
  }

  async read(range: LogRange, { keepsAll }: { keepsAll: boolean }): Promise<TaskEvent[]> {
    const kept: TaskEvent[] = [];
    let bytes = 0;
    for (let query = { ...range, ...pageLimits }; ; ) {
      const { events, nextBytes } = await this.#store.page(this.#id, query);
      for (const event of events.filter((one) => isOfTypes(one, range.types))) {
        if (keepsAll) bytes += weigh(event);
        else kept.pop();
        kept.push(event);
      }
      budget().checkSize(bytes, `The output of task ${this.#id}`);
      if (nextBytes === undefined) return kept;
      this.#release ??= await this.#reserve();
      const after = events.at(-1)?.seq ?? query.after;
      query = { ...query, after, maxBytes: Math.max(pageLimits.maxBytes, nextBytes) };
    }
  }

  /** The room is kept until the reply that is made of the events has been counted in its place. */
  end(): void {
    if (this.#release) setTimeout(this.#release, 0);
  }

  async #reserve(): Promise<Release> {
    const sizes = await Promise.all(this.ranges.map((one) => this.#store.measure(this.#id, one)));
    const bytes = sizes.reduce((sum, size) => sum + size, 0);
    return budget().replies.takeOrRefuse(this.#party, bytes);
  }
}
