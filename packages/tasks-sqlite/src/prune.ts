import type { Database } from "./database.js";
import { finishedStates } from "./listing.js";

/** One batch takes a few milliseconds, during which this process and every writer wait. */
const maxRows = 100;
const maxEvents = 2000;

/** Deletes a batch of what is older than `before`, and says whether there may be more. Only inside `write`. */
export function prune(db: Database, before: number): boolean {
  if (deleteLogs(db) === maxEvents) return true;
  const { changes: tasks } = db.run(
    `INSERT INTO expired_logs SELECT id FROM tasks INDEXED BY tasks_by_state
     WHERE state IN (${finishedStates.map(() => "?")}) AND updated_at < ? AND owner IS NULL LIMIT ?`,
    ...[...finishedStates, before, maxRows],
  );
  db.run("DELETE FROM tasks WHERE id IN expired_logs");
  const [oldest] = db.all<{ at: number | null }>(
    "SELECT min(created_at) AS at FROM tasks INDEXED BY tasks_by_owner WHERE owner IS NOT NULL",
  );
  const others = ["conversations", "records"].map(
    (table) =>
      db.run(
        `DELETE FROM ${table} WHERE rowid IN (SELECT rowid FROM ${table} WHERE updated_at < ? LIMIT ?)`,
        Math.min(before, oldest?.at ?? before),
        maxRows,
      ).changes,
  );
  return tasks > 0 || others.includes(maxRows);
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
