import {
  type Progress,
  stringifyJson,
  type Task,
  type Tool,
  type ToolResult,
  type Warning,
} from "@proto/core";
import { useState } from "preact/hooks";
import { type Description, request, stream } from "../api.js";
import { useAction, useRoute } from "../hooks.js";
import { Data, Parts } from "../parts/content.js";
import { Fields, readFields } from "../parts/fields.js";
import { Badge, Empty, Problem, submit } from "../parts/ui.js";
import { href, path } from "../place.js";

type Event =
  | ({ type: "result" } & ToolResult)
  | ({ type: "progress" } & Progress)
  | { type: "warning"; warning: Warning };

export function PlayTool({ name }: { name: string }) {
  const { value, error } = useRoute<Description>(path("backends", name));
  const [wanted, setWanted] = useState("");
  const tools = value?.tools ?? [];
  const tool = tools.find((one) => one.name === wanted) ?? tools[0];
  if (error) return <Problem error={error} />;
  if (!value) return <p class="muted">Asking {name} for its tools…</p>;
  if (!tool) return <Empty title="No tools">It has none that you may use.</Empty>;
  return (
    <div class="card padded stack tight">
      <select aria-label="Tool" onChange={(event) => setWanted(event.currentTarget.value)}>
        {tools.map((one) => (
          <option key={one.name} value={one.name}>
            {one.name}
          </option>
        ))}
      </select>
      <Call key={tool.name} toolset={name} tool={tool} />
    </div>
  );
}

function Call({ toolset, tool }: { toolset: string; tool: Tool }) {
  const [events, setEvents] = useState<Event[]>([]);
  const { run, cancel, isBusy, problem } = useAction();
  const call = (form: HTMLFormElement) =>
    run(async (signal) => {
      setEvents([]);
      const body = { tool: tool.name, arguments: readFields(form, tool.inputSchema) };
      if (new FormData(form).has("asTask")) {
        const start = { agent: toolset, text: stringifyJson(body) };
        return location.assign(href("tasks", (await request<Task>("/tasks", { body: start })).id));
      }
      for await (const batch of stream<Event>(path("backends", toolset, "call"), { body, signal }))
        setEvents((old) => old.concat(batch));
    });
  const progress = events.findLast((event) => event.type === "progress");
  const result = events.find((event) => event.type === "result");
  const warnings = events.flatMap((event) =>
    event.type === "warning" ? event.warning.message : [],
  );
  return (
    <form class="stack tight" onSubmit={submit(call)} tabIndex={-1}>
      {tool.description && <p class="text muted">{tool.description}</p>}
      <Fields schema={tool.inputSchema} />
      <label class="check muted">
        <input type="checkbox" name="asTask" />
        Run it as a task, which is stored and can ask questions
      </label>
      <div class="row">
        <button type="submit" class="primary" aria-disabled={isBusy}>
          Call
        </button>
        {isBusy && (
          <>
            <button type="button" class="danger" onClick={cancel}>
              Cancel
            </button>
            <progress {...(progress?.total && { max: progress.total, value: progress.done })} />
            <span class="muted">{progress?.message}</span>
          </>
        )}
      </div>
      <Problem error={problem} />
      {warnings.length > 0 && <p class="note wait">{warnings.join("\n")}</p>}
      {result && (
        <section class="stack tight" aria-label="Result">
          <p role="status">
            {result.isError ? <Badge tone="bad">Error</Badge> : <Badge tone="good">Result</Badge>}
          </p>
          <Parts parts={result.parts} isCode />
          {result.structured !== undefined && <Data value={result.structured} />}
        </section>
      )}
    </form>
  );
}
