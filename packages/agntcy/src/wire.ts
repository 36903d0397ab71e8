// Agent Connect 0.2.3, as far as we read it. Unknown fields are kept, and since generated clients
// write null for what is unset, so may any optional field be.
import { isJsonObject, type Json, type JsonObject, stringifyJson } from "@proto/core";
import * as z from "zod";

/** Keys with which we say what the protocol has no field for. */
export const keys = {
  /** On an error: `cancelled` or `rejected`, for which there is no status. */
  outcome: "proto/outcome",
  /** On an output: what was degraded on the way. */
  warnings: "proto/warnings",
  /** On an output: the ranges of its message's blocks whose texts grow apart from each other. */
  sections: "proto/sections",
} as const;

export const json = z.custom<Json>((value) => value !== undefined, "expected a value");
export const object = z.custom<JsonObject>(isJsonObject, "expected an object");
export const uuid = z.guid("expected a UUID").toLowerCase();

export const runStatus = z.enum(["pending", "error", "success", "timeout", "interrupted"]);
export type RunStatus = z.infer<typeof runStatus>;

const optional = z.string().optional();

/** The protocol defines only the text block, and leaves the rest open. */
export const blockSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }).catchall(json),
  z.object({ type: z.literal("data"), data: json }).catchall(json),
  z
    .object({
      type: z.literal("file"),
      name: optional,
      mime_type: optional,
      base64: optional,
      url: optional,
    })
    .catchall(json)
    .refine(({ base64, url }) => (base64 ?? url) !== undefined),
]);

const streamMode = z.enum(["values", "custom"]);

export const creationSchema = z
  .object({
    agent_id: z.string().nullish(),
    input: json.optional(),
    metadata: object.nullish(),
    config: z
      .object({ tags: z.array(z.string()).optional(), recursion_limit: z.int().optional() })
      .catchall(json)
      .nullish(),
    webhook: z
      .url({ protocol: /^https?$/, error: "expected an http or https URL" })
      .max(65_536)
      .nullish(),
    stream_mode: z
      .union([streamMode, z.array(streamMode)], "expected values, custom or a list of them")
      .nullish(),
    on_disconnect: z.enum(["cancel", "continue"]).nullish(),
    multitask_strategy: z.enum(["reject", "rollback", "interrupt", "enqueue"]).nullish(),
    after_seconds: z.int().min(0).nullish(),
    on_completion: z.enum(["delete", "keep"]).nullish(),
    if_not_exists: z.enum(["create", "reject"]).nullish(),
    stream_subgraphs: z.boolean().nullish(),
  })
  .catchall(json);
export type Creation = z.infer<typeof creationSchema>;

export const runSchema = z.object({
  run_id: z.string().min(1),
  status: runStatus,
  updated_at: z.string().nullish(),
});

const result = { values: json.optional(), messages: z.array(object).nullish() };

export type Result = { values?: Json; messages?: JsonObject[] | null };

/** What a wait gives, or the data of an event. A stream calls its result `values`. */
export const outputSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("result"), ...result }).catchall(json),
  z.object({ type: z.literal("values"), ...result }).catchall(json),
  z.object({ type: z.literal("custom"), update: object }).catchall(json),
  z.object({ type: z.literal("interrupt"), interrupt: json }).catchall(json),
  z.object({ type: z.literal("error"), description: z.string() }).catchall(json),
]);
export type RunOutput = z.infer<typeof outputSchema>;

export const waitSchema = z.object({ run: runSchema.nullish(), output: outputSchema.nullish() });

const metadataSchema = z.object({
  ref: z.object({ name: z.string(), version: z.string().optional() }),
  description: z.string().nullish(),
});

export const agentsSchema = z.array(z.object({ agent_id: z.string(), metadata: metadataSchema }));

export const descriptorSchema = z.object({
  metadata: metadataSchema,
  specs: z.object({
    capabilities: z.object({
      threads: z.boolean().nullish(),
      streaming: z
        .object({ values: z.boolean().nullish(), custom: z.boolean().nullish() })
        .nullish(),
    }),
    input: object,
    output: object,
    config: object.nullish(),
    interrupts: z.array(z.object({ interrupt_type: z.string(), resume_payload: object })).nullish(),
  }),
});
export type Descriptor = z.infer<typeof descriptorSchema>;

export function isSame(a: unknown, b: unknown): boolean {
  return stringifyJson(a) === stringifyJson(b);
}

/** The fields that are set, or nothing if none is. */
export function present(fields: JsonObject): JsonObject | undefined {
  const entries = Object.entries(fields).filter(([, value]) => value != null);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
