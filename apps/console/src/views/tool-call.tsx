import {
  isFinished,
  type Progress,
  stringifyJson,
  type Task,
  type Tool,
  type ToolResult,
  type Warning,
} from "@proto/core";
import { useEffect, useState } from "preact/hooks";
import { messageOf, Refusal, request, stream } from "../api.js";
import { useSchemaForm } from "../form/use-schema-form.js";
import { useAction, useRoute } from "../hooks.js";
import { useKept } from "../kept.js";
import { Data, Parts } from "../parts/content.js";
import { Badge, Problem, submit } from "../parts/ui.js";
import { href, path } from "../place.js";
import { cancelTask } from "./task.js";

type Event =
  | ({ type: "result" } & ToolResult)
  | ({ type: "progress" } & Progress)
  | { type: "held"; taskId: string }
  | { type: "warning"; warning: Warning };

/** How far the latest call of a tool has come. */
interface Latest {
  isUnderWay?: boolean;
  /** The task that it has become, to wait for approval. */
  heldAs?: string;
  problem?: string;
  warnings?: string[];
  result?: ToolResult;
}

/** A longer result lasts until a reload, so that it leaves the tab's storage to the drafts. */
const maxStoredLength = 50_000;
const maxWarnings = 20;

/** A tool's form, and what came of its latest call. */
export function ToolCall({ toolset, tool }: { toolset: string; tool: Tool }) {
  const name = `tool:${path(toolset, tool.name)}`;
  const form = useSchemaForm(tool.inputSchema, name);
  const [asTask, setAsTask] = useKept(`${name}:as-task`, false);
  const [latest, setLatest] = useKept<Latest>(`${name}:latest`, {}, (whole) => {
    // What a tool says may repeat a secret that it was given.
    const mayStore = !form.hasSecrets && stringifyJson(whole).length <= maxStoredLength;
    return mayStore ? whole : { isUnderWay: whole.isUnderWay, heldAs: whole.heldAs };
  });
  const [progress, setProgress] = useState<Progress>();
  const { run, cancel, isBusy, problem } = useAction(`Calling ${tool.name}`);
  const { heldAs, warnings = [], result } = latest;

  async function follow(body: object, signal: AbortSignal, from: Latest) {
    const route = path("backends", toolset, "call");
    const warnings: string[] = [];
    let ending: Latest = { problem: "The connection ended before the result came." };
    setProgress(undefined);
    setLatest({ ...from, isUnderWay: true });
    try {
      for await (const batch of stream<Event>(route, {
        body: { tool: tool.name, ...body },
        signal,
      }))
        for (const event of batch) {
          if (event.type === "progress") setProgress(event);
          else if (event.type === "held") ending = { heldAs: event.taskId };
          else if (event.type === "result") ending = { result: event };
          else if (warnings.length < maxWarnings) warnings.push(event.warning.message);
        }
    } catch (error) {
      ending = { problem: signal.aborted ? "Cancelled. The tool may have run." : messageOf(error) };
    }
    // The result of a held call is fetched on the next visit, if this one ends first.
    setLatest(signal.aborted && from.heldAs ? from : { ...ending, warnings });
  }

  function call() {
    if (isBusy || heldAs) return;
    const values = form.read();
    // An earlier result would pass for that of this call.
    setLatest({});
    if (!values) return;
    void run(async (signal) => {
      if (!asTask) return follow({ arguments: values, detach: true }, signal, {});
      const body = { agent: toolset, text: stringifyJson({ tool: tool.name, arguments: values }) };
      const { id } = await request<Task>("/tasks", { body });
      if (!signal.aborted) location.assign(href("tasks", id));
    });
  }

  const pickUp = () => run((signal) => follow({ taskId: heldAs }, signal, { heldAs }));

  return (
    <form class="stack tight" onSubmit={submit(call)} tabIndex={-1}>
      {tool.description && <p class="text muted">{tool.description}</p>}
      {form.fields}
      <label class="check muted">
        <input type="checkbox" checked={asTask} onChange={() => setAsTask(!asTask)} />
        Run it as a task, which is stored and can ask questions
      </label>
      <div class="row">
        <button type="submit" class="primary" aria-disabled={isBusy || heldAs !== undefined}>
          Call
        </button>
        {isBusy && !heldAs && latest.isUnderWay && (
          <>
            <button type="button" class="danger" onClick={cancel}>
              Cancel
            </button>
            <progress {...(progress?.total && { max: progress.total, value: progress.done })} />
            <span class="muted" role="status">
              {progress?.message ?? `Waiting for ${toolset}. Leaving this page cancels the call.`}
            </span>
          </>
        )}
      </div>
      {heldAs && <Held key={heldAs} id={heldAs} onEnded={pickUp} />}
      {!isBusy && latest.isUnderWay && !heldAs && (
        <p class="note wait">
          The page was left before the result came, which cancelled the call. The tool may have run.
        </p>
      )}
      <Problem error={problem ?? latest.problem} />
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

/** A call that has to be approved is a task, so it holds no connection and outlasts this page. */
function Held({ id, onEnded }: { id: string; onEnded(): void }) {
  const { value: task, error } = useRoute<Task>(path("tasks", id), 1000);
  const { run, problem } = useAction("Cancelling a call");
  const isOver = task ? isFinished(task.state) : error instanceof Refusal;
  useEffect(() => {
    if (isOver) onEnded();
  }, [isOver]);

  const awaited = !task || task.question?.kind === "permission" ? "approval" : "an answer";
  return (
    <>
      <div class="row spread note wait">
        <p role="status">
          {task && !task.question ? (
            "This call has been answered, and its result is awaited."
          ) : (
            <>
              This call is waiting for {awaited}. <a href={href("inbox")}>Open the inbox</a>, or
              leave: it goes on.
            </>
          )}
        </p>
        <button type="button" class="danger" onClick={() => run(() => cancelTask(id))}>
          Cancel
        </button>
      </div>
      <Problem error={problem} />
    </>
  );
}
