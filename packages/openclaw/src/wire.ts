// The parts of Gateway protocol 4 that we read. OpenClaw adds fields freely, so others are ignored.
import type { Json, JsonObject } from "@proto/core";
import * as z from "zod";

export const protocolVersion = 4;

const json = z.custom<Json>().optional();
/** OpenClaw writes `null` for much that it does not know. */
const text = z.string().optional().catch(undefined);

const errorShape = z.object({
  code: z.string(),
  message: z.string(),
  retryAfterMs: z.number().optional(),
  details: z.object({ code: text, reason: text, requestId: text }).optional().catch(undefined),
});
export type WireError = z.infer<typeof errorShape>;

export const frame = z.discriminatedUnion("type", [
  z.object({ type: z.literal("req"), id: z.string(), method: z.string(), params: json }),
  z.object({
    type: z.literal("res"),
    id: z.string(),
    ok: z.boolean(),
    payload: json,
    error: errorShape.optional(),
  }),
  z.object({ type: z.literal("event"), event: z.string(), payload: json }),
]);

export const challenge = z.object({ nonce: z.string(), ts: z.int().nonnegative() });

export const hello = z.object({
  server: z.object({ version: z.string() }),
  auth: z.object({ scopes: z.array(z.string()), deviceToken: text }),
  policy: z.object({
    maxPayload: z.number(),
    tickIntervalMs: z.number().positive(),
    attachments: z.object({ maxBytes: z.number(), maxImageBytes: z.number() }).optional(),
  }),
});
export type Hello = z.infer<typeof hello>;

export const agentList = z.object({
  defaultId: z.string(),
  agents: z.array(
    z.object({ id: z.string(), name: text, identity: z.object({ name: text }).optional() }),
  ),
});

const block = z.object({ type: z.string(), text, data: text, mimeType: text });

/** What a message or a tool's result holds, always as blocks. */
const content = z
  .union([
    z.string().transform((text): z.infer<typeof block>[] => [{ type: "text", text }]),
    z.array(block),
  ])
  .catch([]);
export type Content = z.infer<typeof content>;

export const toolOutput = z.object({ content, details: json, isError: z.boolean().optional() });

export const chatSend = z.object({
  sessionKey: z.string(),
  message: z.string(),
  idempotencyKey: z.string(),
  attachments: z.array(z.object({ mimeType: text, fileName: text, content: text })).optional(),
});

export const chatEvent = z.object({
  runId: z.string(),
  sessionKey: z.string(),
  state: z.string(),
  deltaText: text,
  replace: z.boolean().optional(),
  /** All of the reply so far. */
  message: z.object({ content }).nullish(),
  stopReason: text,
  errorMessage: text,
  errorKind: text,
});
export type ChatEvent = z.infer<typeof chatEvent>;

export const agentEvent = z.object({
  stream: z.string(),
  data: z.object({
    phase: text,
    kind: text,
    delta: text,
    progressText: text,
    name: text,
    toolCallId: text,
    args: json,
    result: toolOutput.optional().catch(undefined),
    isError: z.boolean().optional().catch(undefined),
  }),
});
export type AgentStreamEvent = z.infer<typeof agentEvent>;

export const identified = z.object({ id: z.string() });

export const approval = identified.extend({
  request: z.object({
    command: z.string(),
    cwd: text,
    warningText: text,
    runId: text,
    toolCallId: text,
    allowedDecisions: z.array(z.string()).nullish(),
  }),
});
export type Approval = z.infer<typeof approval>;

export const approvalList = z.array(approval.optional().catch(undefined));

/** What `agent.wait` says. Of a run that goes on, and of one it has never heard of, there is no end. */
export const runStatus = z.object({
  status: z.string(),
  endedAt: z.number().optional(),
  stopReason: text,
  error: text,
});

const row = z.object({
  role: text,
  content,
  idempotencyKey: text,
  stopReason: text,
  toolCallId: text,
  toolName: text,
  isError: z.boolean().optional(),
  /** It is what a run had said when it was aborted. */
  openclawAbort: json,
  __openclaw: z.object({ runId: text, truncated: z.boolean().optional() }).optional(),
});
export type Row = z.infer<typeof row>;

export const history = z.object({
  messages: z.array(row),
  inFlightRun: z.object({ runId: z.string(), text }).nullish(),
  sessionInfo: z.object({ hasActiveRun: z.boolean().optional() }).nullish(),
});

export const toolList = z.object({
  groups: z.array(
    z.object({
      tools: z.array(
        z.object({
          id: z.string(),
          label: z.string(),
          rawDescription: z.string(),
          deniedBySession: z.boolean().optional(),
        }),
      ),
    }),
  ),
});

export const toolCall = z.object({
  name: z.string(),
  args: z.record(z.string(), z.custom<JsonObject[string]>()).optional(),
});

export const toolReply = z.object({
  ok: z.boolean(),
  toolName: z.string(),
  output: json,
  error: z.object({ code: z.string(), message: z.string() }).optional(),
});

/** For a reply of which only the success matters. */
export const anything = z.unknown();
