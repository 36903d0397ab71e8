import { hasCode, type Json, type JsonObject, type Message, type TaskEvent } from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { kept } from "../native.js";
import type { Warn } from "../to-wire.js";
import type { WireMessage } from "../wire.js";
import type { Call } from "./call.js";

/** The A2A backend that ran a task, and its id for it: what our client put in the task's log. */
function originOf(event: TaskEvent) {
  return event.type === "native" ? kept(event).$origin : undefined;
}

/**
 * The origins of those of `ids` that are the caller's own tasks. To a backend all our callers are one,
 * so this is the only place that keeps one of them from pointing it at the work of another.
 */
export async function resolveReferences(
  { tasks, caller }: Call,
  ids: string[] = [],
): Promise<JsonObject | undefined> {
  if (ids.length === 0) return undefined;
  const origins: JsonObject = {};
  for (const id of new Set(ids)) {
    const task = await tasks.get(id, caller).catch((error) => {
      if (!hasCode(error, "not_found")) throw error;
    });
    if (task?.caller !== caller.id) continue;
    origins[id] = undefined;
    for await (const event of tasks.follow(id, caller, { upTo: task.seq, types: ["native"] }))
      origins[id] = originOf(event) ?? origins[id];
  }
  return origins;
}

/** Turns the references in a backend's messages back into our ids, as far as its task knows them. */
export class References {
  readonly #origins = new Map<string, JsonObject>();
  #backend?: Json;

  /** From a message of the caller's. */
  learn(message: Message): void {
    for (const [id, origin] of Object.entries(objectOf(kept(message).$references)))
      this.#origins.set(id, objectOf(origin));
  }

  isRelayed(id: string, origin: Json): void {
    this.#origins.set(id, objectOf(origin));
    this.#backend = objectOf(origin).backend;
  }

  toOurs(message: WireMessage, warn: Warn): WireMessage {
    if (!this.#backend || !message.referenceTaskIds) return message;
    const known = [...this.#origins].filter(([, { backend }]) => backend === this.#backend);
    const ids = message.referenceTaskIds.flatMap(
      (theirs) => known.find(([, { taskId }]) => taskId === theirs)?.[0] ?? [],
    );
    if (ids.length < message.referenceTaskIds.length) {
      const problem = "The agent referred to a task that has no known id here. That was left out.";
      warn({ feature: "referenceTaskIds", message: problem });
    }
    return { ...message, referenceTaskIds: ids.length > 0 ? ids : undefined };
  }
}
