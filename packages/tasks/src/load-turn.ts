import type { Message } from "@proto/core";
import { Conversation, type ConversationOptions } from "./conversation.js";
import { persist } from "./persist.js";
import type { Place } from "./places.js";
import type { StoredTask } from "./store.js";

/** A task's message. A large one is in memory only while its task runs, and until then in the store. */
export interface Opening {
  bytes: number;
  message?: Message;
}

export interface TurnOptions extends ConversationOptions {
  place: Place;
  /** Without it, the work needs no message. */
  opening?: Opening;
  /** Its conversation was made for it, and so has nothing stored. */
  isFirstTurn?: boolean;
}

/** Brings a task's conversation and message into memory. Neither is kept while it waits for room. */
export async function loadTurn(
  { id, caller, agent, conversationId, dispatched }: StoredTask,
  options: TurnOptions,
  signal: AbortSignal,
): Promise<Conversation> {
  const { store, place, opening, isFirstTurn } = options;
  const key = { caller, agent, id: conversationId };
  const read = async () =>
    isFirstTurn
      ? new Conversation(key, options)
      : persist(() => Conversation.read(key, options), signal);
  let conversation: Conversation | undefined = await read();
  const bytes = (opening?.bytes ?? 0) + conversation.bytes;
  if (!place.tryHold(bytes)) {
    // A run that is reattached has work under way, which must not go unattended.
    if (dispatched && !opening) return conversation;
    conversation = undefined;
    if (opening) opening.message = undefined;
    await place.hold(bytes, signal);
    conversation = await read();
  }
  if (opening && !opening.message) {
    const [first] = await persist(() => store.events(id, 0, 1), signal);
    if (first?.type === "message") opening.message = first.message;
  }
  return conversation;
}
