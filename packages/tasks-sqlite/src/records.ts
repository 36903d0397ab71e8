import { setImmediate as nextTurn } from "node:timers/promises";
import type { Json, Records } from "@proto/core";
import { fromBody, toBody } from "./body.js";
import { fromColumn } from "./column.js";
import type { Database } from "./database.js";
import { laterExpiry } from "./prune.js";

const pageSize = 256;

const replacing = `UPDATE SET updated_at = excluded.updated_at, body = excluded.body,
                              expires_at = ${laterExpiry("excluded.expires_at")}`;

export function createRecords(db: Database, namespace: string, expiry?: () => number): Records {
  const insert = (key: string, value: Json, onConflict: string) =>
    db.write(() => {
      const sql = `INSERT INTO records (namespace, key, updated_at, body, expires_at)
                   VALUES (?, ?, ?, ?, ?) ON CONFLICT DO ${onConflict}`;
      return db.run(sql, namespace, key, Date.now(), toBody(value), expiry?.() ?? null).changes > 0;
    });
  const get = async (key: string) => {
    const sql = "SELECT body FROM records WHERE namespace = ? AND key = ?";
    const [row] = db.all<{ body: string }>(sql, namespace, key);
    return row && fromBody<Json>(row.body);
  };
  const keysFrom = (comparison: ">=" | ">", from: string, prefix: string) => {
    const sql = `SELECT key FROM records WHERE namespace = ? AND key ${comparison} ? AND key < ?
                 ORDER BY key LIMIT ${pageSize}`;
    const rows = db.all<{ key: string }>(sql, namespace, from, `${prefix}\u{10ffff}`);
    return rows.map(({ key }) => fromColumn(key));
  };
  return {
    get,
    put: async (key, value) => void (await insert(key, value, replacing)),
    add: (key, value) => insert(key, value, "NOTHING"),
    delete: (key) =>
      db.write(() => {
        db.run("DELETE FROM records WHERE namespace = ? AND key = ?", namespace, key);
      }),
    async list(prefix = "") {
      const rows = db.all<{ key: string; body: string }>(
        "SELECT key, body FROM records WHERE namespace = ? AND key >= ? AND key < ? ORDER BY key",
        namespace,
        prefix,
        `${prefix}\u{10ffff}`,
      );
      return rows.map(({ key, body }) => [fromColumn(key), fromBody<Json>(body)]);
    },
    async *scan(prefix) {
      for (let keys = keysFrom(">=", prefix, prefix); keys.length > 0; ) {
        for (const key of keys) {
          const value = await get(key);
          if (value !== undefined) yield [key, value];
        }
        keys = keysFrom(">", keys.at(-1) ?? "", prefix);
        // These reads never wait, and a long scan must leave others their turn.
        if (keys.length > 0) await nextTurn();
      }
    },
  };
}
