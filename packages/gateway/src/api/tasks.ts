import {
  type Answer,
  asAgent,
  type Backends,
  createMessage,
  isJsonObject,
  type JsonObject,
  type Limits,
  ProtoError,
  stringifyJson,
  TaskCursor,
  type TaskEvent,
  type Tasks,
} from "@proto/core";
import { isBlank } from "@proto/core/internal";
import { jsonResponse, type Route, type SseEvent, sseResponse, validate } from "@proto/wire";
import * as z from "zod";
import { json, queryOf, readBody } from "./json.js";
import { taskListRoutes } from "./task-list.js";

const count = z.coerce.number().int().nonnegative();

const eventsSchema = z.object({
  after: count.default(0),
  limit: count.min(1).default(Number.POSITIVE_INFINITY),
  only: z.literal("changes").optional(),
});

const startSchema = z.strictObject({
  agent: z.string(),
  text: z.string().min(1),
  conversationId: z.string().optional(),
});

const reason = z.string().max(4000).optional();

const replySchema = z.strictObject({
  questionId: z.string(),
  reason,
  answer: z.discriminatedUnion("kind", [
    z.strictObject({ kind: z.literal("text"), text: z.string() }),
    z.strictObject({ kind: z.literal("option"), optionId: z.string(), reason }),
    z.strictObject({ kind: z.literal("form"), values: z.custom<JsonObject>(isJsonObject) }),
    z.strictObject({ kind: z.literal("declined"), reason }),
  ]) satisfies z.ZodType<Answer>,
});

type Parts = { tasks: Tasks; backends: Backends; limits: Limits };

/** The tasks of every protocol, in the engine's own terms. */
export function taskRoutes({ tasks, backends, limits }: Parts): Record<string, Route> {
  return {
    ...taskListRoutes(tasks),
    async "POST /tasks"({ request, caller }) {
      const { agent: name, text, conversationId } = await readBody(startSchema, request, limits);
      const agent = asAgent(backends.get(name, caller));
      const message = createMessage(text);
      return json(await tasks.start({ agent, message, conversationId, caller, attended: true }));
    },
    "GET /tasks/{id}": async ({ params: { id = "" }, caller }) => json(await tasks.get(id, caller)),
    async "GET /tasks/{id}/events"({ request, params: { id = "" }, caller, signal }) {
      const { after, limit, only } = validate(eventsSchema, queryOf(request), "query");
      const { seq: upTo } = await tasks.get(id, caller);
      // This is what most polls find.
      if (after >= upTo) return json({ events: [] });
      const types = only && TaskCursor.stateTypes;
      const events = tasks.follow(id, caller, { after, upTo, types, signal });
      return { ...jsonResponse(200, ""), body: asJson(events, limit) };
    },
    async "GET /tasks/{id}/stream"({ request, params: { id = "" }, caller, signal }) {
      const given = { after: request.header("last-event-id") ?? queryOf(request).after ?? 0 };
      const { after } = validate(z.object({ after: count }), given, "query");
      // Once the stream has begun, it is too late for a status that says there is no such task.
      await tasks.get(id, caller);
      return sseResponse(asSse(tasks.follow(id, caller, { after, signal })));
    },
    async "POST /tasks/{id}/answer"({ request, params: { id = "" }, caller }) {
      const { questionId, reason, answer: given } = await readBody(replySchema, request, limits);
      const answer = reason ? { ...given, reason } : given;
      return json(await tasks.answer(id, caller, { questionId, answer, attended: true }));
    },
    "POST /tasks/{id}/cancel": async ({ params: { id = "" }, caller }) =>
      json(await tasks.cancel(id, caller)),
  };
}

/** A log may be larger than memory, so its JSON is written as it is read. */
async function* asJson(events: AsyncIterable<TaskEvent>, limit: number): AsyncGenerator<string> {
  let given = 0;
  yield '{"events":[';
  for await (const event of events) {
    if (isBlank(event)) continue;
    yield (given > 0 ? "," : "") + stringifyJson(event);
    if (++given === limit) break;
  }
  yield "]}";
}

async function* asSse(events: AsyncIterable<TaskEvent>): AsyncGenerator<SseEvent> {
  try {
    for await (const event of events)
      if (!isBlank(event)) yield { id: `${event.seq}`, data: stringifyJson(event) };
  } catch (error) {
    const { code, message } = ProtoError.from(error);
    yield { event: "error", data: stringifyJson({ error: { code, message } }) };
  }
}
