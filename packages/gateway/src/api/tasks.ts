import {
  type Answer,
  asAgent,
  type Backends,
  type Caller,
  createMessage,
  type HttpRequest,
  type HttpResponse,
  isJsonObject,
  type JsonObject,
  type Limits,
  ProtoError,
  stringifyJson,
  type TaskEvent,
  type TaskQuery,
  type Tasks,
  taskStates,
} from "@proto/core";
import { jsonResponse, type SseEvent, shiftPath, sseResponse, validate } from "@proto/wire";
import * as z from "zod";
import { noRoute, readBody, untilDisconnect } from "./input.js";

const count = z.coerce.number().int().nonnegative();

const listSchema = z.strictObject({
  agent: z.string().optional(),
  conversationId: z.string().optional(),
  state: z.enum(taskStates).optional(),
  limit: count.min(1).max(1000).optional(),
  cursor: z.string().optional(),
});

const startSchema = z.strictObject({
  agent: z.string(),
  text: z.string().min(1),
  conversationId: z.string().optional(),
});

const replySchema = z.strictObject({
  questionId: z.string(),
  answer: z.discriminatedUnion("kind", [
    z.strictObject({ kind: z.literal("text"), text: z.string() }),
    z.strictObject({ kind: z.literal("option"), optionId: z.string() }),
    z.strictObject({ kind: z.literal("form"), values: z.custom<JsonObject>(isJsonObject) }),
    z.strictObject({ kind: z.literal("declined") }),
  ]) satisfies z.ZodType<Answer>,
});

/** The tasks of every protocol, in the engine's own terms. Throws what `tasks` throws. */
export async function serveTasks(
  request: HttpRequest,
  caller: Caller,
  { tasks, backends, limits }: { tasks: Tasks; backends: Backends; limits: Limits },
): Promise<HttpResponse> {
  const [id, { path }] = shiftPath(request);
  const query = Object.fromEntries(new URLSearchParams(request.query));
  const json = (value: object) => jsonResponse(200, stringifyJson(value));

  switch (`${request.method} ${id && "/ID"}${path.replace(/\/$/, "")}`) {
    case "GET ":
      return json(await listVisible(tasks, validate(listSchema, query, "query"), caller));
    case "POST ": {
      const { agent: name, text, conversationId } = await readBody(startSchema, request, limits);
      const agent = asAgent(backends.get(name, caller));
      const message = createMessage(text);
      return json(await tasks.start({ agent, message, conversationId, caller, attended: true }));
    }
    case "GET /ID":
      return json(await tasks.get(id, caller));
    case "GET /ID/events": {
      const { seq: upTo } = await tasks.get(id, caller);
      const events = tasks.follow(id, caller, { upTo, signal: untilDisconnect(request) });
      return { ...jsonResponse(200, ""), body: asJson(events) };
    }
    case "GET /ID/stream": {
      const given = { after: request.header("last-event-id") ?? query.after ?? 0 };
      const { after } = validate(z.object({ after: count }), given, "query");
      const signal = untilDisconnect(request);
      // Once the stream has begun, it is too late for a status that says there is no such task.
      await tasks.get(id, caller);
      return sseResponse(asSse(tasks.follow(id, caller, { after, signal })));
    }
    case "POST /ID/answer": {
      const reply = await readBody(replySchema, request, limits);
      return json(await tasks.answer(id, caller, { ...reply, attended: true }));
    }
    case "POST /ID/cancel":
      return json(await tasks.cancel(id, caller));
    default:
      throw noRoute(request);
  }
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

/** A log may be larger than memory, so its JSON is written as it is read. */
async function* asJson(events: AsyncIterable<TaskEvent>): AsyncGenerator<string> {
  let separator = "";
  yield '{"events":[';
  for await (const event of events) {
    yield separator + stringifyJson(event);
    separator = ",";
  }
  yield "]}";
}

async function* asSse(events: AsyncIterable<TaskEvent>): AsyncGenerator<SseEvent> {
  try {
    for await (const event of events) yield { id: `${event.seq}`, data: stringifyJson(event) };
  } catch (error) {
    const { code, message } = ProtoError.from(error);
    yield { event: "error", data: stringifyJson({ error: { code, message } }) };
  }
}
