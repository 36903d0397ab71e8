/** Time-outs that share one timer. Setting and clearing one for each request is much of its cost. */
export class Deadlines<Key> {
  readonly #dueAt = new Map<Key, number>();
  readonly #expire: (key: Key) => void;
  #timer?: NodeJS.Timeout;
  #wakesAt = Number.POSITIVE_INFINITY;

  constructor(expire: (key: Key) => void) {
    this.#expire = expire;
  }

  set(key: Key, timeoutMs: number): void {
    const dueAt = performance.now() + timeoutMs;
    this.#dueAt.set(key, dueAt);
    this.#wakeBy(dueAt);
  }

  delete(key: Key): void {
    this.#dueAt.delete(key);
  }

  #wakeBy(dueAt: number): void {
    if (dueAt >= this.#wakesAt) return;
    clearTimeout(this.#timer);
    this.#wakesAt = dueAt;
    const delayMs = Math.min(Math.max(1, dueAt - performance.now()), 2 ** 31 - 1);
    this.#timer = setTimeout(() => this.#sweep(), delayMs).unref();
  }

  #sweep(): void {
    this.#wakesAt = Number.POSITIVE_INFINITY;
    const now = performance.now();
    for (const [key, dueAt] of this.#dueAt) {
      if (dueAt > now) this.#wakeBy(dueAt);
      else if (this.#dueAt.delete(key)) this.#expire(key);
    }
  }
}
