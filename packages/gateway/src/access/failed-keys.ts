import { setTimeout as sleep } from "node:timers/promises";
import { ProtoError } from "@proto/core";

/** So many failures may come at once and be answered at once. */
const free = 20;
const forgottenPerSecond = 2;
const stepMs = 50;
const maxDelayMs = 1000;
/** Only those who try many keys side by side get this far. */
const flood = 100;

/**
 * Slows the answer to wrong keys as they pile up. A right key never comes here, so nobody can lock
 * another out, and all are counted together, since behind a proxy all have one address.
 */
export class FailedKeys {
  #count = 0;
  #at = 0;

  /** Rejects, in due time, with `error` or with advice to wait. */
  async refuse(error: ProtoError): Promise<never> {
    const now = performance.now();
    const forgotten = ((now - this.#at) / 1000) * forgottenPerSecond;
    const count = Math.max(this.#count - forgotten, 0) + 1;
    this.#count = Math.min(count, flood + free);
    this.#at = now;
    if (count > free) await sleep(Math.min((count - free) * stepMs, maxDelayMs));
    if (count <= flood) throw error;
    const message = `${error.message} Too many have been tried.`;
    throw new ProtoError("rate_limited", message, {
      retryAfterMs: (free / forgottenPerSecond) * 1000,
    });
  }
}
