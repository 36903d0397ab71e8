import { unescape as decode } from "node:querystring";
import type { JsonObject } from "@proto/core";
import { omit } from "./native.js";
import type { Method, Version } from "./wire.js";

// The paths of the REST binding, for both roles.

interface Route {
  method: Method;
  /** The first is the one that we call with. */
  verbs: string[];
  path: string;
}

const configs = "/tasks/{taskId}/pushNotificationConfigs";

const shared: Route[] = [
  { method: "SendMessage", verbs: ["POST"], path: "/message:send" },
  { method: "SendStreamingMessage", verbs: ["POST"], path: "/message:stream" },
  { method: "GetTask", verbs: ["GET"], path: "/tasks/{id}" },
  { method: "ListTasks", verbs: ["GET"], path: "/tasks" },
  { method: "CancelTask", verbs: ["POST"], path: "/tasks/{id}:cancel" },
  { method: "CreateTaskPushNotificationConfig", verbs: ["POST"], path: configs },
  { method: "ListTaskPushNotificationConfigs", verbs: ["GET"], path: configs },
  { method: "GetTaskPushNotificationConfig", verbs: ["GET"], path: `${configs}/{id}` },
  { method: "DeleteTaskPushNotificationConfig", verbs: ["DELETE"], path: `${configs}/{id}` },
];

// The text of the specification subscribes with POST, and its proto with GET.
const subscribe = { method: "SubscribeToTask", path: "/tasks/{id}:subscribe" } as const;

const routes: Record<Version, Route[]> = {
  "1.0": [
    { ...subscribe, verbs: ["POST", "GET"] },
    { method: "GetExtendedAgentCard", verbs: ["GET"], path: "/extendedAgentCard" },
    ...shared,
  ],
  "0.3": [
    { ...subscribe, verbs: ["GET", "POST"] },
    { method: "GetExtendedAgentCard", verbs: ["GET"], path: "/card" },
    ...shared,
  ],
};

const variable = /\{(\w+)\}/g;

/** A colon in a task's id would read as the start of a verb, so it has to come escaped. */
const patternOf = (path: string) =>
  path.replace(
    variable,
    (_, name) => `(?<${name}>${path.startsWith(configs) ? "[^/]+" : "[^/:]+"})`,
  );

const matchers = (version: Version, prefix: string) =>
  routes[version].map((route) => ({
    ...route,
    version,
    pattern: new RegExp(`^${prefix}${patternOf(route.path)}$`),
  }));

const plain = matchers("1.0", "");
const legacy = matchers("0.3", "/v1");
/** The path has named the agent by then, so a tenant is let be. */
const tenanted = matchers("1.0", "/[^/]+");

export interface Match extends Route {
  version: Version;
  ids: Record<string, string>;
}

/** The routes that have this path. Under 1.0, `/v1` is a tenant like any other. */
export function matchRoutes(path: string, asked: Version | undefined): Match[] {
  for (const group of asked === "1.0" ? [plain, tenanted, legacy] : [legacy, plain, tenanted]) {
    const found = group.flatMap(({ pattern, ...route }) => {
      const match = pattern.exec(path);
      const ids = Object.entries(match?.groups ?? {}).map(([name, id]) => [name, decode(id)]);
      return match ? { ...route, ids: Object.fromEntries(ids) } : [];
    });
    if (found.length > 0) return found;
  }
  return [];
}

/** Where a call goes, and those of its params that are not in the path. */
export function routeTo(method: Method, version: Version, params: JsonObject) {
  const { verbs = [], path = "" } = routes[version].find((one) => one.method === method) ?? {};
  const inPath = ["tenant"];
  const filled = path.replace(variable, (_, name) => {
    inPath.push(name);
    return encodeURIComponent(`${params[name] ?? ""}`);
  });
  const tenant = params.tenant ? `/${encodeURIComponent(`${params.tenant}`)}` : "";
  const prefix = version === "1.0" ? tenant : "/v1";
  return { verb: verbs[0], path: prefix + filled, rest: omit(params, ...inPath) };
}
