import type { TaskEvent } from "@proto/core";
import type { LogRange, Page, PageQuery } from "@proto/tasks";
import { cutPage } from "@proto/tasks/internal";
import { fromBody } from "./body.js";
import type { Database } from "./database.js";

/** A body up to this size comes with its row, which spares most pages a second query. */
const inlineBytes = 1024;
/** The type of an event that was stored before types were. */
const unknownType = "";

type Query = [sql: string, ...values: (string | number)[]];

/** `octet_length` reads no more of a row than its header, so an event that is left out costs nothing. */
export function readPage(db: Database, id: string, query: PageQuery): Page {
  const [positions, ...values] = positionsOf(id, query);
  const rows = db.all<{ position: number; bytes: number; body: string | null }>(
    `SELECT position, octet_length(body) AS bytes, iif(octet_length(body) <= ?, body, NULL) AS body
     FROM (${positions} ORDER BY seq LIMIT ?) AS page CROSS JOIN events USING (position)
     ORDER BY page.seq`,
    inlineBytes,
    ...values,
    query.limit + 1,
  );
  const sizes = rows.map(({ bytes }) => bytes);
  const { count, nextBytes } = cutPage(sizes, query);
  const bodyAt = (position: number) =>
    db.all<{ body: string }>("SELECT body FROM events WHERE position = ?", position)[0]?.body;
  const events = rows.slice(0, count).flatMap(({ position, body }) => {
    // Another process may have deleted the task between the two reads.
    const text = body ?? bodyAt(position);
    return text === undefined ? [] : fromBody<TaskEvent>(text);
  });
  return { events, nextBytes };
}

export function measure(db: Database, id: string, range: LogRange): number {
  const [positions, ...values] = positionsOf(id, range);
  const sql = `SELECT total(octet_length(body)) AS bytes FROM (${positions}) CROSS JOIN events USING (position)`;
  return db.all<{ bytes: number }>(sql, ...values)[0]?.bytes ?? 0;
}

export function latest(db: Database, id: string, upTo: number, types: readonly string[]): number {
  const sql = `SELECT max((SELECT max(seq) FROM events INDEXED BY events_by_type
                           WHERE task_id = ? AND events.type = wanted.value AND seq <= ?)) AS seq
               FROM json_each(?) AS wanted`;
  return db.all<{ seq: number | null }>(sql, id, upTo, JSON.stringify(types))[0]?.seq ?? 0;
}

/** One range of an index for each type. SQLite merges them as it reads, and stops at a limit. */
function positionsOf(id: string, range: LogRange): Query {
  const { after, upTo = Number.MAX_SAFE_INTEGER } = range;
  const within = "task_id = ? AND seq > ? AND seq <= ?";
  if (!range.types) return [`SELECT position, seq FROM events WHERE ${within}`, id, after, upTo];
  const types = [unknownType, ...new Set(range.types)];
  const ofType = `SELECT position, seq FROM events INDEXED BY events_by_type WHERE type = ? AND ${within}`;
  return [
    types.map(() => ofType).join(" UNION ALL "),
    ...types.flatMap((type) => [type, id, after, upTo]),
  ];
}
