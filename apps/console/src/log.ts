import { type Answer, TaskCursor, type TaskEvent } from "@proto/core";

/** An event of a task's log, or several that read as one. */
export type Entry = TaskEvent & { closed?: { answer: Answer; by?: string; at: number } };

/** Joins the pieces of a text, the updates of a tool, and a question with its answer. */
export function entriesOf(events: TaskEvent[]): Entry[] {
  const entries: Entry[] = [];
  const places = new Map<string, number>();
  for (const event of events) {
    const last = entries.at(-1);
    if ((event.type === "text" || event.type === "thought") && last?.type === event.type) {
      last.text += event.text;
    } else if (event.type === "tool") {
      const earlier = entries[places.get(`tool ${event.activity.id}`) ?? -1];
      if (earlier?.type === "tool") earlier.activity = { ...earlier.activity, ...event.activity };
      else places.set(`tool ${event.activity.id}`, entries.push({ ...event }) - 1);
    } else if (event.type === "question") {
      places.set(`question ${event.question.id}`, entries.push({ ...event }) - 1);
    } else if (event.type === "answer") {
      const asked = entries[places.get(`question ${event.questionId}`) ?? -1];
      if (asked) asked.closed = event;
    } else if (isShown(event)) {
      if (event.type === "restart") places.clear();
      entries.push({ ...event });
    }
  }
  return entries;
}

function isShown(event: TaskEvent): boolean {
  if (event.type === "status") return event.message !== undefined;
  return event.type === "artifact" ? !event.append : event.type !== "native";
}

/** Where the log has got to. */
export function cursorOf(taskId: string, events: TaskEvent[]): TaskCursor {
  const cursor = new TaskCursor(taskId);
  for (const event of events) cursor.apply(event);
  return cursor;
}
