import type { UndatedTasks } from "@proto/tasks";
import { fromId, toBound } from "./column.js";
import type { Database } from "./database.js";

const maxRows = 100;
const maxEvents = 5000;

/**
 * Deletes a batch of what has expired, and says whether there may be more. Nodes that prune at the
 * same time pass over each other's rows.
 */
export async function prune(db: Database, now: number, undated?: UndatedTasks): Promise<boolean> {
  const { schema } = db;
  const agents = await agentsOfUndated(db);
  // A long name is stored with its end hashed, and is no name that a config could give.
  const served = agents.filter((key) => !key.includes("\n") && undated?.serves(fromId(key)));
  const some = (table: string, where: string) =>
    `FROM ${schema}.${table} WHERE ${where} LIMIT ${maxRows} FOR UPDATE SKIP LOCKED`;
  const isUnused = "updated_at < (SELECT at FROM needed)";
  const unused = (table: string) =>
    `DELETE FROM ${schema}.${table} WHERE ctid = ANY (
       ARRAY(SELECT ctid ${some(table, `expires_at < $1 AND ${isUnused}`)}) ||
       ARRAY(SELECT ctid ${some(table, `expires_at IS NULL AND updated_at < $4 AND ${isUnused}`)})
     ) RETURNING 1`;
  const [result] = await db.all<{ more: boolean }>(
    `WITH dated AS (
       SELECT id, seq ${some("tasks", "owner IS NULL AND expires_at < $1")}
     ), undated AS (
       SELECT id, seq
       ${some("tasks", "owner IS NULL AND expires_at IS NULL AND agent = ANY ($2) AND updated_at < $3")}
     ), expired AS (
       SELECT id, sum(seq) OVER (ROWS UNBOUNDED PRECEDING) - seq < ${maxEvents} AS fits
       FROM (TABLE dated UNION ALL TABLE undated) AS task
     ), tasks AS (
       DELETE FROM ${schema}.tasks WHERE id = ANY (ARRAY(SELECT id FROM expired WHERE fits))
     ), events AS (
       DELETE FROM ${schema}.events WHERE task_id = ANY (ARRAY(SELECT id FROM expired WHERE fits))
     ), needed AS (
       SELECT coalesce(min(created_at), ${Number.MAX_SAFE_INTEGER}) AS at
       FROM ${schema}.tasks WHERE owner IS NOT NULL
     ), conversations AS (${unused("conversations")}), records AS (${unused("records")})
     SELECT EXISTS (SELECT FROM expired WHERE NOT fits) OR EXISTS (TABLE undated)
            OR greatest((SELECT count(*) FROM expired), (SELECT count(*) FROM conversations),
                        (SELECT count(*) FROM records)) >= ${maxRows} AS more`,
    toBound(now),
    served,
    toBound(undated?.before ?? 0),
    toBound(undated && agents.length === 0 ? undated.before : 0),
  );
  return result?.more === true;
}

/** It steps from one name to the next in the index, and so passes over their tasks. */
async function agentsOfUndated(db: Database): Promise<string[]> {
  const next = `SELECT min(agent) FROM ${db.schema}.tasks WHERE owner IS NULL AND expires_at IS NULL`;
  const rows = await db.all<{ name: string }>(
    `WITH RECURSIVE agents (name) AS (
       ${next} UNION ALL SELECT (${next} AND agent > name) FROM agents WHERE name IS NOT NULL
     ) SELECT name FROM agents WHERE name IS NOT NULL`,
  );
  return rows.map(({ name }) => name);
}
