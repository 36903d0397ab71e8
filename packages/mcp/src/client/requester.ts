import type { Context } from "@proto/core";
import { mcpPeer } from "./connection/answer.js";

/** Whom a call is for, as exactly as its protocol says. Many people may share one caller's key. */
export interface Party {
  /** A `client` has neither of the others, so it is known only by its caller and its name. */
  kind: "session" | "conversation" | "client";
  id: string;
}

/** A task outlives the session that began it, and from then on is its conversation's. */
export function partyOf(context: Context): Party {
  const { caller, peer, conversation } = context;
  const party = (kind: Party["kind"], ...names: unknown[]) => ({
    kind,
    id: JSON.stringify([kind, caller.id, ...names]),
  });
  if (peer?.session && !peer.session.closed.aborted) {
    return party("session", peer.protocol, peer.session.id);
  }
  if (conversation) return party("conversation", conversation.id);
  return party("client", mcpPeer(context)?.settings?.client);
}
