import { ProtoError, sleep } from "@proto/core";
import { backoffMs } from "@proto/core/internal";
import type { Change, TaskStore } from "@proto/tasks";
import { expiryOf } from "@proto/tasks/internal";
import { batched, columns, textArray } from "./batch.js";
import { toBody, toId, toKey } from "./column.js";
import { type Database, isUnavailable } from "./database.js";
import type { Hints } from "./hints.js";
import type { Reads } from "./reads.js";

const collisions = { firstMs: 1, maxMs: 50 };

interface Write {
  body: string;
  row: unknown[];
  events: { seq: number; type: string; body: string }[];
}

/**
 * Writes are optimistic: read, decide, then one statement that writes only if what was read still
 * stands, and if it does not, all three again. Nothing is locked while this process decides.
 */
export function createWrites(db: Database, reads: Reads, hints: Hints) {
  const turns = new Map<string, Promise<unknown>>();
  const insertRow = writer(db, inserting(db.schema));
  const updateRow = writer(db, updating(db.schema));

  /** Repeats `attempt` while it gives `false`. Ours for one key take turns, and so never collide. */
  function inTurn<T>(key: string, attempt: () => Promise<T | false>): Promise<T> {
    const repeat = async () => {
      const deadline = performance.now() + db.timeoutMs;
      for (let tries = 0; performance.now() < deadline; tries++) {
        const result = await attempt();
        if (result !== false) return result;
        await sleep(backoffMs(tries, collisions));
      }
      throw new ProtoError("unavailable", "The task store failed: another writer is in the way.");
    };
    const result: Promise<T> = Promise.resolve(turns.get(key))
      .then(repeat, (error) => (isUnavailable(error) ? Promise.reject(error) : repeat()))
      .finally(() => turns.get(key) === result && turns.delete(key));
    turns.set(key, result);
    return result;
  }

  const insert: TaskStore["insert"] = (arrival, decide) => {
    const { caller, agent, messageId, conversationId } = arrival;
    // Nobody else can know the id of a conversation that is new.
    const isShared = conversationId !== undefined;
    return inTurn(JSON.stringify([caller, agent, conversationId ?? [messageId]]), async () => {
      const { repeated, turns, latest } = await reads.arrival(arrival);
      if (repeated) return repeated;
      const change = decide(turns);
      const { task } = change;
      const keys = [task.caller, task.agent, task.conversationId, task.messageId].map(toKey);
      if (!(await insertRow(change, [...keys, task.createdAt, isShared, latest, Date.now()])))
        return false;
      hints.send(task.id, task.seq, task.owner);
      return task;
    });
  };

  const update: TaskStore["update"] = (id, decide) =>
    inTurn(JSON.stringify(id), async () => {
      const found = await reads.task(id);
      const change = found && decide(found.task);
      if (!change) return found?.task;
      if (!(await updateRow(change, [found.revision]))) return false;
      if (change.events.length > 0) hints.send(id, change.task.seq);
      return change.task;
    });

  return { insert, update, idle: () => Promise.allSettled(turns.values()) };
}

/** Gives a function that resolves to whether its change was written. */
function writer(db: Database, statement: string) {
  const sql = `WITH ${statement}, logged AS (
      INSERT INTO ${db.schema}.events (task_id, seq, type, body)
      SELECT id, event.seq, event.type, event.body
      FROM unnest($1::integer[], $2::integer[], $3::text[], $4::text[]) AS event (n, seq, type, body)
      JOIN written USING (n)
    ) SELECT n FROM written`;
  const write = batched<Write, unknown>((writes) => {
    const events = writes.flatMap(({ events }, n) => events.map((one) => ({ ...one, n: n + 1 })));
    return db.all(
      sql,
      events.map(({ n }) => n),
      events.map(({ seq }) => seq),
      events.map(({ type }) => type),
      ...[events, writes].map((all) => textArray(all.map(({ body }) => body))),
      ...columns(writes.map(({ row }) => row)),
    );
  });
  return async ({ task, events }: Change, more: unknown[]): Promise<boolean> => {
    const owner = task.owner === undefined ? null : toId(task.owner);
    const item: Write = {
      body: toBody(task),
      row: [
        toId(task.id),
        task.state,
        task.updatedAt,
        task.seq,
        owner,
        expiryOf(task) ?? null,
        ...more,
      ],
      events: events.map((event) => ({ seq: event.seq, type: event.type, body: toBody(event) })),
    };
    const chars = item.events.reduce((sum, { body }) => sum + body.length, item.body.length);
    return (await write(item, chars)).length > 0;
  };
}

const sharedArrays =
  "$5::text[], $6::text[], $7::text[], $8::bigint[], $9::integer[], $10::text[], $11::bigint[]";
const sharedColumns = "body, id, state, updated_at, seq, owner, expires_at";

/** Rows are taken in one order by every node, so two batches cannot wait for each other. */
function inserting(schema: string): string {
  return `item AS (
      SELECT * FROM unnest(${sharedArrays}, $12::text[], $13::text[], $14::text[], $15::text[],
                           $16::bigint[], $17::boolean[], $18::text[], $19::bigint[])
      WITH ORDINALITY AS item (${sharedColumns}, caller, agent, conversation_id, message_id,
                               created_at, is_shared, latest_task, used_at, n)
    ), next AS (
      INSERT INTO ${schema}.conversations AS known (caller, agent, id, updated_at, latest_task, expires_at)
      SELECT caller, agent, conversation_id, used_at, id, expires_at FROM item WHERE is_shared
      ORDER BY conversation_id, caller, agent
      ON CONFLICT (id, caller, agent) DO UPDATE
      SET updated_at = excluded.updated_at, latest_task = excluded.latest_task,
          expires_at = greatest(known.expires_at, excluded.expires_at)
      WHERE known.latest_task IS NOT DISTINCT FROM
            (SELECT latest_task FROM item WHERE id = excluded.latest_task)
      RETURNING latest_task
    ), inserted AS (
      INSERT INTO ${schema}.tasks (${sharedColumns}, caller, agent, conversation_id, message_id, created_at)
      SELECT ${sharedColumns}, caller, agent, conversation_id, message_id, created_at FROM item
      WHERE NOT is_shared OR id IN (SELECT latest_task FROM next)
      ORDER BY message_id, caller, agent
      ON CONFLICT (message_id, caller, agent) DO NOTHING
      RETURNING id
    ), written AS (SELECT id, n FROM inserted JOIN item USING (id))`;
}

/** A row that another node is writing is as good as changed, so it holds up none of its batch. */
function updating(schema: string): string {
  return `item AS MATERIALIZED (
      SELECT item.* FROM unnest(${sharedArrays}, $12::integer[])
      WITH ORDINALITY AS item (${sharedColumns}, revision, n),
      LATERAL (SELECT FROM ${schema}.tasks WHERE id = item.id AND revision = item.revision
               FOR UPDATE SKIP LOCKED) AS unchanged
    ), written AS (
      UPDATE ${schema}.tasks
      SET state = item.state, updated_at = item.updated_at, seq = item.seq, owner = item.owner,
          expires_at = item.expires_at, body = item.body, revision = item.revision + 1
      FROM item WHERE tasks.id = item.id AND tasks.id = ANY ($6)
      RETURNING tasks.id, n
    )`;
}
