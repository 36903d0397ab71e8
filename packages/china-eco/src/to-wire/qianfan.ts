import type { JsonObject } from "@proto/core";
import { invalid, newId, numberOf, objectOf, objectsOf, stringOf } from "@proto/models";
import { textIn, type Warn } from "../client/dialects/chat.js";

// Qianfan's legacy chat, to and from Chat Completions.

export const chatPath = "/rpc/2.0/ai_custom/v1/wenxinworkshop/chat/";
export const tokenPath = "/oauth/2.0/token";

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
    content: textIn(message.content, ({ type }) => {
      throw invalid("messages", `The model takes only text, not a part of the type "${type}".`);
    }),
  })) as (JsonObject & { content: string })[];
  const system = all.flatMap(({ role, content }) => (role === "system" ? content : []));
  const temperature = numberOf(rest.temperature);
  const functions = objectsOf(tool_choice === "none" ? [] : tools).map((tool) => {
    const { name, description, parameters } = objectOf(tool.function);
    return { name, description: description || name, parameters };
  });
  return {
    ...Object.fromEntries(
      Object.entries(rest).filter(([key]) => !lost.includes(key) && !inert.includes(key)),
    ),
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

export function fromLegacyRequest(body: JsonObject): JsonObject {
  const { messages, system, functions, max_output_tokens, response_format, user_id, ...rest } =
    body;
  if (!Array.isArray(messages)) throw invalid("messages", "expected a list");
  // A call has no id here. It is answered by the message after it.
  const turns = messages.map(objectOf).map(({ function_call, ...message }, at) => {
    if (message.role === "function")
      return { role: "tool", tool_call_id: `call_${at - 1}`, content: message.content };
    const call = function_call && { id: `call_${at}`, type: "function", function: function_call };
    return { ...message, tool_calls: call ? [call] : undefined };
  });
  return {
    ...rest,
    messages: [...(system ? [{ role: "system", content: system }] : []), ...turns],
    tools: functions && objectsOf(functions).map((held) => ({ type: "function", function: held })),
    parallel_tool_calls: functions ? false : undefined,
    max_tokens: max_output_tokens,
    response_format: response_format && { type: response_format },
    user: user_id,
  };
}

export function fromLegacyChoice(body: JsonObject, isLast: boolean): JsonObject {
  const { name, arguments: text, thoughts } = objectOf(body.function_call);
  const call = {
    index: 0,
    id: newId("call_"),
    type: "function",
    function: { name, arguments: text },
  };
  const given = stringOf(body.finish_reason) || (body.is_truncated ? "length" : "stop");
  const usual = name ? "tool_calls" : ["normal", "function_call"].includes(given) ? "stop" : given;
  return {
    message: {
      role: "assistant",
      content: stringOf(body.result) ?? "",
      reasoning_content: stringOf(thoughts),
      tool_calls: name ? [call] : undefined,
    },
    finish_reason: isLast ? (body.need_clear_history ? "content_filter" : usual) : null,
  };
}
