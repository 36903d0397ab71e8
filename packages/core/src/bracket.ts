/**
 * The same stream, with `enter` called at its first read. What that returns is called once: when the
 * stream ends, fails, or is left by its reader. A generator that did this with `try` and `yield*`
 * would cost three more promises for each event. `passed` is called for each event.
 */
export function bracket<T>(
  events: AsyncIterable<T>,
  enter: () => (hasFailed: boolean, error?: unknown) => void,
  passed?: (event: T) => void,
): AsyncIterableIterator<T> {
  return new Bracket(events[Symbol.asyncIterator](), enter, passed);
}

type Leave = (hasFailed: boolean, error?: unknown) => void;

class Bracket<T> implements AsyncIterableIterator<T> {
  readonly #rest: AsyncIterator<T>;
  readonly #onEvent?: (event: T) => void;
  #enter?: () => Leave;
  #leave?: Leave;

  constructor(rest: AsyncIterator<T>, enter: () => Leave, onEvent?: (event: T) => void) {
    this.#rest = rest;
    this.#onEvent = onEvent;
    this.#enter = enter;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<IteratorResult<T>> {
    try {
      this.#leave ??= this.#enter?.();
      this.#enter = undefined;
      return this.#rest.next().then(this.#passed, this.#failed);
    } catch (error) {
      return this.#abandon(error);
    }
  }

  async return(): Promise<IteratorResult<T>> {
    this.#enter = undefined;
    await this.#rest.return?.().catch(this.#failed);
    return this.#passed({ done: true, value: undefined });
  }

  /** A stream that was refused is over, and a second read must not start it. */
  async #abandon(error: unknown): Promise<never> {
    this.#enter = undefined;
    await this.#rest.return?.().catch(() => {});
    return this.#failed(error);
  }

  readonly #passed = (result: IteratorResult<T>) => {
    if (result.done) this.#end(false);
    else this.#onEvent?.(result.value);
    return result;
  };

  readonly #failed = (error: unknown): never => {
    this.#end(true, error);
    throw error;
  };

  #end(hasFailed: boolean, error?: unknown): void {
    const leave = this.#leave;
    this.#leave = undefined;
    leave?.(hasFailed, error);
  }
}
