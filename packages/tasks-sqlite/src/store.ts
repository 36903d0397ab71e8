import { type Json, parseJson, type Records, stringifyJson, type TaskEvent } from "@proto/core";
import type { Arrival, Change, Standing, StoredTask, TaskStore } from "@proto/tasks";
import { fromColumn } from "./column.js";
import { Database } from "./database.js";
import { renewLease } from "./leases.js";
import { counting, listing, unfinishedStates } from "./listing.js";
import { News } from "./news.js";
import { prune } from "./prune.js";

/** How soon a write by another process is noticed. */
const pollMs = 100;
const orphanBatch = 500;
/** What is stored has passed the limits once, and is now wrapped in a few more levels. */
const unlimited = { jsonDepth: Number.POSITIVE_INFINITY };

/**
 * Opens the store in the file at `path`, creating it if need be. Several processes on one machine
 * may share it. Throws `unavailable` for a file that is corrupt, foreign, newer or unwritable.
 */
export function openSqliteStore(path: string): TaskStore {
  const news: News = new News(() => db);
  const db = new Database(path, news);
  news.start();
  const poll = setInterval(() => news.poll(), pollMs).unref();

  const bodies = <T>(sql: string, ...values: (string | number)[]) =>
    db.all<{ body: string }>(sql, ...values).map(({ body }) => parseJson(body, unlimited) as T);
  const get = (id: string) => bodies<StoredTask>("SELECT body FROM tasks WHERE id = ?", id)[0];
  const findByMessage = ({ caller, agent, messageId }: Arrival) =>
    bodies<StoredTask>(
      "SELECT body FROM tasks WHERE caller = ? AND agent = ? AND message_id = ?",
      ...[caller, agent, messageId],
    )[0];

  const standingOf = ({ caller, agent, conversationId }: Arrival): Standing => {
    if (conversationId === undefined) return {};
    const key = [caller, agent, conversationId];
    const [first, last] = ["min", "max"].map(
      (end) =>
        bodies<StoredTask>(
          `SELECT body FROM tasks WHERE position = (
             SELECT ${end}(position) FROM tasks INDEXED BY tasks_by_conversation
             WHERE caller = ? AND agent = ? AND conversation_id = ? AND state IN (?, ?, ?))`,
          ...[...key, ...unfinishedStates],
        )[0],
    );
    const [conversation] = db.all<{ owner: string }>(
      "SELECT owner FROM conversations WHERE caller = ? AND agent = ? AND id = ?",
      ...key,
    );
    return { first, last, owner: conversation?.owner };
  };

  /** A column that is set is written to each index that has it, even if it is as it was. */
  const save = ({ task, events }: Change, before?: StoredTask) => {
    const { id, state, updatedAt, seq, owner = null } = task;
    if (!before) {
      db.run(
        "INSERT INTO tasks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        ...[id, task.caller, task.agent, task.conversationId, task.messageId, state],
        ...[task.createdAt, updatedAt, seq, owner, toBody(task)],
      );
    } else if (
      state === before.state &&
      updatedAt === before.updatedAt &&
      task.owner === before.owner
    ) {
      db.run("UPDATE tasks SET seq = ?, body = ? WHERE id = ?", seq, toBody(task), id);
    } else {
      db.run(
        "UPDATE tasks SET state = ?, updated_at = ?, seq = ?, owner = ?, body = ? WHERE id = ?",
        ...[state, updatedAt, seq, owner, toBody(task), id],
      );
    }
    let position = 0;
    for (const event of events) {
      const sql = "INSERT INTO events (task_id, seq, body) VALUES (?, ?, ?)";
      position = db.run(sql, id, event.seq, toBody(event)).lastInsertRowid;
    }
    news.wrote({ task, events }, position);
    return task;
  };

  const insert = (arrival: Arrival, decide: (standing: Standing) => Change) => {
    const standing = standingOf(arrival);
    const task = save(decide(standing));
    if (standing.owner !== undefined) {
      const sql =
        "UPDATE conversations SET updated_at = ? WHERE caller = ? AND agent = ? AND id = ?";
      db.run(sql, Date.now(), task.caller, task.agent, task.conversationId);
    }
    return task;
  };

  const records = (namespace: string): Records => ({
    get: async (key) =>
      bodies<Json>("SELECT body FROM records WHERE namespace = ? AND key = ?", namespace, key)[0],
    put: (key, value) =>
      db.write(() => {
        const sql = "REPLACE INTO records VALUES (?, ?, ?, ?)";
        db.run(sql, namespace, key, Date.now(), toBody(value));
      }),
    delete: (key) =>
      db.write(() => {
        db.run("DELETE FROM records WHERE namespace = ? AND key = ?", namespace, key);
      }),
    async list(prefix = "") {
      const sql =
        "SELECT key, body FROM records WHERE namespace = ? AND key >= ? AND key < ? ORDER BY key";
      const rows = db.all<{ key: string; body: string }>(
        sql,
        namespace,
        prefix,
        `${prefix}\u{10ffff}`,
      );
      return rows.map(({ key, body }) => [fromColumn(key), parseJson(body, unlimited)]);
    },
  });

  return {
    insert: (arrival, decide) => db.write(() => findByMessage(arrival) ?? insert(arrival, decide)),
    update: (id, decide) =>
      db.write(() => {
        const task = get(id);
        const change = task && decide(task);
        return change ? save(change, task) : task;
      }),
    get: async (id) => news.task(id) ?? get(id),
    async list(query) {
      news.forget();
      return bodies(...listing(query));
    },
    count: async (filter) => db.all<{ count: number }>(...counting(filter))[0]?.count ?? 0,
    events: async (id, after, limit) =>
      news.events(id, after)?.slice(0, limit) ??
      bodies<TaskEvent>(
        "SELECT body FROM events WHERE task_id = ? AND seq > ? ORDER BY seq LIMIT ?",
        id,
        after,
        limit,
      ),
    async conversation({ caller, agent, id }) {
      const [row] = db.all<{ owner: string; body: string }>(
        `SELECT owner, body FROM conversations JOIN conversation_states USING (caller, agent, id)
         WHERE caller = ? AND agent = ? AND id = ?`,
        ...[caller, agent, id],
      );
      return row && { state: parseJson(row.body, unlimited), owner: row.owner };
    },
    saveConversation: ({ caller, agent, id }, { state, owner }) =>
      db.write(() => {
        db.run(
          "REPLACE INTO conversations VALUES (?, ?, ?, ?, ?)",
          caller,
          agent,
          id,
          Date.now(),
          owner,
        );
        db.run(
          "REPLACE INTO conversation_states VALUES (?, ?, ?, ?)",
          caller,
          agent,
          id,
          toBody(state),
        );
      }),
    records,
    renewLease: (node, ms) => db.write(() => renewLease(db, node, ms)),
    owned: async (node) =>
      db.all<{ id: string }>("SELECT id FROM tasks WHERE owner = ?", node).map(({ id }) => id),
    async offerOrphans(adopt) {
      const orphans = db.all<{ id: string }>(
        `SELECT id FROM tasks INDEXED BY tasks_by_owner
         WHERE owner IS NOT NULL AND owner NOT IN (SELECT node FROM leases WHERE expires_at > ?)
         ORDER BY position`,
        Date.now(),
      );
      for (let start = 0; start < orphans.length; start += orphanBatch) {
        // Another process may have taken some while the last batch was written.
        const batch = orphans
          .slice(start, start + orphanBatch)
          .flatMap(({ id }) =>
            bodies<StoredTask>(
              "SELECT body FROM tasks WHERE id = ? AND owner NOT IN (SELECT node FROM leases WHERE expires_at > ?) AND owner IS NOT NULL",
              id,
              Date.now(),
            ),
          );
        await Promise.allSettled(batch.map(adopt));
      }
    },
    prune: (before) => db.write(() => prune(db, before)),
    watch(watcher) {
      news.watchers.add(watcher);
      return () => news.watchers.delete(watcher);
    },
    async close() {
      clearInterval(poll);
      db.close();
    },
  };
}

/** Throws for what could be written and never read, which would fail each listing that met it. */
function toBody(value: unknown): string {
  const body = stringifyJson(value);
  if (body.includes('"__proto__"')) parseJson(body, unlimited);
  return body;
}
