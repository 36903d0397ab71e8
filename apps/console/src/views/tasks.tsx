import { isFinished, type Task, taskStates } from "@proto/core";
import { useState } from "preact/hooks";
import { duration } from "../format.js";
import { useRoute } from "../hooks.js";
import { Empty, Heading, Problem, State, states, Time } from "../parts/ui.js";
import { href } from "../place.js";

export function Tasks() {
  const [state, setState] = useState("");
  const [cursors, setCursors] = useState<string[]>([]);
  const query = new URLSearchParams(
    Object.entries({ state, cursor: cursors.at(-1) ?? "" }).filter(([, value]) => value),
  );
  const { value, error } = useRoute<{ tasks: Task[]; next?: string }>(`/tasks?${query}`, 1000);
  const next = value?.next;
  return (
    <>
      <Heading title="Tasks" about="Each run of an agent, whichever protocol began it.">
        <select
          aria-label="State"
          onChange={(event) => {
            setState(event.currentTarget.value);
            setCursors([]);
          }}
        >
          <option value="">All states</option>
          {taskStates.map((one) => (
            <option key={one} value={one}>
              {states[one][0]}
            </option>
          ))}
        </select>
      </Heading>
      <Problem error={error} />
      {value?.tasks.length === 0 && (
        <Empty title="No tasks">
          They appear here as they begin. Start one in the{" "}
          <a href={href("playground")}>playground</a>.
        </Empty>
      )}
      <ul class="card tasks">
        {value?.tasks.map((task) => (
          <li key={task.id}>
            <a class="task" href={href("tasks", task.id)}>
              <span>
                <strong>{task.agent}</strong> <span class="muted">for {task.caller}</span>
              </span>
              <State state={task.state} />
              <small class="mono">
                {/* An id begins with its time, which neighbours share. */}…{task.id.slice(-8)}
                {isFinished(task.state) && ` · ${duration(task.updatedAt - task.createdAt)}`}
              </small>
              <Time at={task.updatedAt} />
            </a>
          </li>
        ))}
      </ul>
      <div class="row">
        {cursors.length > 0 && (
          <button type="button" onClick={() => setCursors(cursors.slice(0, -1))}>
            Newer
          </button>
        )}
        {next && (
          <button type="button" onClick={() => setCursors([...cursors, next])}>
            Older
          </button>
        )}
      </div>
    </>
  );
}
