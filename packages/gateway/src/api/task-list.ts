import { type Caller, type TaskQuery, type Tasks, taskStates } from "@proto/core";
import { type Route, validate } from "@proto/wire";
import * as z from "zod";
import { json } from "./json.js";

const listSchema = z.strictObject({
  agent: z.string().optional(),
  conversationId: z.string().optional(),
  state: z.enum(taskStates).optional(),
  limit: z.coerce.number().int().min(1).max(1000).optional(),
  cursor: z.string().optional(),
});

export function taskListRoutes(tasks: Tasks): Record<string, Route> {
  return {
    async "GET /tasks"({ request, caller }) {
      const given = Object.fromEntries(new URLSearchParams(request.query));
      const query = validate(listSchema, given, "query");
      const page = await listVisible(tasks, query, caller);
      // The inbox has a held call's own task, and not also the task that passes its question on.
      const isInbox = query.state === "input-required";
      // Nor does it have a task that waits for its caller's own tools.
      const shown = page.tasks.filter(
        ({ question }) => !(isInbox && (question?.standsFor || question?.calls)),
      );
      return json({ ...page, tasks: shown });
    },
  };
}

/** The engine gives an operator of some agents their tasks only by name, so those lists are merged. */
async function listVisible(tasks: Tasks, query: TaskQuery, caller: Caller) {
  const { admin, approve } = caller;
  if (admin || !approve || query.agent !== undefined) return tasks.list(query, caller);
  const pages = await Promise.all(
    [undefined, ...new Set(approve)].map((agent) => tasks.list({ ...query, agent }, caller)),
  );
  const byId = new Map(pages.flatMap((page) => page.tasks).map((task) => [task.id, task]));
  const all = [...byId.values()].sort(
    (a, b) => b.updatedAt - a.updatedAt || (a.id < b.id ? 1 : -1),
  );
  const page = all.slice(0, query.limit ?? 50);
  const last = all.length > page.length || pages.some(({ next }) => next) ? page.at(-1) : undefined;
  return { tasks: page, next: last && `${last.updatedAt}_${last.id}` };
}
