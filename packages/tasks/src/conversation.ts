import { hash } from "node:crypto";
import type { Context } from "@proto/core";
import type { ConversationKey, TaskStore } from "./store.js";

/** A conversation as its agent on `node` sees it. */
export async function readConversation(
  store: TaskStore,
  key: ConversationKey,
  node: string,
): Promise<NonNullable<Context["conversation"]>> {
  const { state, owner = node } = (await store.conversation(key)) ?? {};
  return { id: scopedId(key), state, hasMoved: owner !== node || undefined };
}

/** The id that an agent is given. Callers choose theirs, so two could choose the same. */
export function scopedId({ caller, agent, id }: ConversationKey): string {
  return hash("sha256", JSON.stringify([caller, agent, id])).slice(0, 32);
}
