import {
  type Duplex,
  type Json,
  type JsonObject,
  type PeerChannel,
  ProtoError,
  type Release,
  type StreamService,
} from "@proto/core";
import { objectOf, weigh } from "@proto/core/internal";
import { RpcError, RpcPeer, type RpcRequest, validate } from "@proto/wire";
import pkg from "../../package.json" with { type: "json" };
import type { EditorPeer } from "../editor-peer.js";
import { fromRpcError, toRpcError } from "../errors.js";
import { extension } from "../extension.js";
import { holdOpen } from "../hold-open.js";
import {
  authenticateRequest,
  cancellation,
  everyContent,
  initializeRequest,
  protocolVersion,
} from "../wire.js";
import { callBackend, type Served, unlessDown } from "./backend.js";
import { hasMcp } from "./editor-tools.js";
import { createPeerSession } from "./peer-session.js";
import { Sessions } from "./sessions.js";

interface Initialized {
  client: EditorPeer;
  sessions: Sessions;
  release: Release;
}

type Method = (to: Initialized, request: RpcRequest, signal: AbortSignal) => Promise<Json>;

const reopen: Method = ({ sessions }, { method, params }, signal) =>
  sessions.reopen(method, params, signal);
const pass: Method = ({ sessions }, { method, params }, signal) =>
  sessions.pass(method, params, signal);

/** The agent's side of one client's connection: the handshake, logins, and that client's sessions. */
export class ClientConnection implements StreamService {
  readonly done: Promise<void>;
  readonly #served: Served;
  readonly #rpc: RpcPeer;
  readonly #channel: ReturnType<typeof createPeerSession>;
  #initialized?: Initialized;

  readonly #methods = new Map<string, Method>([
    ["authenticate", (...call) => this.#authenticate(...call)],
    ["logout", (...call) => this.#passOn(...call)],
    ["session/new", ({ sessions }, { params }, signal) => sessions.create(params, signal)],
    ["session/load", reopen],
    ["session/resume", reopen],
    ["session/list", ({ sessions }, { params }, signal) => sessions.list(params, signal)],
    ["session/close", ({ sessions }, { params }) => sessions.close(params)],
    ["session/delete", ({ sessions }, { params }, signal) => sessions.delete(params, signal)],
    ["session/prompt", ({ sessions }, { params }, signal) => sessions.prompt(params, signal)],
    ["session/set_mode", pass],
    ["session/set_config_option", pass],
  ]);

