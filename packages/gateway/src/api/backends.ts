import {
  type Backend,
  type Backends,
  type Context,
  createContext,
  type HttpResponse,
  isJsonObject,
  type JsonObject,
  type Limits,
  ProtoError,
  stringifyJson,
} from "@proto/core";
import { withSourceNamed } from "@proto/core/internal";
import { type Route, type RouteCall, SseStream } from "@proto/wire";
import { z } from "zod";
import type { Access } from "../access/access.js";
import { json, readBody } from "./json.js";

export interface BackendParts {
  access: Access;
  backends: Backends;
  limits: Limits;
}

const callSchema = z.strictObject({
  tool: z.string(),
  arguments: z.custom<JsonObject>(isJsonObject, "Expected an object").optional(),
  /** A call that has to be approved ends with the id of its task, and is not waited for. */
  detach: z.boolean().optional(),
  /** Gives the result of the call that was held as this task, and makes no other. */
  taskId: z.string().optional(),
});

const generateSchema = z.strictObject({
  instructions: z.string().optional(),
  turns: z.array(z.strictObject({ role: z.enum(["user", "assistant"]), text: z.string() })).min(1),
});

/** What a caller may use: what it offers, and calls that are no tasks. */
export function backendRoutes(parts: BackendParts): Record<string, Route> {
  const { backends, limits } = parts;
  const backendOf = ({ params: { name = "" }, caller }: RouteCall) => backends.get(name, caller);
  // A server may offer some tools only to a caller that can be asked, which in a task this one can.
  const contextOf = ({ caller, signal }: RouteCall) => ({
    caller,
    signal,
    canAsk: true,
    origin: { protocol: "console" },
  });

  return {
    "GET /backends/{name}": async (call) =>
      json(await describe(backendOf(call), createContext(contextOf(call)))),
    async "POST /backends/{name}/call"(call) {
      const backend = backendOf(call);
      if (backend.kind !== "toolset") throw wrongKind(backend.name, "toolset");
      const body = await readBody(callSchema, call.request, limits);
      return streamed(contextOf(call), limits, async (context, send) => {
        const given = { name: body.tool, arguments: body.arguments };
        let heldAs: string | undefined;
        const leave = (taskId: string) => {
          heldAs = taskId;
          return AbortSignal.abort();
        };
        const holding = { taskId: body.taskId, onHeld: body.detach ? leave : undefined };
        const result = await backend.port.callTool(given, { ...context, holding });
        send(heldAs ? { type: "held", taskId: heldAs } : { type: "result", ...result });
      });
    },
    async "POST /backends/{name}/generate"(call) {
      const backend = backendOf(call);
      if (backend.kind !== "model") throw wrongKind(backend.name, "model");
      const { instructions, turns: given } = await readBody(generateSchema, call.request, limits);
      const turns = given.map(({ role, text }) => ({
        role,
        parts: [{ type: "text" as const, text }],
      }));
      return streamed(contextOf(call), limits, async (context, send) => {
        let hasEnded = false;
        for await (const event of backend.port.generate({ instructions, turns }, context)) {
          hasEnded ||= event.type === "end";
          send(event);
        }
        if (hasEnded) return;
        const message = `"${backend.name}" stopped before finishing its reply.`;
        throw new ProtoError("backend_failed", message);
      });
    },
  };
}

async function describe(backend: Backend, context: Context): Promise<object> {
  const { name, kind } = backend;
  if (kind === "model") return { name, kind };
  if (kind === "agent") return { ...(await backend.port.describe(context)), name, kind };
  const tools = (await backend.port.listTools(context)).map((tool) =>
    backend.holds?.(tool.name) ? { ...tool, needsApproval: true } : tool,
  );
  return { ...(await backend.port.describe?.(context)), name, kind, tools };
}

/** A call as server-sent events, with its progress and warnings among them. */
function streamed(
  fields: Partial<Context>,
  limits: Limits,
  call: (context: Context, send: (event: object) => void) => Promise<void>,
): HttpResponse {
  const stream = new SseStream(limits, fields.caller?.id);
  const send = (event: object) => stream.send({ data: stringifyJson(event) });
  const context = createContext({
    ...fields,
    progress: (update) => send({ type: "progress", ...update }),
    warn: (warning) => send({ type: "warning", warning }),
    async ask({ text }) {
      const message = `Its question was declined, since only a task can wait for an answer: ${text}`;
      send({ type: "warning", warning: { feature: "questions", message } });
      return { kind: "declined" };
    },
  });
  void call(context, send)
    .catch((error) => {
      const { code, message } = ProtoError.from(withSourceNamed(error));
      stream.send({ event: "error", data: stringifyJson({ error: { code, message } }) });
    })
    .finally(() => stream.end());
  return stream.response();
}

function wrongKind(name: string, kind: Backend["kind"]): ProtoError {
  return new ProtoError("invalid_request", `"${name}" is not a ${kind}.`);
}
