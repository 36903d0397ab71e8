import { type Logger, ProtoError } from "@proto/core";
import { type Choose, quote, recipientsOf } from "../wire/address.js";
import type { Bottle } from "../wire/bottle.js";
import { parseBottle } from "../wire/parse.js";
import { writeBottle } from "../wire/write.js";
import { type Receiver, Receivers, type Transport } from "./transport.js";

/** Agents in one process. Each gets a copy of its own, read from the bottle's text. */
export class MemoryTransport implements Transport {
  readonly #receivers = new Receivers();
  readonly #groups = new Map<string, readonly string[]>();
  readonly #choose?: Choose;
  readonly #logger?: Logger;

  /** `choose` picks an anycast's member among those who have joined. By default its id does. */
  constructor({ choose, logger }: { choose?: Choose; logger?: Logger } = {}) {
    this.#choose = choose;
    this.#logger = logger;
  }

  async join(receiver: Receiver): Promise<() => void> {
    return this.#receivers.add(receiver);
  }

  /** Makes the group, or replaces its members. */
  async createGroup(name: string, members: readonly string[]): Promise<void> {
    this.#groups.set(name, [...members]);
  }

  async send(bottle: Bottle): Promise<void> {
    const text = writeBottle(bottle);
    const isHere = (name: string) => this.#receivers.find(name, bottle) !== undefined;
    const recipients = recipientsOf(bottle, {
      peers: this.#receivers.names().filter(isHere),
      members: (group) => this.#groups.get(group)?.filter(isHere),
      choose: this.#choose,
    });
    for (const recipient of recipients) {
      const receiver = this.#receivers.find(recipient, bottle);
      if (!receiver) throw new ProtoError("not_found", `There is no agent ${quote(recipient)}.`);
      const arrival = { recipient, send: (one: Bottle) => this.send(one) };
      this.#receivers.deliver(receiver, parseBottle(text), arrival, this.#logger);
    }
  }

  close(): Promise<void> {
    return this.#receivers.close();
  }
}
