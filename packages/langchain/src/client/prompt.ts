import type { AIMessageChunk, BaseMessage } from "@langchain/core/messages";
import {
  type Context,
  isJsonObject,
  type ModelRequest,
  type Part,
  type ReasoningPart,
} from "@proto/core";
import { type Block, toContent, toJson, toPlain } from "../from-wire.js";
import type { Kit } from "../library.js";

const format = "langchain";
const aboutReasoning = /reason|think|thought|signature/;

const ofReasoning = (fields: unknown) =>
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
  return { format, issuer, data: toJson({ blocks, fields: Object.fromEntries(fields), metadata }) };
}

export function toMessages(
  kit: Kit,
  { instructions, turns }: ModelRequest,
  issuer: string,
  warn: Context["warn"],
): BaseMessage[] {
  const { AIMessage, HumanMessage, SystemMessage, ToolMessage } = kit.messages;
  // Providers take standard blocks for what they are only from a message that has this mark.
  const fieldsOf = (parts: Part[]) => {
    const content = toContent(parts);
    const response_metadata = { output_version: "v1" as const };
    return typeof content === "string" ? { content } : { content, response_metadata };
  };
  const messages: BaseMessage[] = instructions ? [new SystemMessage(instructions)] : [];
  for (const { role, parts } of turns) {
    const said = parts.filter(({ type }) => type === "text" || type === "data" || type === "file");
    for (const part of parts) {
      if (part.type !== "tool-result") continue;
      const fields = fieldsOf(part.parts.length > 0 ? part.parts : [part]);
      const status = part.isError ? "error" : "success";
      messages.push(new ToolMessage({ ...fields, tool_call_id: part.id, status }));
    }
    if (role === "assistant") {
      const tool_calls = parts
        .filter((part) => part.type === "tool-call")
        .map(({ id, name, arguments: args, unparsed }) => ({
          id,
          name,
          // Providers leave `invalid_tool_calls` out of a request, and then refuse the call's result.
          args: unparsed === undefined ? toPlain(args, warn) : { INVALID_JSON: unparsed },
        }));
      messages.push(
        new AIMessage({ ...withReasoning(toContent(said), parts, issuer), tool_calls }),
      );
    } else if (said.length > 0) {
      const fields = fieldsOf(said);
      messages.push(role === "system" ? new SystemMessage(fields) : new HumanMessage(fields));
    }
  }
  return messages;
}

function withReasoning(content: string | Block[], parts: Part[], issuer: string) {
  const { data } =
    parts
      .map((part) => (part.type === "reasoning" ? part.state : undefined))
      .find((state) => state?.format === format && state.issuer === issuer) ?? {};
  if (!isJsonObject(data) || !Array.isArray(data.blocks)) return { content };
  const blocks = (data.blocks.filter(isJsonObject) as Block[]).filter(({ type }) =>
    aboutReasoning.test(type),
  );
  const said = typeof content === "string" ? [{ type: "text", text: content }] : content;
  return {
    content: blocks.length > 0 ? [...blocks, ...(content ? said : [])] : content,
    additional_kwargs: Object.fromEntries(ofReasoning(data.fields)),
    response_metadata: Object(data.metadata),
  };
}
