import type { Socket } from "node:net";
import {
  abortable,
  defaultLimits,
  type Json,
  type JsonObject,
  type Limits,
  type Logger,
  onAbort,
  ProtoError,
  type Release,
  type Shares,
  stringifyJson,
} from "@proto/core";
import {
  decodeRpc,
  encodeRpc,
  holdRequest,
  RpcError,
  type RpcId,
  type RpcInvalid,
  type RpcMessage,
  type RpcRequest,
  unreadable,
} from "@proto/wire";
import { Deadlines } from "./deadlines.js";
import { fromRpcError, toRpcError } from "./errors.js";
import type { Envelope, Framing, Packet } from "./framing.js";
import { Incoming } from "./incoming.js";
import { clipName } from "./names.js";
import { lost, PacketSocket } from "./packet-socket.js";

const cancelMethod = "proto.cancel";
export const maxOpenRequests = 16_384;
const retryAfterMs = 1000;

export interface LinkOptions {
  framing: Framing;
  /** The source of what this end sends of its own accord. */
  name: string;
  limits?: Limits;
  logger?: Logger;
  /** At a server, the peer. What it has open or unread counts against its caller's share. */
  client?: { caller?: string; requests: Shares };
  /** Sees each packet first, and returns true for one that it has dealt with. */
  intercept?(packet: Packet): boolean;
  request?(request: RpcRequest, incoming: Incoming): Json | Promise<Json>;
  notification?(method: string, params: JsonObject | undefined, packet: Packet): void;
  /** Takes a payload that is not meant as JSON-RPC. Without this, it is a parse error. */
  text?(text: string, packet: Packet): void;
  /** The peer will send no more. Default: the link closes. */
  ended?(): void;
  closed?(reason: ProtoError): void;
}

export interface RequestOptions {
  target?: string;
  signal?: AbortSignal;
  /** Default: none. */
  timeoutMs?: number;
  onId?(id: number): void;
}

interface Pending {
  resolve(result: Json): void;
  reject(error: unknown): void;
  release?(): void;
  target: string;
  timeoutMs?: number;
}

/**
 * JSON-RPC 2.0 in both directions, in addressed frames. Unlike on a plain stream, requests may come
 * from many sources, each with its own ids, and a reply's header refers to that of its request.
 */
export class Link {
  readonly socket: PacketSocket;
  readonly #options: LinkOptions;
  readonly #outgoing = new Map<RpcId, Pending>();
  readonly #incoming = new Set<Incoming>();
  readonly #deadlines = new Deadlines<RpcId>((id) => this.#giveUp(id));
  #nextId = 1;
  #whenIdle?: () => void;

