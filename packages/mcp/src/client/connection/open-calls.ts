import { type Context, FairTable, InFlightMap } from "@proto/core";
import type { RpcId } from "@proto/wire";
import type { ScheduledCall } from "../scheduler.js";

/** How long a cancelled call is taken to run on, if its server does not say that it has ended. */
const runsOnMs = 2 * 60 * 1000;
/** How long its server is given to say that, before a call that may ask follows it. */
const settleMs = 2000;

/** Something that a server was given to do. */
export interface Work {
  isOver?: boolean;
  /** By `performance.now()`. */
  cancelledAt?: number;
}

export function mayStillRun({ isOver, cancelledAt }: Work): boolean {
  return !isOver || (cancelledAt !== undefined && performance.now() - cancelledAt < runsOnMs);
}

/** A request of ours that has no reply yet, and whom it was made for. */
export interface OpenCall extends Work {
  context: Context;
  /** A server may ask things during an `interactive` one. A list sets nothing going. */
  kind: "interactive" | "plain" | "list" | "first list";
  scheduled?: ScheduledCall;
  /** On stdio, the id of the request whose reply would show that the work has ended. */
  requestId?: RpcId;
  hasResult?: boolean;
  /** How many of the server's requests it is answering. */
  answering: number;
  /** Withdraws those requests when the call ends or the server goes. Made for the first one. */
  over?: AbortController;
  /** The ids of the legacy tasks that it has led to, on either side. */
  tasks?: string[];
}

interface Cancelled extends Required<Work> {
  /** Whether its tool is not known to ask nothing. */
  mayAsk: boolean;
}

/** What one connection's server may be working on: open calls, and those that were cancelled lately. */
export class OpenCalls {
  /** Whether the last interactive call to end was cancelled. */
  wasLastCancelled = false;
  readonly #byToken = new InFlightMap<number, OpenCall>();
  readonly #cancelled = new FairTable<Cancelled>({ what: "cancelled calls", capacity: 1000 });
  #nextToken = 1;

  /** Returns the call's progress token. */
  add(call: OpenCall): number {
    this.#byToken.set(this.#nextToken, call);
    return this.#nextToken++;
  }

  get(token: number): OpenCall | undefined {
    return this.#byToken.get(token);
  }

  all(): OpenCall[] {
    return this.#byToken.values();
  }

  end(token: number, call: OpenCall): void {
    this.#byToken.take(token);
    call.isOver = true;
    if (call.kind !== "interactive") return;
    const { signal, caller } = call.context;
    this.wasLastCancelled = signal.aborted;
    if (!signal.aborted) return;
    call.cancelledAt = performance.now();
    const mayAsk = call.scheduled?.asks() !== false;
    const cancelled = { isOver: true, cancelledAt: call.cancelledAt, mayAsk };
    this.#cancelled.add(`${call.requestId ?? `token ${token}`}`, caller.id, cancelled);
  }

  /** The server has replied to a cancelled request after all, so that is not running any more. */
  repliedLate(id: RpcId): void {
    this.#cancelled.delete(`${id}`);
  }

  /** The cancelled calls that may still be running. */
  cancelled(): Cancelled[] {
    for (const [key, call] of this.#cancelled.entries()) {
      if (!mayStillRun(call)) this.#cancelled.delete(key);
    }
    return Array.from(this.#cancelled.entries(), ([, call]) => call);
  }

  /** Whether a call that may ask was cancelled only just now. */
  get hasJustCancelled(): boolean {
    const since = performance.now() - settleMs;
    return this.cancelled().some(({ mayAsk, cancelledAt }) => mayAsk && cancelledAt > since);
  }
}

/** Whether the caller can still be asked something during this call. */
export function isAskable({ kind, isOver, context }: OpenCall): boolean {
  return kind === "interactive" && !isOver && !context.signal.aborted;
}

export function isList({ kind }: OpenCall): boolean {
  return kind === "list" || kind === "first list";
}
