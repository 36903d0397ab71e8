import type { Json } from "@proto/core";
import type { ConversationKey, ConversationWrite, TaskStore } from "@proto/tasks";
import { batched, columns } from "./batch.js";
import { fromBody, fromId, toBody, toId, toKey } from "./column.js";
import type { Database } from "./database.js";

type Methods = "conversation" | "saveConversation" | "amendConversation";
type Row = { owner: string; revision: string | null; body: string; changes: string | null };

const isIt = "caller = $1 AND agent = $2 AND id = $3";
const keysOf = ({ caller, agent, id }: ConversationKey) => [caller, agent, id].map(toKey);

/** `$1` to `$7` of each write. */
function valuesOf(key: ConversationKey, { owner, revision, expiresAt }: ConversationWrite) {
  return [...keysOf(key), Date.now(), toId(owner), revision ?? null, expiresAt ?? null];
}

export function createConversations(db: Database): Pick<TaskStore, Methods> {
  const table = `${db.schema}.conversations`;
  const changes = `${db.schema}.conversation_changes`;
  const lookUp = batched<string[], Row>((items) =>
    db.all(
      `SELECT n, owner, revision, body,
              (SELECT '[' || string_agg(body, ',' ORDER BY position) || ']' FROM ${changes}
               WHERE id = item.id AND caller = item.caller AND agent = item.agent AND base = known.base
              ) AS changes
       FROM unnest($1::text[], $2::text[], $3::text[]) WITH ORDINALITY AS item (caller, agent, id, n),
       LATERAL (SELECT owner, revision, base, body FROM ${table}
                WHERE id = item.id AND caller = item.caller AND agent = item.agent AND body IS NOT NULL
                LIMIT 1) AS known`,
      ...columns(items),
    ),
  );

  return {
    async conversation(key) {
      const [row] = await lookUp(keysOf(key));
      if (!row) return undefined;
      return {
        state: fromBody<Json>(row),
        owner: fromId(row.owner),
        ...(row.revision !== null && { revision: row.revision }),
        ...(row.changes !== null && { changes: fromBody<Json[]>({ body: row.changes }) }),
      };
    },
    async saveConversation(key, write) {
      // A change that is added while this runs is not seen by its DELETE, and is told apart by `base`.
      await db.all(
        `WITH saved AS (
           INSERT INTO ${table} AS known (caller, agent, id, updated_at, owner, revision, expires_at, base, body)
           VALUES ($1, $2, $3, $4, $5, $6, $7, $6, $8) ON CONFLICT (id, caller, agent) DO UPDATE
           SET updated_at = $4, owner = $5, revision = $6, base = $6, body = $8,
               expires_at = greatest(known.expires_at, $7)
           RETURNING 1
         ) DELETE FROM ${changes} WHERE ${isIt} AND EXISTS (SELECT FROM saved)`,
        ...valuesOf(key, write),
        toBody(write.state),
      );
    },
    async amendConversation(key, write) {
      const added = await db.all(
        `WITH amended AS (
           UPDATE ${table} SET updated_at = $4, owner = $5, revision = $6, expires_at = greatest(expires_at, $7)
           WHERE ${isIt} AND revision = $8 RETURNING caller, agent, id, base
         ) INSERT INTO ${changes} (caller, agent, id, base, body) SELECT *, $9 FROM amended RETURNING 1`,
        ...valuesOf(key, write),
        write.after,
        toBody(write.change),
      );
      return added.length > 0;
    },
  };
}
