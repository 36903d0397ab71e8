import { anonymous, ProtoError, type Records } from "@proto/core";
import { isTemporary } from "../errors.js";
import type { Arrival, Receiver, Transport } from "../transports/transport.js";
import { parseAddress } from "../wire/address.js";
import type { Bottle } from "../wire/bottle.js";
import { isInterim, names, says } from "../wire/extensions.js";
import { type Dispatcher, refuse, type Sender } from "./dispatcher.js";
import { report } from "./report.js";

/** How often to look for replies that are owed and that nobody here is waiting to write. */
const pollMs = 2000;

export interface TransportServerOptions {
  /** The tasks whose results are owed on this transport, each with the last bottle sent for it. */
  owed: Records;
  /** Whether a name is another's on this transport, though a backend of ours has it. */
  isReserved(name: string): boolean;
}

/**
 * The backends as agents on a transport that has no connections. A result is owed until it has been
 * sent, and any process with the same store and transport may be the one that sends it.
 */
export class TransportServer implements Receiver, Sender {
  readonly caller = anonymous;
  readonly #dispatcher: Dispatcher;
  readonly #transport: Transport;
  readonly #options: TransportServerOptions;
  readonly #following = new Map<string, { stop: AbortController; done: Promise<void> }>();
  #isClosed = false;
  #timer?: NodeJS.Timeout;
  #leave?: () => void;

  constructor(dispatcher: Dispatcher, transport: Transport, options: TransportServerOptions) {
    this.#dispatcher = dispatcher;
    this.#transport = transport;
    this.#options = options;
  }

  get names(): string[] {
    return this.#dispatcher.names(this.caller).filter((name) => !this.#options.isReserved(name));
  }

  async start(): Promise<void> {
    this.#leave = await this.#transport.join(this);
    await this.#followOwed();
    // The engine reports a store that is down, and the next poll makes up for this one.
    this.#timer = setInterval(() => this.#followOwed().catch(() => {}), pollMs).unref();
  }

  /** Our own replies are left for their reader, even one who signs with the name of a backend. */
  accepts(name: string, bottle: Omit<Bottle, "body">): boolean {
    const serves = (one: string) =>
      !this.#options.isReserved(one) && this.#dispatcher.serves(one, this.caller);
    return (
      serves(name) &&
      !(says(bottle, names.automatic) && serves(parseAddress(bottle.from).name ?? ""))
    );
  }

  async receive(bottle: Bottle, { recipient }: Arrival): Promise<void> {
    try {
      await this.#dispatcher.receive(bottle, recipient, this);
    } catch (error) {
      if (isTemporary(error) && bottle.type !== "PING") throw error;
      await refuse(this, bottle, error, recipient);
    }
  }

  send(bottle: Bottle): Promise<void> {
    return this.#transport.send(bottle).catch((cause) => {
      throw ProtoError.from(cause, "unavailable");
    });
  }

  async follow(taskId: string, first: Bottle, occasion: "request" | "reply"): Promise<void> {
    if (occasion === "reply") return this.send(first);
    await this.#options.owed.put(taskId, "");
    await this.send(first);
    // A repeat is told again how things stand, since it may have missed that.
    this.#begin(taskId, { isOurs: true });
  }

  async close(): Promise<void> {
    this.#leave?.();
    clearInterval(this.#timer);
    this.#isClosed = true;
    const all = [...this.#following.values()];
    for (const { stop } of all) stop.abort();
    await Promise.all(all.map(({ done }) => done));
  }

  async #followOwed(): Promise<void> {
    for (const [taskId] of await this.#options.owed.list())
      if (!this.#following.has(taskId)) this.#begin(taskId, { isOurs: false });
  }

  #begin(taskId: string, { isOurs }: { isOurs: boolean }): void {
    if (this.#isClosed) return;
    const before = this.#following.get(taskId);
    before?.stop.abort();
    const stop = new AbortController();
    const done = Promise.resolve(before?.done)
      .then(() => this.#relay(taskId, isOurs, stop.signal))
      .catch(async (error) => {
        const { code, message } = ProtoError.from(error);
        if (code === "not_found") await this.#options.owed.delete(taskId).catch(() => {});
        else if (code !== "shutdown")
          this.#dispatcher.serving.logger.warn(
            { task: taskId },
            `A reply is still owed: ${message}`,
          );
      })
      .finally(() => {
        if (this.#following.get(taskId)?.stop === stop) this.#following.delete(taskId);
      });
    this.#following.set(taskId, { stop, done });
  }

  async #relay(taskId: string, isOurs: boolean, signal: AbortSignal): Promise<void> {
    const { owed } = this.#options;
    for await (const bottle of report(
      this.#dispatcher.serving.tasks,
      taskId,
      this.caller,
      signal,
    )) {
      if (isInterim(bottle)) {
        if (isOurs) await this.send(bottle);
        continue;
      }
      // Another process may be following too. If both do send, it is the same bottle.
      const last = isOurs ? "" : await owed.get(taskId);
      if (last === undefined) return;
      if (last !== bottle.id) await this.send(bottle);
      await (bottle.act === "INFORM" ? owed.delete(taskId) : owed.put(taskId, bottle.id));
    }
  }
}
