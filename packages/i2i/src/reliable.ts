import { ProtoError, type Records, sleep } from "@proto/core";
import { createEnvelope, type Envelope, Ledger, type Policy, sent, tick } from "@proto/delivery";
import { defaultPolicy } from "@proto/delivery/internal";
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
    await sleep(stepMs, acknowledged).catch(() => {});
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

/**
 * Notes which bottles a recipient has acted on. There is one record to a sender and Message-Id, so
 * that each stays small and expires by itself.
 */
export class Receipts {
  readonly #records: Pick<Records, "get" | "put">;
  readonly #recipient: string;
  readonly #scope: string;

  /** `scope` keeps apart those who may claim the same `From`. */
  constructor(records: Pick<Records, "get" | "put">, recipient: string, scope = "") {
    this.#records = records;
    this.#recipient = recipient;
    this.#scope = scope;
  }

  /** The envelope ids that came under a Message-Id, and the task that the latest of them went to. */
  async read(bottle: Pick<Bottle, "from" | "id">): Promise<z.output<typeof entrySchema>> {
    return entrySchema.safeParse(await this.#records.get(this.#key(bottle))).data ?? { seen: [] };
  }

  /** Calls `act` unless the bottle is a repeat, and notes it afterwards. Gives the envelope ids. */
  async once(bottle: Bottle, act: () => unknown, task?: string): Promise<string[]> {
    const earlier = new Ledger((await this.read(bottle)).seen);
    const { ledger, admitted } = earlier.admit(envelopeOf(bottle, this.#recipient));
    const seen = [...ledger];
    if (!admitted) return seen;
    await act();
    await this.#records.put(this.#key(bottle), task ? { seen, task } : { seen });
    return seen;
  }

  #key({ from: sender, id }: Pick<Bottle, "from" | "id">): string {
    return createEnvelope({ sender, recipient: this.#recipient, kind: this.#scope, body: id }).id;
  }
}
