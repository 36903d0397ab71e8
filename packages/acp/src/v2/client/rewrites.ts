import type { Context, JsonObject, OutputEvent } from "@proto/core";
import { objectsOf, weigh } from "@proto/core/internal";
import { fromUpdate } from "../../from-wire/update.js";
import type { SessionNotification } from "../../wire.js";
import { toV1Block } from "./messages.js";

const maxKeptBytes = 16 * 1024 * 1024;

/**
 * The events of a v2 agent's turn, for a caller that is no editor. The agent may rewrite one message,
 * and a `restart` takes back all of them. So the turn's reply is kept, to be given again.
 */
export class Rewrites {
  readonly #warn: Context["warn"];
  /** The reply so far, by the ids of its messages. Unset once it is too large to keep. */
  #reply? = new Map<unknown, OutputEvent[]>();
  #bytes = 0;
  /** How many of the next updates only repeat a rewritten message, for v1. */
  #repeats = 0;

  constructor(warn: Context["warn"]) {
    this.#warn = warn;
  }

  next(notification: SessionNotification): OutputEvent[] {
    const { update, sessionId } = notification;
    if (this.#repeats > 0) {
      this.#repeats--;
      return [];
    }
    const [whole] = update.$rewrites ? objectsOf(update.$v2) : [];
    if (whole?.sessionUpdate === "agent_message") {
      if (this.#reply) return this.#rewrite(this.#reply, whole, sessionId);
      const message =
        "The agent rewrote a message of a very long reply, which holds both versions.";
      this.#warn({ feature: "acp.rewrite", message });
    }
    const event = fromUpdate(notification);
    if (event.type === "restart") this.#reply?.clear();
    if (event.type === "text" || event.type === "artifact") this.#keep(update.messageId, event);
    return [event];
  }

  #rewrite(
    reply: Map<unknown, OutputEvent[]>,
    whole: JsonObject,
    sessionId: string,
  ): OutputEvent[] {
    const events = objectsOf(whole.content).map((block) => {
      const update = { sessionUpdate: "agent_message_chunk", content: toV1Block(block) };
      return fromUpdate({ sessionId, update });
    });
    this.#repeats = events.length;
    reply.set(whole.messageId, events);
    this.#count(events);
    return [{ type: "restart" }, ...[...reply.values()].flat()];
  }

  #keep(messageId: unknown, event: OutputEvent): void {
    const events = this.#reply?.get(messageId) ?? [];
    events.push(event);
    this.#reply?.set(messageId, events);
    this.#count(event);
  }

  #count(kept: OutputEvent | OutputEvent[]): void {
    this.#bytes += weigh(kept);
    if (this.#bytes > maxKeptBytes) this.#reply = undefined;
  }
}
