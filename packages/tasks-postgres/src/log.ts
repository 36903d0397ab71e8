import type { TaskEvent } from "@proto/core";
import type { LogRange, TaskStore } from "@proto/tasks";
import { cutPage } from "@proto/tasks/internal";
import { batched, columns } from "./batch.js";
import { fromBody, toBound, toKey } from "./column.js";
import type { Database } from "./database.js";

type Row = { seq: number; bytes: number; body: string | null };

/** The type of an event that was stored before types were. */
const unknownType = "";

function valuesOf(id: string, { after, upTo = Number.MAX_SAFE_INTEGER, types }: LogRange) {
  const wanted = types ? [unknownType, ...new Set(types)].join() : null;
  return [toKey(id), toBound(Math.max(Math.floor(after), 0)), toBound(upTo), wanted];
}

/** Reads parts of logs. A large body is stored apart from its row, and its length is known without it. */
export function createLog(db: Database): Pick<TaskStore, "page" | "measure" | "latest"> {
  const events = `${db.schema}.events`;
  const within = "task_id = item.id AND seq > item.after AND seq <= item.up_to";
  const firsts = (where: string) =>
    `SELECT seq, body FROM ${events} WHERE ${within} AND ${where} ORDER BY seq LIMIT item.size + 1`;
  // Logs have no gaps, so the upper bound leaves nothing out, and no plan reads a long one whole.
  const ofAll = firsts("seq <= item.after + item.size + 1");
  const ofTypes = `SELECT seq, body FROM unnest(string_to_array(item.types, ',')) AS wanted,
                   LATERAL (${firsts("type = wanted")}) AS found ORDER BY seq LIMIT item.size + 1`;
  const pager = (candidates: string) =>
    batched<unknown[], Row>((items) =>
      db.all(
        `SELECT n, seq, bytes, CASE WHEN total <= max_bytes THEN body END AS body
         FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::text[], $5::bigint[], $6::bigint[])
              WITH ORDINALITY AS item (id, after, up_to, types, size, max_bytes, n),
         LATERAL (SELECT seq, body, octet_length(body) AS bytes,
                         sum(octet_length(body)) OVER (ORDER BY seq) AS total
                  FROM (${candidates}) AS candidate) AS event
         WHERE total - bytes <= max_bytes`,
        ...columns(items),
      ),
    );
  const pageOfAll = pager(ofAll);
  const pageOfTypes = pager(ofTypes);

  return {
    async page(id, query) {
      const item = [...valuesOf(id, query), toBound(query.limit), toBound(query.maxBytes)];
      const rows = (await (query.types ? pageOfTypes : pageOfAll)(item)).sort(
        (a, b) => a.seq - b.seq,
      );
      const sizes = rows.map(({ bytes }) => bytes);
      const { count, nextBytes } = cutPage(sizes, query);
      const page = rows.slice(0, count) as { body: string }[];
      return { events: page.map(fromBody<TaskEvent>), nextBytes };
    },
    async measure(id, range) {
      const [row] = await db.all<{ bytes: string | null }>(
        `SELECT sum(octet_length(body)) AS bytes FROM ${events}
         WHERE task_id = $1 AND seq > $2::bigint AND seq <= $3::bigint
           AND ($4::text IS NULL OR type = ANY (string_to_array($4, ',')))`,
        ...valuesOf(id, range),
      );
      return Number(row?.bytes ?? 0);
    },
    async latest(id, { upTo, types }) {
      const [row] = await db.all<{ seq: number | null }>(
        `SELECT max((SELECT max(seq) FROM ${events}
                     WHERE task_id = $1 AND type = wanted AND seq <= $2::bigint)) AS seq
         FROM unnest($3::text[]) AS wanted`,
        toKey(id),
        toBound(upTo),
        types,
      );
      return row?.seq ?? 0;
    },
  };
}
