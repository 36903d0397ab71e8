import type { TaskState } from "@proto/core";
import type { StoreQuery } from "@proto/tasks";
import { withOneStart } from "@proto/tasks/internal";

type Query = [sql: string, ...values: (string | number)[]];

export const unfinishedStates: TaskState[] = ["submitted", "working", "input-required"];
const finishedStates: TaskState[] = ["completed", "failed", "cancelled", "rejected"];

export function listing(query: StoreQuery): Query {
  const [sql, ...values] = eachState("position, updated_at, id", withOneStart(query));
  const direction = query.order === "oldest" ? "ASC" : "DESC";
  const page = `${sql} ORDER BY updated_at ${direction}, id ${direction} LIMIT ?`;
  return [
    `SELECT body FROM (${page}) AS page CROSS JOIN tasks USING (position)
     ORDER BY page.updated_at ${direction}, page.id ${direction}`,
    ...values,
    query.limit,
  ];
}

export function counting(query: StoreQuery): Query {
  const [sql, ...values] = eachState("1", withOneStart(query));
  return [`SELECT count(*) AS count FROM (${sql} LIMIT ?)`, ...values, query.limit];
}

/** One range of an index for each state. SQLite merges them as it reads, and stops at the limit. */
function eachState(columns: string, query: StoreQuery): Query {
  const { caller, agent, conversationId, state, after } = query;
  const beyond = query.order === "oldest" ? ">" : "<";
  const filters = Object.entries({
    "caller = ?": caller,
    "agent = ?": agent,
    "conversation_id = ?": conversationId,
    "updated_at >= ?": query.updatedSince,
    "updated_at < ?": query.updatedBefore,
    [`(updated_at, id) ${beyond} (?, ?)`]: after && [after.updatedAt, after.id],
  }).filter(([, value]) => value !== undefined);
  const keys = [caller !== undefined && "caller", agent !== undefined && "agent"].filter(Boolean);
  const index = conversationId === undefined ? keys.join("_") || "state" : "conversation";
  const where = ["state = ?", ...filters.map(([condition]) => condition)].join(" AND ");
  const states = state ? [state] : [...unfinishedStates, ...finishedStates];
  return [
    states
      .map(() => `SELECT ${columns} FROM tasks INDEXED BY tasks_by_${index} WHERE ${where}`)
      .join(" UNION ALL "),
    ...states.flatMap((one) => [one, ...filters.flatMap(([, value]) => value ?? [])]),
  ];
}
