import type { Context, ProtoError } from "@proto/core";
import { Restarts } from "./restarts.js";

/**
 * The back-off of an agent's processes. One that crashes at work holds up only the callers who were
 * using it, since a message of theirs may be the cause. One that cannot start holds up everyone.
 */
export class Crashes {
  readonly #ofCallers = new Restarts();
  readonly #atStart = new Restarts();

  /** Call it before a start. Waits out a short delay, and rejects with a time to retry behind a long one. */
  async wait({ caller, signal }: Context): Promise<void> {
    await this.#atStart.wait("", signal);
    await this.#ofCallers.wait(caller.id, signal);
  }

  failedToStart(reason: ProtoError): void {
    this.#atStart.failed("", reason, 0);
  }

  crashed(callerId: string, reason: ProtoError, livedMs: number): void {
    this.#ofCallers.failed(callerId, reason, livedMs);
  }

  /** A turn of this caller's has come to its end. */
  recovered(callerId: string): void {
    this.#atStart.recovered("");
    this.#ofCallers.recovered(callerId);
  }

  close(): void {
    this.#atStart.close();
    this.#ofCallers.close();
  }
}
