import { type Context, FairTable, type PeerSession } from "@proto/core";
import { digestOf } from "./capabilities.js";
import { mcpPeer } from "./connection/answer.js";
import { partyOf } from "./requester.js";

/** Who has asked for log lines. It is remembered, so that a call without a level finds the same child. */
export class LogReaders {
  readonly #sessions = new WeakSet<PeerSession>();
  readonly #clients = new FairTable<true>({ what: "readers of logs", capacity: 10_000 });

  note(context: Context): void {
    const peer = mcpPeer(context);
    if (peer?.settings?.logLevel === undefined) return;
    if (peer.session) this.#sessions.add(peer.session);
    else this.#clients.add(keyOf(context), context.caller.id, true);
  }

  has(context: Context): boolean {
    const peer = mcpPeer(context);
    if (peer?.session) return this.#sessions.has(peer.session);
    return peer !== undefined && this.#clients.peek(keyOf(context)) !== undefined;
  }
}

function keyOf(context: Context): string {
  return digestOf(partyOf(context).id);
}
