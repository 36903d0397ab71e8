import { type Caller, type HttpResponse, ProtoError, type Registry } from "@proto/core";
import type { TaskEngine } from "@proto/tasks";
import {
  createHttpService,
  errorResponse,
  jsonResponse,
  type Route,
  type RouteCall,
} from "@proto/wire";
import type { Service } from "../mounts.js";
import type { Notifier } from "../notify/notifier.js";
import { notifyRoutes } from "../notify/routes.js";
import type { Telemetry } from "../telemetry/telemetry.js";
import { type BackendParts, backendRoutes } from "./backends.js";
import { type BudgetParts, budgetRoutes } from "./budgets.js";
import { callRoutes } from "./calls.js";
import { type ConversationParts, conversationRoutes } from "./conversations.js";
import { type HealthParts, healthRoutes } from "./health.js";
import { json } from "./json.js";
import { type KeyParts, keyRoutes } from "./keys.js";
import { type LoadConsole, pageRoutes } from "./page.js";
import { taskRoutes } from "./tasks.js";

interface Parts extends KeyParts, BackendParts, ConversationParts, HealthParts, BudgetParts {
  authenticate: HealthParts["access"]["authenticate"];
  telemetry: Telemetry;
  routeMetrics(): string;
  tasks: TaskEngine;
  notifier: Notifier;
  registry: Registry;
  console?: LoadConsole;
}

const apiPath = "/console/api";

/** Adds the gateway's own paths to those of its adapters, and counts the replies of all. */
export function withOperations(adapters: Service, parts: Parts): Service {
  // Without a console, a host app may have a page of its own there.
  const ownPath = parts.console
    ? /^\/(healthz$|readyz$|metrics$|console(\/|$))/
    : /^\/(healthz$|readyz$|metrics$|console\/api(\/|$))/;
  const own = createHttpService({
    routes: routesOf(parts),
    authenticate(request) {
      if (request.path.startsWith(apiPath)) parts.access.refuseStaleToken(request);
      return parts.authenticate(request);
    },
  });
  return {
    ...adapters,
    owns: (path) => ownPath.test(path) || adapters.owns(path),
    async handle(request) {
      const service = ownPath.test(request.path) ? own : adapters;
      const response = await service.handle(request).catch(errorResponse);
      parts.telemetry.answered(response.status);
      if (!request.path.startsWith(apiPath)) return response;
      // A cache keeps what was asked for with `x-api-key`, and would give it to the next caller.
      return { ...response, headers: { "cache-control": "no-store", ...response.headers } };
    },
  };
}

function routesOf(parts: Parts): Record<string, Route> {
  const api: Record<string, Route> = {
    ...taskRoutes(parts),
    ...backendRoutes(parts),
    ...conversationRoutes(parts),
    ...healthRoutes(parts),
    ...keyRoutes(parts),
    ...callRoutes(parts),
    ...budgetRoutes(parts),
    ...notifyRoutes(parts.notifier),
    "GET /me": (call) => me(call, parts),
  };
  const belowApi = Object.entries(api).map(([key, route]) => [
    key.replace(" ", ` ${apiPath}`),
    route,
  ]);
  return {
    // Load balancers probe with any of these. HAProxy's default is OPTIONS.
    "GET,HEAD,OPTIONS /healthz": { public: () => probe(undefined) },
    "GET,HEAD,OPTIONS /readyz": { public: () => probe(parts.tasks.trouble) },
    "GET,HEAD /metrics": ({ caller }) => metrics(caller, parts),
    ...Object.fromEntries(belowApi),
    ...(parts.console && pageRoutes(parts.console)),
  };
}

/** A probe needs no key, so it is not told the store's own words. */
function probe(trouble: ProtoError | undefined): HttpResponse {
  const status = trouble && (trouble.code === "shutdown" ? "draining" : "store unavailable");
  return jsonResponse(status ? 503 : 200, JSON.stringify({ status: status ?? "ok" }));
}

function me({ request, caller }: RouteCall, { registry, access }: Parts): HttpResponse {
  const { id, admin = false, approve = [] } = caller;
  const protocols = registry.list().flatMap(({ name, state }) => (state === "off" ? [] : name));
  const gateway = { url: request.base, needsKey: access.isRequired, protocols };
  return json({ id, admin, approve, gateway });
}

/** They name every backend, so not every caller may read them. */
async function metrics(caller: Caller, parts: Parts): Promise<HttpResponse> {
  const { access, telemetry, tasks, routeMetrics } = parts;
  if (access.isRequired && !caller.admin && !access.rightsOf(caller)?.some((one) => one.metrics))
    throw new ProtoError("forbidden", 'Metrics take a key with "metrics: true" or "admin: true".');
  const { contentType, text } = await telemetry.render(tasks);
  return {
    status: 200,
    headers: { "content-type": contentType },
    body: `${text}\n${routeMetrics()}`,
  };
}
