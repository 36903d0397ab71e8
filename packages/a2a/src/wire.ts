import { isJsonObject, type Json, type JsonObject } from "@proto/core";
import * as z from "zod";

// A2A 1.0 in its ProtoJSON form. The schemas name only the fields we read, and keep the others.

export const cardPath = "/.well-known/agent-card.json";

/** The best first. */
export const versions = ["1.0", "0.3"] as const;
export type Version = (typeof versions)[number];

/** The version that a header or a card means, if we speak it. None means 0.3, and a patch nothing. */
export function readVersion(text: string | undefined): Version | undefined {
  const given = text?.trim() || "0.3";
  return versions.find((version) => given.replace(/^(\d+\.\d+)\.\d+$/, "$1") === version);
}

/** The bindings, by their names in a config and in a card. */
export const bindings = { jsonrpc: "JSONRPC", rest: "HTTP+JSON", grpc: "GRPC" } as const;

export const methods = [
  "SendMessage",
  "SendStreamingMessage",
  "GetTask",
  "ListTasks",
  "CancelTask",
  "SubscribeToTask",
  "CreateTaskPushNotificationConfig",
  "GetTaskPushNotificationConfig",
  "ListTaskPushNotificationConfigs",
  "DeleteTaskPushNotificationConfig",
  "GetExtendedAgentCard",
] as const;

export type Method = (typeof methods)[number];

export function isMethod(name: string): name is Method {
  return methods.some((method) => method === name);
}

export type StreamingMethod = "SendStreamingMessage" | "SubscribeToTask";

const json = z.custom<Json | undefined>();
const loose = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).catchall(json);

/** ProtoJSON reads `null` as a field that is not set. */
const optional = <T>(schema: z.ZodType<T>) =>
  schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();

/** Some writers spell out an unset string as an empty one. */
const text = z
  .string()
  .nullable()
  .transform((value) => value || undefined)
  .optional();

const id = z.string().min(1);
const metadata = optional(z.custom<JsonObject>(isJsonObject, "expected an object"));
const historyLength = optional(z.int().min(0));

const state = z.enum([
  "TASK_STATE_UNSPECIFIED",
  "TASK_STATE_SUBMITTED",
  "TASK_STATE_WORKING",
  "TASK_STATE_INPUT_REQUIRED",
  "TASK_STATE_AUTH_REQUIRED",
  "TASK_STATE_COMPLETED",
  "TASK_STATE_FAILED",
  "TASK_STATE_CANCELED",
  "TASK_STATE_REJECTED",
]);

/** One character left over is less than a byte: the content was cut short. */
const isBase64 = (raw: string) => {
  const digits = /^([\w+/-]*)={0,2}$/.exec(raw)?.[1];
  return digits !== undefined && digits.length % 4 !== 1;
};

export const partSchema = loose({
  text: optional(z.string()),
  raw: optional(z.string().refine(isBase64, "expected base64")),
  url: optional(z.string()),
  data: json.optional(),
  filename: text,
  mediaType: text,
  metadata,
});

const message = loose({
  messageId: id,
  contextId: text,
  taskId: text,
  role: text,
  parts: z.array(partSchema).default([]),
  referenceTaskIds: optional(z.array(z.string())),
  metadata,
});

const artifact = loose({
  artifactId: id,
  name: text,
  description: text,
  parts: z.array(partSchema).default([]),
  metadata,
});

const status = loose({
  state: state.default("TASK_STATE_UNSPECIFIED"),
  message: optional(message),
  timestamp: text,
});

export const taskSchema = loose({
  id,
  contextId: text,
  status,
  artifacts: optional(z.array(artifact)),
  history: optional(z.array(message)),
  metadata,
});

const statusUpdate = loose({ taskId: id, contextId: text, status, metadata });

const artifactUpdate = loose({
  taskId: id,
  contextId: text,
  artifact,
  append: optional(z.boolean()),
  lastChunk: optional(z.boolean()),
  metadata,
});

const countOf = (...values: unknown[]) => values.filter((value) => value !== undefined).length;

