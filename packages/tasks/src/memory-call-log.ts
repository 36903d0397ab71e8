import { FairTable } from "@proto/core";
import { budget, weigh } from "@proto/core/internal";
import { type CallLog, type KeyedSums, latestFirst, type NumberedCall } from "./call-log.js";
import { addSums, noSums, type TotalsRow, totalsPlan, totalsRows } from "./call-totals.js";

const maxTotalsRows = 100_000;
/** Only a writer's latest batch is ever sent again. */
const maxBatchIds = 1000;

type Expiring<Value> = Value & { expiresAt: number };

/**
 * Keeps the latest `capacity` calls, or fewer if they are large. Past that, the caller with the most
 * loses its oldest. Of the totals, the oldest day goes first.
 */
export function createMemoryCallLog(capacity: number): CallLog & { prune(now: number): void } {
  const part = Math.ceil(budget().heapBytes / 20 / capacity);
  const calls = new FairTable<Expiring<{ call: NumberedCall }>>({
    what: "call records",
    capacity: part * capacity,
    sizeOf: ({ call }) => Math.min(Math.max(weigh(call), part), part * capacity),
  });
  const batchIds = new FairTable<true>({ what: "batches", capacity: maxBatchIds });
  /** By kind and owner, and then by day and key. */
  const totals = new Map<string, Map<string, Expiring<TotalsRow>>>();
  let rowCount = 0;
  let nextId = 1;

  const addRow = (row: TotalsRow, expiresAt: number) => {
    const group = `${row.kind} ${row.owner}`;
    const rows = totals.get(group) ?? new Map<string, Expiring<TotalsRow>>();
    totals.set(group, rows);
    const name = `${row.day} ${row.key}`;
    const known = rows.get(name);
    if (known) {
      addSums(known, row);
      known.expiresAt = Math.max(known.expiresAt, expiresAt);
    } else {
      rows.set(name, { ...row, expiresAt });
      rowCount++;
    }
  };

  const dropRows = (isDue: (row: Expiring<TotalsRow>) => boolean) => {
    for (const [group, rows] of totals) {
      for (const [name, row] of rows) if (isDue(row) && rows.delete(name)) rowCount--;
      if (rows.size === 0) totals.delete(group);
    }
  };

  const dropOldestDay = () => {
    let oldest = Number.POSITIVE_INFINITY;
    for (const rows of totals.values())
      for (const { day } of rows.values()) oldest = Math.min(oldest, day);
    dropRows(({ day }) => day === oldest);
  };

  return {
    async append({ id, expiresAt, totalsExpireAt, ...batch }) {
      if (batchIds.peek(id)) return;
      batchIds.add(id, "", true);
      for (const given of batch.calls) {
        const call = { ...given, id: nextId++ };
        calls.add(`${call.id}`, call.caller, { call, expiresAt });
      }
      for (const row of totalsRows(batch.totals)) addRow(row, totalsExpireAt);
      while (rowCount > maxTotalsRows) dropOldestDay();
    },

    async list({ outcomes, since = 0, after, limit, ...wanted }) {
      const keys = ["caller", "backend", "tool"] as const;
      return Array.from(calls.entries(), ([, { call }]) => call)
        .filter((call) => keys.every((key) => (wanted[key] ?? call[key]) === call[key]))
        .filter((call) => outcomes.includes(call.outcome) && call.time >= since)
        .filter((call) => !after || latestFirst(after, call) < 0)
        .sort(latestFirst)
        .slice(0, limit);
    },

    async totals(query) {
      const { kind, owner, groupBy, sumsOwn } = totalsPlan(query);
      const { backend, fromDay } = query;
      const byKey = new Map<string, KeyedSums>();
      for (const row of totals.get(`${kind} ${owner}`)?.values() ?? []) {
        if (row.day < fromDay) continue;
        const counted = sumsOwn ? totals.get(`own ${row.key}`)?.get(`${row.day} ${backend}`) : row;
        if (!counted || (backend !== undefined && counted.key !== backend)) continue;
        const key = `${row[groupBy]}`;
        const sums = byKey.get(key) ?? { key, ...noSums() };
        byKey.set(key, sums);
        addSums(sums, counted);
      }
      return [...byKey.values()];
    },

    prune(now) {
      for (const [key, { expiresAt }] of calls.entries()) if (expiresAt < now) calls.delete(key);
      dropRows(({ expiresAt }) => expiresAt < now);
    },
  };
}
