import type { Socket } from "node:net";
import { anonymous, type Caller, type HttpRequest, type Json, ProtoError } from "@proto/core";
import { decodeRpc, RpcError, type RpcRequest, watchCaller } from "@proto/wire";
import type { Packet } from "../framing.js";
import { type Incoming, isMeantAsRpc, Link, type LinkOptions } from "../link.js";
import { agentMethods } from "./agent-methods.js";
import { isServerName, type ServerState } from "./call.js";
import { familyMethod } from "./family-methods.js";
import type { Extras } from "./features.js";
import type { Peer } from "./peer-router.js";
import { TextTurns } from "./text-turns.js";

const helloMethod = "proto.hello";

/** What a peer that needs a key may send, and how long it may take, before it shows one. */
const maxBytesBeforeKey = 16 * 1024;
const keyTimeoutMs = 10_000;

/** Serves one connection. Nothing that it sends is handled or passed on before its caller is known. */
export class Session {
  readonly link: Link;
  readonly #socket: Socket;
  readonly #server: ServerState;
  readonly #extras: Extras;
  readonly #turns: TextTurns;
  readonly #client: NonNullable<LinkOptions["client"]>;
  readonly #deadline?: NodeJS.Timeout;
  #peer?: Peer;
  #waiting?: Packet[];
  #admission = Promise.resolve();
  #unwatch?: () => void;
  #usesOnlyPlainMethods = true;

  constructor(socket: Socket, server: ServerState, extras: Extras, isLocal: boolean) {
    this.#socket = socket;
    this.#server = server;
    this.#extras = extras;
    const { framing, limits, logger } = server;
    this.#client = { requests: server.requests, caller: isLocal ? anonymous.id : undefined };
    this.link = new Link(socket, {
      framing,
      limits,
      logger,
      name: framing.serverName,
      client: this.#client,
      intercept: (packet) => this.#intercept(packet),
      request: (request, incoming) => this.#request(request, incoming),
      text: framing.textBytes
        ? (text, packet) => this.#peer && this.#turns.take(text, packet, this.#peer.caller)
        : undefined,
      ended: () => void this.#ended(),
      closed: () => {
        clearTimeout(this.#deadline);
        this.#unwatch?.();
        this.#turns.close();
        if (this.#peer) extras.router?.leave(this.#peer);
      },
    });
    this.#turns = new TextTurns(server, this.link);
    if (isLocal) {
      this.#peer = { caller: anonymous, link: this.link };
      return;
    }
    this.#deadline = setTimeout(() => this.#peer ?? this.link.close(), keyTimeoutMs).unref();
    socket.pause();
    // Whether a key is needed at all is learned by trying without one.
    void this.#authenticate(undefined).then(
      () => {
        clearTimeout(this.#deadline);
        socket.resume();
      },
      () => {
        this.link.socket.maxBytes = Math.min(maxBytesBeforeKey, limits.messageBytes);
        socket.resume();
      },
    );
  }

  #intercept(packet: Packet): boolean {
    if (this.#peer) return this.#route(packet, this.#peer);
    if (this.#waiting) this.#waiting.push(packet);
    else {
      this.#waiting = [packet];
      this.#socket.pause();
      // A peer need not wait for the reply to its greeting. If it is refused, no more is read.
      this.link.socket.maxBytes = this.#server.limits.messageBytes;
      this.#admission = this.#admit(packet);
    }
    return true;
  }

  /** The first packet decides who the caller is, for as long as the connection lasts. */
  async #admit(first: Packet): Promise<void> {
    const text = first.payload.toString();
    const message = decodeRpc(text, this.#server.limits);
    const isHello = message.kind === "request" && message.method === helloMethod;
    const key = isHello ? message.params?.key : undefined;
    try {
      const request = this.#asRequest(typeof key === "string" ? key : undefined);
      const caller = await this.#server.authenticate(request);
      if (this.link.socket.closed) return;
      this.#client.caller = caller.id;
      this.#watch(request, caller);
      const peer = { caller, link: this.link };
      this.#peer = peer;
      for (const packet of this.#waiting?.splice(0) ?? [])
        if (!this.#route(packet, peer)) this.link.receive(packet);
      this.#socket.resume();
    } catch (thrown) {
      let error = ProtoError.from(thrown, "unauthenticated");
      if (key === undefined && error.code === "unauthenticated") {
        const advice = `A key is needed. Begin with the request ${helloMethod}, with {"key": KEY} as its params.`;
        error = new ProtoError(error.code, advice);
      }
      if (this.#server.framing.textBytes && !isMeantAsRpc(text)) this.#turns.refuse(first, error);
      else this.link.fail(first, "id" in message ? message.id : null, error);
      this.link.close(error);
    }
  }

  #watch(request: HttpRequest, caller: Caller): void {
    const abort = (reason: ProtoError) => this.link.close(reason);
    // With its caller named, checking it again does not count as another try at a key.
    const exchange = {
      caller: caller.id,
      abort,
      onEnd: request.onDisconnect,
      retain: () => () => {},
    };
    this.#unwatch = watchCaller(this.#server, { ...request, exchange }, caller, abort);
  }

  async #authenticate(key: string | undefined): Promise<Caller> {
    return this.#server.authenticate(this.#asRequest(key));
  }

  #asRequest(key: string | undefined): HttpRequest {
    const socket = this.#socket;
    return {
      method: "CONNECT",
      path: "",
      query: "",
      raw: socket,
      base: `tcp://${socket.localAddress}:${socket.localPort}`,
      header: (name) => (name === "authorization" && key ? `Bearer ${key}` : undefined),
      text: async () => "",
      onDisconnect: (listener) => void socket.once("close", listener),
    };
  }

  #route(packet: Packet, peer: Peer): boolean {
    if (this.#extras.router?.deliver(packet, peer)) return true;
    if (packet.kind === "heartbeat" && !packet.isReply)
      this.link.socket.send("heartbeat", "", this.link.replyTo(packet));
    return false;
  }

  #request({ method, params = {} }: RpcRequest, incoming: Incoming): Json | Promise<Json> {
    const server = this.#server;
    const { caller } = this.#peer as Peer;
    if (method === helloMethod) return { version: 1, instance: server.instance, caller: caller.id };
    this.#usesOnlyPlainMethods &&= !method.startsWith("proto.");
    const { methods } = this.#extras;
    const table = Object.hasOwn(methods, method) ? methods : agentMethods;
    const handler = Object.hasOwn(table, method) ? table[method] : familyMethod(method);
    if (handler) return handler(params, { server, caller, link: this.link, incoming });
    const { target } = incoming.header;
    const isHere =
      isServerName(server, target) ||
      server.backends.list(caller).some(({ name }) => name === target);
    if (!isHere) throw new ProtoError("not_found", `Nothing here has the name "${target}".`);
    if (method === "ping") return {};
    throw RpcError.methodNotFound(method);
  }

  /** A plain peer may close its side and wait for its replies. Our own methods need both sides. */
  async #ended(): Promise<void> {
    await this.#admission;
    if (this.#peer) this.#extras.router?.leave(this.#peer);
    if (this.#usesOnlyPlainMethods) await Promise.all([this.link.idle(), this.#turns.done]);
    this.link.close(new ProtoError("unavailable", "The caller has left."));
  }
}
