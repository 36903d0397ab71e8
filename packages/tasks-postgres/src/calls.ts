import { hash } from "node:crypto";
import {
  type CallBatch,
  type CallLog,
  type CallQuery,
  type KeyedSums,
  type LoggedCall,
  maxBatchCalls,
  type TotalsQuery,
} from "@proto/tasks";
import { totalsPlan, totalsRows } from "@proto/tasks/internal";
import { fromBody, toBody, toBound, toKey } from "./column.js";
import type { Database } from "./database.js";

/** What one step of pruning deletes. */
const prunedCalls = 5000;
const prunedRows = 100;

const maxKeyLength = 80;

/** An entry of an index has three names twice, which is more than `toKey` leaves room for. */
function toShortKey(name: string): string {
  const key = toKey(name);
  return key.length <= maxKeyLength ? key : `\n${hash("sha256", key, "base64url")}`;
}

export function createCallLog(db: Database): CallLog {
  const { schema } = db;
  return {
    async append(batch) {
      await db.all(...appending(schema, batch));
    },
    async list(query) {
      const rows = await db.all<{ id: string; body: string }>(...listingCalls(schema, query));
      return rows.map((row) => ({ ...fromBody<LoggedCall>(row), id: Number(row.id) }));
    },
    async totals(query) {
      const rows = await db.all<KeyedSums>(...summing(schema, query));
      const { groupBy } = totalsPlan(query);
      if (groupBy === "day") return rows;
      const nameOf = (body: string) =>
        groupBy === "owner" ? (query.caller ?? "") : fromBody<string>({ body });
      return rows.map((row) => ({ ...row, key: nameOf(row.key) }));
    },
  };
}

/** Nodes take the rows of the totals in one order, and so cannot lock each other out. */
function appending(schema: string, batch: CallBatch): [sql: string, ...values: unknown[]] {
  const { calls } = batch;
  const totals = totalsRows(batch.totals);
  const sql = `
    WITH batch AS (
      INSERT INTO ${schema}.call_batches (id, calls, expires_at) VALUES ($1, $2, $3)
      ON CONFLICT (id) DO NOTHING RETURNING position
    ), calls AS (
      INSERT INTO ${schema}.calls (id, time, caller, backend, tool, outcome, body)
      SELECT position * ${maxBatchCalls} + place - 1, time, caller, backend, tool, outcome, body
      FROM batch, unnest($4::bigint[], $5::text[], $6::text[], $7::text[], $8::text[], $9::text[])
        WITH ORDINALITY AS call (time, caller, backend, tool, outcome, body, place)
    )
    INSERT INTO ${schema}.call_totals AS known
    SELECT total.*, $20 FROM batch, unnest(
      $10::text[], $11::text[], $12::integer[], $13::text[], $14::text[],
      $15::float8[], $16::float8[], $17::float8[], $18::float8[], $19::float8[]) AS total
    ORDER BY 1, 2, 3, 4
    ON CONFLICT (kind, owner, day, key) DO UPDATE
    SET calls = known.calls + excluded.calls,
        input_tokens = known.input_tokens + excluded.input_tokens,
        output_tokens = known.output_tokens + excluded.output_tokens,
        picodollars = known.picodollars + excluded.picodollars,
        unpriced_calls = known.unpriced_calls + excluded.unpriced_calls,
        expires_at = greatest(known.expires_at, excluded.expires_at)`;
  return [
    sql,
    toKey(batch.id),
    calls.length,
    toBound(batch.expiresAt),
    calls.map(({ time }) => time),
    calls.map(({ caller }) => toShortKey(caller)),
    calls.map(({ backend }) => toShortKey(backend)),
    calls.map(({ tool }) => (tool === undefined ? null : toShortKey(tool))),
    calls.map(({ outcome }) => outcome),
    calls.map(toBody),
    totals.map(({ kind }) => kind),
    totals.map(({ owner }) => toKey(owner)),
    totals.map(({ day }) => day),
    totals.map(({ key }) => toKey(key)),
    totals.map(({ key }) => toBody(key)),
    totals.map(({ calls }) => calls),
    totals.map(({ inputTokens }) => inputTokens),
    totals.map(({ outputTokens }) => outputTokens),
    totals.map(({ picodollars }) => picodollars),
    totals.map(({ unpricedCalls }) => unpricedCalls),
    toBound(batch.totalsExpireAt),
  ];
}

/**
 * A page is the merge of one for each backend and outcome. Each index leads with one expression, as
 * those of tasks do: the other filters, and then the backend and the outcome. No key has a tab, so the
 * series that fit the filters are one range of it, and are found by stepping from one to the next.
 */
