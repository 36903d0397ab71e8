import type { Caller } from "@proto/core";

const maxDoubts = 3;

/** The failures in a row, of a backend that has worked, which may be its callers' own doing. */
export class Doubts {
  readonly #lastServed?: string;
  readonly #others = new Set<string>();
  #count = 0;

  /** `lastServed` is the caller whose call went well, unless that was a check. */
  constructor(lastServed?: Caller) {
    this.#lastServed = lastServed?.id;
  }

  /** Says whether they are now too many to excuse. A caller whom it may never have served counts once. */
  add({ id }: Caller): boolean {
    if (!this.#others.has(id)) this.#count++;
    if (id !== (this.#lastServed ?? id)) this.#others.add(id);
    return this.#count >= maxDoubts;
  }
}
