import { type Context, onAbort, type Peer, ProtoError } from "@proto/core";
import { maxTimerMs } from "@proto/core/internal";

/** Silence is counted in so many ticks, so that a sign of life costs no look at a clock. */
const ticks = 120;
const minTickMs = 10;

export interface TimeLimits {
  /** For the whole call. */
  timeoutMs?: number;
  /** Between two signs of life. */
  silenceMs?: number;
}

/** Aborts a call that takes too long, or says nothing for too long. A wait for its caller counts as neither. */
export class TimeLimit {
  readonly context: Context;
  readonly #name: string;
  readonly #limits: TimeLimits;
  readonly #controller = new AbortController();
  readonly #release: () => void;
  readonly #ticker?: NodeJS.Timeout;
  #timer?: NodeJS.Timeout;
  #leftMs: number;
  #since = 0;
  #silentMs = 0;
  #tickMs = 0;
  #questions = 0;
  #isOver = false;
  #expiry?: ProtoError;
  /** Set while the backend is being waited for. */
  #giveUp?: (reason: ProtoError) => void;

  constructor(name: string, limits: TimeLimits, context: Context) {
    const { timeoutMs, silenceMs } = limits;
    this.#name = name;
    this.#limits = limits;
    this.#leftMs = timeoutMs ?? 0;
    this.#release = onAbort(context.signal, () => this.#controller.abort(context.signal.reason));
    this.context = {
      ...context,
      signal: this.#controller.signal,
      ask: (...given) => this.#asking(context.ask(...given)),
      progress: (update) => {
        this.#hear();
        context.progress(update);
      },
      peer: silenceMs === undefined ? context.peer : context.peer && this.#heard(context.peer),
    };
    if (silenceMs !== undefined) {
      this.#tickMs = Math.min(Math.max(silenceMs / ticks, minTickMs), maxTimerMs);
      this.#ticker = setInterval(() => this.#tick(silenceMs), this.#tickMs).unref();
    }
    this.#run();
  }

  /** Waits for the backend. When the time is up the call is left, whether or not the backend stops. */
  wait<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#giveUp = reject;
      const settled = (value: T) => {
        this.#giveUp = undefined;
        this.#hear();
        resolve(value);
      };
      work.then(settled, reject);
      if (this.#expiry) reject(this.#expiry);
    });
  }

  /** The same events, each of which is waited for so. */
  stream<Event>(events: AsyncIterable<Event>): AsyncIterable<Event> {
    const rest = events[Symbol.asyncIterator]();
    const done = { done: true, value: undefined } as const;
    const leave = () => Promise.resolve(rest.return?.() ?? done);
    const next = () => {
      if (!this.#expiry) return this.wait(rest.next());
      leave().catch(() => {});
      return Promise.reject(this.#expiry);
    };
    const iterator = { next, return: () => this.wait(leave()).catch(() => done) };
    // A backend that wakes after all must still let go of what it holds.
    onAbort(this.#controller.signal, () => this.#expiry && this.#giveUp && leave().catch(() => {}));
    return { [Symbol.asyncIterator]: () => iterator };
  }

  end(): void {
    this.#isOver = true;
    clearTimeout(this.#timer);
    clearInterval(this.#ticker);
    this.#release();
  }

  /** What the backend says to its caller in their own protocol is a sign of life too. */
  #heard(peer: Peer): Peer {
    return {
      ...peer,
      request: (...given) => this.#asking(peer.request(...given)),
      notify: (...given) => {
        this.#hear();
        peer.notify(...given);
      },
    };
  }

  #asking<T>(answer: Promise<T>): Promise<T> {
    if (this.#questions++ === 0) {
      clearTimeout(this.#timer);
      this.#leftMs -= performance.now() - this.#since;
    }
    return answer.finally(() => {
      this.#hear();
      if (--this.#questions === 0) this.#run();
    });
  }

  #hear(): void {
    // The next tick also covers time before this.
    this.#silentMs = -this.#tickMs;
  }

  #tick(silenceMs: number): void {
    if (this.#questions > 0 || !this.#giveUp) return;
    this.#silentMs += this.#tickMs;
    if (this.#silentMs >= silenceMs)
      this.#expire(`gave no sign of life for ${silenceMs / 1000} s, and was given up`);
  }

  #run(): void {
    const { timeoutMs } = this.#limits;
    if (timeoutMs === undefined || this.#isOver) return;
    this.#since = performance.now();
    const expire = () => this.#expire(`took longer than its timeout of ${timeoutMs / 1000} s`);
    this.#timer = setTimeout(expire, Math.min(Math.max(this.#leftMs, 0), maxTimerMs));
  }

  #expire(what: string): void {
    this.#expiry ??= new ProtoError("timeout", `"${this.#name}" ${what}.`, { dispatched: true });
    this.#controller.abort(this.#expiry);
    this.#giveUp?.(this.#expiry);
  }
}
