import {
  type Context,
  efforts,
  type FilePart,
  type JsonObject,
  type ModelRequest,
  type Usage,
} from "@proto/core";
import { fileFrom, isStrict, numberOf, objectOf, objectSchema, stringOf } from "@proto/models";
import * as z from "zod";

// What Chat Completions and Responses have in common. The first nests what the second has flat.

export type Warn = Context["warn"];
export type NeutralTool = NonNullable<ModelRequest["tools"]>[number];

export const object = z.custom<JsonObject>(
  (value) => objectOf(value) === value,
  "expected an object",
);

export const commonFields = {
  model: z.string(),
  tools: z.array(object).nullish(),
  tool_choice: z
    .union(
      [z.enum(["auto", "none", "required"]), object],
      "expected auto, none, required or an object",
    )
    .nullish(),
  parallel_tool_calls: z.boolean().nullish(),
  temperature: z.number().nullish(),
  top_p: z.number().nullish(),
  prompt_cache_key: z.string().nullish(),
  stream: z.boolean().nullish(),
};

/** Fields that change nothing in the reply. */
export const inert = [
  "user",
  "safety_identifier",
  "metadata",
  "store",
  "stream_options",
  "prompt_cache_options",
  "prompt_cache_retention",
];

export function readCommon(
  given: z.output<z.ZodObject<typeof commonFields>>,
): Partial<ModelRequest> {
  return {
    parallelToolCalls: given.parallel_tool_calls ?? undefined,
    temperature: given.temperature ?? undefined,
    topP: given.top_p ?? undefined,
    cacheKey: given.prompt_cache_key ?? undefined,
    stream: given.stream === true,
  };
}

export function writeCommon(request: ModelRequest, warn: Warn): JsonObject {
  if (request.topK !== undefined) warn({ feature: "top_k", message: 'The model has no "top_k".' });
  return {
    parallel_tool_calls: request.tools && request.parallelToolCalls,
    temperature: request.temperature,
    top_p: request.topP,
    prompt_cache_key: request.cacheKey,
    stream: request.stream !== false,
  };
}

export function readEffort(given: unknown): ModelRequest["reasoning"] {
  const effort = efforts.find((level) => level === given);
  return effort && { effort };
}

export function readFunction(
  name: string,
  { description, parameters, strict }: JsonObject,
): NeutralTool {
  return {
    name,
    description: stringOf(description),
    inputSchema: objectOf(parameters),
    strict: strict === true || undefined,
  };
}

/** Only this vendor has tools that take free text. To others, one is a function of one string. */
export function readCustom(name: string, { description, format }: JsonObject): NeutralTool {
  const { syntax, definition } = objectOf(objectOf(format).grammar ?? format);
  const rule = definition ? `It has to fit this ${syntax} grammar:\n${definition}` : "";
  const input = {
    type: "string",
    description: `The tool's whole input, as plain text. ${rule}`.trim(),
  };
  const inputSchema = {
    type: "object",
    properties: { input },
    required: ["input"],
    additionalProperties: false,
  };
  return { name, description: stringOf(description), inputSchema };
}

/** The free text in a call of such a function. A model may have left the wrapping off. */
export function customInput(call: { text: string; arguments?: JsonObject }): string {
  return stringOf(call.arguments?.input) ?? call.text;
}

export function writeFunction({ name, description, inputSchema, strict }: NeutralTool, warn: Warn) {
  return {
    name,
    description,
    parameters: objectSchema(inputSchema),
    strict: enforced(strict, inputSchema, warn),
  };
}

export function readOutput(
  type: unknown,
  { name, description, schema, strict }: JsonObject,
): ModelRequest["output"] {
  if (type === "json_object") return {};
  if (type !== "json_schema") return undefined;
  return {
    name: stringOf(name),
    description: stringOf(description),
    schema: objectOf(schema),
    strict: strict === true,
  };
}

export function writeSchema(
  { name = "output", description, schema, strict }: NonNullable<ModelRequest["output"]>,
  warn: Warn,
) {
  return { name, description, schema, strict: enforced(strict, schema, warn) };
}

function enforced(strict: boolean | undefined, schema: JsonObject | undefined, warn: Warn) {
  if (!strict || isStrict(schema)) return strict || undefined;
  warn({
    feature: "strict",
    message: "A schema with optional or open properties is sent, but not enforced.",
  });
  return undefined;
}

type UsageKeys = readonly [input: string, output: string, ofInput: string, ofOutput: string];

export function fromUsage(usage: JsonObject, [input, output, ofInput, ofOutput]: UsageKeys): Usage {
  const { cached_tokens, cache_write_tokens } = objectOf(usage[ofInput]);
  return {
    inputTokens: numberOf(usage[input]) ?? 0,
    outputTokens: numberOf(usage[output]) ?? 0,
    cacheReadTokens: numberOf(
      cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens,
    ),
    cacheWriteTokens: numberOf(cache_write_tokens),
    reasoningTokens: numberOf(objectOf(usage[ofOutput]).reasoning_tokens),
  };
}

export function toUsage(usage: Usage, [input, output, ofInput, ofOutput]: UsageKeys): JsonObject {
  return {
    [input]: usage.inputTokens,
    [output]: usage.outputTokens,
    total_tokens: usage.inputTokens + usage.outputTokens,
    [ofInput]: {
      cached_tokens: usage.cacheReadTokens ?? 0,
      cache_write_tokens: usage.cacheWriteTokens ?? 0,
    },
    [ofOutput]: { reasoning_tokens: usage.reasoningTokens ?? 0 },
  };
}

export const chatUsage: UsageKeys = [
  "prompt_tokens",
  "completion_tokens",
  "prompt_tokens_details",
  "completion_tokens_details",
];
export const responsesUsage: UsageKeys = [
  "input_tokens",
  "output_tokens",
  "input_tokens_details",
  "output_tokens_details",
];

/** A file's `file_data`, which is a `data:` URL or bare base64. */
export function fileFromData(data: string, name: string | undefined): FilePart {
  const mediaType = "application/pdf";
  return data.startsWith("data:")
    ? fileFrom(data, mediaType, name)
    : { type: "file", name, mediaType, bytes: data };
}
