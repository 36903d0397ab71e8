import type { Json, JsonObject } from "@proto/core";
import { invalid, objectOf, objectsOf, stringOf } from "@proto/models";
import { chatError, textIn } from "../client/dialects/chat.js";

// DashScope's native generation is Chat Completions in another envelope. These convert the two.

export const textPath = "/services/aigc/text-generation/generation";
export const multimodalPath = "/services/aigc/multimodal-generation/generation";
export const streamHeaders = { "x-dashscope-sse": "enable", accept: "text/event-stream" };

export function isMultimodal({ model, messages }: JsonObject): boolean {
  return (
    /(^|-)(vl|qvq|omni|audio)(-|$)/i.test(`${model}`) ||
    objectsOf(messages).some(({ content }) =>
      objectsOf(content).some(({ type }) => type !== "text"),
    )
  );
}

export function toNativeRequest(chat: JsonObject, multimodal: boolean): JsonObject {
  const { model, messages, stream, stream_options: _options, ...parameters } = chat;
  const content = (given: Json | undefined) => {
    if (multimodal) return stringOf(given) ? [{ text: given }] : objectsOf(given).map(toNativePart);
    return textIn(given, ({ type }) => {
      throw invalid("messages", `The model takes only text, not a part of the type "${type}".`);
    });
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
  const held = objectOf(part[`${type}`]);
  if (type === "image_url") return { image: stringOf(part.image_url) ?? held.url };
  if (type === "video_url") return { video: held.url };
  if (type === "input_audio") return { audio: `data:audio/${held.format};base64,${held.data}` };
  if (type === "text" || type === "video") return part;
  throw invalid("messages", `The model takes no part of the type "${type}".`);
}

export function fromNativeRequest({ model, input, parameters }: JsonObject): JsonObject {
  const { messages, prompt, history } = objectOf(input);
  if (messages != null && !Array.isArray(messages))
    throw invalid("input.messages", "expected a list");
  const all: JsonObject[] = [
    ...objectsOf(history).flatMap(({ user, bot }) => [
      { role: "user", content: user },
      { role: "assistant", content: bot },
    ]),
    ...(messages ?? []).map(objectOf),
    ...(prompt ? [{ role: "user", content: prompt }] : []),
  ];
  if (all.length === 0) throw invalid("input", 'expected "messages" or a "prompt"');
  const {
    result_format: _format,
    incremental_output: _incremental,
    enable_thinking: thinks,
    thinking_budget: budget,
    ...rest
  } = objectOf(parameters);
  const asked = thinks && (budget ? { max_tokens: budget } : { effort: "medium" });
  return {
    ...rest,
    model,
    reasoning: thinks === false ? { effort: "none" } : asked,
    messages: all.map(({ content, ...message }) => ({
      ...message,
      content: Array.isArray(content)
        ? content.map(objectOf).flatMap(fromNativePart)
        : message.tool_calls && !content
          ? null
          : content,
    })),
  };
}

/** One native part may hold several things. */
function fromNativePart({ cache_control, ...part }: JsonObject): JsonObject[] {
  if (part.type) return [{ ...part, cache_control }];
  const [, format, data] = /^data:audio\/(\w+);base64,(.*)/s.exec(`${part.audio}`) ?? [];
  const parts = [
    part.image && { type: "image_url", image_url: { url: part.image } },
    part.audio &&
      (data ? { type: "input_audio", input_audio: { format, data } } : { type: "audio" }),
    part.video && { type: "video" },
    part.text !== undefined && { type: "text", text: part.text, cache_control },
  ];
  return objectsOf(parts);
}

/** The reason in a frame that is not the last is the word "null". */
export function finishOf({ finish_reason }: JsonObject): string | null {
  return (finish_reason !== "null" && stringOf(finish_reason)) || null;
}

export function fromNativeChoices(body: JsonObject): JsonObject[] {
  const output = objectOf(body.output);
  const choices = output.choices ?? [
    { ...output, text: undefined, message: { content: output.text } },
  ];
  return objectsOf(body.output && choices).map((choice) => {
    const { content, ...message } = objectOf(choice.message);
    const text =
      stringOf(content) ??
      objectsOf(content)
        .map((part) => part.text ?? "")
        .join("");
    return {
      ...choice,
      finish_reason: finishOf(choice),
      message: { ...message, role: "assistant", content: text },
    };
  });
}

export function fromNativeUsage(usage: JsonObject): JsonObject {
  const input = Number(usage.input_tokens ?? 0);
  const output = Number(usage.output_tokens ?? 0);
  return {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: usage.prompt_tokens_details,
    completion_tokens_details: usage.output_tokens_details,
  };
}

const statuses: [RegExp, number][] = [
  [/^Arrearage|FreeTierOnly/, 402],
  [/^Throttling|^limit_/, 429],
  [/^InvalidApiKey/, 401],
  [/AccessDenied/, 403],
  [/NotFound/, 404],
  [/^Invalid|^BadRequest|^DataInspection/, 400],
];

/** The status that goes with an error's code, which a stream gives only in a comment. */
export function statusOf(code: unknown): number {
  return statuses.find(([form]) => form.test(`${code}`))?.[1] ?? 500;
}

/** Bailian gives an unpaid bill and an overlong prompt the status of any other bad request. */
export function kindOf({ code, message }: JsonObject): string | undefined {
  if (/range of input length/i.test(`${message}`)) return "context_length_exceeded";
  return statusOf(code) === 402 ? "insufficient_quota" : undefined;
}

export function fromNativeError(error: JsonObject): JsonObject {
  return chatError(statusOf(error.code), kindOf(error) ?? `${error.code}`, error.message);
}
