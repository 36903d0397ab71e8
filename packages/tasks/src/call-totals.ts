import type { CallSums, DailyTotal, TotalsQuery } from "./call-log.js";

// A day's totals are kept three ways, so that a query reads one row a day for each key that it gives:
// by caller, by backend, and for each caller by backend.

type TotalsKind = "caller" | "backend" | "own";

export interface TotalsRow extends CallSums {
  kind: TotalsKind;
  /** The caller, for the kind `own`, and else empty. */
  owner: string;
  day: number;
  key: string;
}

export function noSums(): CallSums {
  return { calls: 0, inputTokens: 0, outputTokens: 0, picodollars: 0, unpricedCalls: 0 };
}

export function addSums(to: CallSums, more: CallSums): void {
  to.calls += more.calls;
  to.inputTokens += more.inputTokens;
  to.outputTokens += more.outputTokens;
  to.picodollars += more.picodollars;
  to.unpricedCalls += more.unpricedCalls;
}

/** The rows that `totals` add to, each once. */
export function totalsRows(totals: DailyTotal[]): TotalsRow[] {
  const rows = new Map<string, TotalsRow>();
  for (const total of totals) {
    const { day, caller, backend } = total;
    const add = (kind: TotalsKind, owner: string, key: string) => {
      const name = JSON.stringify([kind, owner, day, key]);
      const row = rows.get(name) ?? { kind, owner, day, key, ...noSums() };
      rows.set(name, row);
      addSums(row, total);
    };
    add("caller", "", caller);
    add("backend", "", backend);
    if (!total.isUnserved) add("own", caller, backend);
  }
  return [...rows.values()];
}

/**
 * The rows that a query reads, and the field that it groups them by. With `sumsOwn`, a row only names
 * a caller and a day, and what counts is that caller's `own` row for the query's backend.
 */
export function totalsPlan({ by, caller, backend }: TotalsQuery) {
  const kind: TotalsKind = caller !== undefined ? "own" : by === "caller" ? "caller" : "backend";
  const isOneRow = by === "caller" && caller !== undefined;
  const groupBy = by === "day" ? "day" : isOneRow ? "owner" : "key";
  const sumsOwn = kind === "caller" && backend !== undefined;
  return { kind, owner: caller ?? "", groupBy, sumsOwn } as const;
}
