import { describeEnding, type Task, type TaskEvent } from "@proto/core";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { reveal } from "../format.js";
import { type Entry, Log } from "../log.js";
import { ArtifactView } from "./artifact.js";
import { Activity, Parts, Prose } from "./content.js";
import { Question } from "./question.js";
import { Settled } from "./settled.js";
import { Badge, Folded, Guard, states, Time, type Tone } from "./ui.js";

type Subject = Pick<Task, "id" | "agent" | "caller">;
type Row = [label: string, tone: Tone, body?: ComponentChildren];

const toolTones = {
  pending: "plain",
  running: "busy",
  completed: "good",
  failed: "bad",
  "no result": "wait",
} as const;

/** What has happened in a task, with its artifacts, and its open question ready to answer. */
export function Timeline({ task, events }: { task: Subject; events: TaskEvent[] }) {
  const log = useMemo(() => new Log(), [task.id]);
  log.catchUp(events);
  return (
    <ol class={log.pages.length > 1 ? "timeline long" : "timeline"} aria-label="Timeline">
      {log.pages.map((entries, index) => (
        <Page key={index} task={task} entries={entries} />
      ))}
    </ol>
  );
}

// Preact passes over an element that it has rendered before, with all that is in it.

function Page({ task, entries }: { task: Subject; entries: Entry[] }) {
  return useMemo(
    () => entries.map((entry) => <Item key={entry.seq} task={task} entry={entry} />),
    [task.id, entries],
  );
}

function Item({ task, entry }: { task: Subject; entry: Entry }) {
  return useMemo(() => {
    const [label, tone, body] = rowOf(entry, task);
    return (
      <li class={entry.isOpen ? `${tone} asking` : tone} tabIndex={-1}>
        <div class="row spread">
          <strong>{label}</strong>
          <Time at={entry.at} />
        </div>
        <Guard>{body}</Guard>
      </li>
    );
  }, [task.id, entry]);
}

function rowOf(entry: Entry, task: Subject): Row {
  switch (entry.type) {
    case "message":
      return [task.caller, "plain", <Parts parts={entry.message.parts} />];
    case "text":
      return [task.agent, "busy", <Prose text={entry.text} />];
    case "thought":
      return ["Thinking", "plain", <Prose text={entry.text} isMuted />];
    case "status":
      return ["Status", "plain", <Parts parts={entry.message?.parts} />];
    case "artifact":
      if (!entry.isVoid) return ["Artifact", "busy", <ArtifactView artifact={entry.artifact} />];
      return [
        "Artifact",
        "plain",
        <p class="muted">{reveal(entry.artifact.name || "It")} was taken back by the restart.</p>,
      ];
    case "warning":
      return ["Warning", "wait", <p class="text">{entry.warning.message}</p>];
    case "tool": {
      const { activity } = entry;
      const { id, title, input, output } = activity;
      const status = entry.isVoid ? "no result" : (activity.status ?? "pending");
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
      if (entry.isOpen) return [label, "wait", <Question task={task} question={question} />];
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
