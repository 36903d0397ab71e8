import type { Records } from "@proto/core";
import { forever } from "./expiry.js";
import type { TaskStore } from "./store.js";

/** The machine's clock is believed at once while it is this near to the store's. */
const toleranceMs = 60_000;
/** And otherwise, when gateways have run by it for this long. */
const doubtMs = 24 * 60 * 60_000;

/** It is stored, so a later release must still read every field. */
type Reading = {
  time: number;
  /** What the machine's clock said when the two first differed, and the `time` at which it did. */
  doubt?: { said: number; at: number };
};

/**
 * The time as far as a store can vouch for it. A machine that starts with a wrong clock looks just like
 * one that was off for long, and deleting cannot be undone. So this goes on from where it stood, as
 * fast as time really passes, and follows a jump only after a day.
 */
export class StoreClock {
  readonly #store: TaskStore;
  readonly #records: Records;
  #last?: { time: number; at: number };

  constructor(store: TaskStore) {
    this.#store = store;
    this.#records = store.records("tasks/clock", { expiry: () => forever });
  }

  /** Until it has been read, this is the machine's time. */
  get now(): number {
    return this.#last
      ? Math.floor(this.#last.time + performance.now() - this.#last.at)
      : Date.now();
  }

  async read(): Promise<Reading> {
    const stored =
      ((await this.#records.get("now")) as Reading | undefined) ?? (await this.#first());
    // Nodes that run side by side count the same time once. One may also have set it back.
    const hasRun = this.#last !== undefined && stored.time >= this.#last.time;
    const time = hasRun ? Math.max(stored.time, this.now) : stored.time;
    const reading = reconcile({ ...stored, time }, Date.now());
    this.#last = { time: reading.time, at: performance.now() };
    return reading;
  }

  async advance(): Promise<void> {
    await this.#records.put("now", await this.read());
  }

  async #first(): Promise<Reading> {
    const [latest] = await this.#store.list({ limit: 1 });
    return { time: latest?.updatedAt ?? Date.now() };
  }
}

function reconcile({ time, doubt }: Reading, machine: number): Reading {
  if (Math.abs(machine - time) <= toleranceMs) return { time: machine };
  if (!doubt) return { time, doubt: { said: machine, at: time } };
  if (time - doubt.at < doubtMs) return { time, doubt };
  // It goes only as far as the clock of a day ago and that of today agree.
  const [, middle = time] = [time, machine, doubt.said + time - doubt.at].sort((a, b) => a - b);
  return { time: middle };
}
