import { randomUUID } from "node:crypto";
import { type JsonObject, ProtoError } from "@proto/core";
import type { PushConfig, PushListRequest, PushRequest } from "../wire.js";
import { findTask } from "./call.js";
import type { ServerCall } from "./state.js";

export async function createConfig(call: ServerCall, config: PushConfig): Promise<PushConfig> {
  const task = await findTask(call, config.taskId);
  // In 0.3 a config without an id is its task's one config, which setting it again replaces.
  const id = config.id ?? (call.version === "0.3" ? task.id : randomUUID());
  await call.server.push.add(call, { ...config, id }, task.seq);
  return { ...config, id };
}

export async function getConfig(
  call: ServerCall,
  { taskId, id }: PushRequest,
): Promise<PushConfig> {
  const configs = await configsOf(call, taskId);
  const config = configs.find((one) => id === undefined || one.id === id);
  if (config) return config;
  throw new ProtoError("not_found", `Task ${taskId} has no such push notification config.`);
}

export async function listConfigs(call: ServerCall, request: PushListRequest): Promise<JsonObject> {
  const { taskId, pageSize, pageToken = "" } = request;
  const rest = (await configsOf(call, taskId)).filter(({ id }) => id > pageToken);
  const configs = rest.slice(0, pageSize || undefined);
  return { configs, nextPageToken: configs.length < rest.length ? configs.at(-1)?.id : "" };
}

export async function deleteConfig(
  call: ServerCall,
  { taskId, id }: PushRequest,
): Promise<JsonObject> {
  if (id === undefined) throw new ProtoError("invalid_request", "Name the config to delete.");
  await findTask(call, taskId);
  await call.server.push.remove(call.caller, taskId, id);
  return {};
}

async function configsOf(call: ServerCall, taskId: string) {
  await findTask(call, taskId);
  return call.server.push.list(call.caller, taskId);
}
