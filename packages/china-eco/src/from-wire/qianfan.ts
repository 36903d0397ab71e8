// Qianfan's legacy chat, as Chat Completions.

import type { JsonObject } from "@proto/core";
import { objectOf, objectsOf, stringOf } from "@proto/core/internal";
import { invalid, newId } from "@proto/models/internal";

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
    tools: functions && objectsOf(functions).map((one) => ({ type: "function", function: one })),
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
