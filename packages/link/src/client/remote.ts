import {
  abortable,
  type ConnectionState,
  type ConnectOptions,
  isJsonObject,
  type Json,
  type JsonObject,
  ProtoError,
  type RetryPolicy,
} from "@proto/core";
import { durationMs, RpcError, validate } from "@proto/wire";
import type { ZodType } from "zod";
import { type Address, addressOf, dial } from "../address.js";
import { type RemoteConfig, retryPolicy } from "../config.js";
import { isErrorCode } from "../errors.js";
import type { Framing } from "../framing.js";
import { Link, type LinkHandlers, type SendOptions } from "../link.js";
import { isName } from "../names.js";
import { keepUnknown } from "../unknown-fields.js";

/** A connection, and what its greeting told. */
export interface OpenLink {
  link: Link;
  /** Differs each time that the server starts. Only a server of ours has one. */
  instance?: string;
}

/** The connections to one server, which are dialled on first use, and again after a failure. */
export class Remote {
  readonly name: string;
  readonly source: string;
  /** What goes in frames. A backend's name may be a byte longer than they have room for. */
  readonly target: string;
  readonly timeoutMs: number;
  readonly config: RemoteConfig;
  readonly framing: Framing;
  readonly reconnect: RetryPolicy;
  /** What the server speaks in place of our methods, once that is known. */
  plain?: "text" | "families";
  state: Exclude<ConnectionState, "closed"> = "idle";
  readonly #address: Address;
  readonly #options: ConnectOptions;
  readonly #handlers: LinkHandlers;
  readonly #links = new Set<Link>();
  readonly #closing = new AbortController();
  /** Aborts at `close`. */
  readonly closed = this.#closing.signal;
  #shared?: Promise<OpenLink>;
  /** The same promise, once it has resolved. */
  #settled?: Promise<OpenLink>;

  constructor(
    framing: Framing,
    config: RemoteConfig,
    options: ConnectOptions,
    handlers: LinkHandlers = {},
  ) {
    this.framing = framing;
    this.config = config;
    this.name = options.name ?? config.target ?? framing.protocol;
    this.source = config.source ?? `proto-${crypto.randomUUID().slice(-12)}`;
    this.target = config.target && isName(config.target) ? config.target : framing.serverName;
    this.timeoutMs = durationMs(config.timeout ?? "30s");
    this.reconnect = retryPolicy(config);
    if (config.plain) this.plain = framing.textBytes ? "text" : "families";
    this.#address = addressOf(config, options.directory);
    this.#options = options;
    this.#handlers = handlers;
  }

  /** The connection that calls share. */
  shared(signal?: AbortSignal): Promise<OpenLink> {
    if (!this.#shared) {
      const forget = () => {
        if (this.#shared === opening) this.#shared = undefined;
      };
      const closed = (reason: ProtoError) => {
        forget();
        if (this.state === "connected" && !this.plain) this.state = "failed";
        this.#handlers.closed?.(reason);
      };
      const opening = this.open({ ...this.#handlers, closed }, !this.config.plain);
      this.#shared = opening;
      opening.then(() => (this.#settled = opening), forget);
    }
    // Listening to a signal is much of a short call's cost, and here there is seldom a wait to end.
    return this.#shared === this.#settled ? this.#shared : abortable(this.#shared, signal);
  }

  /** A new connection. It greets if it is told to, or has a key to show. */
  async open(handlers: LinkHandlers, greets: boolean): Promise<OpenLink> {
    const { framing, source: name } = this;
    const { limits, logger } = this.#options;
    this.closed.throwIfAborted();
    if (this.state !== "connected") this.state = "connecting";
    let link: Link | undefined;
    let heardText: (() => void) | undefined;
    try {
      const opened = new Link(await dial(this.#address, this.timeoutMs), {
        ...handlers,
        framing,
        name,
        limits,
        logger,
        text: framing.textBytes
          ? (text, packet) => (heardText ? heardText() : handlers.text?.(text, packet))
          : undefined,
        closed: (reason) => {
          this.#links.delete(opened);
          handlers.closed?.(reason);
        },
      });
      link = opened;
      this.#links.add(link);
      this.closed.throwIfAborted();
      const inText = new Promise<undefined>((resolve) => {
        heardText = () => {
          this.plain = "text";
          resolve(undefined);
        };
      });
      const instance =
        greets || this.config.apiKey ? await Promise.race([this.#greet(link), inText]) : undefined;
      heardText = undefined;
      this.closed.throwIfAborted();
      this.state = "connected";
      return { link, instance };
    } catch (thrown) {
      link?.close();
      this.closed.throwIfAborted();
      this.state = "failed";
      // A greeting is no work, so whatever was to follow it may be tried elsewhere.
      const error = ProtoError.from(thrown);
      const advice =
        error.code === "timeout" ? ' If it answers no greeting, set "plain: true".' : "";
      throw error.with({
        code: advice ? "unavailable" : error.code,
        message: `${this.name}: ${error.message}${advice}`,
        dispatched: false,
      });
    }
  }

  /** Calls one of our own methods on the backend, once, and checks its result. */
  async call<Result>(
    link: Link,
    method: string,
    params: JsonObject,
    result: ZodType<Result>,
    options: SendOptions,
  ): Promise<Result> {
    const reply: Json = await link.request(
      method,
      { backend: this.config.target, ...params },
      { target: this.target, ...options },
    );
    try {
      const parsed = validate(result, reply, `reply from ${this.name}`, "backend_failed");
      return keepUnknown(parsed, reply, this.framing.protocol);
    } catch (error) {
      throw ProtoError.from(error).afterDispatch();
    }
  }

  close(reason = new ProtoError("unavailable", `The connection to ${this.name} is closed.`)): void {
    this.#closing.abort(reason);
    for (const link of this.#links) link.close(reason);
  }

  async #greet(link: Link): Promise<string | undefined> {
    const { timeoutMs, source, framing, config } = this;
    const target = framing.serverName;
    const reply = await link
      .request("proto.hello", { key: config.apiKey }, { target, timeoutMs })
      .catch((error: ProtoError) => {
        if (!isPlainRefusal(error)) throw error;
      });
    if (!isJsonObject(reply) || typeof reply.instance !== "string") {
      this.plain ??= "families";
      return undefined;
    }
    link.socket.startHeartbeat(durationMs(config.heartbeat ?? "30s"), { source, target });
    return reply.instance;
  }
}

/** A JSON-RPC error without our `data.code`: the server is there, and is not ours. */
function isPlainRefusal({ cause }: ProtoError): boolean {
  if (!(cause instanceof RpcError)) return false;
  return !(isJsonObject(cause.data) && isErrorCode(cause.data.code));
}
