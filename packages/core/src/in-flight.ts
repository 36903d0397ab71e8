// Collections for what comes and goes with each call. V8 rebuilds a long-lived Map or Set every few
// deletions, and the tables that it leaves behind hold on to their entries until a full collection.
// Each call's garbage is then copied into the old generation, which on a busy server is a large part
// of its CPU. These two let go of a value as soon as it is removed.

type Cell<Value> = { value: Value | undefined };

/** A map of what is in flight. Its keys are small, as ids are. */
export class InFlightMap<Key extends string | number | bigint, Value extends object> {
  readonly #cells = new Map<Key, Cell<Value>>();

  get size(): number {
    return this.#cells.size;
  }

  has(key: Key): boolean {
    return this.#cells.has(key);
  }

  get(key: Key): Value | undefined {
    return this.#cells.get(key)?.value;
  }

  set(key: Key, value: Value): void {
    const cell = this.#cells.get(key);
    if (cell) cell.value = value;
    else this.#cells.set(key, { value });
  }

  /** Removes an entry, and gives its value. */
  take(key: Key): Value | undefined {
    const cell = this.#cells.get(key);
    if (!cell) return undefined;
    const { value } = cell;
    cell.value = undefined;
    this.#cells.delete(key);
    return value;
  }

  /** A copy, in the order of adding. */
  keys(): Key[] {
    return [...this.#cells.keys()];
  }

  /** A copy, in the order of adding. */
  values(): Value[] {
    return Array.from(this.#cells.values(), ({ value }) => value as Value);
  }
}

/** What is in flight, where nothing is looked up. */
export class InFlight<Value extends object> {
  readonly #slots: { value: Value; index: number }[] = [];

  get size(): number {
    return this.#slots.length;
  }

  /** Returns a function that removes it, and that may be called more than once. */
  add(value: Value): () => void {
    const slots = this.#slots;
    const slot = { value, index: slots.length };
    slots.push(slot);
    return () => {
      const last = slots[slot.index] === slot ? slots.pop() : undefined;
      if (!last || last === slot) return;
      last.index = slot.index;
      slots[slot.index] = last;
    };
  }

  /** A copy, in no particular order. */
  values(): Value[] {
    return this.#slots.map(({ value }) => value);
  }
}
