import type { Json, Records } from "@proto/core";
import { fromBody, toBody, toKey, toPattern } from "./column.js";
import type { Database } from "./database.js";

type Entry = [key: string, value: Json];
type Row = { key: string; body: string | null };

const pageSize = 256;
/** A larger body is left out of a page, and read by itself. */
const inlineBytes = 1024;

const replacing = `UPDATE SET updated_at = excluded.updated_at, body = excluded.body,
                              expires_at = greatest(known.expires_at, excluded.expires_at)`;

export function createRecords(db: Database, namespace: string, expiry?: () => number): Records {
  const table = `${db.schema}.records`;
  const space = toKey(namespace);
  const entries = async (where: string, value: string) => {
    const sql = `SELECT body FROM ${table} WHERE namespace = $1 AND ${where}`;
    return (await db.all<{ body: string }>(sql, space, value)).map(fromBody<Entry>);
  };
  const insert = async (key: string, value: Json, onConflict: string) => {
    const sql = `INSERT INTO ${table} AS known (namespace, key, updated_at, body, expires_at)
                 VALUES ($1, $2, $3, $4, $5) ON CONFLICT (namespace, key) DO ${onConflict} RETURNING 1`;
    const body = toBody([key, value]);
    return (await db.all(sql, space, toKey(key), Date.now(), body, expiry?.() ?? null)).length > 0;
  };
  return {
    get: async (key) => (await entries("key = $2", toKey(key)))[0]?.[1],
    put: async (key, value) => void (await insert(key, value, replacing)),
    add: (key, value) => insert(key, value, "NOTHING"),
    async delete(key) {
      await db.all(`DELETE FROM ${table} WHERE namespace = $1 AND key = $2`, space, toKey(key));
    },
    list: async (prefix = "") =>
      (await entries("key LIKE $2", toPattern(prefix)))
        .filter(([key]) => key.startsWith(prefix))
        .sort(([a], [b]) => (a < b ? -1 : 1)),
    async *scan(prefix) {
      for (let after: string | null = null; ; ) {
        const rows: Row[] = await db.all<Row>(
          `SELECT key, CASE WHEN octet_length(body) <= ${inlineBytes} THEN body END AS body
           FROM ${table} WHERE namespace = $1 AND key LIKE $2 AND ($3::text IS NULL OR key > $3)
           ORDER BY key LIMIT ${pageSize}`,
          space,
          toPattern(prefix),
          after,
        );
        for (const { key, body } of rows) {
          const [entry] = body ? [fromBody<Entry>({ body })] : await entries("key = $2", key);
          if (entry?.[0].startsWith(prefix)) yield entry;
          after = key;
        }
        if (rows.length < pageSize) return;
      }
    },
  };
}
