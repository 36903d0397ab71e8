import type { Json } from "@proto/core";

export const callOutcomes = ["ok", "error", "refused", "cancelled", "unserved"] as const;

/** `unserved` is the refusal of a backend that its caller is not to know of. */
export type CallOutcome = (typeof callOutcomes)[number];

/** The most calls in one batch. A call's `id` is its batch's number times this, plus its place. */
export const maxBatchCalls = 4096;

/** One call that has ended. A store searches by all but its `details`. */
export interface LoggedCall {
  time: number;
  caller: string;
  backend: string;
  tool?: string;
  outcome: CallOutcome;
  details: { [name: string]: Json | undefined };
}

/** With `time`, the `id` gives the order of all calls. */
export type NumberedCall = LoggedCall & { id: number };

export interface CallSums {
  calls: number;
  inputTokens: number;
  outputTokens: number;
  /** A whole number of millionths of a millionth of a dollar, so that sums do not drift. */
  picodollars: number;
  /** How many of the calls cost something that is not known. */
  unpricedCalls: number;
}

/** What one caller's calls of one backend add to a day's totals. */
export interface DailyTotal extends CallSums {
  /** Whole days since 1970, in UTC. */
  day: number;
  caller: string;
  backend: string;
  /** It is left out of the totals that are read for one caller, or by caller for one backend. */
  isUnserved?: boolean;
}

export interface CallBatch {
  /** A batch is stored once, however often it is sent before it expires. */
  id: string;
  calls: LoggedCall[];
  expiresAt: number;
  /** They may stand for more calls than are given. */
  totals: DailyTotal[];
  totalsExpireAt: number;
}

export interface CallQuery {
  caller?: string;
  backend?: string;
  tool?: string;
  outcomes: readonly CallOutcome[];
  /** Only calls at this time or later. */
  since?: number;
  /** Only calls that are listed after this one. */
  after?: Pick<NumberedCall, "time" | "id">;
  limit: number;
}

export interface TotalsQuery {
  by: "caller" | "backend" | "day";
  caller?: string;
  backend?: string;
  /** The first day to count. */
  fromDay: number;
}

/** The `key` of a day is its number. */
export type KeyedSums = CallSums & { key: string };

/** The record of calls, and its daily totals. Its store's `prune` deletes what has expired. */
export interface CallLog {
  /** Stores the calls and adds the totals, all or nothing. */
  append(batch: CallBatch): Promise<void>;
  /** By `time` and then `id`, both descending. Its cost does not grow with what is stored. */
  list(query: CallQuery): Promise<NumberedCall[]>;
  /** In no certain order. Its cost grows with the days and the keys, and not with the calls. */
  totals(query: TotalsQuery): Promise<KeyedSums[]>;
}

type Position = Pick<NumberedCall, "time" | "id">;

/** The order in which calls are listed. */
export function latestFirst(a: Position, b: Position): number {
  return b.time - a.time || b.id - a.id;
}
