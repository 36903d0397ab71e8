import { ProtoError } from "@proto/core";
import type { BackendLimits, QuotaSettings } from "../config/limits.js";

/** A limit on how fast calls begin, and on how many are open. A whole time's calls may come at once. */
export class Quota {
  /** They may be replaced, and the calls so far still count. */
  settings: QuotaSettings;
  readonly #subject: string;
  #open = 0;
  /** How much of the rate is used up, as of `#at`. */
  #used = 0;
  #at = 0;

  /** `subject` is whose limit it is, for messages. */
  constructor(subject: string, settings: QuotaSettings) {
    this.#subject = subject;
    this.settings = settings;
  }

  /** Whether a new one would be the same. */
  get isIdle(): boolean {
    return this.#open === 0 && this.#usedNow() === 0;
  }

  /** Counts a call until what it returns is called. Throws `rate_limited`. */
  take(): () => void {
    const { rate, concurrency = Number.POSITIVE_INFINITY } = this.settings;
    if (this.#open >= concurrency)
      throw new ProtoError(
        "rate_limited",
        `${this.#subject} is at its limit of ${concurrency} at once.`,
      );
    if (rate) {
      const used = this.#usedNow() + 1;
      const retryAfterMs = Math.ceil(((used - rate.count) * rate.perMs) / rate.count);
      if (retryAfterMs > 0) {
        const message = `${this.#subject} is at its limit of ${rate.text}. Try again in ${Math.ceil(retryAfterMs / 1000)} s.`;
        throw new ProtoError("rate_limited", message, { retryAfterMs });
      }
      this.#used = used;
      this.#at = performance.now();
    }
    this.#open++;
    return () => void this.#open--;
  }

  #usedNow(): number {
    const { rate } = this.settings;
    return rate
      ? Math.max(this.#used - ((performance.now() - this.#at) * rate.count) / rate.perMs, 0)
      : 0;
  }
}

/** Spares a backend that does not answer, and its callers the wait. After a rest, one call tries it. */
export class Breaker {
  readonly #name: string;
  readonly #settings: NonNullable<BackendLimits["breaker"]>;
  #failures = 0;
  #restsUntil = 0;

  constructor(name: string, settings: NonNullable<BackendLimits["breaker"]>) {
    this.#name = name;
    this.#settings = settings;
  }

  get isOpen(): boolean {
    return this.#failures >= this.#settings.failures;
  }

  /** Throws `unavailable`, so that a route falls back. */
  check(): void {
    if (!this.isOpen) return;
    const retryAfterMs = Math.ceil(this.#restsUntil - performance.now());
    if (retryAfterMs > 0) {
      const message = `"${this.#name}" has failed ${this.#failures} times in a row, and is not called for ${Math.ceil(retryAfterMs / 1000)} s.`;
      throw new ProtoError("unavailable", message, { retryAfterMs });
    }
    this.#rest();
  }

  /** An error that the backend gave is an answer. Otherwise one caller's mistakes could shut out all. */
  record(error: ProtoError | undefined): void {
    if (error?.code === "cancelled" || error?.code === "shutdown") return;
    this.#failures =
      error?.code === "unavailable" || error?.code === "timeout" ? this.#failures + 1 : 0;
    if (this.isOpen) this.#rest();
  }

  #rest(): void {
    this.#restsUntil = performance.now() + this.#settings.reset;
  }
}
