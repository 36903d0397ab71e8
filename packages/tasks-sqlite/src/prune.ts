import type { UndatedTasks } from "@proto/tasks";
import { fromColumn } from "./column.js";
import type { Database } from "./database.js";

/** One batch takes a few milliseconds, during which this process and every writer wait. */
const maxRows = 100;
const maxEvents = 2000;

const settled = "FROM tasks INDEXED BY tasks_by_expiry WHERE owner IS NULL";

/** The later of a row's expiry and the one that the SQL `given` stands for, of which either may be null. */
export const laterExpiry = (given: string) =>
  `coalesce(max(expires_at, ${given}), expires_at, ${given})`;

/** Deletes a batch of what has expired, and says whether there may be more. Only inside `write`. */
export function prune(db: Database, now: number, undated?: UndatedTasks): boolean {
  if (deleteLogs(db) === maxEvents) return true;
  const expire = (where: string, ...values: (string | number)[]) =>
    db.run(`INSERT INTO expired_logs SELECT id ${settled} AND ${where} LIMIT ?`, ...values, maxRows)
      .changes > 0;
  const agents = agentsOfUndated(db);
  const expireUndated = (agent: string) =>
    undated?.serves(agent) &&
    expire("expires_at IS NULL AND agent = ? AND updated_at < ?", agent, undated.before);
  const hasTasks = expire("expires_at < ?", now) || agents.some(expireUndated);
  db.run("DELETE FROM tasks WHERE id IN expired_logs");

  const [oldest] = db.all<{ at: number | null }>(
    "SELECT min(created_at) AS at FROM tasks INDEXED BY tasks_by_owner WHERE owner IS NOT NULL",
  );
  const neededFrom = oldest?.at ?? Number.MAX_SAFE_INTEGER;
  const undatedBefore = undated && agents.length === 0 ? Math.min(undated.before, neededFrom) : 0;
  const counts = ["conversations", "records"].flatMap((table) => {
    const remove = (where: string, ...values: number[]) =>
      db.run(
        `DELETE FROM ${table} WHERE rowid IN (SELECT rowid FROM ${table} WHERE ${where} LIMIT ?)`,
        ...values,
        maxRows,
      ).changes;
    return [
      remove("expires_at < ? AND updated_at < ?", now, neededFrom),
      remove("expires_at IS NULL AND updated_at < ?", undatedBefore),
    ];
  });
  return hasTasks || counts.includes(maxRows);
}

/** It steps from one name to the next in the index, and so passes over their tasks. */
function agentsOfUndated(db: Database): string[] {
  const next = `SELECT min(agent) ${settled} AND expires_at IS NULL`;
  const rows = db.all<{ name: string }>(
    `WITH RECURSIVE agents (name) AS (
       ${next} UNION ALL SELECT (${next} AND agent > name) FROM agents WHERE name IS NOT NULL
     ) SELECT name FROM agents WHERE name IS NOT NULL`,
  );
  return rows.map(({ name }) => fromColumn(name));
}

/** From the end, so that a reader who is still in a log finds it cut short, and never with a gap. */
function deleteLogs(db: Database): number {
  let deleted = 0;
  for (const { id } of db.all<{ id: string }>("SELECT task_id AS id FROM expired_logs")) {
    deleted += db.run(
      `DELETE FROM events WHERE position IN
         (SELECT position FROM events WHERE task_id = ? ORDER BY seq DESC LIMIT ?)`,
      id,
      maxEvents - deleted,
    ).changes;
    if (deleted === maxEvents) break;
    db.run("DELETE FROM expired_logs WHERE task_id = ?", id);
  }
  return deleted;
}
