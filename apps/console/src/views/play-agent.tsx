import type { Outcome, Task, TaskEvent } from "@proto/core";
import { useEffect } from "preact/hooks";
import { messageOf, Refusal, request } from "../api.js";
import { useAction, useMe, useRoute } from "../hooks.js";
import { useKept } from "../kept.js";
import { Composer, Retry, useDraft, Waiting } from "../parts/composer.js";
import { Timeline } from "../parts/timeline.js";
import { Problem } from "../parts/ui.js";
import { href, path } from "../place.js";
import { useLog } from "../use-log.js";
import { cancelTask } from "./task.js";

/** What the gateway can tell of the agent's memory of a conversation. */
type Memory = { memory: "kept" | "lost" } | { memory: "doubtful"; reason: "restarted" | "changed" };

interface Turn {
  key: string;
  text: string;
  /** It is missing until the gateway has taken the message. */
  task?: Pick<Task, "id" | "agent" | "caller" | "conversationId">;
  /** What was known of the earlier turns when this one was sent. */
  before?: Memory;
  outcome?: Outcome | "gone";
  /** Why it has no task. */
  problem?: string;
}

/** The turns that this page is sending, which it goes on with in another view, and whether each is still wanted. */
const sending = new Map<string, { isCancelled: boolean }>();

const memoryRoute = (name: string, conversationId: string) =>
  path("backends", name, "conversations", conversationId);

/** A conversation with an agent. Each turn is a task, which goes on if the visitor leaves. */
export function PlayAgent({ name, obstacle }: { name: string; obstacle?: string }) {
  const [turns, setTurns] = useKept<Turn[]>(`playground/${name}/turns`, []);
  const draft = useDraft(name);
  const cancelling = useAction(`Cancelling a turn of ${name}`);
  const change = (key: string, changes: Partial<Turn>) =>
    setTurns((all) => all.map((turn) => (turn.key === key ? { ...turn, ...changes } : turn)));
  const last = turns.at(-1);
  const latestTask = turns.findLast(({ task }) => task)?.task;
  const isBusy = last !== undefined && (last.task ? !last.outcome : sending.has(last.key));

  async function send(text: string): Promise<void> {
    const key = `${Date.now()}-${turns.length}`;
    const wish = { isCancelled: false };
    sending.set(key, wish);
    draft.take(text);
    setTurns((all) => [...all, { key, text }]);
    try {
      const earlier = latestTask?.conversationId;
      const before = earlier ? await request<Memory>(memoryRoute(name, earlier)) : undefined;
      const body = {
        agent: name,
        text,
        conversationId: before?.memory === "lost" ? undefined : earlier,
      };
      const { id, agent, caller, conversationId } = await request<Task>("/tasks", { body });
      change(key, { before, task: { id, agent, caller, conversationId } });
      if (wish.isCancelled) void cancelling.run(() => cancelTask(id));
    } catch (error) {
      change(key, { problem: `Sending to "${name}" failed. ${messageOf(error)}` });
      draft.giveBack(text);
    } finally {
      sending.delete(key);
    }
  }

  function cancel(): void {
    const id = last?.task?.id;
    const wish = last && sending.get(last.key);
    if (id) void cancelling.run(() => cancelTask(id));
    else if (wish) wish.isCancelled = true;
  }

  function note({ key, text }: Turn, outcome: Turn["outcome"]): void {
    change(key, { outcome });
    if (outcome === "failed") draft.giveBack(text);
  }

  const hasFailed = last && !isBusy && (!last.task || last.outcome === "failed");
  return (
    <>
      {turns.map((turn) =>
        turn.task ? (
          <TaskTurn key={turn.key} turn={turn} task={turn.task} onChange={note} />
        ) : (
          <UnsentTurn key={turn.key} turn={turn} name={name} />
        ),
      )}
      {hasFailed && !obstacle && <Retry onClick={() => send(last.text)} />}
      {latestTask && !isBusy && !obstacle && (
        <NextTurn name={name} conversationId={latestTask.conversationId} />
      )}
      {isBusy && <Problem error={cancelling.problem} />}
      <Composer
        to={name}
        isBusy={isBusy}
        obstacle={obstacle}
        onSend={send}
        onCancel={cancel}
        onReset={last && (() => setTurns(undefined))}
      />
    </>
  );
}

interface TaskTurnProps {
  turn: Turn;
  task: NonNullable<Turn["task"]>;
  onChange(turn: Turn, outcome: Turn["outcome"]): void;
}

function TaskTurn({ turn, task, onChange }: TaskTurnProps) {
  const { events, error } = useLog(task.id);
  const latest = events.at(-1);
  const isGone = error instanceof Refusal && error.code === "not_found";
  const outcome = latest?.type === "end" ? latest.outcome : isGone ? "gone" : undefined;
  // One that seemed gone is back once its caller has signed in again.
  const isKnown = latest !== undefined || isGone;
  useEffect(() => {
    if (isKnown && (!turn.outcome || turn.outcome === "gone")) onChange(turn, outcome);
  }, [isKnown, outcome]);
  const before: Memory | undefined = events.some(saysForgotten) ? { memory: "lost" } : turn.before;
  const isAwaited = !outcome && !turn.outcome && latest?.type !== "question";
  return (
    <>
      <Break name={task.agent} memory={before} />
      <div class="card padded stack tight">
        {latest ? <Timeline task={task} events={events} /> : <Said text={turn.text} />}
        {isAwaited && <Waiting on={task.agent} />}
        {isGone ? (
          <p class="note wait">The gateway no longer has this turn.</p>
        ) : (
          <Problem error={error} />
        )}
      </div>
    </>
  );
}

/** An adapter warns of the first when its backend has forgotten, and the gateway of the second. */
const saysForgotten = (event: TaskEvent) =>
  event.type === "warning" && ["conversation", "history"].includes(event.warning.feature);

function UnsentTurn({ turn, name }: { turn: Turn; name: string }) {
  return (
    <div class="card padded stack tight">
      <Said text={turn.text} />
      {turn.problem ? (
        <Problem error={turn.problem} />
      ) : sending.has(turn.key) ? (
        <Waiting on={name} />
      ) : (
        <p class="note wait">
          The page was reloaded while this was being sent. If it arrived, it is among the{" "}
          <a href={href("tasks")}>tasks</a>.
        </p>
      )}
    </div>
  );
}

/** A message as the timeline will show it. */
function Said({ text }: { text: string }) {
  return (
    <ol class="timeline">
      <li class="plain">
        <strong>{useMe().id}</strong>
        <p class="text">{text}</p>
      </li>
    </ol>
  );
}

/** Says, before the visitor writes, if the agent will not know the turns above. */
function NextTurn({ name, conversationId }: { name: string; conversationId: string }) {
  const { value } = useRoute<Memory>(memoryRoute(name, conversationId), 3000);
  return <Break name={name} memory={value} />;
}

function Break({ name, memory }: { name: string; memory?: Memory }) {
  if (!memory || memory.memory === "kept") return null;
  const causes = { restarted: "The gateway has restarted", changed: "The config has changed" };
  return (
    <p class="note wait" role="status">
      {memory.memory === "doubtful"
        ? `${causes[memory.reason]}, so ${name} may have forgotten the turns above. If so, a new conversation begins here.`
        : `A new conversation begins here: ${name} no longer remembers the turns above.`}
    </p>
  );
}
