import type { Writable } from "node:stream";
import type { ProtoError } from "@proto/core";
import { Backlog, type BacklogOwner } from "./backlog.js";
import { drained } from "./backpressure.js";

/** A stream tells only of whole writes, so a peer's progress shows only if they are this small. */
export const sliceBytes = 128 * 1024;

/** Writes to a stream no faster than its peer reads. What waits is kept off the heap, as a `Backlog`. */
export class Outbox {
  readonly #output: Writable;
  readonly #backlog: Backlog;
  #waiting: Buffer[] = [];
  #waitingBytes = 0;
  #pumping?: Promise<void>;

  /** `drop` is called for a peer that has stalled. By default that destroys the stream. */
  constructor(
    output: Writable,
    owner: BacklogOwner,
    drop: (reason: ProtoError) => void = () => output.destroy(),
  ) {
    this.#output = output;
    this.#backlog = new Backlog(owner, drop);
  }

  /** How much the peer has yet to read. */
  get bytes(): number {
    return this.#waitingBytes + this.#output.writableLength;
  }

  get isFull(): boolean {
    return this.#pumping !== undefined || this.#output.writableNeedDrain;
  }

  write(data: string | Buffer): void {
    if (!this.#isOpen) return;
    if (!this.isFull && data.length <= sliceBytes) {
      this.#output.write(data);
      return;
    }
    const buffer = typeof data === "string" ? Buffer.from(data) : data;
    this.#waiting.push(buffer);
    this.#waitingBytes += buffer.length;
    this.#backlog.set(this.#waitingBytes);
    this.#pumping ??= this.#pump();
  }

  /** Resolves when the peer has caught up, or is gone. */
  drained(): Promise<void> {
    return this.#pumping ?? drained(this.#output);
  }

  /** Hands the stream all that is left at once, and ends it. */
  end(): void {
    for (const buffer of this.#waiting.splice(0)) if (this.#isOpen) this.#output.write(buffer);
    this.#output.end();
  }

  get #isOpen(): boolean {
    return !this.#output.destroyed && !this.#output.writableEnded;
  }

  async #pump(): Promise<void> {
    for (;;) {
      await drained(this.#output);
      const [next] = this.#waiting;
      if (!next || !this.#isOpen) break;
      if (next.length > sliceBytes) this.#waiting[0] = next.subarray(sliceBytes);
      else this.#waiting.shift();
      this.#waitingBytes -= Math.min(next.length, sliceBytes);
      this.#output.write(next.subarray(0, sliceBytes));
      this.#backlog.set(this.#waitingBytes);
    }
    this.#waiting = [];
    this.#waitingBytes = 0;
    this.#backlog.set(0);
    this.#pumping = undefined;
  }
}
