import { isFinished, type Task } from "@proto/core";
import { request } from "../api.js";
import { useAction, useRoute } from "../hooks.js";
import { cursorOf } from "../log.js";
import { Timeline } from "../parts/timeline.js";
import { Heading, Problem, State } from "../parts/ui.js";
import { path } from "../place.js";
import { useLog } from "../use-log.js";

export const cancelTask = (id: string) => request(path("tasks", id, "cancel"), { body: {} });

export function TaskView({ id }: { id: string }) {
  const { value: task, error } = useRoute<Task>(path("tasks", id), 2000);
  const log = useLog(id);
  const cancelling = useAction();
  if (!task) return <Problem error={error} />;
  // Until its first output, only the task says whether it has left the queue.
  const state = log.events.length > 1 ? cursorOf(task.id, log.events).state : task.state;
  return (
    <>
      <Heading title={`${task.agent} for ${task.caller}`} about={<code>{id}</code>}>
        <span role="status">
          <State state={state} />
        </span>
        {!isFinished(state) && (
          <button type="button" class="danger" onClick={() => cancelling.run(() => cancelTask(id))}>
            Cancel task
          </button>
        )}
      </Heading>
      <Problem error={cancelling.problem ?? error} />
      <div class="card padded stack">
        <Timeline task={task} events={log.events} />
      </div>
    </>
  );
}
