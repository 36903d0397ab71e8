import type { JsonObject } from "@proto/core";
import { objectOf, objectsOf, stringOf } from "@proto/core/internal";
import { anyObject, checked, fileFrom, invalid } from "@proto/models/internal";
import { readChat } from "@proto/openai/chat";
import * as z from "zod";

/** A native request as a Chat one. */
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

const addresses = z.array(z.string()).nullish();
const inputSchema = z.object({
  session_id: z.string().max(256).nullish(),
  image_list: addresses,
  file_list: addresses,
  biz_params: anyObject.nullish(),
});
const applicationSchema = z.object({ input: inputSchema });
const inputKeys = new Set(["prompt", "messages", "history", ...Object.keys(inputSchema.shape)]);

export function readApplication(body: JsonObject, stream: boolean) {
  const { input } = checked(applicationSchema, body);
  const { has_thoughts: _thoughts, ...chat } = fromNativeRequest({ ...body, model: "" });
  const { request, losses } = readChat({ ...chat, stream });
  losses.addOthers(objectOf(body.input), inputKeys);
  const { biz_params: data } = input;
  request.turns
    .at(-1)
    ?.parts.push(
      ...(input.image_list ?? []).map((url) => fileFrom(url, "image/*")),
      ...(input.file_list ?? []).map((url) => fileFrom(url, "application/octet-stream")),
      ...(data && Object.keys(data).length > 0 ? [{ type: "data" as const, data }] : []),
    );
  return { request, losses, session: input.session_id };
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
