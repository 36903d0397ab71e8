import { isJsonObject, type Json, type JsonObject } from "@proto/core";
import * as z from "zod";

// The fields of ACP v1 that we read. Every object keeps the fields that are not named here.

export const protocolVersion = 1;

/** Unlike in MCP, a cancelled request is still replied to. */
export const cancellation = { method: "$/cancel_request", replies: true };

const json = z.unknown() as z.ZodType<Json | undefined>;
const object = z.custom<JsonObject>(isJsonObject, "expected an object");
const loose = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).catchall(json);
/** The schema has a receiver treat an optional field as absent when it is null or malformed. */
const lenient = <T>(schema: z.ZodType<T>) => schema.optional().catch(undefined);
const optionalText = lenient(z.string());
/** Likewise, the items of a list that are malformed are left out. */
const listOf = <T>(item: z.ZodType<T>) =>
  z
    .array(lenient(item))
    .catch([])
    .transform((items) => items.filter((one) => one !== undefined));

const knownBlock = z.discriminatedUnion("type", [
  loose({ type: z.literal("text"), text: z.string() }),
  loose({ type: z.literal("image"), data: z.string(), mimeType: z.string(), uri: optionalText }),
  loose({ type: z.literal("audio"), data: z.string(), mimeType: z.string() }),
  loose({
    type: z.literal("resource_link"),
    uri: z.string(),
    name: optionalText,
    mimeType: optionalText,
  }),
  loose({
    type: z.literal("resource"),
    resource: loose({
      uri: z.string(),
      mimeType: optionalText,
      text: optionalText,
      blob: optionalText,
    }).refine(({ text, blob }) => (text ?? blob) !== undefined, 'expected a "text" or a "blob"'),
  }),
  z.object({ type: z.literal("unknown"), block: object }),
]);

/** A content block. One of a type that we do not know is wrapped whole, as `unknown`. */
const block = z.preprocess(
  (value) =>
    isJsonObject(value) &&
    typeof value.type === "string" &&
    !/^(text|image|audio|resource|resource_link)$/.test(value.type)
      ? { type: "unknown", block: value }
      : value,
  knownBlock,
);
export type Block = z.infer<typeof block>;

export const initializeRequest = loose({
  protocolVersion: z.int(),
  clientCapabilities: lenient(object),
});

const promptCapabilities = z.object({
  image: lenient(z.boolean()),
  audio: lenient(z.boolean()),
  embeddedContext: lenient(z.boolean()),
});
/** `extension` is whether the receiver reads our notes in `_meta`. */
export type PromptCapabilities = z.infer<typeof promptCapabilities> & { extension?: boolean };
export const everyContent = { image: true, audio: true, embeddedContext: true };

const agentCapabilities = loose({
  loadSession: lenient(z.boolean()),
  promptCapabilities: lenient(promptCapabilities),
  mcpCapabilities: lenient(object),
  sessionCapabilities: lenient(object),
  auth: lenient(object),
});
export type AgentCapabilities = z.infer<typeof agentCapabilities>;

export const initializeResponse = loose({
  protocolVersion: z.int(),
  agentCapabilities: lenient(agentCapabilities),
  authMethods: listOf(loose({ id: z.string(), name: z.string(), type: optionalText })),
});
export type InitializeResponse = z.infer<typeof initializeResponse>;

export const authenticateRequest = loose({ methodId: z.string() });

export const newSessionRequest = loose({ cwd: z.string(), mcpServers: listOf(object) });

const pairs = listOf(z.object({ name: z.string(), value: z.string() })).transform((list) =>
  Object.fromEntries(list.map(({ name, value }) => [name, value])),
);
const named = z.object({ name: z.string() });
export const mcpServer = z.union([
  named.extend({ type: z.literal("acp"), serverId: z.string() }),
  named.extend({ type: z.enum(["http", "sse"]), url: z.string(), headers: pairs }),
  named.extend({
    type: z.literal("stdio").default("stdio"),
    command: z.string(),
    args: listOf(z.string()),
    env: pairs,
  }),
]);

export const mcpMessage = loose({
  serverId: z.string(),
  requestId: z.string(),
  method: z.string(),
  params: object.nullish().transform((params) => params ?? undefined),
});
export type McpMessage = z.infer<typeof mcpMessage>;
export const mcpError = z.object({ code: z.int(), message: z.string(), data: json.optional() });

/** Whatever names a session: the reply to `session/new`, or the params of `session/cancel`. */
export const sessionReference = loose({ sessionId: z.string() });

