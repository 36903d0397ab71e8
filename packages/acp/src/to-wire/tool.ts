import type { Context, JsonObject, ToolActivity } from "@proto/core";
import { kept } from "../native.js";
import { toolKinds } from "../wire.js";
import { toBlock } from "./content.js";

export function toToolCall(activity: ToolActivity, warn: Context["warn"]): JsonObject {
  const { id, title, kind, status, input, output } = activity;
  return {
    toolCallId: id,
    title,
    kind: kind === undefined || toolKinds.includes(kind) ? kind : "other",
    status: status === "running" ? "in_progress" : status,
    rawInput: input,
    content: output?.map(
      (part) => kept(part).$toolContent ?? { type: "content", content: toBlock(part, warn) },
    ),
    ...kept(activity),
  };
}
