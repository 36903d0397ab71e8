import type { Json, JsonObject } from "@proto/core";
import { objectOf, omit } from "@proto/core/internal";
import type { Dialect } from "./dialect.js";
import { carried, finalFlag, isFile, narrowedPart, webhook } from "./legacy.js";
import { readLegacyCard, toProtoCard } from "./legacy-card.js";
import { chain, enumNames, fields, list, object, renamed, same } from "./mapping.js";

const part = chain(
  narrowedPart,
  object({
    write(whole) {
      if (whole.data !== undefined) return { ...whole, data: { data: whole.data } };
      if (!isFile(whole)) return whole;
      const { raw, url, filename: name, mediaType: mimeType, ...rest } = whole;
      return { ...rest, file: { fileWithBytes: raw, fileWithUri: url, name, mimeType } };
    },
    read({ file, data, ...rest }) {
      if (data != null) return { ...rest, data: objectOf(data).data ?? {} };
      if (file == null) return rest;
      const { fileWithBytes: raw, fileWithUri: url, name: filename, mimeType } = objectOf(file);
      return { ...rest, raw, url, filename, mediaType: mimeType };
    },
  }),
);

const message = chain(
  carried(["referenceTaskIds"]),
  fields({ parts: list(part) }),
  renamed("parts", "content"),
);
const artifact = fields({ parts: list(part) });
const status = fields({
  message,
  state: enumNames({ TASK_STATE_CANCELED: "TASK_STATE_CANCELLED" }),
});
const task = fields({ status, artifacts: list(artifact), history: list(message) });

const frame = fields({
  task,
  message,
  statusUpdate: chain(finalFlag, fields({ status })),
  artifactUpdate: fields({ artifact }),
});

/** The proto cannot tell 0 from a length that is not set, and gives the whole history for both. */
const historyLength = object({
  read: (value) => ({ ...value, historyLength: value.historyLength || undefined }),
});

const configuration = chain(
  historyLength,
  fields({ taskPushNotificationConfig: webhook }),
  renamed("taskPushNotificationConfig", "pushNotification"),
  object({
    write: ({ returnImmediately, ...rest }) => ({ ...rest, blocking: !returnImmediately }),
    // The proto leaves `false` out, so here, unlike on JSON-RPC, that is what no value means.
    read: ({ blocking, ...rest }) => ({ ...rest, returnImmediately: !blocking }),
  }),
);

const send = fields({ message, configuration });

/** The ids in a resource's name. */
function idsIn(name: Json | undefined) {
  const [, taskId, id] =
    /^tasks\/([^/]+)(?:\/pushNotificationConfigs\/(.+))?/.exec(`${name}`) ?? [];
  return { taskId, id };
}

const configName = ({ taskId, id }: JsonObject) =>
  `tasks/${taskId}/pushNotificationConfigs/${id || taskId}`;

const taskName = (ours: string, theirs: string) =>
  object({
    write: (value) => ({ ...omit(value, ours), [theirs]: `tasks/${value[ours]}` }),
    read: (value) => ({ ...omit(value, theirs), [ours]: idsIn(value[theirs]).taskId }),
  });

const ofTask = taskName("id", "name");
const ofConfig = object({
  write: (ids) => ({ name: configName(ids) }),
  read: ({ name }) => idsIn(name),
});

const pushConfig = object({
  write: (config) => ({ name: configName(config), pushNotificationConfig: webhook.write(config) }),
  read({ name, pushNotificationConfig }) {
    const { taskId, id } = idsIn(name);
    const config = objectOf(webhook.read(pushNotificationConfig));
    return { ...config, taskId, id: config.id || id };
  },
});

const creation = object({
  write: (config) => ({
    parent: `tasks/${config.taskId}`,
    configId: config.id,
    config: pushConfig.write(config),
  }),
  read({ parent, configId, config }) {
    const read = objectOf(pushConfig.read(config));
    return { ...read, taskId: idsIn(parent).taskId ?? read.taskId, id: configId || read.id };
  },
});

/** 0.3 on gRPC. */
export const legacyGrpc: Dialect = {
  version: "0.3",
  operations: {
    SendMessage: { name: "SendMessage", params: send, result: frame },
    SendStreamingMessage: { name: "SendStreamingMessage", params: send, result: frame },
    GetTask: { name: "GetTask", params: chain(historyLength, ofTask), result: task },
    CancelTask: { name: "CancelTask", params: ofTask, result: task },
    SubscribeToTask: { name: "TaskSubscription", params: ofTask, result: frame },
    CreateTaskPushNotificationConfig: {
      name: "CreateTaskPushNotificationConfig",
      params: creation,
      result: pushConfig,
    },
    GetTaskPushNotificationConfig: {
      name: "GetTaskPushNotificationConfig",
      params: ofConfig,
      result: pushConfig,
    },
    ListTaskPushNotificationConfigs: {
      name: "ListTaskPushNotificationConfig",
      params: taskName("taskId", "parent"),
      result: fields({ configs: list(pushConfig) }),
    },
    DeleteTaskPushNotificationConfig: {
      name: "DeleteTaskPushNotificationConfig",
      params: ofConfig,
      result: same,
    },
    GetExtendedAgentCard: {
      name: "GetAgentCard",
      params: same,
      result: object({ read: readLegacyCard, write: toProtoCard }),
    },
  },
};

/** 0.3 on REST. The proto makes the config the body of a creation; some clients send the request. */
export const legacyRest: Dialect = {
  version: "0.3",
  operations: {
    ...legacyGrpc.operations,
    CreateTaskPushNotificationConfig: {
      name: "CreateTaskPushNotificationConfig",
      params: {
        write: pushConfig.write,
        read: (body) => (objectOf(body).config ? creation : pushConfig).read(body),
      },
      result: pushConfig,
    },
  },
};
