import {
  type CallBatch,
  type CallLog,
  type CallQuery,
  type KeyedSums,
  maxBatchCalls,
  type NumberedCall,
  type TotalsQuery,
} from "@proto/tasks";
import { latestFirst, totalsPlan, totalsRows } from "@proto/tasks/internal";
import { type CallRow, callsIn, maxSpanMs, toRows } from "./call-rows.js";
import { fromColumn } from "./column.js";
import type { Database } from "./database.js";

type Value = string | number | null;

const addToTotals = `INSERT INTO call_totals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
  ON CONFLICT DO UPDATE SET calls = calls + excluded.calls,
                            input_tokens = input_tokens + excluded.input_tokens,
                            output_tokens = output_tokens + excluded.output_tokens,
                            picodollars = picodollars + excluded.picodollars,
                            unpriced_calls = unpriced_calls + excluded.unpriced_calls,
                            expires_at = max(expires_at, excluded.expires_at)`;

/** What one step of pruning deletes, at the least, while there is more. */
const prunedCallRows = 500;
const prunedRows = 100;
const noLimit = -1;

export function createCallLog(db: Database): CallLog {
  return {
    append: (batch) => db.write(() => append(db, batch)),
    list: async (query) => list(db, query),
    totals: async (query) =>
      db.all<KeyedSums>(...summing(query)).map((row) => ({ ...row, key: fromColumn(row.key) })),
  };
}

function append(db: Database, { id, calls, expiresAt, totals, totalsExpireAt }: CallBatch): void {
  const sql = "INSERT INTO call_batches (id, expires_at) VALUES (?, ?) ON CONFLICT DO NOTHING";
  const { changes, lastInsertRowid } = db.run(sql, id, expiresAt);
  if (changes === 0) return;

  for (const row of toRows(calls, lastInsertRowid * maxBatchCalls)) {
    db.run(
      "INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?)",
      ...[row.id, row.time, row.caller, row.backend, row.tool, row.outcome, row.body],
    );
  }
  for (const row of totalsRows(totals)) {
    db.run(
      addToTotals,
      ...[row.kind, row.owner, row.day, row.key, row.calls, row.inputTokens, row.outputTokens],
      ...[row.picodollars, row.unpricedCalls, totalsExpireAt],
    );
  }
}

function list(db: Database, { since = 0, after, limit, ...filters }: CallQuery): NumberedCall[] {
  const read = (from: number, before: number, limit: number) =>
    db.all<CallRow>(...listingRows(filters, { from, before, limit }));
  // A row that is listed before the cursor may have earlier calls, which are after it.
  const around = after ? read(after.time, after.time + maxSpanMs + 1, noLimit) : [];
  const found: NumberedCall[] = [];
  for (const row of [...around, ...read(since, after?.time ?? Number.MAX_SAFE_INTEGER, limit)]) {
    if (found.length >= limit && found.filter(({ time }) => time > row.time).length >= limit) break;
    for (const call of callsIn(row))
      if (call.time >= since && (!after || latestFirst(after, call) < 0)) found.push(call);
  }
  return found.sort(latestFirst).slice(0, limit);
}

/**
 * A page is the merge of one for each backend and outcome, each read from an index that leads with
 * the other filters. The backends are found by stepping from one name to the next in that index.
 * The merge takes only what the index has, so no row is fetched that is not given.
 */
export function listingRows(
  { caller, backend, tool, outcomes }: Pick<CallQuery, "caller" | "backend" | "tool" | "outcomes">,
  { from, before, limit }: { from: number; before: number; limit: number },
): [sql: string, ...values: Value[]] {
  const leading = [
    ...(caller === undefined ? [] : [{ column: "caller", test: "caller = ?1" }]),
    ...(tool === undefined ? [] : [{ column: "tool", test: "tool = ?2" }]),
  ];
  const index = `calls_by_${leading.map(({ column }) => column).join("_") || "backend"}`;
  const tests = leading.map(({ test }) => test).join(" AND ") || "true";
  const matching = `FROM calls INDEXED BY ${index} WHERE ${tests}`;
  const backends =
    backend === undefined
      ? `SELECT min(backend) ${matching} UNION ALL
         SELECT (SELECT min(backend) ${matching} AND backend > name) FROM backends WHERE name IS NOT NULL`
      : "SELECT ?3";
  const sql = `
    WITH RECURSIVE backends (name) AS (${backends}), merged AS (
      SELECT places.value ->> 0 AS time, places.value ->> 1 AS id
      FROM backends CROSS JOIN json_each(?4) AS outcomes CROSS JOIN json_each((
        SELECT json_group_array(json_array(time, id)) FROM (
          SELECT time, id ${matching} AND backend = backends.name AND outcome = outcomes.value
            AND time >= ?5 AND time < ?6
          ORDER BY time DESC, id DESC LIMIT ?7))) AS places
      ORDER BY time DESC, id DESC LIMIT ?7)
    SELECT page.* FROM merged CROSS JOIN calls AS page ON page.id = merged.id
    ORDER BY merged.time DESC, merged.id DESC`;
  const names = [caller ?? null, tool ?? null, backend ?? null];
  return [sql, ...names, JSON.stringify(outcomes), from, before, limit];
}

export function summing(query: TotalsQuery): [sql: string, ...values: Value[]] {
  const { kind, owner, groupBy, sumsOwn } = totalsPlan(query);
  const backends = query.backend === undefined ? [] : [query.backend];
  const sums = sumsOwn ? "own" : "call_totals";
  const joined = `CROSS JOIN call_totals AS own
    ON own.kind = 'own' AND own.owner = call_totals.key AND own.day = call_totals.day`;
  const sql = `
    SELECT CAST(call_totals.${groupBy} AS TEXT) AS key, sum(${sums}.calls) AS calls,
           sum(${sums}.input_tokens) AS inputTokens, sum(${sums}.output_tokens) AS outputTokens,
           sum(${sums}.picodollars) AS picodollars, sum(${sums}.unpriced_calls) AS unpricedCalls
    FROM call_totals ${sumsOwn ? joined : ""}
    WHERE call_totals.kind = ? AND call_totals.owner = ? AND call_totals.day >= ?
      ${backends.length > 0 ? `AND ${sums}.key = ?` : ""}
    GROUP BY call_totals.${groupBy}`;
  return [sql, kind, owner, query.fromDay, ...backends];
}

/** Deletes some of what has expired, and says whether there may be more. Only inside `write`. */
export function pruneCalls(db: Database, now: number): boolean {
  const batches = db.all<{ position: number }>(
    `SELECT position FROM call_batches WHERE expires_at < ? LIMIT ${prunedRows}`,
    now,
  );
  let deleted = 0;
  for (const { position } of batches) {
    const first = position * maxBatchCalls;
    deleted += db.run(
      "DELETE FROM calls WHERE id >= ? AND id < ?",
      first,
      first + maxBatchCalls,
    ).changes;
    db.run("DELETE FROM call_batches WHERE position = ?", position);
    if (deleted >= prunedCallRows) return true;
  }
  const { changes } = db.run(
    `DELETE FROM call_totals WHERE (kind, owner, day, key) IN
       (SELECT kind, owner, day, key FROM call_totals WHERE expires_at < ? LIMIT ${prunedRows})`,
    now,
  );
  return batches.length === prunedRows || changes === prunedRows;
}
