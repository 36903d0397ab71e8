import type { Task } from "@proto/core";
import { type Loaded, useMe } from "../hooks.js";
import { Question } from "../parts/question.js";
import { Badge, Empty, Guard, Heading, Problem, Time } from "../parts/ui.js";
import { href } from "../place.js";

export function Inbox({ open }: { open: Loaded<{ tasks: Task[]; next?: string }> }) {
  const { admin, approve } = useMe();
  const { value, error, refresh } = open;
  return (
    <>
      <Heading
        title="Inbox"
        about="Questions that agents and tool calls are waiting on, the oldest first."
      />
      <Problem error={error} />
      {value?.tasks.length === 0 && (
        <Empty title="Nothing is waiting">
          {admin || approve.length > 0
            ? "Questions and permissions appear here as they are asked."
            : "You see the questions of your own tasks. An operator sees everyone's."}
        </Empty>
      )}
      {value?.next && <p class="note wait">Older ones will appear as these are answered.</p>}
      {/* A new one goes last, so that it moves no button under the pointer. */}
      {value?.tasks.toReversed().map(({ question, ...task }) => {
        if (!question) return null;
        const kind = question.kind === "permission" ? question.action?.kind : undefined;
        return (
          <article key={`${task.id} ${question.id}`} class="card padded stack tight">
            <div class="row spread">
              <span class="row">
                <Badge tone="wait">
                  {question.kind === "permission" ? "Permission" : "Question"}
                  {kind && `: ${kind}`}
                </Badge>
                <a href={href("tasks", task.id)}>
                  {task.agent} for {task.caller}
                </a>
              </span>
              <Time at={task.updatedAt} />
            </div>
            <Guard>
              <Question task={task} question={question} onAnswered={refresh} />
            </Guard>
          </article>
        );
      })}
    </>
  );
}
