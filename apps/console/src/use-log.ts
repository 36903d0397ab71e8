import type { TaskEvent } from "@proto/core";
import { useState } from "preact/hooks";
import { request } from "./api.js";
import { path, withQuery } from "./place.js";
import { usePoll } from "./poll.js";

const limit = 2000;
/** A log that has just grown is read soon again, and one that is quiet less and less often. */
const soonestMs = 80;
const latestMs = 1000;

/** A task's log as it grows. It is polled, since a stream would hold one of the browser's few connections. */
export function useLog(id: string): { events: TaskEvent[]; error?: unknown } {
  const [log, setLog] = useState<{ id: string; events: TaskEvent[] }>();
  let events: TaskEvent[] = [];
  let grewAt = Date.now();
  const { error } = usePoll(
    id,
    async (signal) => {
      const route = withQuery(path("tasks", id, "events"), { after: events.at(-1)?.seq, limit });
      const { events: more } = await request<{ events: TaskEvent[] }>(route, { signal });
      if (more.length > 0) {
        events = events.concat(more);
        grewAt = Date.now();
        setLog({ id, events });
      }
      if (events.at(-1)?.type === "end") return undefined;
      if (more.length === limit) return 0;
      return Math.min(soonestMs + (Date.now() - grewAt) / 10, latestMs);
    },
    { untilRefused: true },
  );
  return { events: log?.id === id ? log.events : [], error };
}
