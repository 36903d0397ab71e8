import { randomUUID } from "node:crypto";
import { type Json, type JsonObject, type Message, stringifyJson } from "@proto/core";
import { objectOf, objectsOf, stringOf } from "@proto/core/internal";
import type { Warn } from "@proto/models";
import { asText, invalid, textIn, urlOf } from "@proto/models/internal";
import { finishReason } from "@proto/openai/chat";
import { toNativeError } from "../errors.js";
import { onlyText } from "./content.js";
import { type Envelope, PieceWriter } from "./reply.js";

export function toNativeRequest(chat: JsonObject, multimodal: boolean): JsonObject {
  const { model, messages, stream, stream_options: _options, ...parameters } = chat;
  const content = (given: Json | undefined) => {
    if (multimodal) return stringOf(given) ? [{ text: given }] : objectsOf(given).map(toNativePart);
    return onlyText(given);
  };
  return {
    model,
    input: {
      messages: objectsOf(messages).map((one) => ({ ...one, content: content(one.content) })),
    },
    // Without `incremental_output`, each frame repeats all the text before it.
    parameters: {
      ...parameters,
      result_format: "message",
      incremental_output: stream || undefined,
    },
  };
}

function toNativePart({ type, ...part }: JsonObject): JsonObject {
  const inner = objectOf(part[`${type}`]);
  if (type === "image_url") return { image: stringOf(part.image_url) ?? inner.url };
  if (type === "video_url") return { video: inner.url };
  if (type === "input_audio") return { audio: `data:audio/${inner.format};base64,${inner.data}` };
  if (type === "text" || type === "video") return part;
  throw invalid("messages", `The model takes no part of the type "${type}".`);
}

/** An application fetches a file from its address. Only a picture may come as its bytes. */
export function toApplicationInput({ parts }: Message, warn: Warn): JsonObject {
  const said: string[] = [];
  const images: string[] = [];
  const files: string[] = [];
  if (parts.some(({ type }) => type === "data"))
    warn({ feature: "data", message: "An application is given data as JSON text." });
  for (const part of parts) {
    const file = part.type === "file" && textIn(part) === undefined ? part : undefined;
    const image = file?.mediaType?.startsWith("image/") && urlOf(file);
    if (image) images.push(image);
    else if (file?.uri && /^https?:/i.test(file.uri)) files.push(file.uri);
    else said.push(asText(part, warn));
  }
  return {
    prompt: said.join("\n"),
    ...(images.length > 0 && { image_list: images }),
    ...(files.length > 0 && { file_list: files }),
  };
}

/** The official SDK finds an error only without a space after the colon, and its status in `status:`. */
function nativeWriter(isIncremental: boolean, fields: Envelope["body"]): PieceWriter {
  const request_id = randomUUID();
  return new PieceWriter({
    isCumulative: !isIncremental,
    body: (...given) => ({ ...fields(...given), request_id }),
    frame: (body, number) =>
      `id:${number + 1}\nevent:result\n:HTTP_STATUS/200\ndata:${stringifyJson(body)}\n\n`,
    fail(error, number) {
      const { status, body } = toNativeError(error, request_id);
      return `id:${number + 1}\nevent:error\n:HTTP_STATUS/${status}\nstatus:${status}\ndata:${stringifyJson(body)}\n\n`;
    },
  });
}

type Form = "text" | "message" | "multimodal";

export function generationWriter(form: Form, isIncremental = false): PieceWriter {
  return nativeWriter(isIncremental, ({ text, reasoning, calls }, end) => {
    const finish_reason = end ? finishReason(end.ending) : "null";
    const { inputTokens = 0, outputTokens = 0 } = end?.usage ?? {};
    const { cacheReadTokens, reasoningTokens } = end?.usage ?? {};
    const usage = {
      input_tokens: inputTokens,
      output_tokens: outputTokens,
      total_tokens: inputTokens + outputTokens,
      prompt_tokens_details: cacheReadTokens ? { cached_tokens: cacheReadTokens } : undefined,
      output_tokens_details: reasoningTokens ? { reasoning_tokens: reasoningTokens } : undefined,
    };
    if (form === "text") return { output: { text, finish_reason }, usage };
    const tool_calls = calls.map(({ index, id, ...called }) => ({
      index,
      id,
      type: "function",
      function: called,
    }));
    const message = {
      role: "assistant",
      content: form === "message" ? text : text ? [{ text }] : [],
      reasoning_content: reasoning,
      tool_calls: calls.length > 0 ? tool_calls : undefined,
    };
    return { output: { choices: [{ index: 0, finish_reason, message }] }, usage };
  });
}

export function applicationWriter(
  name: string,
  session_id: string | undefined,
  { incremental_output, has_thoughts }: JsonObject,
): PieceWriter {
  return nativeWriter(incremental_output === true, ({ text, reasoning }, end) => {
    const thought = { action_type: "reasoning", thought: reasoning, response: reasoning };
    const { inputTokens: input_tokens, outputTokens: output_tokens } = end?.usage ?? {};
    return {
      output: {
        text,
        session_id,
        finish_reason: end ? finishReason(end.ending) : "null",
        thoughts: has_thoughts && reasoning ? [thought] : undefined,
      },
      usage: { models: input_tokens ? [{ model_id: name, input_tokens, output_tokens }] : [] },
    };
  });
}
