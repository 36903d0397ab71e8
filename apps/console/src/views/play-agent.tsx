import type { Task } from "@proto/core";
import { useEffect, useState } from "preact/hooks";
import { request } from "../api.js";
import { useAction } from "../hooks.js";
import { Composer } from "../parts/composer.js";
import { Timeline } from "../parts/timeline.js";
import { Problem } from "../parts/ui.js";
import { useLog } from "../use-log.js";
import { cancelTask } from "./task.js";

/** A conversation with an agent. Each turn is a task, which goes on if the visitor leaves. */
export function PlayAgent({ name }: { name: string }) {
  const [tasks, setTasks] = useState<Task[]>([]);
  const [endedId, setEndedId] = useState("");
  const { run, isBusy, problem } = useAction();
  const last = tasks.at(-1);
  const send = (text: string, clear: () => void) =>
    run(async () => {
      const body = { agent: name, text, conversationId: last?.conversationId };
      setTasks([...tasks, await request<Task>("/tasks", { body })]);
      clear();
    });
  return (
    <>
      {tasks.map((task) => (
        <Turn key={task.id} task={task} onEnd={setEndedId} />
      ))}
      <Problem error={problem} />
      <Composer
        to={name}
        isBusy={isBusy || (last !== undefined && last.id !== endedId)}
        onSend={send}
        onCancel={() => last && run(() => cancelTask(last.id))}
        onReset={last && (() => setTasks([]))}
      />
    </>
  );
}

function Turn({ task, onEnd }: { task: Task; onEnd(id: string): void }) {
  const { events, error } = useLog(task.id);
  const hasEnded = events.at(-1)?.type === "end";
  useEffect(() => {
    if (hasEnded) onEnd(task.id);
  }, [hasEnded, onEnd, task.id]);
  return (
    <div class="card padded stack">
      <Timeline task={task} events={events} />
      <Problem error={error} />
    </div>
  );
}
