import { setMaxListeners } from "node:events";
import {
  bracket,
  type HttpRequest,
  type HttpResponse,
  type HttpService,
  onAbort,
  ProtoError,
  type ServeOptions,
  stringifyJson,
} from "@proto/core";
import { Turns, withServeDefaults } from "@proto/tasks";
import {
  createHttpHandler,
  type HandlerOptions,
  Holding,
  type HttpHandler,
  httpStatus,
  jsonResponse,
  retryAfter,
} from "@proto/wire";
import * as z from "zod";
import { getAgent, getDescriptor, searchAgents } from "./agents.js";
import type { Call, Handler } from "./call.js";
import { matchRoutes, type Operation } from "./routes.js";
import { runs } from "./runs.js";
import * as threads from "./threads.js";
import { Webhooks } from "./webhooks.js";

export interface AgntcySettings {
  /** The agent of a run that names none. Default: the only one. */
  agent?: string;
}

export const settingsSchema: z.ZodType<AgntcySettings> = z.strictObject({
  agent: z.string().min(1).optional(),
});

export type AgntcyServerOptions = ServeOptions & HandlerOptions & AgntcySettings;

export interface AgntcyServer extends HttpHandler {
  /** Resumes the webhooks that an earlier process left in the store. */
  start(): Promise<void>;
}

const handlers: Record<Operation, Handler> = {
  searchAgents,
  getAgent,
  getDescriptor,
  ...threads,
  ...runs,
};

/** Serves every agent and toolset at `/agents`, `/threads` and `/runs`. */
export function createAgntcyServer(options: AgntcyServerOptions): AgntcyServer {
  const service = openService(options);
  const start = async () => void (await service.start(() => {}));
  return { ...createHttpHandler(service, options), start };
}

export function openService(options: ServeOptions & AgntcySettings): Required<HttpService> {
  const serving = withServeDefaults(options);
  const webhooks = new Webhooks(serving, options.push);
  const closed = new AbortController();
  const closing = closed.signal;
  setMaxListeners(0, closing);
  const shared = { ...serving, webhooks, closing, turns: new Turns(), defaultAgent: options.agent };

  async function respond(request: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
    const caller = await serving.authenticate(request);
    closing.throwIfAborted();
    const routes = matchRoutes(request.path);
    const route = routes.find(({ method }) => method === request.method);
    if (route)
      return perform(route.operation, { ...shared, request, ids: route.ids, caller, signal });
    const allow = [...new Set(routes.map(({ method }) => method))].join(", ");
    if (allow) return jsonResponse(405, stringifyJson(`This path takes ${allow}.`), { allow });
    throw new ProtoError(
      "not_found",
      "Agent Connect has no such path. Begin with POST /agents/search.",
    );
  }

  return {
    async handle(request) {
      const left = new AbortController();
      const release = onAbort(closing, () => left.abort(closing.reason));
      request.onDisconnect(() => {
        release();
        left.abort(new ProtoError("cancelled", "The caller left."));
      });
      const response = await respond(request, left.signal).catch(refusal);
      if (typeof response.body === "object")
        return { ...response, body: bracket(response.body, () => release) };
      release();
      return response;
    },
    owns: (path) => matchRoutes(path).length > 0,
    async start() {
      await webhooks.resume();
      return [];
    },
    async close() {
      closed.abort(new ProtoError("shutdown", "The server is shutting down."));
      await webhooks.close();
      await serving.close();
    },
  };
}

async function perform(operation: Operation, call: Omit<Call, "holding">): Promise<HttpResponse> {
  const holding = new Holding(call.caller.id);
  const end = () => holding.end();
  let isStream = false;
  try {
    const { body, ...response } = await handlers[operation]({ ...call, holding });
    if (typeof body !== "object") return { ...response, body };
    isStream = true;
    onAbort(call.signal, end);
    return { ...response, body: bracket(body, () => end) };
  } finally {
    if (!isStream) end();
  }
}

/** The body is a bare string, and 422 is the protocol's one status for what cannot be done as asked. */
function refusal(thrown: unknown): HttpResponse {
  const { code, message } = ProtoError.from(thrown);
  const isUnfit = code === "malformed" || code === "invalid_request" || code === "unsupported";
  return jsonResponse(isUnfit ? 422 : httpStatus(code), stringifyJson(message), retryAfter(thrown));
}
