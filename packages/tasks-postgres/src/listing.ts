import type { TaskState } from "@proto/core";
import type { StoreQuery } from "@proto/tasks";
import { withOneStart } from "@proto/tasks/internal";
import { toBound, toKey } from "./column.js";

type Query = [sql: string, ...values: (string | number)[]];

export const unfinishedStates: TaskState[] = ["submitted", "working", "input-required"];
const finishedStates: TaskState[] = ["completed", "failed", "cancelled", "rejected"];

const orders = {
  newest: { firsts: "ORDER BY updated_at DESC, id DESC LIMIT $1", beyond: "<" },
  oldest: { firsts: "ORDER BY updated_at, id LIMIT $1", beyond: ">" },
};

export function listing(schema: string, query: StoreQuery): Query {
  const [sql, ...values] = eachState(schema, "updated_at, id, body", withOneStart(query));
  const { firsts } = orders[query.order ?? "newest"];
  return [`SELECT body FROM (${sql}) AS page ${firsts}`, ...values];
}

export function counting(schema: string, query: StoreQuery): Query {
  const [sql, ...values] = eachState(schema, "1", withOneStart(query));
  return [
    `SELECT count(*)::integer FROM (SELECT FROM (${sql}) AS found LIMIT $1) AS page`,
    ...values,
  ];
}

/** One range of an index for each state. The server merges them as it reads, and stops at the limit. */
function eachState(schema: string, columns: string, query: StoreQuery): Query {
  const { state, updatedSince, updatedBefore, after } = query;
  const { firsts, beyond } = orders[query.order ?? "newest"];
  const values: (string | number)[] = [toBound(query.limit)];
  const bind = (value: string | number) =>
    `$${values.push(typeof value === "string" ? toKey(value) : toBound(value))}`;

  const keys = Object.entries({
    conversation_id: query.conversationId,
    caller: query.caller,
    agent: query.agent,
  }).flatMap(([column, value]) => (value === undefined ? [] : { column, value: bind(value) }));
  const indexed = keys.splice(0, query.conversationId === undefined ? 2 : 1);
  const filters = keys.map(({ column, value }) => `${column} = ${value}`);
  if (updatedSince !== undefined) filters.push(`updated_at >= ${bind(updatedSince)}`);
  if (updatedBefore !== undefined) filters.push(`updated_at < ${bind(updatedBefore)}`);
  if (after)
    filters.push(`(updated_at, id) ${beyond} (${bind(after.updatedAt)}, ${bind(after.id)})`);

  /** Spelt as the indexes are. */
  const lead = (first: string, side: "column" | "value") =>
    indexed.reduce((sql, key, n) => `${sql} || ${n ? "chr(9)" : "' '"} || ${key[side]}`, first);
  const ranges = (state ? [state] : [...unfinishedStates, ...finishedStates]).map((one) => {
    const where = [`${lead("state", "column")} = ${lead(bind(one), "value")}`, ...filters];
    return `(SELECT ${columns} FROM ${schema}.tasks WHERE ${where.join(" AND ")} ${firsts})`;
  });
  return [ranges.join(" UNION ALL "), ...values];
}
