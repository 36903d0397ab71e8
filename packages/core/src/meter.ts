import { bracket } from "./bracket.js";

export interface ConnectionStats {
  calls: number;
  errors: number;
  active: number;
  meanLatencyMs: number;
}

/** Counts calls and their time, for a `stats()` method. */
export class Meter {
  #calls = 0;
  #errors = 0;
  #active = 0;
  #totalMs = 0;

  /** Counts one call until it settles. */
  async call<T>(work: () => Promise<T>): Promise<T> {
    const startedAt = this.#begin();
    try {
      return await work();
    } catch (error) {
      this.#errors++;
      throw error;
    } finally {
      this.#end(startedAt);
    }
  }

  /** Counts one stream, from its first read until it ends or its reader leaves. */
  stream<T>(events: AsyncIterable<T>): AsyncIterableIterator<T> {
    return bracket(events, () => this.begin());
  }

  /** Counts one call, until what this returns is called. */
  begin(): (hasFailed: boolean) => void {
    const startedAt = this.#begin();
    return (hasFailed) => {
      if (hasFailed) this.#errors++;
      this.#end(startedAt);
    };
  }

  stats(): ConnectionStats {
    const finished = this.#calls - this.#active;
    return {
      calls: this.#calls,
      errors: this.#errors,
      active: this.#active,
      meanLatencyMs: finished === 0 ? 0 : this.#totalMs / finished,
    };
  }

  #begin(): number {
    this.#calls++;
    this.#active++;
    return performance.now();
  }

  #end(startedAt: number): void {
    this.#active--;
    this.#totalMs += performance.now() - startedAt;
  }
}
