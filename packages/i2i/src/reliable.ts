import { setTimeout as sleep } from "node:timers/promises";
import { ProtoError, type Records } from "@proto/core";
import {
  createEnvelope,
  defaultPolicy,
  type Envelope,
  Ledger,
  type Policy,
  sent,
  tick,
} from "@proto/delivery";
import * as z from "zod";
import { type Bottle, kindOf } from "./wire/bottle.js";

/**
 * A bottle as `@proto/delivery` sees it. Its id covers the Message-Id and the body both: the same
 * words under a new id are meant again, and new words under an old id are a person's new message.
 */
export function envelopeOf(bottle: Bottle, recipient: string): Envelope {
  const { from: sender, id, replyTo: inReplyTo, cc, body } = bottle;
  const kind = JSON.stringify([kindOf(bottle), id, inReplyTo ?? "", cc]);
  return createEnvelope({ sender, recipient, kind, body: body.trim(), inReplyTo });
}

/**
 * Sends a bottle again whenever the policy says, until `acknowledged` aborts. Throws `timeout` if it
 * is given up. A sending that fails counts as one that was lost.
 */
export async function redeliver(
  bottle: Bottle,
  send: (bottle: Bottle) => Promise<void>,
  acknowledged: AbortSignal,
  policy: Policy = defaultPolicy,
): Promise<void> {
  const stepMs = Math.min(policy.stuckMs / 4, 1000);
  let envelope = envelopeOf(bottle, bottle.to);
  let state = sent(envelope, 0);
  // The clock is our own count, so that a machine that slept does not give up at once.
  for (let now = stepMs; ; now += stepMs) {
    await sleep(stepMs, undefined, { signal: acknowledged }).catch(() => {});
    if (acknowledged.aborted) return;
    const { action, state: next } = tick(state, envelope, now, policy);
    state = next;
    if (action.type === "abandon") {
      const message = `${bottle.to} did not acknowledge the bottle ${bottle.id}, and may yet act on it.`;
      throw new ProtoError("timeout", message, { dispatched: true });
    }
    if (action.type !== "redeliver") continue;
    envelope = action.envelope;
    await send(bottle).catch(() => {});
  }
}

const entrySchema = z.object({ seen: z.array(z.string()), task: z.string().optional() });

/** What one recipient has had from one sender under one Message-Id. */
export interface Entry {
  ledger: Ledger;
  /** The task that the latest of them began. */
  task?: string;
}

/** Ledgers in a store: one to a Message-Id, so that each stays small and expires by itself. */
export class StoredLedgers {
  readonly #records: Pick<Records, "get" | "put">;

  constructor(records: Pick<Records, "get" | "put">) {
    this.#records = records;
  }

  /** `scope` keeps apart those who may claim the same `From`. */
  key(scope: string, { from, id }: Pick<Bottle, "from" | "id">, recipient: string): string {
    return createEnvelope({ sender: from, recipient, kind: scope, body: id }).id;
  }

  async read(key: string): Promise<Entry> {
    const { seen, task } = entrySchema.safeParse(await this.#records.get(key)).data ?? {};
    return { ledger: new Ledger(seen), task };
  }

  write(key: string, { ledger, task }: Entry): Promise<void> {
    return this.#records.put(key, { seen: [...ledger], ...(task && { task }) });
  }
}