export const reopenRequest = newSessionRequest.extend(sessionReference.shape);

export const listRequest = loose({ cwd: optionalText, cursor: optionalText });

const sessionInfo = sessionReference.extend({
  cwd: z.string(),
  title: optionalText,
  updatedAt: optionalText,
});
export type SessionInfo = z.infer<typeof sessionInfo>;
export const listResponse = loose({ sessions: listOf(sessionInfo), nextCursor: optionalText });

const described = { name: optionalText, description: optionalText };
const selectValue = z.object({ value: z.string(), ...described });
const selectGroup = z.object({ options: z.array(selectValue) }).transform(({ options }) => options);
const configOption = z.object({
  id: z.string(),
  ...described,
  category: optionalText,
  currentValue: z.union([z.string(), z.boolean()]),
  options: lenient(listOf(z.union([selectValue, selectGroup]))),
});
export type ConfigOption = z.infer<typeof configOption>;

/** What the replies that open or change a session say of its modes and options, and the updates. */
export const sessionSettings = z.object({
  modes: lenient(
    loose({
      currentModeId: z.string(),
      availableModes: listOf(loose({ id: z.string(), ...described })),
    }),
  ),
  currentModeId: optionalText,
  configOptions: lenient(z.custom(Array.isArray).pipe(listOf(configOption))),
});

export const setModeRequest = sessionReference.extend({ modeId: z.string() });
export const setOptionRequest = sessionReference.extend({
  configId: z.string(),
  value: z.union([z.string(), z.boolean()]),
});

const count = lenient(z.int().nonnegative());
export const readRequest = loose({ path: z.string(), line: count, limit: count });
export const writeRequest = loose({ path: z.string(), content: z.string() });
export const terminalReference = loose({ terminalId: z.string() });
export const terminalRequest = loose({
  command: z.string().min(1),
  args: listOf(z.string()),
  env: pairs,
  cwd: optionalText,
  outputByteLimit: count,
});

export const plan = z.object({
  entries: listOf(z.object({ content: z.string(), status: z.string() })),
});

export const promptRequest = sessionReference.extend({
  prompt: z.array(block),
  _meta: lenient(object),
});
export type PromptRequest = z.infer<typeof promptRequest>;

export const promptResponse = loose({ stopReason: z.string() });
export type PromptResponse = z.infer<typeof promptResponse>;

export const sessionNotification = sessionReference.extend({
  update: loose({ sessionUpdate: z.string() }),
});
export type SessionNotification = z.infer<typeof sessionNotification>;

export const chunk = loose({ content: block, messageId: optionalText, _meta: lenient(object) });

export const toolCall = loose({
  toolCallId: z.string(),
  title: optionalText,
  kind: optionalText,
  status: optionalText,
  content: lenient(z.array(object)),
});
export type ToolCall = z.infer<typeof toolCall>;

export const toolBlock = z.strictObject({ type: z.literal("content"), content: block });
export const toolDiff = z.object({
  type: z.literal("diff"),
  path: z.string(),
  oldText: optionalText,
  newText: z.string(),
});

export const toolKinds = "read edit delete move search execute think fetch switch_mode other".split(
  " ",
);

export const optionKinds = ["allow_once", "allow_always", "reject_once", "reject_always"] as const;

export const permissionRequest = sessionReference.extend({
  toolCall,
  options: z.array(loose({ optionId: z.string(), name: z.string(), kind: z.string() })),
});
export type PermissionRequest = z.infer<typeof permissionRequest>;

export const permissionResponse = loose({
  outcome: loose({ outcome: z.string(), optionId: optionalText }),
});
export type PermissionResponse = z.infer<typeof permissionResponse>;

const elicitation = { sessionId: optionalText, message: z.string() };
export const elicitationRequest = z.discriminatedUnion(
  "mode",
  [
    loose({ ...elicitation, mode: z.literal("form"), requestedSchema: object }),
    loose({ ...elicitation, mode: z.literal("url"), url: z.string(), elicitationId: z.string() }),
  ],
  'expected the mode "form" or "url"',
);
export type ElicitationRequest = z.infer<typeof elicitationRequest>;

export const elicitationResponse = loose({ action: z.string(), content: lenient(object) });
export type ElicitationResponse = z.infer<typeof elicitationResponse>;

/** The one field of the form that stands for a text question or a choice. */
export const answerField = "answer";

/** The options of the choice that stands for a request to open a URL. */
export const urlOptions = [
  { id: "accept", label: "I will open it" },
  { id: "decline", label: "Decline" },
];
