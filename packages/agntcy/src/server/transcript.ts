import { readResult, type TaskEvent } from "@proto/core";
import { resultTypes, weigh } from "@proto/core/internal";
import type { Reader } from "./run.js";

export const outputTypes: readonly TaskEvent["type"][] = [...resultTypes, "warning"];

const maxKeptBytes = 256 * 1024;

/**
 * A run's output, from the start of its log. Its events are kept while they are few, and
 * otherwise read again when they are wanted, so a follower holds little however much its task gives.
 */
export class Transcript {
  readonly #read: (upTo: number) => Promise<TaskEvent[]>;
  /** The number of the latest event that it stands for. */
  seq: number;
  #kept?: { events: TaskEvent[]; bytes: number };

  /** For a follower who begins after the event `seq`. */
  constructor({ tasks, caller }: Reader, { id, seq }: { id: string; seq: number }) {
    this.#read = (upTo) => readResult(tasks, id, caller, { types: outputTypes, upTo });
    this.seq = seq;
    // The first event is the caller's message.
    if (seq <= 1) this.#kept = { events: [], bytes: 0 };
  }

  add(event: TaskEvent): void {
    this.seq = event.seq;
    if (outputTypes.includes(event.type)) this.#keep(event);
  }

  /** Throws what `Tasks.history` does. Add no event until it has settled. */
  async events(): Promise<readonly TaskEvent[]> {
    if (this.#kept) return this.#kept.events;
    const events = await this.#read(this.seq);
    this.#kept = { events: [], bytes: 0 };
    for (const event of events) this.#keep(event);
    return events;
  }

  #keep(event: TaskEvent): void {
    const kept = this.#kept;
    if (!kept) return;
    kept.events.push(event);
    kept.bytes += weigh(event);
    if (kept.bytes > maxKeptBytes) this.#kept = undefined;
  }
}
