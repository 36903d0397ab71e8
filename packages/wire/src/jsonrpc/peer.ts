import {
  type Duplex,
  InFlightMap,
  type Json,
  type JsonObject,
  type Limits,
  type Logger,
  onAbort,
  ProtoError,
  silentLogger,
} from "@proto/core";
import { holdRequest } from "../hold-request.js";
import { RpcError, type RpcErrorObject, rpcCodes } from "./errors.js";
import {
  decodeRpc,
  encodeRpc,
  isId,
  type RpcId,
  type RpcInvalid,
  type RpcMessage,
  type RpcRequest,
  unreadable,
} from "./message.js";

export interface RpcPeerOptions {
  /** `signal` aborts when the peer cancels the request, or the connection closes. */
  request?(request: RpcRequest, signal: AbortSignal): Json | Promise<Json>;
  notification?(method: string, params: JsonObject | undefined): void;
  /** A reply has come that nobody waits for, as to a request that was cancelled. */
  lateReply?(id: RpcId): void;
  /** Called once, after everything that was pending has been failed. */
  closed?(reason: ProtoError): void;
  /** Turns what `request` threw into the protocol's own error. Default: `RpcError.from`. */
  toError?(thrown: unknown): RpcError;
  /**
   * The notification that cancels a request by `params.requestId`, and whether a cancelled request
   * is still replied to.
   */
  cancellation?: { method: string; replies: boolean };
  /**
   * Log text that is no message instead of answering it with an error. For calling a child process,
   * whose stray prints would otherwise be answered.
   */
  ignoreNoise?: boolean;
  /** The id of the caller at the other end. Its open requests count against its share of the budget. */
  caller?: string;
  limits?: Limits;
  logger?: Logger;
}

interface Pending {
  resolve(result: Json): void;
  reject(error: unknown): void;
}

/**
 * One end of a two-way JSON-RPC 2.0 connection. Each direction has its own ids. Handlers are called
 * in the order of arrival, and none waits for another; so a notification that follows a reply may
 * be handled before the code that awaits the reply runs.
 */
export class RpcPeer {
  readonly #duplex: Duplex;
  readonly #options: RpcPeerOptions;
  readonly #logger: Logger;
  readonly #outgoing = new InFlightMap<RpcId, Pending>();
  readonly #incoming = new InFlightMap<RpcId, AbortController>();
  #nextId = 1;
  #closed?: ProtoError;

  constructor(duplex: Duplex, options: RpcPeerOptions = {}) {
    this.#duplex = duplex;
    this.#options = options;
    this.#logger = options.logger ?? silentLogger;
    duplex.listen({
      frame: (text) => this.#receive(decodeRpc(text, options.limits), text),
      refused: (error, ends) => this.#receive(unreadable(error, ends)),
      closed: (reason) => this.#finish(reason),
    });
  }

  /** Why the connection closed, once it has. */
  get closed(): ProtoError | undefined {
    return this.#closed;
  }

