import { FairTable, ProtoError } from "@proto/core";
import { Gate, isShutdown } from "@proto/core/internal";
import type { Arrival, Receiver, Transport } from "../transports/transport.js";
import type { Bottle } from "../wire/bottle.js";
import type { Exchange } from "./exchange.js";

/** Gives each turn its replies. Others may use the same `from`, so it goes by `Reply-To` as well. */
export class Mailbox implements Receiver {
  readonly names = [];
  readonly transport: Transport;
  readonly #running = new Set<Exchange>();
  /** The `from` of turns that are over, by their bottles' ids. Their late replies are cleared away. */
  readonly #finished = new FairTable<string>({ what: "bottles", capacity: 1024 });
  /** A directory has no connection to pause, and is read no further while a bottle is being received. */
  readonly #gate = new Gate();
  #joined?: Promise<() => void>;

  constructor(transport: Transport) {
    this.transport = transport;
  }

  async add(exchange: Exchange): Promise<void> {
    this.#running.add(exchange);
    this.#joined ??= this.transport.join(this).catch((error) => {
      this.#joined = undefined;
      throw ProtoError.from(error, "unavailable");
    });
    await this.#joined;
  }

  delete(exchange: Exchange): void {
    const { state, context } = exchange;
    this.#running.delete(exchange);
    // After a shutdown, the replies are for the process that takes the turn up.
    if (isShutdown(context.signal)) return;
    for (const id of state.chain) this.#finished.add(id, context.caller.id, state.from);
  }

  accepts(name: string, { replyTo = "" }: Omit<Bottle, "body">): boolean {
    return this.#finished.peek(replyTo) === `agent:${name}` || !!this.#find(name, replyTo);
  }

  receive(bottle: Bottle, { recipient, pause = this.#gate.pause }: Arrival): unknown {
    this.#find(recipient, bottle.replyTo ?? "")?.receive(bottle, pause);
    return this.#gate.opened;
  }

  lost(reason: ProtoError, id?: string): void {
    for (const exchange of this.#running) exchange.lost(reason, id);
  }

  async close(): Promise<void> {
    const leave = await this.#joined?.catch(() => undefined);
    leave?.();
  }

  #find(name: string, replyTo: string): Exchange | undefined {
    return [...this.#running].find(
      ({ state }) => state.from === `agent:${name}` && state.chain.includes(replyTo),
    );
  }
}
