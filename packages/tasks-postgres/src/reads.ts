import type { TaskEvent } from "@proto/core";
import type { Arrival, ConversationTurns, StoredTask } from "@proto/tasks";
import { batched, columns } from "./batch.js";
import { fromBody, fromId, toBound, toKey } from "./column.js";
import type { Database } from "./database.js";
import { unfinishedStates } from "./listing.js";

export type Reads = ReturnType<typeof createReads>;

/**
 * The reads that each task makes, batched. Each item is looked up in a subquery with a limit, which
 * the planner cannot turn into a join that reads the whole table.
 */
export function createReads(db: Database) {
  const { schema } = db;
  const lookUp = <Row>(sql: string) =>
    batched<unknown[], Row>((items) => db.all(sql, ...columns(items)));

  const tasks = lookUp<{ body: string; revision: number }>(
    `SELECT n, body, revision FROM unnest($1::text[]) WITH ORDINALITY AS item (id, n),
     LATERAL (SELECT body, revision FROM ${schema}.tasks WHERE id = item.id LIMIT 1) AS task`,
  );
  // Logs have no gaps, so the upper bound leaves nothing out, and no plan reads a long one whole.
  const events = lookUp<{ body: string; seq: number }>(
    `SELECT n, seq, body
     FROM unnest($1::text[], $2::bigint[], $3::bigint[]) WITH ORDINALITY AS item (id, after, size, n),
     LATERAL (SELECT seq, body FROM ${schema}.events
              WHERE task_id = item.id AND seq > after AND seq <= after + size LIMIT size) AS event`,
  );
  const unfinished = (order: string) =>
    `SELECT body FROM ${schema}.tasks
     WHERE item.conversation IS NOT NULL AND caller = item.caller AND agent = item.agent
       AND state || ' ' || conversation_id
           IN (${unfinishedStates.map((state) => `'${state} ' || item.conversation`)})
     ORDER BY position ${order} LIMIT 1`;
  const arrivals = lookUp<
    Record<"repeated" | "first" | "last" | "owner" | "latest", string | null>
  >(
    `SELECT n, known.owner, known.latest_task AS latest,
            (SELECT body FROM ${schema}.tasks
             WHERE message_id = item.message AND caller = item.caller AND agent = item.agent) AS repeated,
            (${unfinished("ASC")}) AS first, (${unfinished("DESC")}) AS last
     FROM unnest($1::text[], $2::text[], $3::text[], $4::text[])
          WITH ORDINALITY AS item (caller, agent, message, conversation, n)
     LEFT JOIN LATERAL (
       SELECT owner, latest_task FROM ${schema}.conversations
       WHERE id = item.conversation AND caller = item.caller AND agent = item.agent LIMIT 1
     ) AS known ON true`,
  );

  return {
    async task(id: string) {
      const [row] = await tasks([toKey(id)]);
      return row && { task: fromBody<StoredTask>(row), revision: row.revision };
    },

    async events(id: string, after: number, limit: number): Promise<TaskEvent[]> {
      const rows = await events([
        toKey(id),
        toBound(Math.max(Math.floor(after), 0)),
        toBound(limit),
      ]);
      return rows.sort((a, b) => a.seq - b.seq).map(fromBody<TaskEvent>);
    },

    /** All that an insert depends on, as it was at one moment. */
    async arrival({ caller, agent, messageId, conversationId }: Arrival) {
      const conversation = conversationId === undefined ? null : toKey(conversationId);
      const [row] = await arrivals([...[caller, agent, messageId].map(toKey), conversation]);
      const task = (body?: string | null) => (body ? fromBody<StoredTask>({ body }) : undefined);
      const owner = row?.owner ? fromId(row.owner) : undefined;
      const turns: ConversationTurns = { first: task(row?.first), last: task(row?.last), owner };
      return { repeated: task(row?.repeated), turns, latest: row?.latest ?? null };
    },
  };
}
