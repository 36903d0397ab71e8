import type { Release } from "@proto/core";
import { budget, weigh } from "@proto/core/internal";

/** What one request keeps in memory beside its body, such as the rows of a list that it puts together. */
export class Holding {
  readonly #caller: string;
  #bytes = 0;
  #release?: Release;
  #hasEnded = false;

  constructor(caller: string) {
    this.#caller = caller;
  }

  /**
   * Counts `value` until `end`, and returns it. Throws `too_large` if all that is held could never
   * fit in one reply, and `rate_limited` if the process cannot bear it now.
   */
  add<Value>(value: Value): Value {
    this.#bytes += weigh(value);
    budget().checkSize(this.#bytes, "The reply", "Ask for less at a time.");
    // Not among the replies, where reading the next row would wait for the room that these rows have.
    if (!this.#hasEnded)
      this.#release = budget().requests.overdraw(
        { caller: this.#caller },
        this.#bytes,
        this.#release,
      );
    return value;
  }

  end(): void {
    this.#hasEnded = true;
    this.#release?.();
  }
}
