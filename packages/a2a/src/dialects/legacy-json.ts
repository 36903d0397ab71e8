import { type JsonObject, ProtoError } from "@proto/core";
import { objectOf, omit } from "@proto/core/internal";
import { leftovers } from "../native.js";
import type { Dialect } from "./dialect.js";
import { finalFlag, isFile, narrowedPart, webhook } from "./legacy.js";
import { readLegacyCard } from "./legacy-card.js";
import { chain, enumNames, fields, list, type Mapping, object, renamed, same } from "./mapping.js";

const kind = (name: string) =>
  object({ write: (value) => ({ kind: name, ...value }), read: (value) => omit(value, "kind") });

const part = chain(
  narrowedPart,
  object({
    write(whole) {
      if (!isFile(whole)) return { ...whole, kind: whole.text === undefined ? "data" : "text" };
      const { raw: bytes, url: uri, filename: name, mediaType: mimeType, file, ...rest } = whole;
      return { ...rest, kind: "file", file: { ...objectOf(file), bytes, uri, name, mimeType } };
    },
    read({ kind: _kind, file, ...rest }) {
      if (file == null) return rest;
      const { bytes: raw, uri: url, name: filename, mimeType, ...unknown } = objectOf(file);
      return { ...rest, raw, url, filename, mediaType: mimeType, file: leftovers(unknown) };
    },
  }),
);

const role = enumNames({ ROLE_USER: "user", ROLE_AGENT: "agent" });
const message = chain(fields({ role, parts: list(part) }), kind("message"));
const artifact = fields({ parts: list(part) });

const status = fields({
  message,
  state: enumNames({
    TASK_STATE_UNSPECIFIED: "unknown",
    TASK_STATE_SUBMITTED: "submitted",
    TASK_STATE_WORKING: "working",
    TASK_STATE_INPUT_REQUIRED: "input-required",
    TASK_STATE_AUTH_REQUIRED: "auth-required",
    TASK_STATE_COMPLETED: "completed",
    TASK_STATE_FAILED: "failed",
    TASK_STATE_CANCELED: "canceled",
    TASK_STATE_REJECTED: "rejected",
  }),
});

export const legacyTask = chain(
  fields({ status, artifacts: list(artifact), history: list(message) }),
  kind("task"),
);

const events = {
  task: legacyTask,
  message,
  statusUpdate: chain(finalFlag, fields({ status }), kind("status-update")),
  artifactUpdate: chain(fields({ artifact }), kind("artifact-update")),
};

/** By its fields, because some agents leave `kind` out. */
function eventName({ artifact, status, taskId, id }: JsonObject): keyof typeof events {
  if (artifact) return "artifactUpdate";
  if (!status) return "message";
  return taskId && !id ? "statusUpdate" : "task";
}

export const legacyFrame = object({
  read: (event) => ({ [eventName(event)]: events[eventName(event)].read(event) }),
  write: (ours) =>
    Object.entries(events)
      .map(([name, event]) => event.write(ours[name]))
      .find(Boolean),
});

const configuration = chain(
  fields({ taskPushNotificationConfig: webhook }),
  renamed("taskPushNotificationConfig", "pushNotificationConfig"),
  object({
    write: ({ returnImmediately, ...rest }) => ({ ...rest, blocking: !returnImmediately }),
    read: ({ blocking, ...rest }) => ({
      ...rest,
      returnImmediately: blocking === false || undefined,
    }),
  }),
);

/** The 1.0 schema would ask this caller for roles that its version does not have. */
const checkedRole = object({
  read(params) {
    const { role } = objectOf(params.message);
    if (!params.message || role === "user" || role === "agent") return params;
    const problem = 'Invalid params at message.role: expected "user" or "agent"';
    throw new ProtoError("invalid_request", problem);
  },
});

export const legacySend = chain(fields({ message, configuration }), checkedRole);

const pushConfig = object({
  write: (config) => ({ taskId: config.taskId, pushNotificationConfig: webhook.write(config) }),
  read: ({ taskId, pushNotificationConfig }) => ({
    ...objectOf(webhook.read(pushNotificationConfig)),
    taskId,
  }),
});

const ofTask = renamed("taskId", "id");
const ofConfig = chain(renamed("id", "pushNotificationConfigId"), ofTask);

const pushConfigs: Mapping = {
  write: (page) => list(pushConfig).write(objectOf(page).configs ?? []),
  read: (configs) => ({ configs: list(pushConfig).read(configs), nextPageToken: "" }),
};

const push = "tasks/pushNotificationConfig";

/** 0.3 on JSON-RPC. */
export const legacyJson: Dialect = {
  version: "0.3",
  operations: {
    SendMessage: { name: "message/send", params: legacySend, result: legacyFrame },
    SendStreamingMessage: { name: "message/stream", params: legacySend, result: legacyFrame },
    GetTask: { name: "tasks/get", params: same, result: legacyTask },
    CancelTask: { name: "tasks/cancel", params: same, result: legacyTask },
    SubscribeToTask: { name: "tasks/resubscribe", params: same, result: legacyFrame },
    CreateTaskPushNotificationConfig: {
      name: `${push}/set`,
      params: pushConfig,
      result: pushConfig,
    },
    GetTaskPushNotificationConfig: { name: `${push}/get`, params: ofConfig, result: pushConfig },
    ListTaskPushNotificationConfigs: { name: `${push}/list`, params: ofTask, result: pushConfigs },
    DeleteTaskPushNotificationConfig: {
      name: `${push}/delete`,
      params: ofConfig,
      result: { write: () => null, read: () => ({}) },
    },
    GetExtendedAgentCard: {
      name: "agent/getAuthenticatedExtendedCard",
      params: same,
      result: object({ read: readLegacyCard }),
    },
  },
};
