import type { JsonObject } from "@proto/core";
import { omit } from "@proto/core/internal";
import { type Method, methods, type Version } from "./wire.js";

// The paths of the REST binding, for both roles.

/** The first verb is the one that we call with. */
type Route = [verbs: string[], path: string];

const configs = "/tasks/{taskId}/pushNotificationConfigs";

const current: Record<Method, Route> = {
  SendMessage: [["POST"], "/message:send"],
  SendStreamingMessage: [["POST"], "/message:stream"],
  GetTask: [["GET"], "/tasks/{id}"],
  ListTasks: [["GET"], "/tasks"],
  CancelTask: [["POST"], "/tasks/{id}:cancel"],
  // The text of the specification subscribes with POST, and its proto with GET.
  SubscribeToTask: [["POST", "GET"], "/tasks/{id}:subscribe"],
  CreateTaskPushNotificationConfig: [["POST"], configs],
  ListTaskPushNotificationConfigs: [["GET"], configs],
  GetTaskPushNotificationConfig: [["GET"], `${configs}/{id}`],
  DeleteTaskPushNotificationConfig: [["DELETE"], `${configs}/{id}`],
  GetExtendedAgentCard: [["GET"], "/extendedAgentCard"],
};

const legacy: Record<Method, Route> = {
  ...current,
  SubscribeToTask: [["GET", "POST"], "/tasks/{id}:subscribe"],
  GetExtendedAgentCard: [["GET"], "/card"],
};

/** What a server answers at, as `RouteTable` takes it, with the agent's name as the first segment. */
export function restRoutes(): Record<string, Method> {
  const below = (prefix: string, routes: Record<Method, Route>) =>
    methods.map((method) => {
      const [verbs, path] = routes[method];
      // A colon in a task's id would read as the start of a verb, so it has to come escaped.
      const pattern = path.replace("/tasks/{id}", "/tasks/{id:[^/:]+}");
      return [`${verbs.join(",")} /{agent}${prefix}${pattern}`, method];
    });
  return Object.fromEntries([
    ...below("", current),
    ...below("/v1", legacy),
    ...below("/{tenant}", current),
  ]);
}

/** Where a call goes, and those of its params that are not in the path. */
export function routeTo(method: Method, version: Version, params: JsonObject) {
  const [verbs, path] = (version === "1.0" ? current : legacy)[method];
  const inPath = ["tenant"];
  const filled = path.replace(/\{(\w+)\}/g, (_, name) => {
    inPath.push(name);
    return encodeURIComponent(`${params[name] ?? ""}`);
  });
  const tenant = params.tenant ? `/${encodeURIComponent(`${params.tenant}`)}` : "";
  const prefix = version === "1.0" ? tenant : "/v1";
  return { verb: verbs[0], path: prefix + filled, rest: omit(params, ...inPath) };
}
