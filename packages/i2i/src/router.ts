import { Channel, FairTable, type Records } from "@proto/core";
import { weigh } from "@proto/core/internal";
import { Receipts } from "./reliable.js";
import type { Arrival, Receiver } from "./transports/transport.js";
import type { Address } from "./wire/address.js";
import {
  type Capabilities,
  createAdvertisement,
  pong,
  readAdvertisement,
} from "./wire/advertisement.js";
import {
  type Bottle,
  createReply,
  kindOf,
  type PayloadType,
  type SpeechAct,
} from "./wire/bottle.js";
import { acknowledgement, names, says } from "./wire/extensions.js";

const maxAdvertisedBytes = 16 * 1024 * 1024;

/** `reply` sends the next bottle of the chain, by default an `INFORM`. */
export type Handler = (
  bottle: Bottle,
  reply: (fields: Partial<Bottle>) => Promise<void>,
) => unknown;

export interface RouterOptions {
  capabilities?: Partial<Capabilities>;
  /** Where to note what was handled, as from `tasks.records`. With it, a repeat is only acknowledged. */
  records?: Pick<Records, "get" | "put">;
}

/** One agent's handlers. By itself it answers a `PING`, and notes what others advertise. */
export class Router implements Receiver {
  readonly names: readonly [string];
  readonly address: Address;
  /** The latest advertisement of each sender. */
  readonly peers = new Map<Address, Capabilities>();
  /** Senders choose their names, so those not heard from for longest are forgotten. */
  readonly #advertised = new FairTable<{ sender: Address; bytes: number }>({
    what: "advertisements",
    capacity: maxAdvertisedBytes,
    sizeOf: ({ bytes }) => Math.min(bytes, maxAdvertisedBytes),
    drop: ({ sender }) => this.peers.delete(sender),
  });
  readonly #capabilities: Partial<Capabilities>;
  readonly #receipts?: Receipts;
  readonly #handlers = new Set<{ kind: string; handler: Handler }>();

  constructor(name: string, { capabilities = {}, records }: RouterOptions = {}) {
    this.names = [name];
    this.address = `agent:${name}`;
    this.#capabilities = capabilities;
    this.#receipts = records && new Receipts(records, this.address);
  }

  /** Handles a speech act, a payload type, or with `*` all. Returns a function that stops that. */
  on(kind: SpeechAct | PayloadType | "*", handler: Handler): () => void {
    const entry = { kind, handler };
    this.#handlers.add(entry);
    return () => void this.#handlers.delete(entry);
  }

  /** Its capabilities, as a bottle to `all` unless `fields` says otherwise. */
  advertisement(fields?: Partial<Bottle>): Bottle {
    return createAdvertisement(this.address, this.#capabilities, fields);
  }

  /** Runs each handler that fits, in the order of their registration. */
  async receive(bottle: Bottle, { send }: Pick<Arrival, "send">): Promise<void> {
    const advertised = readAdvertisement(bottle);
    if (advertised) this.#remember(bottle.from, advertised);
    let hasReplied = bottle.type === "PING";
    if (hasReplied) await send(pong(bottle, this.address, this.#capabilities));
    const handle = async () => {
      for (const { kind, handler } of [...this.#handlers]) {
        if (!["*", bottle.type, kindOf(bottle)].includes(kind)) continue;
        await handler(bottle, (fields) => {
          hasReplied = true;
          return send(createReply(bottle, { from: this.address, ...fields }));
        });
      }
    };
    await (this.#receipts?.once(bottle, handle) ?? handle());
    if (!hasReplied && says(bottle, names.acknowledge))
      await send(acknowledgement(bottle, this.address));
  }

  #remember(sender: Address, capabilities: Capabilities): void {
    this.peers.set(sender, capabilities);
    this.#advertised.add(sender, "", { sender, bytes: weigh([sender, capabilities]) });
  }
}

/** One agent's bottles, to be read one by one. They wait in memory. */
export class Inbox implements Receiver {
  readonly names: readonly [string];
  readonly #bottles = new Channel<Bottle>();
  readonly #reader = this.#bottles[Symbol.asyncIterator]();

  constructor(name: string) {
    this.names = [name];
  }

  receive(bottle: Bottle): void {
    this.#bottles.push(bottle);
  }

  /** Waits for the next one. */
  async next(): Promise<Bottle> {
    return (await this.#reader.next()).value;
  }
}
