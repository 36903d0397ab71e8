import type { JsonObject, Peer, PeerSession } from "@proto/core";

/** What a session is opened with: the params of `session/new`, `session/load` or `session/resume`. */
export type Opening = JsonObject & { cwd: string; mcpServers: JsonObject[] };

/**
 * An editor as its backend sees it. What is added here is no part of `capabilities` or of a message,
 * because any caller can write those.
 */
export interface EditorPeer extends Peer {
  /** It is on this machine, and so may name directories, and servers to start. */
  isLocal: boolean;
  /** The editor apart from any one session. */
  connection: PeerSession;
}

/** An editor in one of its sessions. Requests and notifications get that session's id. */
export interface SessionPeer extends EditorPeer {
  session: PeerSession;
  opening: Opening;
  /**
   * A turn's output reaches the editor through the task's log, and a request goes straight there.
   * To keep them in order, the backend puts a barrier in the log: a `native` event with an id in
   * `$mark`. This resolves once the editor has been shown the turn up to that event.
   */
  shown(barrier: string): Promise<void>;
  /** Keeps notifications back until the open prompt, if there is one, has been answered. */
  hold(): void;
}

export function editorOf(peer: Peer | undefined): EditorPeer | undefined {
  return peer?.protocol === "acp" && "connection" in peer ? (peer as EditorPeer) : undefined;
}

export function sessionPeerOf(peer: Peer | undefined): SessionPeer | undefined {
  const editor = editorOf(peer);
  return editor && "opening" in editor ? (editor as SessionPeer) : undefined;
}