  /**
   * Rejects with the peer's `RpcError`, with a `ProtoError` if the connection fails, or with the
   * reason of `signal`, in which case the peer is told. `onId` learns the id before it is sent.
   */
  request(
    method: string,
    params?: JsonObject,
    { signal, onId }: { signal?: AbortSignal; onId?(id: number): void } = {},
  ): Promise<Json> {
    return new Promise((resolve, reject) => {
      if (this.#closed || signal?.aborted) throw this.#closed ?? signal?.reason;
      const id = this.#nextId++;
      const frame = encodeRpc({ kind: "request", id, method, params });
      onId?.(id);
      signal?.throwIfAborted();
      const release = onAbort(signal, () => {
        this.#outgoing.take(id)?.reject(signal?.reason);
        const { cancellation } = this.#options;
        if (cancellation) this.notify(cancellation.method, { requestId: id });
      });
      this.#outgoing.set(id, {
        resolve(result) {
          release();
          resolve(result);
        },
        reject(error) {
          release();
          reject(error);
        },
      });
      this.#duplex.send(frame);
    });
  }

  notify(method: string, params?: JsonObject): void {
    if (!this.#closed) this.#send({ kind: "notification", method, params });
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

  #receive(message: RpcMessage | RpcInvalid, text = ""): void {
    if (this.#closed) return;
    switch (message.kind) {
      case "request":
        this.#admit(message, text);
        break;
      case "notification":
        this.#notified(message.method, message.params);
        break;
      case "result":
        this.#replied(message.id)?.resolve(message.result);
        break;
      case "error":
        if (message.id !== null) this.#replied(message.id)?.reject(new RpcError(message.error));
        else this.#notUnderstood(message.error);
        break;
      case "invalid":
        this.#refuse(message);
    }
  }

  #replied(id: RpcId): Pending | undefined {
    const pending = this.#outgoing.take(id);
    if (!pending) this.#options.lateReply?.(id);
    return pending;
  }

  #admit(request: RpcRequest, text: string): void {
    const { caller, toError = RpcError.from } = this.#options;
    try {
      const release = caller === undefined ? undefined : holdRequest(caller, text);
      const serving = this.#serve(request);
      if (release) void serving.finally(release);
    } catch (error) {
      this.#send({ kind: "error", id: request.id, error: toError(error).toJSON() });
    }
  }

  async #serve(request: RpcRequest): Promise<void> {
    const { id } = request;
    if (this.#incoming.has(id)) {
      const message = `A request with the id ${id} is still open.`;
      this.#send({ kind: "error", id, error: { code: rpcCodes.invalidRequest, message } });
      return;
    }
    const { request: handler, toError = RpcError.from, cancellation } = this.#options;
    const controller = new AbortController();
    this.#incoming.set(id, controller);
    let reply: string;
    try {
      if (!handler) throw RpcError.methodNotFound(request.method);
      const result = (await handler(request, controller.signal)) ?? null;
      reply = encodeRpc({ kind: "result", id, result });
    } catch (error) {
      reply = encodeRpc({ kind: "error", id, error: toError(error).toJSON() });
    }
    this.#incoming.take(id);
    if (!controller.signal.aborted || cancellation?.replies || this.#closed)
      this.#duplex.send(reply);
  }

  #notified(method: string, params: JsonObject | undefined): void {
    if (method === this.#options.cancellation?.method) {
      const open = isId(params?.requestId) ? this.#incoming.get(params.requestId) : undefined;
      open?.abort(new ProtoError("cancelled", "The request was cancelled."));
      return;
    }
    try {
      this.#options.notification?.(method, params);
    } catch (error) {
      this.#logger.warn({ method }, `Ignored a notification: ${ProtoError.from(error).message}`);
    }
  }

  /** Peers also answer notifications that they do not know this way, which must fail no request. */
  #notUnderstood({ code, message }: RpcErrorObject): void {
    const text = `The peer could not read a message: ${message}`;
    this.#logger.warn({}, text);
    if (code === rpcCodes.parseError) this.#failAll(new ProtoError("backend_failed", text));
  }

  #refuse({ id, error, isReply, mayAnswer }: RpcInvalid): void {
    const answered = isReply ? id : mayAnswer;
    if (isReply || (answered != null && this.#outgoing.has(answered))) {
      const failure = new ProtoError("backend_failed", `The reply was refused. ${error.message}`);
      // Without an id it could have been for any of them, and failing all is better than a hang.
      if (answered == null) this.#failAll(failure);
      else this.#outgoing.take(answered)?.reject(failure);
    } else if (id === null && this.#options.ignoreNoise) {
      this.#logger.debug({}, `Ignored output that is not JSON-RPC: ${error.message}`);
    } else this.#send({ kind: "error", id, error: error.toJSON() });
  }

  #finish(reason: ProtoError): void {
    if (this.#closed) return;
    this.#closed = reason;
    this.#failAll(reason);
    for (const controller of this.#incoming.values()) controller.abort(reason);
    this.#options.closed?.(reason);
  }

  #failAll(reason: ProtoError): void {
    for (const id of this.#outgoing.keys()) this.#outgoing.take(id)?.reject(reason);
  }

  #send(message: RpcMessage): void {
    this.#duplex.send(encodeRpc(message));
  }
}
