import { type ConnectOptions, type Duplex, ProtoError, parseJson } from "@proto/core";
import { Gate } from "@proto/core/internal";
import {
  dialWebSocket,
  HttpClient,
  type HttpReply,
  mediaType,
  readSse,
  replyError,
} from "@proto/wire";
import { errorOf } from "../errors.js";
import { parseAddress } from "../wire/address.js";
import { type Bottle, bottleType } from "../wire/bottle.js";
import { hasTag } from "../wire/extensions.js";
import { parseBottle } from "../wire/parse.js";
import { writeBottle } from "../wire/write.js";
import { type Arrival, type Receiver, Receivers, type Transport } from "./transport.js";

export type Endpoint = { url: string; headers?: Record<string, string> };

/** A connection to one server, which delivers what is sent and gives back the replies. */
export abstract class RemoteTransport implements Transport {
  /** @internal */
  protected readonly receivers = new Receivers();
  /** @internal */
  protected readonly options: ConnectOptions;

  constructor(options: ConnectOptions) {
    this.options = options;
  }

  abstract send(bottle: Bottle): Promise<void>;
  abstract close(): Promise<void>;

  async join(receiver: Receiver): Promise<() => void> {
    return this.receivers.add(receiver);
  }

  /** @internal */
  protected arrived(bottle: Bottle, pause?: Arrival["pause"]): void {
    const { mode, name } = parseAddress(bottle.to);
    for (const recipient of mode === "direct" ? [name] : this.receivers.names()) {
      const receiver = this.receivers.find(recipient, bottle);
      const arrival = { recipient, pause, send: (one: Bottle) => this.send(one) };
      if (receiver) this.receivers.deliver(receiver, bottle, arrival, this.options.logger);
    }
  }

  /**
   * Told after the bottles that came before it have been read, which takes no I/O.
   * @internal
   */
  protected lost(reason: ProtoError, id?: string): void {
    setImmediate(() => {
      for (const receiver of this.receivers.all) receiver.lost?.(reason, id);
    });
  }

  /** @internal */
  protected read(text: unknown): Bottle {
    try {
      return parseBottle(String(text));
    } catch (cause) {
      const message = `"${this.name}" sent what is no bottle. ${ProtoError.from(cause).message}`;
      throw new ProtoError("backend_failed", message, { cause, dispatched: true });
    }
  }

  /** @internal */
  protected get name(): string {
    return this.options.name ?? "the backend";
  }
}

/** POSTs each bottle. The replies are the response: one bottle, or a stream of events. */
export class HttpTransport extends RemoteTransport {
  readonly #url: string;
  readonly #client: HttpClient;

  constructor({ url, headers }: Endpoint, options: ConnectOptions = {}) {
    super(options);
    this.#url = url;
    this.#client = new HttpClient({ ...options, headers });
  }

  async send(bottle: Bottle, headers?: Record<string, string>): Promise<void> {
    const reply = await this.#client.request(this.#url, {
      method: "POST",
      headers: { "content-type": bottleType, accept: "text/event-stream, text/plain", ...headers },
      body: writeBottle(bottle),
    });
    if (reply.status >= 300) throw await this.#refusal(reply);
    const ended = new ProtoError(
      "unavailable",
      `"${this.name}" ended its response without a result.`,
    );
    this.#readReplies(reply).then(
      () => this.lost(ended.afterDispatch(), bottle.id),
      (error) => this.lost(ProtoError.from(error).afterDispatch(), bottle.id),
    );
  }

  async close(): Promise<void> {
    await Promise.all([this.receivers.close(), this.#client.close()]);
  }

  async #readReplies(reply: HttpReply): Promise<void> {
    if (mediaType(reply.header("content-type")) === "text/event-stream") {
      const gate = new Gate();
      for await (const { data } of readSse(reply.body, this.options)) {
        this.arrived(this.read(parseJson(data)), gate.pause);
        await gate.opened;
      }
      return;
    }
    const text = await reply.text();
    if (text) this.arrived(this.read(text));
  }

  async #refusal(reply: HttpReply): Promise<ProtoError> {
    const text = await reply.text();
    const bottle = text.startsWith("I2I/") && reply.status !== 401 ? this.read(text) : undefined;
    if (!bottle || !hasTag(bottle, "error")) return replyError(reply, this.name);
    return errorOf(bottle, this.name);
  }
}

/** A bottle to a message, both ways. It connects on first use, and again after a break. */
export class WebSocketTransport extends RemoteTransport {
  readonly #endpoint: Endpoint;
  #duplex?: Duplex;
  #isClosed = false;

  constructor(endpoint: Endpoint, options: ConnectOptions = {}) {
    super(options);
    this.#endpoint = endpoint;
  }

  async send(bottle: Bottle): Promise<void> {
    if (this.#isClosed)
      throw new ProtoError("shutdown", `The connection to "${this.name}" is closed.`);
    this.#duplex ??= this.#dial();
    this.#duplex.send(writeBottle(bottle));
    await this.#duplex.drained();
  }

  /** @internal */
  withHeaders(more: Record<string, string>): WebSocketTransport {
    const { url, headers } = this.#endpoint;
    return new WebSocketTransport({ url, headers: { ...headers, ...more } }, this.options);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([this.receivers.close(), this.#duplex?.close()]);
  }

  #dial(): Duplex {
    const duplex = dialWebSocket(this.#endpoint, this.options);
    let wasHeard = false;
    duplex.listen({
      frame: (text) => {
        wasHeard = true;
        try {
          this.arrived(this.read(text), duplex.pause);
        } catch (error) {
          this.lost(ProtoError.from(error));
        }
      },
      refused: () => {},
      closed: (reason) => {
        this.#duplex = undefined;
        const neverOpened = !wasHeard && /could not be reached|\(HTTP \d+\)/.test(reason.message);
        this.lost(neverOpened ? reason : reason.afterDispatch());
      },
    });
    return duplex;
  }
}
