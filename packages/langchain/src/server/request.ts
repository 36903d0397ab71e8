import type {
  BaseChatModelCallOptions,
  BindToolsInput,
} from "@langchain/core/language_models/chat_models";
import type { BaseMessage } from "@langchain/core/messages";
import {
  type Context,
  type JsonObject,
  type ModelRequest,
  type Part,
  ProtoError,
  type Turn,
  textOf,
} from "@proto/core";
import { partsOf } from "../from-wire.js";
import type { Kit } from "../library.js";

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
  kit: Kit,
  messages: BaseMessage[],
  options: ChatCallOptions,
  warn: Context["warn"],
): ModelRequest {
  const { maxTokens, temperature, topP, topK, reasoning, cacheKey, stop } = options;
  const { response_format: format, tool_choice: choice } = options;
  const turns = toTurns(kit, messages, warn);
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
    tools: options.tools?.map((tool) => toTool(kit, tool)),
    toolChoice: choice === undefined ? undefined : toToolChoice(choice),
    parallelToolCalls: options.parallel_tool_calls,
    output: format?.type.startsWith("json") ? (format.json_schema ?? {}) : options.output,
  };
}

function toTurns(kit: Kit, messages: BaseMessage[], warn: Context["warn"]): Turn[] {
  const { AIMessage, ToolMessage } = kit.messages;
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

function toTool(kit: Kit, tool: BindToolsInput): NonNullable<ModelRequest["tools"]>[number] {
  const { function: definition } = kit.functionCalling.convertToOpenAITool(tool);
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
