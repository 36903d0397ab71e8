import { dollars, tokenCount } from "./amounts.js";

/** The totals of one caller, backend or day. */
export interface UsageRow {
  key: string;
  calls: number;
  inputTokens: number;
  outputTokens: number;
  /** That of the calls whose cost is known. It is `null` if only others used anything. */
  cost: number | null;
  unpricedCalls?: number;
}

export interface Usage {
  rows: UsageRow[];
  /** The config has switched the record off. */
  isOff?: boolean;
}

const dayMs = 24 * 60 * 60_000;
const nothing = { calls: 0, inputTokens: 0, outputTokens: 0, cost: 0 };
const daysIn = new Map([
  ["7d", 7],
  ["90d", 90],
]);

const dateOf = (time: number) => new Date(time).toISOString().slice(0, 10);

export const tokensOf = (row: UsageRow) => row.inputTokens + row.outputTokens;

export function inAndOut(row: UsageRow): string {
  const most = tokensOf(row);
  return `${tokenCount(row.inputTokens, most)} in · ${tokenCount(row.outputTokens, most)} out`;
}

export const costOf = ({ cost }: UsageRow) => (cost === null ? "Unknown" : dollars(cost));

/** The first day of a period that ends today, in UTC. By default that is 30 days. */
export function firstDayOf(period: string | undefined, now = Date.now()): string {
  if (period === "month") return `${dateOf(now).slice(0, 8)}01`;
  return dateOf(now - ((daysIn.get(period ?? "") ?? 30) - 1) * dayMs);
}

/** A row for every day from `first` to today, or to the last row if the browser's clock is behind. */
export function everyDay(rows: UsageRow[], first: string, now = Date.now()): UsageRow[] {
  const byDate = new Map(rows.map((row) => [row.key, row]));
  const last = Math.max(now, ...rows.map(({ key }) => Date.parse(key)));
  const days: UsageRow[] = [];
  for (let time = Date.parse(first); time <= last; time += dayMs)
    days.push(byDate.get(dateOf(time)) ?? { key: dateOf(time), ...nothing });
  return days;
}

export function totalOf(rows: UsageRow[]): UsageRow {
  const sum = (field: Exclude<keyof UsageRow, "key">) =>
    rows.reduce((total, row) => total + (row[field] ?? 0), 0);
  const cost = sum("cost");
  const unpricedCalls = sum("unpricedCalls");
  return {
    key: "",
    calls: sum("calls"),
    inputTokens: sum("inputTokens"),
    outputTokens: sum("outputTokens"),
    cost: cost === 0 && unpricedCalls > 0 ? null : cost,
    unpricedCalls,
  };
}

export const mostSpentFirst = (a: UsageRow, b: UsageRow) =>
  (b.cost ?? 0) - (a.cost ?? 0) || tokensOf(b) - tokensOf(a) || b.calls - a.calls;

/** Round values for an axis, from 0 to the first that is at least `most`. */
export function ticksUpTo(most: number): number[] {
  const power = 10 ** Math.floor(Math.log10(most / 4));
  const step = power * ([1, 2, 5].find((factor) => factor * power * 4 >= most) ?? 10);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => index * step);
}

export const shortDate = (date: string) =>
  new Date(date).toLocaleDateString([], { month: "short", day: "numeric", timeZone: "UTC" });