  constructor(duplex: Duplex, served: Served) {
    this.#served = served;
    let closed = () => {};
    this.done = new Promise<void>((resolve) => (closed = resolve)).then(() => this.#stop());
    const rpc = new RpcPeer(duplex, {
      request: (request, signal) => this.#admit(request, signal),
      notification: (method, params) => this.#notified(method, params),
      closed,
      toError: toRpcError,
      cancellation,
      caller: served.caller.id,
      limits: served.limits,
      logger: served.logger,
    });
    this.#rpc = rpc;
    this.#channel = createPeerSession(crypto.randomUUID(), {
      request: (method, params, { signal } = {}) =>
        rpc
          .request(method, params, { signal })
          .catch((error) => Promise.reject(fromRpcError(error))),
      notify: (method, params) => rpc.notify(method, params),
    });
  }

  /** It has a turn that closing it would cancel. */
  get hasTurns(): boolean {
    return this.#initialized?.sessions.hasTurns ?? false;
  }

  async close(): Promise<void> {
    await this.#rpc.close();
    await this.done;
  }

  async #admit(request: RpcRequest, signal: AbortSignal): Promise<Json> {
    // A caller that has its share must be able to give some of it back.
    if (request.method === "session/close") return this.#request(request, signal);
    const release = holdOpen(this.#served.caller.id);
    try {
      return await this.#request(request, signal);
    } finally {
      release();
    }
  }

  #request(request: RpcRequest, signal: AbortSignal): Promise<Json> {
    const { method, params } = request;
    if (method === "initialize") return this.#initialize(params, signal);
    const to = this.#initialized;
    if (to && method.startsWith("_"))
      return params?.sessionId === undefined
        ? this.#passOn(to, request, signal)
        : pass(to, request, signal);
    const handle = this.#methods.get(method);
    if (!handle) throw RpcError.methodNotFound(method);
    if (!to) throw new ProtoError("conflict", `Send "initialize" before "${method}".`);
    return handle(to, request, signal);
  }

  #notified(method: string, params: JsonObject | undefined): void {
    const isCustom = method.startsWith("_");
    if (isCustom && params?.sessionId === undefined) this.#channel.receive(method, params);
    else if (isCustom || method === "session/cancel" || method === "mcp/message")
      this.#initialized?.sessions.notified(method, params);
  }

  /** The reply has our version, whichever was asked for. A client that lacks it disconnects. */
  async #initialize(params: unknown, signal: AbortSignal): Promise<Json> {
    const { clientCapabilities: capabilities = {} } = validate(initializeRequest, params, "params");
    const served = this.#served;
    const { isLocal } = served;
    const { peer: connection } = this.#channel;
    const { request, notify } = connection;
    const client: EditorPeer = {
      protocol: "acp",
      capabilities,
      isLocal,
      connection,
      request,
      notify,
    };
    this.#initialized ??= {
      client,
      sessions: new Sessions(served, this.#rpc, client),
      release: holdOpen(served.caller.id, weigh(capabilities)),
    };

    const call = { peer: this.#initialized.client, signal };
    const backend = await callBackend(served, "initialize", {}, call).catch(unlessDown(served));
    const theirs = objectOf(backend?.agentCapabilities);
    const reaches = (transport: string) =>
      hasMcp(served) || objectOf(theirs.mcpCapabilities)[transport] === true;
    return {
      protocolVersion,
      agentInfo: { name: served.name, version: pkg.version },
      agentCapabilities: {
        loadSession: true,
        promptCapabilities: everyContent,
        mcpCapabilities: {
          http: isLocal && reaches("http"),
          sse: isLocal && reaches("sse"),
          acp: hasMcp(served),
        },
        sessionCapabilities: {
          ...objectOf(theirs.sessionCapabilities),
          list: {},
          resume: {},
          close: {},
          delete: {},
        },
        auth: theirs.auth,
        _meta: { ...objectOf(theirs._meta), ...extension },
      },
      authMethods: backend?.authMethods ?? [],
    };
  }

  async #authenticate(...[to, request, signal]: Parameters<Method>): Promise<Json> {
    const { methodId } = validate(authenticateRequest, request.params, "params");
    const unknown = new ProtoError("invalid_request", `There is no login "${methodId}".`);
    return this.#passOn(to, request, signal, unknown);
  }

  /** A method outside any session, which only a backend can answer. */
  async #passOn(
    { client }: Initialized,
    { id: requestId, method, params }: RpcRequest,
    signal: AbortSignal,
    otherwise: Error = RpcError.methodNotFound(method),
  ): Promise<Json> {
    // What the backend asks meanwhile is part of this request, and has to say so.
    const request: PeerChannel["request"] = (name, asked, options) =>
      client.request(
        name,
        name === "elicitation/create" ? { ...asked, requestId } : asked,
        options,
      );
    const reply = await callBackend(this.#served, method, params, {
      peer: { ...client, request },
      signal,
    });
    if (!reply) throw otherwise;
    return reply;
  }

  async #stop(): Promise<void> {
    await this.#initialized?.sessions.closeAll();
    this.#initialized?.release();
    this.#channel.close();
    // A client that closed only its own end still reads the last replies.
    await new Promise(setImmediate);
    await Promise.all([this.#rpc.close(), this.#served.close()]);
  }
}
