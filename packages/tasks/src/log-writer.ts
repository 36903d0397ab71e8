import { ProtoError, type TaskEventBody } from "@proto/core";
import { weigh } from "@proto/core/internal";
import { persist } from "./persist.js";
import type { StoredTask, TaskStore } from "./store.js";
import { append } from "./transitions.js";

/** Deltas wait at most this long for others to share their commit. */
const batchMs = 25;
/** With this much unwritten, the run waits for the store. */
const maxPendingEvents = 256;
const maxPendingBytes = 256 * 1024;

/** Writes one attempt's events to its task, in order and in batches, while it still owns the task. */
export class LogWriter {
  readonly #store: TaskStore;
  readonly #task: Pick<StoredTask, "id" | "attempt">;
  readonly #onWritten: (task: StoredTask) => void;
  readonly #givingUp: AbortSignal;
  #pending: TaskEventBody[] = [];
  #pendingBytes = 0;
  #writes = 0;
  #tries = 0;
  /** A write has been queued and has not begun, so it will take whatever is added now. */
  #isQueued = false;
  #fields?: Partial<StoredTask>;
  #timer?: NodeJS.Timeout;
  #flushedAt = 0;
  #writing: Promise<void> = Promise.resolve();
  #failure?: ProtoError;

  /**
   * `onWritten` sees the task after each write, and so learns if it has ended or been taken over.
   * A write waits for a store that is down, until `givingUp` aborts.
   */
  constructor(
    store: TaskStore,
    task: StoredTask,
    onWritten: (task: StoredTask) => void,
    givingUp: AbortSignal,
  ) {
    this.#store = store;
    this.#task = { id: task.id, attempt: task.attempt };
    this.#onWritten = onWritten;
    this.#givingUp = givingUp;
  }

  /** Whether the store has refused the write that is under way. */
  get isStalled(): boolean {
    return this.#tries > 1;
  }

  get isFull(): boolean {
    return this.#pending.length >= maxPendingEvents || this.#pendingBytes >= maxPendingBytes;
  }

  /** Adds an event. One that follows a quiet spell goes at once. Await what it returns, if anything. */
  add(event: TaskEventBody): Promise<void> | undefined {
    const last = this.#pending.at(-1);
    const isDelta = event.type === "text" || event.type === "thought";
    this.#pendingBytes += isDelta && !event.native ? event.text.length : weigh(event);
    if (isDelta && last?.type === event.type && !last.native && !event.native) {
      this.#pending[this.#pending.length - 1] = { type: event.type, text: last.text + event.text };
    } else this.#pending.push(event);

    if (this.isFull || this.#failure) return this.flush();
    this.#schedule();
    return undefined;
  }

  /** Sets fields of the task, in the write that takes the events so far. */
  amend(fields: Partial<StoredTask>): void {
    this.#fields = { ...this.#fields, ...fields };
    this.#schedule();
  }

  /** Writes what is pending, then `events` and `fields`. Rejects if this or an earlier write failed. */
  async flush(events: TaskEventBody[] = [], fields?: Partial<StoredTask>): Promise<void> {
    this.#pending.push(...events);
    if (fields) this.#fields = { ...this.#fields, ...fields };
    this.#send();
    await this.#writing;
    if (this.#failure) throw this.#failure;
  }

  #schedule(): void {
    if (this.#isQueued) return;
    if (performance.now() - this.#flushedAt >= batchMs) this.#send();
    else this.#timer ??= setTimeout(() => this.#send(), batchMs);
  }

  #send(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#isQueued || (this.#pending.length === 0 && !this.#fields)) return;
    this.#isQueued = true;
    this.#flushedAt = performance.now();
    this.#writing = this.#writing.then(() => this.#write());
  }

  async #write(): Promise<void> {
    // What an agent yields in one turn of the loop is one write, so no crash parts a text from its handle.
    await new Promise(setImmediate);
    const events = this.#pending;
    const writes = ++this.#writes;
    const fields = { ...this.#fields, writes };
    this.#pending = [];
    this.#pendingBytes = 0;
    this.#fields = undefined;
    this.#isQueued = false;
    // After a lost batch, a later one would leave a hole in the output that nobody could see.
    if (this.#failure) return;
    const { id, attempt } = this.#task;
    const decide = (task: StoredTask) =>
      task.attempt === attempt && (task.writes ?? 0) < writes
        ? append(task, events, fields)
        : undefined;
    const update = () => {
      this.#tries++;
      return this.#store.update(id, decide);
    };
    try {
      const task = await persist(update, this.#givingUp);
      if (task) this.#onWritten(task);
    } catch (error) {
      this.#failure = ProtoError.from(error, "unavailable");
    }
    this.#tries = 0;
  }
}
