import type { JsonObject, PeerChannel, PeerSession } from "@proto/core";

type Listener = (method: string, params?: JsonObject) => void;

/** A `PeerSession`, and the ends of it that its owner holds. */
export function createPeerSession(id: string, channel: PeerChannel) {
  const closing = new AbortController();
  const listeners = new Set<Listener>();
  const peer: PeerSession = {
    ...channel,
    id,
    closed: closing.signal,
    listen(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
  const receive: Listener = (method, params) => {
    for (const listener of listeners) listener(method, params);
  };
  return { peer, receive, close: () => closing.abort() };
}
