import { type JsonObject, type Part, stringifyJson, type ToolActivity } from "@proto/core";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { keep } from "../native.js";
import { type ToolCall, toolBlock, toolDiff, toolKinds } from "../wire.js";
import { fromBlock } from "./content.js";

const statuses = new Map<string | undefined, ToolActivity["status"]>([
  ["pending", "pending"],
  ["in_progress", "running"],
  ["completed", "completed"],
  ["failed", "failed"],
]);

/** Comparing takes time that grows with the square of the changed lines. */
export const maxChangedLines = 1000;

export function fromToolCall(call: ToolCall): ToolActivity {
  const { toolCallId: id, title, kind, status, rawInput: input, content, ...rest } = call;
  return {
    id,
    title,
    kind,
    status: statuses.get(status),
    input,
    output: content?.map(fromToolContent),
    ...keep({
      ...rest,
      kind: kind === undefined || toolKinds.includes(kind) ? undefined : kind,
      status: statuses.has(status) ? undefined : status,
    }),
  };
}

/** What is no plain content block becomes text that a person can read, with the original beside it. */
function fromToolContent(item: JsonObject): Part {
  const block = item.type === "content" ? toolBlock.safeParse(item).data : undefined;
  if (block) return fromBlock(block.content);
  const diff = toolDiff.safeParse(item).data;
  const text = diff ? renderDiff(diff.path, diff.oldText, diff.newText) : stringifyJson(item);
  return { type: "text", text, ...keep({ $toolContent: item }) };
}

function renderDiff(path: string, before: string | undefined, after: string): string {
  const from = before === undefined ? "/dev/null" : path;
  const patch = createTwoFilesPatch(from, path, before ?? "", after, undefined, undefined, {
    maxEditLength: maxChangedLines,
    headerOptions: FILE_HEADERS_ONLY,
  });
  return patch ?? `${path} becomes:\n${after}`;
}
