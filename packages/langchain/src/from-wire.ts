// LangChain's messages and call options, as parts and model requests.
import type {
  BaseChatModelCallOptions,
  BindToolsInput,
} from "@langchain/core/language_models/chat_models";
import type { AIMessageChunk, BaseMessage, ContentBlock } from "@langchain/core/messages";
import {
  type Context,
  type FilePart,
  isJsonObject,
  type Json,
  type JsonObject,
  type ModelRequest,
  type Part,
  ProtoError,
  parseJson,
  type ReasoningPart,
  stringifyJson,
  type Turn,
  textOf,
} from "@proto/core";
import type { LangChain } from "./library.js";

export type Block = ContentBlock;
export type Warn = Context["warn"];

/** What a message says, without its tool calls. */
export function partsOf(message: BaseMessage, warn: Warn): Part[] {
  const parts: Part[] = [];
  for (const part of message.contentBlocks.flatMap((block) => fromBlock(block as Block, warn))) {
    const last = parts.at(-1);
    // A piece with state ends the reasoning before it.
    if (part.type === "reasoning" && part.state && last?.type === "reasoning" && !last.state)
      parts[parts.length - 1] = { ...part, text: last.text + part.text };
    else parts.push(part);
  }
  return parts;
}

function fromBlock(block: Block, warn: Warn): Part[] {
  const text = (key: string) => (typeof block[key] === "string" ? block[key] : undefined);
  switch (block.type) {
    case "text":
    case "text-plain":
      if (block.data !== undefined || block.url !== undefined) return [fromFile(block)];
      return text("text") ? [{ type: "text", text: text("text") ?? "" }] : [];
    case "reasoning": {
      const stored = text("protoState");
      const state = stored ? { state: parseJson(stored) as ReasoningPart["state"] } : undefined;
      return [{ type: "reasoning", text: text("reasoning") ?? "", ...state }];
    }
    case "image":
    case "audio":
    case "video":
    case "file":
      if (block.data !== undefined || block.url !== undefined) return [fromFile(block)];
      break;
    case "non_standard":
      // A signature, or redacted reasoning: nothing that could be shown.
      if (isJsonObject(block.value) && /thinking/.test(`${block.value.type}`)) return [];
      break;
    case "tool_call":
    case "tool_call_chunk":
    case "invalid_tool_call":
    case "tool_use":
    case "input_json_delta":
      return [];
  }
  warn({ feature: "content", message: `A LangChain block of type "${block.type}" was left out.` });
  return [];
}

function fromFile({ data, url, mimeType, metadata }: Block): FilePart {
  const name = isJsonObject(metadata) ? metadata.filename : undefined;
  return {
    type: "file",
    ...(typeof name === "string" && { name }),
    ...(typeof mimeType === "string" && { mediaType: mimeType }),
    ...(typeof url === "string" && { uri: url }),
    ...(typeof data === "string" && { bytes: data }),
    ...(data instanceof Uint8Array && { bytes: Buffer.from(data).toString("base64") }),
  };
}

/** Any value of LangChain's as text. */
export function toText(value: unknown): string {
  return typeof value === "string" ? value : stringifyJson(value ?? null);
}

/** Any value of LangChain's as JSON. */
export function toJson(value: unknown): Json {
  return parseJson(stringifyJson(value ?? null));
}

export const reasoningFormat = "langchain";
export const aboutReasoning = /reason|think|thought|signature/;

export const ofReasoning = (fields: unknown) =>
  Object.entries(Object(fields)).filter(([key]) => aboutReasoning.test(key));

/** The reasoning of a reply as its provider wrote it, which that wants back with the tools' results. */
export function reasoningState(reply: AIMessageChunk, issuer: string): ReasoningPart["state"] {
  const { content, additional_kwargs, response_metadata } = reply;
  const blocks = Array.isArray(content)
    ? content.filter(({ type }) => aboutReasoning.test(type))
    : [];
  const fields = ofReasoning(additional_kwargs);
  if (blocks.length === 0 && fields.length === 0) return undefined;
  const { model_provider, output_version } = response_metadata;
  const metadata = { model_provider, output_version };
  return {
    format: reasoningFormat,
    issuer,
    data: toJson({ blocks, fields: Object.fromEntries(fields), metadata }),
  };
}