/** One event of a stream. The result of `SendMessage` is one too. */
export const frameSchema = z
  .object({
    task: optional(taskSchema),
    message: optional(message),
    statusUpdate: optional(statusUpdate),
    artifactUpdate: optional(artifactUpdate),
  })
  .refine(
    (frame) => countOf(...Object.values(frame)) === 1,
    "expected one of task, message, statusUpdate and artifactUpdate",
  );

/** It goes into a header. */
const headerText = text.refine(
  (value) => /^[\x20-\x7e]{0,8192}$/.test(value ?? ""),
  "expected at most 8192 printable ASCII characters",
);

const webhook = z.object({
  id: text.refine((value) => (value?.length ?? 0) <= 256, "expected at most 256 characters"),
  url: z.url({ protocol: /^https?$/, error: "expected an http or https URL" }).max(8192),
  token: headerText,
  authentication: optional(z.object({ scheme: headerText, credentials: headerText })),
});

export const pushConfigSchema = webhook.extend({ taskId: id });
export const pushRequestSchema = z.object({ taskId: id, id: text });
export const pushListRequestSchema = z.object({
  taskId: id,
  pageSize: optional(z.int().min(0)),
  pageToken: text,
});

export const sendRequestSchema = loose({
  message: message.extend({
    role: z.enum(["ROLE_USER", "ROLE_AGENT"]),
    referenceTaskIds: optional(z.array(z.string()).max(100)),
    parts: z
      .array(
        partSchema.refine(
          ({ text, raw, url, data }) => countOf(text, raw, url, data) === 1,
          "expected one kind of content: text, a file's bytes, a file's address, or data",
        ),
      )
      .min(1),
  }),
  configuration: optional(
    loose({
      historyLength,
      returnImmediately: optional(z.boolean()),
      taskPushNotificationConfig: optional(webhook),
    }),
  ),
  metadata,
});

export const taskRequestSchema = z.object({ id, historyLength });

export const listRequestSchema = z.object({
  contextId: text,
  status: optional(state),
  pageSize: optional(z.int().min(1).max(100)),
  pageToken: text,
  historyLength,
  statusTimestampAfter: optional(z.iso.datetime({ offset: true })),
  includeArtifacts: optional(z.boolean()),
});

export const cardSchema = loose({
  name: id,
  description: text,
  version: text,
  supportedInterfaces: z
    .array(loose({ url: z.string(), protocolBinding: text, protocolVersion: text, tenant: text }))
    .min(1, "expected an address at which to call the agent"),
  capabilities: loose({
    streaming: optional(z.boolean()),
    extendedAgentCard: optional(z.boolean()),
    extensions: optional(z.array(loose({ uri: z.string(), required: optional(z.boolean()) }))),
  }),
  defaultInputModes: optional(z.array(z.string())),
  defaultOutputModes: optional(z.array(z.string())),
  skills: optional(z.array(loose({ id, name: text, description: text }))),
});

export type WireState = z.infer<typeof state>;
export type WirePart = z.infer<typeof partSchema>;
export type WireMessage = z.infer<typeof message>;
export type WireArtifact = z.infer<typeof artifact>;
export type WireStatus = z.infer<typeof status>;
export type WireTask = z.infer<typeof taskSchema>;
export type ArtifactUpdate = z.infer<typeof artifactUpdate>;
export type Frame = z.infer<typeof frameSchema>;
export type Card = z.infer<typeof cardSchema>;
export type Webhook = z.infer<typeof webhook>;
export type PushConfig = z.infer<typeof pushConfigSchema>;
export type PushRequest = z.infer<typeof pushRequestSchema>;
export type PushListRequest = z.infer<typeof pushListRequestSchema>;
export type ListRequest = z.infer<typeof listRequestSchema>;
export type TaskRequest = z.infer<typeof taskRequestSchema>;
export type SendRequest = JsonObject & {
  message: WireMessage;
  configuration?: z.infer<typeof sendRequestSchema>["configuration"];
};
