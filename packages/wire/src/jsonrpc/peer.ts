import {
  type Duplex,
  type Json,
  type JsonObject,
  type Limits,
  type Logger,
  ProtoError,
} from "@proto/core";
import { type RpcDialect, RpcEndpoint, type RpcRequestOptions } from "./endpoint.js";
import type { RpcId, RpcRequest } from "./message.js";

export interface RpcPeerOptions extends RpcDialect {
  /** `signal` aborts when the peer cancels the request, or the connection closes. */
  request?(request: RpcRequest, signal: AbortSignal): Json | Promise<Json>;
  notification?(method: string, params: JsonObject | undefined): void;
  /** A reply has come that nobody waits for, as to a request that was cancelled. */
  lateReply?(id: RpcId): void;
  /** Called once, after everything that was pending has been failed. */
  closed?(reason: ProtoError): void;
  /** The id of the caller at the other end. Its open requests count against its share of the budget. */
  caller?: string;
  limits?: Limits;
  logger?: Logger;
}

const noHeader = {};

/** An `RpcEndpoint` on a stream of text frames, such as stdio or a WebSocket. */
export class RpcPeer {
  readonly #duplex: Duplex;
  readonly #endpoint: RpcEndpoint;
  readonly #onClosed: RpcPeerOptions["closed"];

  constructor(duplex: Duplex, options: RpcPeerOptions = {}) {
    const { request, notification, closed, caller, ...rest } = options;
    const send = (_kind: string, text: string) => duplex.send(text);
    this.#duplex = duplex;
    this.#onClosed = closed;
    this.#endpoint = new RpcEndpoint(
      { call: send, reply: send },
      {
        ...rest,
        client: { caller },
        request: request && ((message, { signal }) => request(message, signal)),
        notification: (method, params) => notification?.(method, params),
      },
    );
    duplex.listen({
      frame: (text) => this.#endpoint.receive(text, noHeader),
      refused: (error, ends) => this.#endpoint.receiveRefused(error, ends, noHeader),
      closed: (reason) => this.#finish(reason),
    });
  }

  /** Why the connection closed, once it has. */
  get closed(): ProtoError | undefined {
    return this.#endpoint.closed;
  }

  /**
   * Rejects with the peer's `RpcError`, with a `ProtoError` if the connection fails, or with the
   * reason of `signal`, in which case the peer is told.
   */
  request(method: string, params?: JsonObject, options?: RpcRequestOptions): Promise<Json> {
    return this.#endpoint.request(method, params, options);
  }

  notify(method: string, params?: JsonObject): void {
    this.#endpoint.notify(method, params);
  }

  /** Resolves when the peer has read what was sent. A stream of notifications awaits this. */
  drained(): Promise<void> {
    return this.#duplex.drained();
  }

  /** Stops reading from the peer, until what this returns is called, if the duplex can do that. */
  pause(): (() => void) | undefined {
    return this.#duplex.pause?.();
  }

  close(): Promise<void> {
    this.#finish(new ProtoError("shutdown", "The connection was closed."));
    return this.#duplex.close();
  }

  #finish(reason: ProtoError): void {
    if (this.closed) return;
    this.#endpoint.close(reason);
    this.#onClosed?.(reason);
  }
}
