import { isFinished, type Task, type TaskEvent } from "@proto/core";
import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Refusal, request } from "../api.js";
import { useFollowEnd } from "../follow-end.js";
import { duration } from "../format.js";
import { useAction, useMe } from "../hooks.js";
import { Timeline } from "../parts/timeline.js";
import { Badge, Empty, Problem, State, Time } from "../parts/ui.js";
import { href, path, signInHref } from "../place.js";
import { useLog } from "../use-log.js";

const lateClickMs = 1000;

export const cancelTask = (id: string) => request(path("tasks", id, "cancel"), { body: {} });

export function TaskView({ id }: { id: string }) {
  const { task, events, error, isStale } = useLog(id);
  if (error instanceof Refusal && error.code === "not_found") return <Missing id={id} />;
  if (error) return <Problem error={error} />;
  if (!task) return <p class="muted">Reading the task…</p>;
  return <TaskPage task={task} events={events} isStale={isStale} />;
}

function Missing({ id }: { id: string }) {
  const me = useMe();
  return (
    <Empty title={`There is no task ${id}`}>
      It may have expired, or be one that {me.id} may not see.{" "}
      <a href={signInHref()}>Sign in with another key</a> to come back here with it.
    </Empty>
  );
}

interface Props {
  task: Task;
  events: TaskEvent[];
  isStale: boolean;
}

function TaskPage({ task, events, isStale }: Props) {
  // A task that had ended is read from its start. One that ends meanwhile is followed to its last word.
  const [wasLive] = useState(!isFinished(task.state));
  const { isAway, toEnd, pin } = useFollowEnd(wasLive);
  const card = useRef<HTMLDivElement>(null);
  const questionId = events.length > 0 ? task.question?.id : undefined;
  useLayoutEffect(() => pin(card.current?.querySelector(".asking")), [questionId]);

  const last = events.at(-1);
  return (
    <>
      <Bar task={task} isStale={isStale} hasCancel={wasLive} />
      <p class="task-facts muted">
        <code>{task.id}</code>
        <span>
          Began <Time at={task.createdAt} />
        </span>
        {last?.type === "end" && <span>Took {duration(last.at - task.createdAt)}</span>}
      </p>
      <div ref={card} class="card padded stack">
        {last ? <Timeline task={task} events={events} /> : <p class="muted">Reading its log…</p>}
      </div>
      {isAway && (
        <button type="button" class="to-end" onClick={toEnd}>
          Jump to the end
        </button>
      )}
    </>
  );
}

/** Stays in view. Cancel leaves its room empty once the task has ended, so that nothing else moves. */
function Bar({ task, isStale, hasCancel }: Omit<Props, "events"> & { hasCancel: boolean }) {
  const { run, isBusy, problem } = useAction(`Cancelling a task of ${task.agent}`);
  const hasEnded = isFinished(task.state);
  const cancel = useRef<HTMLButtonElement>(null);
  useLateClicks(cancel, hasEnded);
  return (
    <header class="task-bar" tabIndex={-1}>
      <h1 title={`${task.agent} for ${task.caller}`}>
        <a href={href("backends", task.agent)}>{task.agent}</a> for {task.caller}
      </h1>
      <span role="status">
        <State state={task.state} /> {isStale && <Badge tone="wait">Out of date</Badge>}
      </span>
      {hasCancel && (
        <button
          ref={cancel}
          type="button"
          class={hasEnded ? "spent" : "danger"}
          aria-disabled={isBusy}
          onClick={() => run(() => cancelTask(task.id))}
        >
          Cancel task
        </button>
      )}
      {!hasEnded && <Problem error={problem} />}
    </header>
  );
}

/** An ending can shorten the page, and so bring anything to where a button was. Clicks there are dropped. */
function useLateClicks(button: RefObject<HTMLElement | null>, isGone: boolean): void {
  // This is read before the page changes.
  const was = useMemo(() => isGone && button.current?.getBoundingClientRect(), [isGone]);
  useLayoutEffect(() => {
    if (!was) return;
    const drop = (event: MouseEvent) => {
      const { x, y } = event;
      if (x < was.left || x > was.right || y < was.top || y > was.bottom) return;
      event.preventDefault();
      event.stopPropagation();
    };
    addEventListener("click", drop, { capture: true, signal: AbortSignal.timeout(lateClickMs) });
  }, [was]);
}
