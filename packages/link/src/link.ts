import type { Socket } from "node:net";
import { abortable, defaultLimits, type Json, type JsonObject, ProtoError } from "@proto/core";
import { encodeRpc, RpcError, type RpcId, type RpcRequestOptions } from "@proto/wire";
import { type OpenRequest, RpcEndpoint, type RpcEndpointOptions } from "@proto/wire/internal";
import { fromRpcError, mayBeAboutRequest, toRpcError } from "./errors.js";
import type { Envelope, Framing, Packet } from "./framing.js";
import { clipName } from "./names.js";
import { lost, PacketSocket } from "./packet-socket.js";

/** A request that is being answered. Its `header` is the packet that it came in. */
export type Incoming = OpenRequest<Packet>;

export type RpcHandlers = Pick<RpcEndpointOptions<Packet>, "request" | "notification">;

export interface LinkHandlers extends RpcHandlers {
  /** Takes a payload that is not meant as JSON-RPC. Without this, it is a parse error. */
  text?(text: string, packet: Packet): void;
  closed?(reason: ProtoError): void;
}

export interface LinkOptions
  extends LinkHandlers,
    Pick<RpcEndpointOptions<Packet>, "client" | "limits" | "logger"> {
  framing: Framing;
  /** The source of what this end sends of its own accord. */
  name: string;
  /** Sees each packet first, and returns true for one that it has dealt with. */
  intercept?(packet: Packet): boolean;
  /** The peer will send no more. Default: the link closes. */
  ended?(): void;
}

export interface SendOptions extends RpcRequestOptions {
  target?: string;
  broadcast?: boolean;
  /** Handles what the peer sends about this request, which has the request's id as `requestId`. */
  related?: RpcHandlers;
}

/**
 * JSON-RPC in addressed frames. Unlike on a plain stream, each message has a source and a target,
 * and a reply's header refers to that of its request.
 */
export class Link {
  readonly socket: PacketSocket;
  readonly #options: LinkOptions;
  readonly #rpc: RpcEndpoint<Packet, SendOptions>;

  constructor(socket: Socket, options: LinkOptions) {
    const { framing, name, limits = defaultLimits, logger, client } = options;
    this.#options = options;
    this.#rpc = new RpcEndpoint<Packet, SendOptions>(
      {
        call: (kind, text, { target = "", broadcast } = {}) =>
          this.socket.send(kind, text, { source: name, target, broadcast }),
        reply: (kind, text, packet) => {
          if (kind === "error") this.sendError(text, packet);
          else this.socket.send("response", text, this.replyTo(packet));
        },
      },
      {
        cancellation: { method: "proto.cancel", replies: true },
        allowRepeatedIds: true,
        toError: toRpcError,
        fromError: fromRpcError,
        mayBeAboutRequest,
        client,
        limits,
        logger,
        request: (request, incoming) => {
          const handler = this.#handlersOf(request.params).request;
          if (!handler) throw RpcError.methodNotFound(request.method);
          return handler(request, incoming);
        },
        notification: (method, params, packet) =>
          this.#handlersOf(params).notification?.(method, params, packet),
      },
    );
    this.socket = new PacketSocket(
      socket,
      { framing, limits, client },
      {
        packet: (packet) => options.intercept?.(packet) || this.receive(packet),
        damaged: (error) =>
          this.sendError(encodeRpc({ kind: "error", id: null, error: toRpcError(error).toJSON() })),
        ended: options.ended ?? (() => this.close(lost("The peer closed the connection."))),
        closed: (reason) => {
          this.#rpc.close(reason);
          options.closed?.(reason);
        },
      },
    );
  }

  /** Waits while the peer is behind with reading. A failure says whether it was `dispatched`. */
  request(method: string, params?: JsonObject, options: SendOptions = {}): Promise<Json> {
    if (!this.socket.isBehind || this.socket.closed)
      return this.#rpc.request(method, params, options);
    return this.#waitForReader(options).then(() => this.request(method, params, options));
  }

  notify(method: string, params?: JsonObject, options?: SendOptions): void {
    this.#rpc.notify(method, params, options);
  }

  /** Replies to `packet` with a JSON-RPC error. */
  fail(packet: Packet, id: RpcId | null, thrown: unknown): void {
    this.#rpc.fail(packet, id, thrown);
  }

  /** Sends an error frame. If even that is too large, the link closes, so that nobody waits for it. */
  sendError(text: string, packet?: Packet): void {
    const envelope = packet ? this.replyTo(packet) : { source: this.#options.name, target: "" };
    try {
      this.socket.send("error", text, envelope);
    } catch (error) {
      this.close(ProtoError.from(error));
    }
  }

  /** The envelope of a reply to `packet`. */
  replyTo(packet: Packet): Envelope {
    const source = clipName(packet.target) || this.#options.name;
    return { source, target: clipName(packet.source), replyTo: packet };
  }

  /** Resolves when no request is being answered. It takes one waiter. */
  idle(): Promise<void> {
    return this.#rpc.idle();
  }

  close(reason = new ProtoError("unavailable", "The connection was closed.")): void {
    this.socket.close(reason);
  }

  /** Handles a packet, as is done for each that `intercept` leaves. */
  receive(packet: Packet): void {
    if (packet.kind === "heartbeat") return;
    const text = packet.payload.toString();
    if (this.#options.text && !isMeantAsRpc(text)) this.#options.text(text, packet);
    else this.#rpc.receive(text, packet, packet.payload.length);
  }

  #handlersOf(params: JsonObject | undefined): RpcHandlers {
    return this.#rpc.optionsOf(params?.requestId)?.related ?? this.#options;
  }

  async #waitForReader({ signal, timeoutMs }: SendOptions): Promise<void> {
    const deadline = timeoutMs ? [AbortSignal.timeout(timeoutMs)] : [];
    const stop = AbortSignal.any(signal ? [signal, ...deadline] : deadline);
    await abortable(this.socket.drained(), stop).catch((reason) => {
      throw signal?.aborted ? reason : new ProtoError("timeout", "The peer is not reading.");
    });
  }
}

export const isMeantAsRpc = (text: string) => /^\s*[{[]/.test(text) && text.includes('"jsonrpc"');
