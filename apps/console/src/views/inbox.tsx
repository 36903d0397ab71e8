import type { Task, TaskEvent } from "@proto/core";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { request } from "../api.js";
import { useAttempts } from "../attempts.js";
import { type Loaded, useMe } from "../hooks.js";
import { type Card, nextCards } from "../inbox-cards.js";
import { Question } from "../parts/question.js";
import { type Closed, Verdict } from "../parts/settled.js";
import { Badge, Empty, Guard, Heading, Problem, Time } from "../parts/ui.js";
import { href, path, withQuery } from "../place.js";
import { usePoll } from "../poll.js";

export function Inbox({ open }: { open: Loaded<{ tasks: Task[]; next?: string }> }) {
  const { admin, approve } = useMe();
  const { value, error, isStale, refresh } = open;
  const attempts = useAttempts();
  const [cards, setCards] = useState<Card[]>(() =>
    attempts.all.map(({ task, question }) => ({ task, question })),
  );
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const isPointedAt = list.current?.matches(":hover") === true;
    const mustStay = ({ question }: Card) => isPointedAt || attempts.at(question.id) !== undefined;
    if (value) setCards((old) => nextCards(old, value.tasks, Date.now(), mustStay));
  }, [value]);
  const finish = (id: string) => {
    setCards((old) => old.map((one) => (one.question.id === id ? { ...one, isDone: true } : one)));
    attempts.remove(id);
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
  const isLate = useAttempts().at(question.id)?.isLate === true;
  const { ending, error } = useEnding(card, isLate || goneAt !== undefined);
  const kind = question.kind === "permission" ? question.action?.kind : undefined;
  const outcome = ending ? (
    <Verdict question={question} closed={ending.closed} />
  ) : (
    error !== undefined && <Problem error={error} />
  );
  return (
    <article class="card padded stack tight question" tabIndex={-1}>
      <header>
        <span class="row">
          <Badge tone={outcome ? "plain" : "wait"}>
            {question.kind === "permission" ? "Permission" : "Question"}
            {kind && `: ${kind}`}
          </Badge>
          <a href={href("tasks", task.id)}>
            {task.agent} for {task.caller}
          </a>
        </span>
        <span class="covered">
          <span inert={Boolean(outcome)}>{task.updatedAt && <Time at={task.updatedAt} />}</span>
          {/* The second half of a double click would dismiss the next card unread. */}
          <button
            type="button"
            class="small"
            inert={!outcome}
            onClick={({ detail }) => detail <= 1 && onDone()}
          >
            Dismiss
          </button>
        </span>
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
      const last = events.at(-1);
      if (!last || (last.type === "question" && last.question.id === question.id)) return 1000;
      const closed = events
        .filter((event) => event.type === "answer")
        .find(({ questionId }) => questionId === question.id);
      setEnding({ closed });
      return undefined;
    },
    { untilRefused: true },
  );
  return { ending, error };
}
