import type { Json } from "@proto/core";
import type { ConversationKey, ConversationWrite, TaskStore } from "@proto/tasks";
import { fromBody, toBody } from "./body.js";
import type { Database } from "./database.js";
import { laterExpiry } from "./prune.js";

const isIt = "caller = ? AND agent = ? AND id = ?";
const valuesOf = ({ caller, agent, id }: ConversationKey) => [caller, agent, id];

type Methods = "conversation" | "saveConversation" | "amendConversation";

export function createConversations(db: Database): Pick<TaskStore, Methods> {
  const write = (key: ConversationKey, { owner, revision, expiresAt }: ConversationWrite) =>
    db.run(
      `INSERT INTO conversations (caller, agent, id, updated_at, owner, revision, expires_at)
       VALUES (?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET updated_at = excluded.updated_at, owner = excluded.owner,
         revision = excluded.revision, expires_at = ${laterExpiry("excluded.expires_at")}`,
      ...valuesOf(key),
      Date.now(),
      owner,
      revision ?? null,
      expiresAt ?? null,
    );

  return {
    async conversation(key) {
      // One statement, so that the changes are those of this state whatever another process writes.
      const [row, ...rest] = db.all<{ owner: string; revision: string | null; body: string }>(
        `SELECT 0 AS position, owner, revision, body
         FROM conversations JOIN conversation_states USING (caller, agent, id) WHERE ${isIt}
         UNION ALL SELECT position, NULL, NULL, body FROM conversation_changes WHERE ${isIt}
         ORDER BY position`,
        ...valuesOf(key),
        ...valuesOf(key),
      );
      if (!row) return undefined;
      return {
        state: fromBody<Json>(row.body),
        owner: row.owner,
        ...(row.revision !== null && { revision: row.revision }),
        ...(rest.length > 0 && { changes: rest.map(({ body }) => fromBody<Json>(body)) }),
      };
    },
    saveConversation: (key, fields) =>
      db.write(() => {
        const body = toBody(fields.state);
        write(key, fields);
        db.run("REPLACE INTO conversation_states VALUES (?, ?, ?, ?)", ...valuesOf(key), body);
        db.run(`DELETE FROM conversation_changes WHERE ${isIt}`, ...valuesOf(key));
      }),
    amendConversation: (key, fields) =>
      db.write(() => {
        const body = toBody(fields.change);
        const sql = `SELECT 1 FROM conversations WHERE ${isIt} AND revision = ?`;
        if (db.all(sql, ...valuesOf(key), fields.after).length === 0) return false;
        write(key, fields);
        db.run(
          "INSERT INTO conversation_changes VALUES (NULL, ?, ?, ?, ?)",
          ...valuesOf(key),
          body,
        );
        return true;
      }),
  };
}
