import type { TaskEvent } from "@proto/core";
import { OrderedResult, resultTypes } from "@proto/core/internal";
import type { Reader } from "./run.js";

export const outputTypes: readonly TaskEvent["type"][] = [...resultTypes, "warning"];

const maxKeptBytes = 256 * 1024;

/**
 * A run's output, from the start of its log. Its events are kept while they are few, and
 * otherwise read again when they are wanted, so a follower holds little however much its task gives.
 */
export class Transcript {
  readonly #read: (upTo: number, result: OrderedResult) => Promise<unknown>;
  /** The number of the latest event that it stands for. */
  seq: number;
  #kept?: OrderedResult;

  /** For a follower who begins after the event `seq`. */
  constructor({ tasks, caller }: Reader, { id, seq }: { id: string; seq: number }) {
    this.#read = (upTo, result) => tasks.fold(id, caller, { types: outputTypes, upTo }, result);
    this.seq = seq;
    // The first event is the caller's message.
    if (seq <= 1) this.#kept = new OrderedResult();
  }

  add(event: TaskEvent): void {
    this.seq = event.seq;
    if (!this.#kept || !outputTypes.includes(event.type)) return;
    this.#kept.add(event);
    this.#keep(this.#kept);
  }

  /** Throws what `Tasks.history` does. Add no event until it has settled. */
  async result(): Promise<OrderedResult> {
    if (this.#kept) return this.#kept;
    const result = new OrderedResult();
    await this.#read(this.seq, result);
    this.#keep(result);
    return result;
  }

  #keep(result: OrderedResult): void {
    this.#kept = result.keptBytes() > maxKeptBytes ? undefined : result;
  }
}
