import { ProtoError } from "@proto/core";
import type { BackendLimits } from "../config/limits.js";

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

  close(): void {
    this.#failures = 0;
  }

  #rest(): void {
    this.#restsUntil = performance.now() + this.#settings.reset;
  }
}