  constructor(socket: Socket, options: LinkOptions) {
    this.#options = options;
    const { framing, limits = defaultLimits, client } = options;
    this.socket = new PacketSocket(
      socket,
      { framing, limits, client },
      {
        packet: (packet) => options.intercept?.(packet) || this.receive(packet),
        damaged: (error) => this.fail(undefined, null, error),
        ended: options.ended ?? (() => this.close(lost("The peer closed the connection."))),
        closed: (reason) => {
          this.#failAll(reason.afterDispatch());
          for (const incoming of this.#incoming) incoming.abort(reason);
          options.closed?.(reason);
        },
      },
    );
  }

  /** Waits while the peer is behind with reading. A failure says whether it was `dispatched`. */
  request(method: string, params?: JsonObject, options: RequestOptions = {}): Promise<Json> {
    const { target = "", signal, timeoutMs } = options;
    if (this.socket.isBehind && !this.socket.closed) return this.#later(method, params, options);
    return new Promise((resolve, reject) => {
      if (this.socket.closed || signal?.aborted) throw this.socket.closed ?? signal?.reason;
      const id = this.#nextId++;
      const text = stringifyJson({ jsonrpc: "2.0", id, method, params });
      this.socket.send("request", text, { source: this.#options.name, target });
      if (this.socket.closed) throw this.socket.closed;
      const pending: Pending = { resolve, reject, target, timeoutMs, release: undefined };
      this.#outgoing.set(id, pending);
      options.onId?.(id);
      if (timeoutMs) this.#deadlines.set(id, timeoutMs);
      if (signal) pending.release = onAbort(signal, () => this.#giveUp(id, signal.reason));
    });
  }

  notify(method: string, params?: JsonObject, to: Partial<Envelope> = {}): void {
    const text = encodeRpc({ kind: "notification", method, params });
    this.socket.send("notification", text, { source: this.#options.name, target: "", ...to });
  }

  /** The envelope of a reply to `packet`. */
  back(packet: Packet): Envelope {
    const source = clipName(packet.target) || this.#options.name;
    return { source, target: clipName(packet.source), replyTo: packet };
  }

  /** Replies with an error. */
  fail(packet: Packet | undefined, id: RpcId | null, thrown: unknown): void {
    const envelope = packet ? this.back(packet) : { source: this.#options.name, target: "" };
    const text = encodeRpc({ kind: "error", id, error: toRpcError(thrown).toJSON() });
    try {
      this.socket.send("error", text, envelope);
    } catch (error) {
      this.close(ProtoError.from(error));
    }
  }

  /** Resolves when no request is being answered. It takes one waiter. */
  idle(): Promise<void> {
    return new Promise((resolve) => {
      if (this.#incoming.size === 0) resolve();
      else this.#whenIdle = resolve;
    });
  }

  close(reason = new ProtoError("unavailable", "The connection was closed.")): void {
    this.socket.close(reason);
  }

  /** Handles a packet, as is done for each that `intercept` leaves. */
  receive(packet: Packet): void {
    if (packet.kind === "heartbeat") return;
    const text = packet.payload.toString();
    const { limits, client } = this.#options;
    let release: Release | undefined;
    let message: RpcMessage | RpcInvalid;
    try {
      if (client?.caller !== undefined)
        release = holdRequest(client.caller, text, { bytes: packet.payload.length });
      message = decodeRpc(text, limits);
    } catch (error) {
      const cause = ProtoError.from(error);
      message = { ...unreadable(cause, text), error: toRpcError(cause) };
    }
    if (message.kind === "request") return void this.#serve(message, packet, release);
    release?.();
    if (message.kind === "invalid" && this.#options.text && !isMeantAsRpc(text))
      this.#options.text(text, packet);
    else this.#dispatch(message, packet);
  }

  #dispatch(message: Exclude<RpcMessage, RpcRequest> | RpcInvalid, packet: Packet): void {
    if (message.kind === "result") this.#take(message.id)?.resolve(message.result);
    else if (message.kind === "notification")
      this.#notified(message.method, message.params, packet);
    else if (message.kind === "error")
      this.#reject(message.id, fromRpcError(new RpcError(message.error)));
    else if (message.isReply || packet.isReply) {
      const reason = `The reply was refused. ${message.error.message}`;
      const error = new ProtoError("backend_failed", reason, { cause: message.error });
      this.#reject(message.id ?? message.mayAnswer ?? null, error.afterDispatch());
    } else this.fail(packet, message.id, message.error);
  }

  async #serve(request: RpcRequest, packet: Packet, release?: Release): Promise<void> {
    const { id } = request;
    const incoming = new Incoming(id, packet);
    let leave: Release | undefined;
    try {
      leave = this.#takePlace();
      if (!this.#options.request) throw RpcError.methodNotFound(request.method);
      this.#incoming.add(incoming);
      const given = this.#options.request(request, incoming);
      const result = (given instanceof Promise ? await given : given) ?? null;
      this.#reply(stringifyJson({ jsonrpc: "2.0", id, result }), packet);
    } catch (error) {
      this.fail(packet, id, error);
    }
    leave?.();
    release?.();
    this.#incoming.delete(incoming);
    if (this.#incoming.size === 0) this.#whenIdle?.();
  }

  #takePlace(): Release | undefined {
    const { client } = this.#options;
    const refusal = (message: string) => new ProtoError("rate_limited", message, { retryAfterMs });
    if (this.#incoming.size >= maxOpenRequests)
      throw refusal(`${maxOpenRequests} requests are open already.`);
    const leave = client?.requests.tryTake({ caller: client.caller ?? "" });
    if (client && !leave)
      throw refusal("This caller has its share of the requests that may be open.");
    return leave;
  }

  #reply(text: string, packet: Packet): void {
    try {
      this.socket.send("response", text, this.back(packet));
    } catch (error) {
      throw ProtoError.from(error).afterDispatch();
    }
  }

  #notified(method: string, params: JsonObject | undefined, packet: Packet): void {
    if (method === cancelMethod) {
      for (const open of this.#incoming) {
        if (open.id === params?.requestId && open.packet.source === packet.source)
          open.abort(new ProtoError("cancelled", "The request was cancelled."));
      }
      return;
    }
    try {
      this.#options.notification?.(method, params, packet);
    } catch (error) {
      const { message } = ProtoError.from(error);
      this.#options.logger?.warn({ method }, `Ignored a notification: ${message}`);
    }
  }

  async #later(method: string, params: JsonObject | undefined, options: RequestOptions) {
    const { signal, timeoutMs } = options;
    const patience = timeoutMs ? [AbortSignal.timeout(timeoutMs)] : [];
    const stop = AbortSignal.any(signal ? [signal, ...patience] : patience);
    await abortable(this.socket.drained(), stop).catch((reason) => {
      throw signal?.aborted ? reason : new ProtoError("timeout", "The peer is not reading.");
    });
    return this.request(method, params, options);
  }

  /** An error without an id could be for any request, and failing all is better than a hang. */
  #reject(id: RpcId | null, error: ProtoError): void {
    if (id !== null) this.#take(id)?.reject(error);
    else if (!isAboutNotification(error)) this.#failAll(error.afterDispatch());
  }

  /** Without a `reason`, it has timed out. */
  #giveUp(id: RpcId, reason?: unknown): void {
    const pending = this.#take(id);
    if (!pending) return;
    pending.reject(reason ?? noReply(pending.timeoutMs ?? 0));
    this.notify(cancelMethod, { requestId: id }, { target: pending.target });
  }

  #failAll(reason: ProtoError): void {
    for (const id of this.#outgoing.keys()) this.#take(id)?.reject(reason);
  }

  #take(id: RpcId): Pending | undefined {
    const pending = this.#outgoing.get(id);
    this.#outgoing.delete(id);
    this.#deadlines.delete(id);
    pending?.release?.();
    return pending;
  }
}

export const isMeantAsRpc = (text: string) => /^\s*[{[]/.test(text) && text.includes('"jsonrpc"');

/** A notification that a peer does not know, or will not pass on, must fail no request. */
const isAboutNotification = ({ code }: ProtoError) => code === "unsupported" || code === "conflict";

export function noReply(timeoutMs: number): ProtoError {
  return new ProtoError("timeout", `There was no reply within ${timeoutMs} ms.`, {
    dispatched: true,
  });
}
