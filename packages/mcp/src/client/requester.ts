import type { Context, Peer, PeerSession } from "@proto/core";

/** Whom a call is for, as exactly as its protocol says. Many people may share one caller's key. */
export interface Requester {
  /** A `sessionless` client has no conversation either, so only its caller and name identify it. */
  kind: "session" | "conversation" | "sessionless";
  id: string;
}

/** The MCP client behind a call, if the call came over MCP. */
export function mcpPeer({ peer }: Context): Peer | undefined {
  return peer?.protocol === "mcp" ? peer : undefined;
}

export function requesterOf(context: Context): Requester {
  const { caller, peer, conversation } = context;
  const requester = (kind: Requester["kind"], ...names: unknown[]) => ({
    kind,
    id: JSON.stringify([kind, caller.id, ...names]),
  });
  // A task outlives the session that began it, and from then on is its conversation's.
  if (peer?.session && !peer.session.closed.aborted) {
    return requester("session", peer.protocol, peer.session.id);
  }
  if (conversation) return requester("conversation", conversation.id);
  return requester("sessionless", mcpPeer(context)?.settings?.client);
}

/**
 * Who has used one connection, for anything but lists. Nobody is ever forgotten: a call's work may
 * go on after its result, so a message that names no call can be meant for any earlier requester.
 */
export class Usage {
  requests = 0;
  /** The requester, while there has been exactly one. */
  only?: Requester;
  /** That requester's MCP session, if it is one. */
  session?: PeerSession;

  add(context: Context): void {
    const isFirst = this.requests++ === 0;
    if (!isFirst && !this.only) return;
    const requester = requesterOf(context);
    this.only = isFirst || requester.id === this.only?.id ? requester : undefined;
    this.session = this.only?.kind === "session" ? mcpPeer(context)?.session : undefined;
  }
}
