import { type Caller, type Task, type TaskQuery, type Tasks, taskStates } from "@proto/core";
import { type Route, validate } from "@proto/wire";
import * as z from "zod";
import { json, queryOf } from "./json.js";
import { TaskPreviews } from "./task-previews.js";
import { since, until } from "./times.js";

/** How many tasks that wait for no person one page may pass over, and how many are read at a time. */
const maxPassedOver = 5000;
const batchSize = 250;

const listSchema = z.strictObject({
  agent: z.string().optional(),
  caller: z.string().optional(),
  conversationId: z.string().optional(),
  state: z.enum(taskStates, `expected one of ${taskStates.join(", ")}`).optional(),
  since: since.optional(),
  until: until.optional(),
  order: z.enum(["newest", "oldest"]).optional(),
  all: z.stringbool().default(false),
  previews: z.stringbool().default(false),
  limit: z.coerce.number().int().min(1).max(1000).default(50),
  cursor: z.string().optional(),
});

type Query = TaskQuery & { limit: number };
type Page = { tasks: Task[]; next?: string };

export function taskListRoutes(tasks: Tasks): Record<string, Route> {
  const taskPreviews = new TaskPreviews(tasks);
  return {
    async "GET /tasks"({ request, caller }) {
      const given = queryOf(request);
      const { since, until, all, previews, ...rest } = validate(listSchema, given, "query");
      const query = { ...rest, updatedSince: since, updatedBefore: until };
      const list = query.state === "input-required" && !all ? listInbox : listVisible;
      const page = await list(tasks, query, caller);
      return json(
        previews ? { ...page, tasks: await taskPreviews.addTo(page.tasks, caller) } : page,
      );
    },
  };
}

/**
 * The inbox has a held call's own task, and not also the task that passes its question on. Nor does it
 * have a task that waits for its caller's own tools.
 */
function waitsForPerson({ question }: Task): boolean {
  return !question?.standsFor && !question?.calls;
}

/** Reads on until the page is full. One that has passed over too many ends early, with a `next`. */
async function listInbox(tasks: Tasks, query: Query, caller: Caller): Promise<Page> {
  const found: Task[] = [];
  let passedOver = 0;
  let page = await listVisible(tasks, query, caller);
  for (;;) {
    const kept = page.tasks.filter(waitsForPerson);
    found.push(...kept);
    passedOver += page.tasks.length - kept.length;
    if (found.length > query.limit) return firstOf(found, query.limit);
    if (!page.next || found.length === query.limit || passedOver >= maxPassedOver)
      return { tasks: found, next: page.next };
    page = await listVisible(tasks, { ...query, limit: batchSize, cursor: page.next }, caller);
  }
}

/** The engine gives an operator of some agents their tasks only by name, so those lists are merged. */
async function listVisible(tasks: Tasks, query: Query, caller: Caller): Promise<Page> {
  const { admin, approve } = caller;
  if (admin || !approve || query.agent !== undefined) return tasks.list(query, caller);
  const pages = await Promise.all(
    [undefined, ...new Set(approve)].map((agent) => tasks.list({ ...query, agent }, caller)),
  );
  const byId = new Map(pages.flatMap((page) => page.tasks).map((task) => [task.id, task]));
  const all = [...byId.values()].sort(
    (a, b) => b.updatedAt - a.updatedAt || (a.id < b.id ? 1 : -1),
  );
  if (query.order === "oldest") all.reverse();
  const hasMore = all.length > query.limit || pages.some(({ next }) => next);
  return hasMore ? firstOf(all, query.limit) : { tasks: all };
}

/** The first page of a list that goes on. */
function firstOf(tasks: Task[], limit: number): Page {
  const page = tasks.slice(0, limit);
  const last = page.at(-1);
  return { tasks: page, next: last && `${last.updatedAt}_${last.id}` };
}
