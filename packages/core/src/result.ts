import type { Caller } from "./context.js";
import type { AgentEvent } from "./ports/agent.js";
import { ReplySize } from "./reply-size.js";
import { type LogQuery, resultTypes, type TaskEvent, type Tasks } from "./tasks.js";

/** Keeps a task's events, but for the output that a later one replaces or a restart takes back. */
export class ResultEvents<Event extends AgentEvent | TaskEvent = TaskEvent> {
  readonly #output = new Map<string, Event[]>();
  readonly #others: Event[] = [];
  readonly #size = new ReplySize();

  /** Not in the order of the log, but in one that `collectOutput` makes the same of. */
  get events(): Event[] {
    return [...this.#output.values(), this.#others].flat();
  }

  add(event: Event): void {
    if (event.type === "text") this.#keep("text", event, true);
    else if (event.type === "artifact")
      this.#keep(`artifact ${event.artifact.id}`, event, event.append);
    else if (event.type === "restart") {
      for (const key of this.#output.keys()) this.#size.drop(key);
      this.#output.clear();
    } else {
      this.#others.push(event);
      this.#size.add(event);
    }
  }

  keptBytes(): number {
    return this.#size.bytes;
  }

  #keep(key: string, event: Event, isAppended?: boolean): void {
    if (!isAppended) this.#size.drop(key);
    const events = (isAppended && this.#output.get(key)) || [];
    events.push(event);
    this.#output.set(key, events);
    this.#size.add(event, key);
  }
}

/** The events that a task's result is made of. Throws as `Tasks.history` does, if these are too many. */
export async function readResult(
  tasks: Tasks,
  id: string,
  caller: Caller,
  { types = resultTypes, upTo }: Omit<LogQuery, "latest"> = {},
): Promise<TaskEvent[]> {
  const result = new ResultEvents();
  await tasks.fold(id, caller, { types, upTo }, result);
  return result.events;
}
