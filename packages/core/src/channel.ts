import { weigh } from "./weigh.js";

/** With this much unread, a channel's source is paused. */
const highWaterBytes = 1024 * 1024;

/** Turns values that are pushed into an `AsyncIterable` with one reader. */
export class Channel<T> implements AsyncIterable<T> {
  readonly #pause?: () => (() => void) | undefined;
  #queue: T[] = [];
  #bytes = 0;
  #resume?: () => void;
  #wake?: () => void;
  #closed?: { error?: unknown };

  /** `pause` stops the source while the reader is far behind, and returns what starts it again. */
  constructor({ pause }: { pause?(): (() => void) | undefined } = {}) {
    this.#pause = pause;
  }

  /** Does nothing once the channel is closed, or its reader has left. */
  push(value: T): void {
    if (this.#closed) return;
    this.#queue.push(value);
    this.#wake?.();
    if (!this.#pause) return;
    this.#bytes += weigh(value);
    if (this.#bytes > highWaterBytes) this.#resume ??= this.#pause();
  }

  /** The reader gets what was pushed before, and then ends, or throws `error`. */
  close(error?: unknown): void {
    this.#closed ??= { error };
    this.#wake?.();
    this.#resumeSource();
  }

  /** As `close`, but what the reader has not taken is dropped. */
  abandon(error?: unknown): void {
    this.#queue = [];
    this.close(error);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<T> {
    try {
      while (this.#queue.length > 0 || !this.#closed) {
        const values = this.#queue;
        this.#queue = [];
        this.#resumeSource();
        if (values.length > 0) yield* values;
        else if (this.#queue.length === 0 && !this.#closed)
          await new Promise<void>((resolve) => (this.#wake = resolve));
      }
      if (this.#closed.error !== undefined) throw this.#closed.error;
    } finally {
      this.abandon();
    }
  }

  #resumeSource(): void {
    const resume = this.#resume;
    this.#resume = undefined;
    this.#bytes = 0;
    resume?.();
  }
}
