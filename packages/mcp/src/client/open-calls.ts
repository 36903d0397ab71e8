import { InFlightMap, ProtoError } from "@proto/core";
import type { OpenCall } from "./transport.js";

/**
 * How long a request waits for the calls that did not cause it to finish: briefly if they are all
 * one session's, and otherwise for almost as long as servers wait for an answer.
 */
const hold = { ownMs: 1000, othersMs: 50_000 };
/** A server may ignore a cancel, and does not say when it has obeyed one. */
const lingerMs = 5000;

interface Held {
  suspects: OpenCall[];
  isOverdue: boolean;
  timers: NodeJS.Timeout[];
  resolve(call: OpenCall): void;
  reject(error: ProtoError): void;
}

/** Who a call is for: its session, or for want of one, the call itself. */
export function partyOf(call: OpenCall): object {
  return call.context.peer?.session ?? call;
}

/**
 * The calls in flight on one link, by their progress tokens.
 *
 * Over stdio, a legacy server's request does not say which call caused it. That call cannot finish
 * until the request is answered, so with several in flight the request is held until one is left.
 * If that does not happen, it is refused, unless they are all of one session and so of one person.
 */
export class OpenCalls {
  readonly #calls = new InFlightMap<number, OpenCall>();
  readonly #held = new Set<Held>();
  readonly #isLikely: (call: OpenCall) => boolean;
  #nextToken = 1;

  /** Among one session's calls, those that are `isLikely` are chosen first. */
  constructor(isLikely: (call: OpenCall) => boolean) {
    this.#isLikely = isLikely;
  }

  get size(): number {
    return this.#calls.size;
  }

  add(call: OpenCall): number {
    this.#calls.set(this.#nextToken, call);
    return this.#nextToken++;
  }

  get(token: number): OpenCall | undefined {
    const call = this.#calls.get(token);
    return call && isLive(call) ? call : undefined;
  }

  /** A cancelled call stands in for its party only while that has no other. */
  all(): OpenCall[] {
    const calls = this.#calls.values();
    const present = new Set(calls.filter(isLive).map(partyOf));
    return calls.filter((call) => isLive(call) || !present.has(partyOf(call)));
  }

  /** Keeps a cancelled call for a while, so that what it still says is not taken for another's. */
  linger(token: number): void {
    setTimeout(() => this.delete(token), lingerMs).unref();
  }

  delete(token: number): void {
    const call = this.#calls.take(token);
    if (this.#held.size === 0) return;
    for (const held of this.#held) held.suspects = held.suspects.filter((one) => one !== call);
    this.#review();
  }

  /** The calls that could have caused a request which arrived just now. */
  suspects(): OpenCall[] {
    const calls = this.all().filter(({ subject }) => subject !== undefined);
    // A call that is waiting for one answer is taken not to be asking for another.
    const free = calls.filter((call) => call.answering === 0);
    return free.length > 0 ? free : calls;
  }

  /** The one of `suspects` that did, with its `answering` raised. */
  claim(suspects: OpenCall[]): Promise<OpenCall> {
    return new Promise((resolve, reject) => {
      const overdue = () => {
        held.isOverdue = true;
        this.#review();
      };
      const timers = [
        setTimeout(overdue, hold.ownMs).unref(),
        setTimeout(() => this.#decide(held), hold.othersMs).unref(),
      ];
      const held: Held = { suspects, isOverdue: false, timers, resolve, reject };
      this.#held.add(held);
      this.#review();
    });
  }

  #review(): void {
    const all = [...this.#held];
    const isDue = ({ suspects, isOverdue }: Held) =>
      // With a request held for each suspect, none of them will finish.
      suspects.length <= all.length || (isOverdue && isOneParty(suspects));
    for (const held of all.filter(isDue)) this.#decide(held);
  }

  #decide(held: Held): void {
    this.#held.delete(held);
    for (const timer of held.timers) clearTimeout(timer);
    const { suspects } = held;
    const free = suspects.filter(({ answering }) => answering === 0);
    const call = free.findLast(this.#isLikely) ?? free.at(-1) ?? suspects[0];
    if (call && isOneParty(suspects)) {
      call.answering++;
      held.resolve(call);
      return;
    }
    const message = call
      ? 'A question was refused: several sessions had calls running, and it did not say whose it was. "isolation: per-session" avoids that.'
      : "A question was refused: no call was running.";
    for (const { context } of suspects) context.warn({ feature: "question", message });
    held.reject(new ProtoError("conflict", message));
  }
}

function isLive({ context }: OpenCall): boolean {
  return !context.signal.aborted;
}

export function isOneParty(calls: OpenCall[]): boolean {
  return new Set(calls.map(partyOf)).size === 1;
}