export function listingCalls(
  schema: string,
  query: CallQuery,
): [sql: string, ...values: unknown[]] {
  const { caller, backend, tool, outcomes, since = 0, after, limit } = query;
  const leading = Object.entries({ caller, tool }).flatMap(([column, value]) =>
    value === undefined ? [] : { column, value },
  );
  const columns = [...leading.map(({ column }) => column), "backend", "outcome"];
  const series = `(${columns.join(" || chr(9) || ")})`;
  const matching = `FROM ${schema}.calls WHERE ${tool === undefined ? "true" : "tool IS NOT NULL"}`;
  const given = [...leading.map(({ value }) => value), ...(backend === undefined ? [] : [backend])];
  const prefix = given.map((value) => `${toShortKey(value)}\t`).join("");
  const next = (from: string) =>
    `(SELECT ${series} ${matching} AND ${series} > ${from} ORDER BY ${series} LIMIT 1)`;
  const sql = `
    WITH RECURSIVE series (name) AS (
      SELECT ${next("$1")} UNION ALL SELECT ${next("name")} FROM series WHERE starts_with(name, $1)
    )
    SELECT page.id, (SELECT body FROM ${schema}.calls WHERE id = page.id) AS body
    FROM (
      SELECT name FROM series
      WHERE starts_with(name, $1) AND split_part(name, chr(9), ${columns.length}) = ANY ($2)
    ) AS wanted, LATERAL (
      -- With an equality here, the planner may expect so few rows that it reads and sorts them all.
      SELECT time, id ${matching} AND ${series} >= name AND (${series}, time, id) < (name, $4, $5)
      ORDER BY ${series} DESC, time DESC, id DESC LIMIT $6
    ) AS page
    WHERE page.time >= $3
    ORDER BY page.time DESC, page.id DESC LIMIT $6`;
  const { time, id } = after ?? { time: Number.MAX_SAFE_INTEGER, id: 0 };
  return [sql, prefix, outcomes, toBound(since), toBound(time), toBound(id), limit];
}

function summing(schema: string, query: TotalsQuery): [sql: string, ...values: unknown[]] {
  const { kind, owner, groupBy, sumsOwn } = totalsPlan(query);
  const backends = query.backend === undefined ? [] : [toKey(query.backend)];
  const sums = sumsOwn ? "own" : "totals";
  const joined = `JOIN ${schema}.call_totals AS own
    ON own.kind = 'own' AND own.owner = totals.key AND own.day = totals.day`;
  const sql = `
    SELECT ${groupBy === "key" ? "min(totals.name)" : `totals.${groupBy}::text`} AS key,
           sum(${sums}.calls) AS calls,
           sum(${sums}.input_tokens) AS "inputTokens", sum(${sums}.output_tokens) AS "outputTokens",
           sum(${sums}.picodollars) AS picodollars, sum(${sums}.unpriced_calls) AS "unpricedCalls"
    FROM ${schema}.call_totals AS totals ${sumsOwn ? joined : ""}
    WHERE totals.kind = $1 AND totals.owner = $2 AND totals.day >= $3::bigint
      ${backends.length > 0 ? `AND ${sums}.key = $4` : ""}
    GROUP BY totals.${groupBy}`;
  return [sql, kind, toKey(owner), toBound(query.fromDay), ...backends];
}

/** Deletes some of what has expired, and says whether there may be more. */
export async function pruneCalls(db: Database, now: number): Promise<boolean> {
  const { schema } = db;
  const expired = (table: string) =>
    `FROM ${schema}.${table} WHERE expires_at < $1
     ORDER BY expires_at LIMIT ${prunedRows} FOR UPDATE SKIP LOCKED`;
  const [result] = await db.all<{ more: boolean }>(
    `WITH expired AS (
       SELECT position, calls, sum(calls) OVER (ROWS UNBOUNDED PRECEDING) - calls < ${prunedCalls} AS fits
       FROM (SELECT position, calls ${expired("call_batches")}) AS batch
     ), batches AS (
       DELETE FROM ${schema}.call_batches
       WHERE position = ANY (ARRAY(SELECT position FROM expired WHERE fits))
     ), calls AS (
       DELETE FROM ${schema}.calls WHERE id = ANY (ARRAY(
         SELECT position * ${maxBatchCalls} + generate_series(0, calls - 1) FROM expired WHERE fits))
     ), totals AS (
       DELETE FROM ${schema}.call_totals
       WHERE ctid = ANY (ARRAY(SELECT ctid ${expired("call_totals")})) RETURNING 1
     )
     SELECT EXISTS (SELECT FROM expired WHERE NOT fits)
            OR greatest((SELECT count(*) FROM expired), (SELECT count(*) FROM totals)) >= ${prunedRows} AS more`,
    toBound(now),
  );
  return result?.more === true;
}
