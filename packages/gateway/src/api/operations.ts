import {
  type Caller,
  type HttpRequest,
  type HttpResponse,
  ProtoError,
  type Registry,
} from "@proto/core";
import type { TaskEngine } from "@proto/tasks";
import { errorResponse, jsonResponse, shiftPath } from "@proto/wire";
import type { Service } from "../mounts.js";
import type { Telemetry } from "../telemetry/telemetry.js";
import { type BackendParts, serveBackends } from "./backends.js";
import { noRoute } from "./input.js";
import { type LoadConsole, servePage } from "./page.js";
import { serveTasks } from "./tasks.js";

interface Parts extends BackendParts {
  authenticate: BackendParts["access"]["authenticate"];
  telemetry: Telemetry;
  tasks: TaskEngine;
  registry: Registry;
  console?: LoadConsole;
}

const consolePath = /^\/console(?=\/|$)/;
const apiPath = /^\/console\/api(?=\/|$)/;
const probes = new Set(["/healthz", "/readyz"]);

/** Adds the gateway's own paths to those of its adapters, and counts the replies of all. */
export function withOperations(adapters: Service, parts: Parts): Service {
  // Without a console, a host app may have a page of its own there.
  const below = parts.console ? consolePath : apiPath;
  const isOwn = (path: string) => probes.has(path) || path === "/metrics" || below.test(path);
  return {
    ...adapters,
    owns: (path) => isOwn(path) || adapters.owns(path),
    async handle(request) {
      const response = await (isOwn(request.path)
        ? operate(request, parts)
        : adapters.handle(request)
      ).catch(errorResponse);
      parts.telemetry.answered(response.status);
      return response;
    },
  };
}

async function operate(request: HttpRequest, parts: Parts): Promise<HttpResponse> {
  if (probes.has(request.path)) {
    // A probe needs no key, so it is not told the store's own words.
    const code = request.path === "/readyz" ? parts.tasks.trouble?.code : undefined;
    const status = code && (code === "shutdown" ? "draining" : "store unavailable");
    return jsonResponse(status ? 503 : 200, JSON.stringify({ status: status ?? "ok" }));
  }
  const below = (prefix: RegExp) => ({ ...request, path: request.path.replace(prefix, "") });
  if (consolePath.test(request.path) && !apiPath.test(request.path))
    return servePage(below(consolePath), parts.console);
  const caller = await parts.authenticate(request);
  if (request.path === "/metrics") return metrics(caller, parts);
  const response = await serveApi(below(apiPath), caller, parts);
  // A cache keeps what was asked for with `x-api-key`, and would give it to the next caller.
  return { ...response, headers: { "cache-control": "no-store", ...response.headers } };
}

async function serveApi(request: HttpRequest, caller: Caller, parts: Parts): Promise<HttpResponse> {
  const [resource, rest] = shiftPath(request);
  if (resource === "tasks") return serveTasks(rest, caller, parts);
  if (resource === "backends") return serveBackends(rest, caller, parts);
  if (request.method !== "GET" || request.path !== "/me") throw noRoute(request);
  const { id, admin = false, approve = [] } = caller;
  const protocols = parts.registry
    .list()
    .flatMap(({ name }) => (parts.registry.state(name) === "off" ? [] : name));
  const gateway = { url: request.base, needsKey: parts.access.isRequired, protocols };
  return jsonResponse(200, JSON.stringify({ id, admin, approve, gateway }));
}

/** They name every backend, so not every caller may read them. */
async function metrics(caller: Caller, { access, telemetry, tasks }: Parts): Promise<HttpResponse> {
  if (access.isRequired && !caller.admin && !access.rightsOf(caller)?.some((one) => one.metrics))
    throw new ProtoError("forbidden", 'Metrics take a key with "metrics: true" or "admin: true".');
  const { contentType, text } = await telemetry.render(tasks);
  return { status: 200, headers: { "content-type": contentType }, body: text };
}
