import {
  bracket,
  type HttpResponse,
  type HttpService,
  onAbort,
  type ServeOptions,
} from "@proto/core";
import { Turns, withServeDefaults } from "@proto/tasks";
import {
  createHttpHandler,
  createHttpService,
  type HandlerOptions,
  type HttpHandler,
  type Route,
} from "@proto/wire";
import { Holding } from "@proto/wire/internal";
import type { AgntcySettings } from "../config.js";
import { toRefusal } from "../errors.js";
import type { Call, Handler } from "./call.js";
import { routes as handlers } from "./routes.js";
import { Webhooks } from "./webhooks.js";

export type AgntcyServerOptions = ServeOptions & HandlerOptions & AgntcySettings;

export interface AgntcyServer extends HttpHandler {
  /** Resumes the webhooks that an earlier process left in the store. */
  start(): Promise<void>;
}

/** Serves every agent and toolset at `/agents`, `/threads` and `/runs`. */
export function createAgntcyServer(options: AgntcyServerOptions): AgntcyServer {
  const service = openService(options);
  const start = async () => void (await service.start(() => {}));
  return { ...createHttpHandler(service, options), start };
}

export function openService(options: ServeOptions & AgntcySettings): Required<HttpService> {
  const serving = withServeDefaults(options);
  const webhooks = new Webhooks(serving, options.push);
  const shared = { ...serving, webhooks, turns: new Turns(), defaultAgent: options.agent };
  const routes: Record<string, Route> = {};
  for (const [key, handler] of Object.entries(handlers))
    routes[key] = (call) => perform(handler, { ...shared, ...call });

  return {
    ...createHttpService({
      routes,
      authenticate: serving.authenticate,
      refuse: toRefusal,
      hint: "Agent Connect begins with POST /agents/search.",
      async close() {
        await webhooks.close();
        await serving.close();
      },
    }),
    async start() {
      await webhooks.resume();
      return [];
    },
  };
}

/** Counts what the reply is made of against the memory budget, until the response ends. */
async function perform(handler: Handler, call: Omit<Call, "holding">): Promise<HttpResponse> {
  const holding = new Holding(call.caller.id);
  const end = () => holding.end();
  let isStream = false;
  try {
    const { body, ...response } = await handler({ ...call, holding });
    if (typeof body !== "object") return { ...response, body };
    isStream = true;
    onAbort(call.signal, end);
    return { ...response, body: bracket(body, () => end) };
  } finally {
    if (!isStream) end();
  }
}
