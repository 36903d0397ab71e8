import { hasCode, ProtoError, type Records } from "@proto/core";
import type { Policy } from "@proto/delivery";
import { redeliver } from "./reliable.js";
import type { Transport } from "./transports/transport.js";
import type { Bottle } from "./wire/bottle.js";
import { names, says } from "./wire/extensions.js";
import { parseBottle } from "./wire/parse.js";
import { writeBottle } from "./wire/write.js";

export interface OutboxOptions {
  /** Where unacknowledged bottles are kept, as from `tasks.records`. Default: nowhere. */
  records?: Records;
  /** Default: that of `@proto/delivery`. */
  policy?: Policy;
}

/** Sends bottles until they are acknowledged, which any reply does. */
export class Outbox {
  readonly #transport: Transport;
  readonly #options: OutboxOptions;
  readonly #open = new Set<AbortController>();

  constructor(transport: Transport, options: OutboxOptions = {}) {
    this.#transport = transport;
    this.#options = options;
  }

  /** Resolves to the first reply. Throws `timeout` if the bottle is given up. */
  async send(given: Bottle): Promise<Bottle> {
    const { records, policy } = this.#options;
    const bottle = { ...given, headers: [...given.headers] };
    if (!says(bottle, names.acknowledge)) bottle.headers.push([names.acknowledge, "yes"]);
    const send = (one: Bottle) => this.#transport.send(one);
    const over = new AbortController();
    let reply: Bottle | undefined;
    const leave = await this.#transport.join({
      names: [],
      accepts: (name, { replyTo }) =>
        !reply && replyTo === bottle.id && `agent:${name}` === bottle.from,
      receive(one) {
        reply ??= one;
        over.abort();
      },
    });
    this.#open.add(over);
    try {
      await records?.put(bottle.id, writeBottle(bottle));
      // Its recipient may be on its way up, so this may fail as later sendings may.
      await send(bottle).catch((error) => {
        if (hasCode(error, "invalid_request")) throw error;
      });
      await redeliver(bottle, send, over.signal, policy);
      if (!reply) throw new ProtoError("shutdown", "The outbox was closed.");
      return reply;
    } finally {
      leave();
      this.#open.delete(over);
      if (reply || !over.signal.aborted) await records?.delete(bottle.id);
    }
  }

  /** Sends again what an earlier process left unacknowledged, and says how each bottle fared. */
  async resume(): Promise<PromiseSettledResult<Bottle>[]> {
    const left = (await this.#options.records?.list()) ?? [];
    return Promise.allSettled(left.map(async ([, text]) => this.send(parseBottle(String(text)))));
  }

  /** Stops sending. What is unacknowledged stays in the records. */
  close(): void {
    for (const over of this.#open) over.abort();
  }
}