export type ChatSettings = Pick<
  ModelRequest,
  "maxTokens" | "temperature" | "topP" | "topK" | "reasoning" | "cacheKey" | "output"
>;

export interface ChatCallOptions extends BaseChatModelCallOptions, ChatSettings {
  tools?: BindToolsInput[];
  parallel_tool_calls?: boolean;
  /** As OpenAI's API has it, which is how `createAgent` asks for a provider's structured output. */
  response_format?: { type: string; json_schema?: ModelRequest["output"] };
}

export function toRequest(
  lc: LangChain,
  messages: BaseMessage[],
  options: ChatCallOptions,
  warn: Warn,
): ModelRequest {
  const { maxTokens, temperature, topP, topK, reasoning, cacheKey, stop } = options;
  const { response_format: format, tool_choice: choice } = options;
  const turns = toTurns(lc, messages, warn);
  const system = turns[0]?.role === "system" ? turns.shift() : undefined;
  return {
    maxTokens,
    temperature,
    topP,
    topK,
    reasoning,
    cacheKey,
    stop,
    turns,
    instructions: system && textOf(system.parts),
    tools: options.tools?.map((tool) => toTool(lc, tool)),
    toolChoice: choice === undefined ? undefined : toToolChoice(choice),
    parallelToolCalls: options.parallel_tool_calls,
    output: format?.type.startsWith("json") ? (format.json_schema ?? {}) : options.output,
  };
}

function toTurns(lc: LangChain, messages: BaseMessage[], warn: Warn): Turn[] {
  const { AIMessage, ToolMessage } = lc.messages;
  const turns: Turn[] = [];
  for (const message of messages) {
    const parts = partsOf(message, warn);
    const last = turns.at(-1);
    if (ToolMessage.isInstance(message)) {
      const isError = message.status === "error" || undefined;
      const result: Part = { type: "tool-result", id: message.tool_call_id, parts, isError };
      if (last?.parts[0]?.type === "tool-result") last.parts.push(result);
      else turns.push({ role: "user", parts: [result] });
    } else if (AIMessage.isInstance(message)) {
      for (const { id = "", name, args } of message.tool_calls ?? [])
        parts.push({ type: "tool-call", id, name, arguments: args });
      // A broken call that nothing answered would have the whole history refused.
      for (const { id, name = "", args: unparsed = "" } of message.invalid_tool_calls ?? []) {
        if (id && messages.some((one) => ToolMessage.isInstance(one) && one.tool_call_id === id))
          parts.push({ type: "tool-call", id, name, arguments: {}, unparsed });
      }
      if (parts.length > 0) turns.push({ role: "assistant", parts });
    } else turns.push({ role: message.type === "system" ? "system" : "user", parts });
  }
  return turns;
}

function toTool(lc: LangChain, tool: BindToolsInput): NonNullable<ModelRequest["tools"]>[number] {
  const { function: definition } = lc.functionCalling.convertToOpenAITool(tool);
  if (!definition) {
    const message = "Only LangChain's tools and function definitions can be bound to this model.";
    throw new ProtoError("unsupported", message);
  }
  const { name, description, parameters = { type: "object" } } = definition;
  const strict = ("strict" in definition && definition.strict === true) || undefined;
  return { name, description, inputSchema: parameters as JsonObject, strict };
}

function toToolChoice(choice: NonNullable<ChatCallOptions["tool_choice"]>) {
  if (typeof choice !== "string") return { name: `${choice.function?.name ?? choice.name}` };
  if (choice === "auto" || choice === "none") return choice;
  return choice === "any" || choice === "required" ? "required" : { name: choice };
}
