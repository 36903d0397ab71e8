import { type Task, TaskCursor, type TaskEvent } from "@proto/core";
import { useState } from "preact/hooks";
import { request } from "./api.js";
import { path, withQuery } from "./place.js";
import { usePoll } from "./poll.js";

const limit = 2000;
/** A log that has just grown is read soon again, and one that is quiet less and less often. */
const soonestMs = 80;
const latestMs = 1000;

const none: TaskEvent[] = [];

export interface TaskLog {
  /** With the state and the question that it has after `events`. */
  task?: Task;
  /** None until all that was there at first is read, so that nothing long past shows as the present. */
  events: TaskEvent[];
  /** Why there is nothing to show. */
  error?: unknown;
  isStale: boolean;
}

/** A task as its log grows. It is polled, since a stream would hold one of the browser's few connections. */
export function useLog(id: string): TaskLog {
  const [read, setRead] = useState<{ task: Task; events: TaskEvent[] }>();
  const cursor = new TaskCursor(id);
  let task: Task | undefined;
  let events = none;
  let grewAt = Date.now();

  async function readMore(signal: AbortSignal): Promise<number | undefined> {
    // Until its first output, only the task says whether it has left the queue.
    if (!task || task.state === "submitted") {
      task = await request<Task>(path("tasks", id), { signal });
      setRead({ task, events });
    }
    const route = withQuery(path("tasks", id, "events"), { after: cursor.seq, limit });
    const { events: more } = await request<{ events: TaskEvent[] }>(route, { signal });
    if (more.length > 0) {
      for (const event of more) cursor.apply(event);
      events = events.concat(more);
      grewAt = Date.now();
    }
    const isBehind = more.length === limit;
    if (isBehind && cursor.seq < task.seq) return 0;
    if (cursor.seq > 1) task = { ...task, state: cursor.state, question: cursor.open };
    const next = { task, events };
    setRead((old) => (old?.events === next.events ? old : next));
    if (cursor.ending) return undefined;
    return isBehind ? 0 : Math.min(soonestMs + (Date.now() - grewAt) / 10, latestMs);
  }

  const { error, stale } = usePoll(id, readMore, { untilRefused: true });
  const shown = read?.task.id === id ? read : { events: none };
  return { ...shown, error, isStale: stale !== undefined };
}
