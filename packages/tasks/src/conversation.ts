import { hash, randomUUID } from "node:crypto";
import type { Context, Json } from "@proto/core";
import { budget, weigh } from "@proto/core/internal";
import { applyEdits, copyOf, type Edit, editsBetween } from "./state-edits.js";
import { storableJson } from "./storable.js";
import type { ConversationKey, StoredConversation, TaskStore } from "./store.js";

/** A state up to this size is written whole, as its edits would be no smaller. */
const smallBytes = 4096;

export interface ConversationOptions {
  store: TaskStore;
  node: string;
  /** Until when what is written now is to be kept. */
  expiry(): number;
}

/**
 * A conversation's state, as one turn reads and writes it. An agent gives its whole state each time,
 * and only what differs is written, so that a turn costs what is new in it.
 */
export class Conversation {
  /** As its agent sees it. */
  readonly view: NonNullable<Context["conversation"]>;
  /** About how large the state is. */
  bytes = 0;
  readonly #key: ConversationKey;
  readonly #options: ConversationOptions;
  /** Our own copy of a large state, which the agent cannot change, and what the store has of it. */
  #known?: { state: Json; revision: string; storedBytes: number };

  static async read(key: ConversationKey, options: ConversationOptions): Promise<Conversation> {
    return new Conversation(key, options, await options.store.conversation(key));
  }

  constructor(key: ConversationKey, options: ConversationOptions, stored?: StoredConversation) {
    this.#key = key;
    this.#options = options;
    this.view = { id: scopedId(key) };
    if (!stored) return;
    const { owner, revision, changes = [] } = stored;
    const state = applyEdits(copyOf(stored.state), changes.flat() as Edit[]);
    this.view = { ...this.view, state, hasMoved: owner !== options.node || undefined };
    this.bytes = weigh(state);
    if (revision !== undefined) this.#remember(state, revision, weigh([stored.state, changes]));
  }

  /** If it rejects, it may be called again: a write that was made after all is then made whole. */
  async save(given: Json): Promise<void> {
    const { store, node: owner, expiry } = this.#options;
    const known = this.#known;
    const edits = known && storableJson(editsBetween(known.state, given));
    const state = known && edits ? applyEdits(known.state, edits) : storableJson(given);
    this.#known = undefined;
    this.bytes = weigh(state);
    budget().checkSize(this.bytes, "The conversation", "Begin a new one.");
    const fields = { owner, revision: randomUUID(), expiresAt: expiry() };
    if (known && edits) {
      const storedBytes = known.storedBytes + weigh(edits);
      const amendment = { ...fields, after: known.revision, change: edits as Json };
      // Once more is stored of what was replaced than of what remains, it is written anew.
      if (storedBytes < 3 * this.bytes && (await store.amendConversation(this.#key, amendment))) {
        this.#known = { state, revision: fields.revision, storedBytes };
        return;
      }
    }
    await store.saveConversation(this.#key, { ...fields, state });
    this.#remember(state, fields.revision, this.bytes);
  }

  #remember(state: Json, revision: string, storedBytes: number): void {
    if (this.bytes > smallBytes) this.#known = { state: copyOf(state), revision, storedBytes };
  }
}

/** The id that an agent is given. Callers choose theirs, so two could choose the same. */
function scopedId({ caller, agent, id }: ConversationKey): string {
  return hash("sha256", JSON.stringify([caller, agent, id])).slice(0, 32);
}
