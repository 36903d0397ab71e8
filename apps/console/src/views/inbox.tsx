import type { Task, TaskEvent } from "@proto/core";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { request } from "../api.js";
import { type Loaded, useMe } from "../hooks.js";
import { type Card, nextCards } from "../inbox-cards.js";
import { useLateAnswers } from "../late.js";
import { Question } from "../parts/question.js";
import { type Closed, TooLate, Verdict } from "../parts/settled.js";
import { Badge, Empty, Guard, Heading, Problem, Time } from "../parts/ui.js";
import { href, path, withQuery } from "../place.js";
import { usePoll } from "../poll.js";

export function Inbox({ open }: { open: Loaded<{ tasks: Task[]; next?: string }> }) {
  const { admin, approve } = useMe();
  const { value, error, isStale, refresh } = open;
  const late = useLateAnswers();
  const [cards, setCards] = useState<Card[]>(() =>
    late.all.map(({ task, question }) => ({ task, question })),
  );
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const isPointedAt = list.current?.matches(":hover") === true;
    const mustStay = ({ question }: Card) => isPointedAt || late.to(question.id) !== undefined;
    if (value) setCards((old) => nextCards(old, value.tasks, Date.now(), mustStay));
  }, [value]);
  const finish = (id: string) => {
    setCards((old) => old.map((one) => (one.question.id === id ? { ...one, isDone: true } : one)));
    late.dismiss(id);
    refresh();
  };

  return (
    <>
      <Heading
        title="Inbox"
        about="Questions that agents and tool calls are waiting on, the oldest first."
      />
      <Problem error={error} />
      <div class="stack" ref={list}>
        {cards
          .filter(({ isDone }) => !isDone)
          .map((card) => (
            <InboxCard key={card.question.id} card={card} onDone={() => finish(card.question.id)} />
          ))}
        {value?.next && value.tasks.length > 0 && (
          <p class="note wait">Newer ones will appear as these are answered.</p>
        )}
        {value?.tasks.length === 0 &&
          (isStale || value.next ? (
            <Empty title="Questions may be waiting">The inbox cannot be read at the moment.</Empty>
          ) : (
            <Empty title="Nothing is waiting">
              {admin || approve.length > 0
                ? "Questions and permissions appear here as they are asked."
                : "You see the questions of your own tasks. An operator sees everyone's."}
            </Empty>
          ))}
      </div>
    </>
  );
}

function InboxCard({ card, onDone }: { card: Card; onDone(): void }) {
  const { task, question, goneAt } = card;
  const isLate = useLateAnswers().to(question.id) !== undefined;
  const { ending, error } = useEnding(card, isLate || goneAt !== undefined);
  const kind = question.kind === "permission" ? question.action?.kind : undefined;
  const outcome = (ending || error !== undefined) && (
    <>
      {ending ? <Verdict question={question} closed={ending.closed} /> : <Problem error={error} />}
      <TooLate question={question} />
    </>
  );
  return (
    <article class="card padded stack tight question">
      <header class="row">
        <Badge tone={outcome ? "plain" : "wait"}>
          {question.kind === "permission" ? "Permission" : "Question"}
          {kind && `: ${kind}`}
        </Badge>
        <a href={href("tasks", task.id)}>
          {task.agent} for {task.caller}
        </a>
        {task.updatedAt && <Time at={task.updatedAt} />}
        <button type="button" class="small" inert={!outcome} onClick={onDone}>
          Dismiss
        </button>
      </header>
      <Guard>
        <Question task={task} question={question} onAnswered={onDone} outcome={outcome} />
      </Guard>
    </article>
  );
}

/** Finds out how a question ended, once there is a sign that it has. */
function useEnding({ task, question }: Card, hasSign: boolean) {
  const [ending, setEnding] = useState<{ closed?: Closed }>();
  const { error } = usePoll(
    `${hasSign}`,
    async (signal) => {
      if (!hasSign || ending) return undefined;
      const route = withQuery(path("tasks", task.id, "events"), {
        after: task.seq,
        only: "changes",
      });
      const { events } = await request<{ events: TaskEvent[] }>(route, { signal });
      const closed = events
        .filter((event) => event.type === "answer")
        .find(({ questionId }) => questionId === question.id);
      if (events.length === 0) return 1000;
      setEnding({ closed });
      return undefined;
    },
    { untilRefused: true },
  );
  return { ending, error };
}
