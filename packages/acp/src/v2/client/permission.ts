import { type JsonObject, stringifyJson } from "@proto/core";
import { objectOf, objectsOf, stringOf } from "@proto/core/internal";
import { optionKinds } from "../../wire.js";
import { oneOf, textBlock, verbatim } from "../fields.js";
import type { ToolCalls } from "./tools.js";

/** v1 asks only about tool calls, and shows their title, so that is where the question goes. */
export function toV1Permission(params: JsonObject, tools: ToolCalls): JsonObject {
  const { title, description, subject, options, ...rest } = params;
  const { content, ...call } = toCall(objectOf(subject), tools);
  const reason = stringOf(description);
  const shown = [
    ...objectsOf(content),
    ...(reason ? [{ type: "content", content: textBlock(reason) }] : []),
  ];
  return {
    ...rest,
    toolCall: { ...call, title, content: shown.length > 0 ? shown : undefined, $v2: undefined },
    // An option of a kind that we do not know may allow anything, for any time.
    options:
      options &&
      objectsOf(options).map((o) => ({ ...o, kind: oneOf(o.kind, optionKinds) ?? "allow_always" })),
    $v2: { title, description, subject, options },
  };
}

function toCall(subject: JsonObject, tools: ToolCalls): JsonObject {
  const { type, toolCall, command, cwd } = subject;
  if (type === "tool_call") {
    const { sessionUpdate, capabilities, ...call } = tools.patch(objectOf(toolCall));
    return { ...call, ...tools.known(call.toolCallId) };
  }
  const toolCallId = stringOf(subject.toolCallId) ?? crypto.randomUUID();
  if (type === "command") {
    const content = [verbatim(stringOf(command) ?? "")];
    return { toolCallId, kind: "execute", rawInput: { command, cwd }, content };
  }
  const content = type === undefined ? [] : [verbatim(stringifyJson(subject), "json")];
  return { toolCallId, kind: "other", content };
}
