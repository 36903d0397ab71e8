import type { FilePart, JsonObject, ModelRequest, Part, Turn } from "@proto/core";
import { objectOf, objectsOf, omit, stringOf } from "@proto/core/internal";
import type { Target, Warn } from "@proto/models";
import {
  argumentsOf,
  asText,
  callFrom,
  effortOf,
  partsOfResult,
  textIn,
  urlOf,
} from "@proto/models/internal";
import { extrasOf, reasoningText, sealedIn, withReasoning } from "../reasoning.js";
import { chat } from "../wire.js";
import { writeCommon, writeFunction, writeSchema } from "./common.js";

const maxStops = 4;

export function writeChat(request: ModelRequest, maxTokensField: string, warn: Warn): JsonObject {
  const { instructions, tools, toolChoice, output, stop = [] } = request;
  if (stop.length > maxStops)
    warn({ feature: "stop", message: `The model takes only ${maxStops} stop strings.` });
  return {
    messages: [
      ...(instructions ? [{ role: "system", content: instructions }] : []),
      ...request.turns.flatMap((turn) => toMessages(turn, warn)),
    ],
    tools: tools?.map((tool) => ({ type: "function", function: writeFunction(tool, warn) })),
    tool_choice:
      tools &&
      (typeof toolChoice === "object" ? { type: "function", function: toolChoice } : toolChoice),
    [maxTokensField]: request.maxTokens,
    stop: stop.length > 0 ? stop.slice(0, maxStops) : undefined,
    response_format:
      output &&
      (output.schema
        ? { type: "json_schema", json_schema: writeSchema(output, warn) }
        : { type: "json_object" }),
    reasoning_effort: effortOf(request),
    ...writeCommon(request, warn),
    stream_options: request.stream === false ? undefined : { include_usage: true },
  };
}

function toMessages({ role, parts }: Turn, warn: Warn): JsonObject[] {
  const textOf = (some: Part[], gap = "\n") => some.map((part) => asText(part, warn)).join(gap);
  if (role === "system") return [{ role, content: textOf(parts) }];
  if (role === "assistant") {
    const calls = parts.filter((part) => part.type === "tool-call");
    const content = textOf(
      parts.filter(({ type }) => type !== "tool-call" && type !== "reasoning"),
      "",
    );
    const tool_calls = calls.map((call) => ({
      id: call.id,
      type: "function",
      function: { name: call.name, arguments: argumentsOf(call) },
    }));
    const message =
      calls.length > 0 ? { role, content: content || null, tool_calls } : { role, content };
    return [
      withReasoning(
        message,
        parts.filter((part) => part.type === "reasoning"),
      ),
    ];
  }

  // A tool's message is text alone. Its files go in a message of the user's, after all of those.
  const moved: Part[] = [];
  const results = parts
    .filter((part) => part.type === "tool-result")
    .map((result) => {
      const all = partsOfResult(result, true);
      const isMoved = (part: Part) => part.type === "file" && toFile(part);
      const files = all.filter(isMoved);
      if (files.length > 0)
        moved.push({ type: "text", text: `From the call ${result.id}:` }, ...files);
      const said = textOf(all.filter((part) => !isMoved(part)));
      return {
        role: "tool",
        tool_call_id: result.id,
        content: said || (files.length > 0 ? "The result is attached below." : ""),
      };
    });
  const rest = [...moved, ...parts.filter(({ type }) => type !== "tool-result")];
  if (rest.length === 0 && results.length > 0) return results;
  const content = rest.map(
    (part) => (part.type === "file" && toFile(part)) || { type: "text", text: asText(part, warn) },
  );
  // Many servers take a list of parts only from a model that has vision.
  const isText = content.every(({ type }) => type === "text");
  return [
    ...results,
    { role, content: isText ? content.map(({ text }) => text).join("\n") : content },
  ];
}

function toFile(file: FilePart): JsonObject | undefined {
  const { mediaType = "", bytes, name = "document.pdf" } = file;
  const url = urlOf(file);
  if (url === undefined || textIn(file) !== undefined) return undefined;
  if (mediaType.startsWith("image/")) return { type: "image_url", image_url: { url } };
  if (bytes === undefined) return undefined;
  if (mediaType === "application/pdf")
    return { type: "file", file: { filename: name, file_data: url } };
  const audio = /^audio\/(?:x-)?(wav|mp3|mpeg)$/.exec(mediaType)?.[1]?.replace("mpeg", "mp3");
  return audio ? { type: "input_audio", input_audio: { data: bytes, format: audio } } : undefined;
}

export function adaptChat(body: JsonObject, target: Target, maxTokensField?: string): JsonObject {
  const { ids } = target;
  const messages = objectsOf(body.messages).map((given) => {
    if (given.role === "tool")
      return { ...given, tool_call_id: ids.result(`${given.tool_call_id}`) };
    if (given.role !== "assistant") return given;
    const message = withOwnReasoning(given, target);
    if (!Array.isArray(message.tool_calls)) return message;
    return {
      ...message,
      tool_calls: objectsOf(message.tool_calls).map((call) => ({
        ...call,
        id: ids.call(`${call.id}`),
      })),
    };
  });
  if (!maxTokensField) return { ...body, messages };
  const { max_completion_tokens, max_tokens, ...rest } = body;
  return { ...rest, messages, [maxTokensField]: max_completion_tokens ?? max_tokens };
}

function withOwnReasoning(given: JsonObject, { owns, recall }: Target): JsonObject {
  const sealed = sealedIn(given);
  let message = given;
  if (sealed.length > 0) {
    const bare = omit(given, "reasoning_details", "reasoning_content", "reasoning");
    const own = sealed.filter(({ state }) => state && owns(state));
    if (own.length > 0) return withReasoning(bare, own);
    message = bare;
  } else if (!owns({ format: chat })) {
    const plain = (call: JsonObject) => omit(call, ...Object.keys(extrasOf(call)));
    const bare = omit(given, "reasoning_details", "extra_content", "provider_specific_fields");
    message = given.tool_calls
      ? { ...bare, tool_calls: objectsOf(given.tool_calls).map(plain) }
      : bare;
  }

  // Clients drop the reasoning, or, as they gather a stream, keep only its last piece.
  const [call] = objectsOf(message.tool_calls);
  const { name, arguments: text } = objectOf(call?.function);
  const recalled = call && recall(callFrom(`${call.id}`, `${name}`, stringOf(text) ?? ""));
  const whole = recalled?.map((part) => part.text).join("");
  return recalled && whole?.endsWith(reasoningText(message) ?? "")
    ? withReasoning(message, recalled)
    : message;
}
