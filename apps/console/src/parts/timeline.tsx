import {
  collectOutput,
  describeEnding,
  type OpenQuestion,
  outputParts,
  type Task,
  type TaskEvent,
} from "@proto/core";
import type { ComponentChildren } from "preact";
import { reveal } from "../format.js";
import { cursorOf, type Entry, entriesOf } from "../log.js";
import { Activity, Parts } from "./content.js";
import { Question } from "./question.js";
import { Settled } from "./settled.js";
import { Badge, Folded, Guard, states, Time, type Tone } from "./ui.js";

type Subject = Pick<Task, "id" | "agent" | "caller">;
type Row = [label: string, tone: Tone, body?: ComponentChildren];

const toolTones = { pending: "plain", running: "busy", completed: "good", failed: "bad" } as const;

/** What has happened in a task, with its open question ready to answer, and then its artifacts. */
export function Timeline({ task, events }: { task: Subject; events: TaskEvent[] }) {
  const { open: question } = cursorOf(task.id, events);
  const { artifacts } = collectOutput(events);
  return (
    <>
      <ol class="timeline" aria-label="Timeline">
        {entriesOf(events).map((entry) => {
          const [label, tone, body] = rowOf(entry, task, question);
          return (
            <li key={entry.seq} class={tone} tabIndex={-1}>
              <div class="row spread">
                <strong>{label}</strong>
                <Time at={entry.at} />
              </div>
              <Guard>{body}</Guard>
            </li>
          );
        })}
      </ol>
      {artifacts.map((artifact) => (
        <section key={artifact.id} class="artifact stack tight" aria-label="Artifact">
          <h2>{artifact.name ?? "Artifact"}</h2>
          {artifact.description && <p class="text muted">{artifact.description}</p>}
          <Parts parts={outputParts({ text: "", artifacts: [artifact] })} isCode />
        </section>
      ))}
    </>
  );
}

function rowOf(entry: Entry, task: Subject, open: OpenQuestion | undefined): Row {
  switch (entry.type) {
    case "message":
      return [task.caller, "plain", <Parts parts={entry.message.parts} />];
    case "text":
      return [task.agent, "busy", <p class="text">{entry.text}</p>];
    case "thought":
      return ["Thinking", "plain", <p class="text muted">{entry.text}</p>];
    case "status":
      return ["Status", "plain", <Parts parts={entry.message?.parts} />];
    case "artifact":
      return ["Artifact", "busy", entry.artifact.name && <p>{entry.artifact.name}</p>];
    case "warning":
      return ["Warning", "wait", <p class="text">{entry.warning.message}</p>];
    case "tool": {
      const { activity } = entry;
      const { id, title, input, output } = activity;
      const status = activity.status ?? "pending";
      const summary = (
        <>
          {reveal(title ?? id)} <Badge tone={toolTones[status]}>{status}</Badge>
        </>
      );
      const isBare = input === undefined && !output?.length;
      const details = <Folded summary={summary} body={<Activity activity={activity} />} />;
      return ["Tool", "plain", isBare ? <p>{summary}</p> : details];
    }
    case "question": {
      const { question } = entry;
      const label = question.kind === "permission" ? "Permission" : "Question";
      if (question.id === open?.id)
        return [label, "wait", <Question task={task} question={question} />];
      return [label, "plain", <Settled question={question} closed={entry.closed} />];
    }
    case "end": {
      const body = (
        <>
          <Parts parts={entry.message?.parts} />
          {entry.error && entry.outcome !== "cancelled" && (
            <p class="note bad">{describeEnding(entry)}</p>
          )}
        </>
      );
      return [...states[entry.outcome], body];
    }
    default:
      return ["Restarted", "wait", <p class="muted">The output before this is void.</p>];
  }
}
