import { type JsonObject, stringifyJson } from "@proto/core";
import { numberOf, objectOf, objectsOf, omit } from "@proto/core/internal";
import type { Warn } from "@proto/models";
import { invalid, newId } from "@proto/models/internal";
import { finishReason } from "@proto/openai/chat";
import { toLegacyError } from "../errors.js";
import { onlyText } from "./content.js";
import { PieceWriter } from "./reply.js";

const lost = ["reasoning_effort", "frequency_penalty", "presence_penalty", "seed", "logprobs"];
const inert = ["model", "stream_options", "parallel_tool_calls", "prompt_cache_key", "store"];

export function toLegacyRequest(chat: JsonObject, warn: Warn): JsonObject {
  const { messages, tools, tool_choice, max_tokens, response_format, stop, user, ...rest } = chat;
  const lose = (feature: string, how = "is left out") =>
    warn({ feature, message: `"${feature}" ${how}: Qianfan's legacy API has no such thing.` });
  for (const key of lost) if (rest[key] != null) lose(key);
  if (tool_choice === "required") lose("tool_choice");
  const { type: format } = objectOf(response_format);
  if (format === "json_schema") lose("response_format", "became any JSON object");

  const all = objectsOf(messages).map((message) => ({
    ...message,
    content: onlyText(message.content),
  })) as (JsonObject & { content: string })[];
  const system = all.flatMap(({ role, content }) => (role === "system" ? content : []));
  const temperature = numberOf(rest.temperature);
  const functions = objectsOf(tool_choice === "none" ? [] : tools).map((tool) => {
    const { name, description, parameters } = objectOf(tool.function);
    return { name, description: description || name, parameters };
  });
  return {
    ...omit(rest, ...lost, ...inert),
    messages: alternating(all.filter(({ role }) => role !== "system")),
    system: system.join("\n\n") || rest.system,
    functions: functions.length > 0 ? functions : undefined,
    tool_choice: typeof tool_choice === "object" ? tool_choice : undefined,
    temperature: temperature === undefined ? undefined : Math.min(Math.max(temperature, 0.01), 1),
    max_output_tokens: max_tokens ?? rest.max_output_tokens,
    response_format: format && format !== "text" ? "json_object" : undefined,
    stop: stop == null ? undefined : [stop].flat(),
    user_id: user ?? rest.user_id,
  };
}

/** The API takes turns that alternate, from the user's to the user's, with one call in each. */
function alternating(messages: JsonObject[]): JsonObject[] {
  const turns: JsonObject[] = [];
  const add = (turn: JsonObject) => {
    const last = turns.at(-1);
    const isModel = turn.role === "assistant";
    if (last && last.role === turn.role && turn.role !== "function" && !last.function_call) {
      const content = [last.content, turn.content].filter(Boolean).join("\n\n");
      Object.assign(last, turn, { content: content || null });
      return;
    }
    if (isModel === (turns.length % 2 === 0))
      turns.push({ role: isModel ? "user" : "assistant", content: "…" });
    turns.push(turn);
  };
  let open: JsonObject[] = [];
  for (const { role, content, tool_calls, tool_call_id } of messages) {
    if (role !== "tool") {
      open = objectsOf(tool_calls);
      if (content || open.length === 0) add({ role, content: content || "…" });
      continue;
    }
    const call = open.find(({ id }) => id === tool_call_id);
    if (!call) throw invalid("messages", `No call has the id "${tool_call_id}".`);
    open = open.filter((one) => one !== call);
    add({ role: "assistant", content: null, function_call: call.function });
    add({ role: "function", name: objectOf(call.function).name, content: content || "{}" });
  }
  if (turns.length % 2 === 0) throw invalid("messages", "The last turn must be the user's.");
  return turns;
}

const reasons: Record<string, string> = { stop: "normal", tool_calls: "function_call" };

export function legacyWriter(warn?: Warn): PieceWriter {
  const head = {
    id: newId("as-"),
    object: "chat.completion",
    created: Math.floor(Date.now() / 1000),
  };
  const frame = (body: JsonObject) => `data: ${stringifyJson(body)}\n\n`;
  return new PieceWriter({
    frame,
    fail: (error) => frame(toLegacyError(error)),
    body({ text, calls: [call, other] }, end, sentence_id) {
      if (other) warn?.({ feature: "tool_calls", message: "Only a reply's first call is given." });
      const finish = end && finishReason(end.ending);
      const { inputTokens = 0, outputTokens = 0 } = end?.usage ?? {};
      return {
        ...head,
        sentence_id,
        result: text,
        is_end: end !== undefined,
        is_truncated: finish === "length",
        need_clear_history: finish === "content_filter",
        finish_reason: finish && (reasons[finish] ?? finish),
        function_call: call && { name: call.name, arguments: call.arguments },
        usage: {
          prompt_tokens: inputTokens,
          completion_tokens: outputTokens,
          total_tokens: inputTokens + outputTokens,
        },
      };
    },
  });
}
