import type { Json, JsonObject, Part, ToolActivity } from "@proto/core";
import { objectOf, objectsOf, stringOf } from "@proto/core/internal";

/** Claude Code's own tools, by ACP's kinds of action. Any other, as of an MCP server, is `other`. */
const kinds = new Map(
  Object.entries({
    read: "Read",
    search: "Glob Grep",
    edit: "Edit MultiEdit Write NotebookEdit",
    execute: "Bash PowerShell Monitor",
    fetch: "WebFetch WebSearch",
    think: "TodoWrite TaskCreate TaskUpdate TaskGet TaskList",
    switch_mode: "EnterPlanMode ExitPlanMode",
  }).flatMap(([kind, names]) => names.split(" ").map((name) => [name, kind] as const)),
);

/** The fields that say what a call acts on. A `description` is only the model's claim, so it is none. */
const subjects = ["command", "file_path", "notebook_path", "url", "query", "pattern"];

export function fromCall(id: string, name: string, input: JsonObject): ToolActivity {
  const kind = kinds.get(name);
  const subject = kind && subjects.map((key) => stringOf(input[key])).find(Boolean);
  const title = subject ? `${name}: ${subject}` : name;
  return { id, title, kind: kind ?? "other", status: "pending", input };
}

export function fromResult({ tool_use_id, is_error, content }: JsonObject): ToolActivity {
  const status = is_error ? "failed" : "completed";
  return { id: `${tool_use_id}`, status, output: partsOf(content) };
}

function partsOf(content: Json | undefined): Part[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return objectsOf(content).map((block) => {
    const { type, media_type, data } = objectOf(block.source);
    if (type === "base64")
      return { type: "file", mediaType: stringOf(media_type), bytes: stringOf(data) };
    const text = stringOf(block.text);
    return text === undefined ? { type: "data", data: block } : { type: "text", text };
  });
}
