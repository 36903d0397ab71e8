import type { ReplySize } from "@proto/core/internal";
import type { WireMessage } from "../../wire.js";

/** The last messages of a task's history, by the numbers of their events. */
export class Messages {
  readonly #bySeq = new Map<number, WireMessage>();
  readonly #size: ReplySize;
  readonly #wanted: number;
  /** The number of the last event that was left out for want of room, or was not read. */
  #cutAt = 0;

  constructor(size: ReplySize, wanted = Number.POSITIVE_INFINITY) {
    this.#size = size;
    this.#wanted = wanted;
  }

  /** There are more, and more were wanted. */
  get isShort(): boolean {
    return this.#cutAt > 0 && this.#bySeq.size < this.#wanted;
  }

  list(): WireMessage[] {
    return [...this.#bySeq.values()];
  }

  add(seq: number, message: WireMessage): void {
    if (this.#wanted === 0 || seq <= this.#cutAt) return;
    this.#bySeq.set(seq, message);
    this.#size.add(message, seq);
    this.#dropWhile(() => this.#bySeq.size > this.#wanted);
  }

  /** Those up to this number will not all come, so none of them is kept. */
  cut(seq: number): void {
    this.#cutAt = seq;
  }

  /** Lets the oldest go until the reply that they are part of takes no more than `bytes`. */
  fit(bytes: number): void {
    this.#cutAt = this.#dropWhile(() => this.#size.bytes > bytes) ?? this.#cutAt;
  }

  clear(): void {
    this.#dropWhile(() => true);
  }

  /** Returns the number of the last that went. */
  #dropWhile(isOver: () => boolean): number | undefined {
    let last: number | undefined;
    for (const seq of this.#bySeq.keys()) {
      if (!isOver()) break;
      this.#bySeq.delete(seq);
      this.#size.drop(seq);
      last = seq;
    }
    return last;
  }
}
