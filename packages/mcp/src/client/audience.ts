import type { Context, PeerSession } from "@proto/core";
import { mcpPeer } from "./connection/answer.js";
import { type Party, partyOf } from "./requester.js";

/**
 * Who has set anything going on one link. A call's work may go on after its result, or after a
 * cancel, so what the server says without naming a call can be meant for any of them, for good.
 */
export class Audience {
  /** The MCP session of the only party. */
  session?: PeerSession;
  #first?: Party;
  #hasSeveral = false;
  #requests = 0;

  enter(context: Context): void {
    this.#requests++;
    if (this.#hasSeveral) return;
    const party = partyOf(context);
    this.#first ??= party;
    this.#hasSeveral = party.id !== this.#first.id;
    const isSoleSession = !this.#hasSeveral && party.kind === "session";
    this.session = isSoleSession ? mcpPeer(context)?.session : undefined;
  }

  /** How many requests they have made, apart from those for lists. */
  get requests(): number {
    return this.#requests;
  }

  /** The party, if there has been exactly one. */
  get only(): Party | undefined {
    return this.#hasSeveral ? undefined : this.#first;
  }
}
