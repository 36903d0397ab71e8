import {
  type ConnectOptions,
  type Duplex,
  FairTable,
  type Json,
  type JsonObject,
  type PeerSession,
  ProtoError,
  withTimeLimit,
} from "@proto/core";
import { RpcError, type RpcId, RpcPeer, type RpcRequest, validate } from "@proto/wire";
import pkg from "../../package.json" with { type: "json" };
import type { SessionPeer } from "../editor-peer.js";
import { fromRpcError, needsLogin, toRpcError } from "../errors.js";
import { type ProvidedServer, serverUnavailable } from "../mcp-over-acp.js";
import { cancelledElicitation, cancelledPermission } from "../to-wire/question.js";
import {
  type AgentCapabilities,
  cancellation,
  type InitializeResponse,
  initializeResponse,
  mcpMessage,
  protocolVersion,
  sessionReference,
} from "../wire.js";
import { within } from "../within.js";

/** Long enough for `npx` to fetch an agent first. */
const handshakeMs = 60_000;
const closeSessionMs = 5000;
const maxOpenUrls = 256;

export interface AgentOptions extends ConnectOptions {
  name: string;
  capabilities: JsonObject;
  /** The login to make when the agent asks for one. */
  login?: string;
  /** The one editor that this connection is for, which gets the messages that belong to no session. */
  owner?: PeerSession;
}

/** What a connection needs of a session that is open on it. */
export interface OpenSession {
  readonly id: string;
  /** It is in a turn that someone waits for. */
  readonly isBusy: boolean;
  readonly prompts: number;
  readonly wantsReplay: boolean;
  readonly editor?: SessionPeer;
  opened(reply: Json): void;
  notified(method: string, params: JsonObject): void;
  request(method: string, params: JsonObject, signal: AbortSignal): Promise<Json>;
  dispose(): Promise<void>;
}

export interface RequestOptions {
  signal?: AbortSignal;
  /** Answers the elicitations that the agent makes as part of this request. */
  elicit?(params: JsonObject, signal: AbortSignal): Promise<Json>;
}

/** The client's side of one connection to an agent: the handshake, and who gets what it sends. */
export class AgentConnection {
  readonly ready: Promise<void>;
  /** Resolves when the connection has closed, for whatever reason, and the agent is gone. */
  readonly #stopped: Promise<void>;
  readonly rpc: RpcPeer;
  /** The MCP servers that it may call over this connection, by their ids. */
  readonly servers = new Map<string, ProvidedServer>();
  capabilities: AgentCapabilities = {};
  authMethods: InitializeResponse["authMethods"] = [];
  /** Called once if it dies or its handshake fails, before those who wait for it are told. */
  onFailure?(reason: ProtoError, wasReady: boolean): void;
  /** Called when the connection closes, for whatever reason. The agent may not have gone yet. */
  onClosed?(): void;
  /** Why we stopped it while it had turns. They fail with this. */
  stopReason?: ProtoError;
  readonly #options: AgentOptions;
  readonly #sessions = new Map<string, OpenSession>();
  /** For each `session/new` under way, the notifications that may turn out to be about its session. */
  readonly #opening = new Set<[string, JsonObject][]>();
  readonly #elicitors = new Map<RpcId, RequestOptions["elicit"]>();
  /** The session of each URL that a user was sent to, since `elicitation/complete` names none. */
  readonly #urls = new FairTable<OpenSession>({ what: "open URLs", capacity: maxOpenUrls });
  /** The large requests that wait for the agent to read what it has been sent. */
  #largeRequests: Promise<unknown> = Promise.resolve();
  /** How many requests other than prompts are open. */
  #requests = 0;
  #isReady = false;

  constructor(duplex: Duplex, options: AgentOptions) {
    const { limits, logger, owner } = options;
    this.#options = options;
    const unlisten = owner?.listen((method, params) => this.rpc.notify(method, params));
    let closed = () => {};
    this.#stopped = new Promise<void>((resolve) => (closed = resolve)).then(async () => {
      unlisten?.();
      await Promise.all([
        duplex.close(),
        ...[...this.#sessions.values()].map((one) => one.dispose()),
      ]);
    });
    this.rpc = new RpcPeer(duplex, {
      request: (request, signal) => this.#request(request, signal),
      notification: (method, params = {}) => this.#notified(method, params),
      closed: (reason) => {
        if (this.#isReady && reason.code !== "shutdown") this.onFailure?.(reason, true);
        this.onClosed?.();
        closed();
      },
      toError: toRpcError,
      cancellation,
      ignoreNoise: true,
      limits,
      logger,
    });
    this.ready = this.#initialize();
    this.ready.catch((error) => {
      const reason = fromRpcError(error);
      if (reason.code !== "shutdown") this.onFailure?.(reason, false);
      return this.close();
    });
  }

  get state(): "connecting" | "connected" | "failed" {
    if (this.rpc.closed) return "failed";
    return this.#isReady ? "connected" : "connecting";
  }

  /** Whether a session can be closed now and continued later. */
  get canSuspend(): boolean {
    return this.can("close") && this.#canReopen;
  }

  /** Whether stopping it would lose a conversation. */
  get holdsHistory(): boolean {
    return !this.#canReopen && this.#sessions.size > 0;
  }

  /** Whether stopping it would lose more than the first turn of `session`. */
  holdsHistoryBeside(session: OpenSession): boolean {
    const hasHistory = (one: OpenSession) => one.prompts > (one === session ? 1 : 0);
    return !this.#canReopen && [...this.#sessions.values()].some(hasHistory);
  }

  /** Whether someone is waiting for it. Nobody waits for a turn that was cancelled. */
  get isBusy(): boolean {
    return this.#requests > 0 || [...this.#sessions.values()].some(({ isBusy }) => isBusy);
  }

  get #canReopen(): boolean {
    return this.can("resume") || this.capabilities.loadSession === true;
  }

  /** Whether it has the method `session/NAME`. */
  can(name: "resume" | "close" | "list" | "delete"): boolean {
    return this.capabilities.sessionCapabilities?.[name] != null;
  }

  /** If the agent wants a login first and one is configured, that is made and the request repeated. */
  async request(
    method: string,
    params: JsonObject | undefined,
    options: RequestOptions,
  ): Promise<Json> {
    const { login: methodId } = this.#options;
    try {
      return await this.#send(method, params, options);
    } catch (error) {
      if (!needsLogin(error) || methodId === undefined || method === "authenticate") throw error;
      await this.#send("authenticate", { methodId }, options);
      return this.#send(method, params, options);
    }
  }

  /**
   * Calls `send` once the agent has read what came before. Large messages go one at a time in this
   * way, so that a small one, such as a cancel or an answer, never has many of them ahead of it.
   */
  whenRead(send: () => void): void {
    this.#largeRequests = this.#largeRequests.then(() => this.rpc.drained()).then(send);
  }

  /** `make` is given the new session's id. */
  async newSession<Session extends OpenSession>(
    params: JsonObject,
    make: (id: string) => Session,
    signal: AbortSignal,
  ): Promise<Session> {
    const early: [string, JsonObject][] = [];
    this.#opening.add(early);
    try {
      const given = await this.request("session/new", params, { signal });
      const { sessionId, ...reply } = validate(
        sessionReference,
        given,
        "session",
        "backend_failed",
      );
      if (this.#sessions.has(sessionId)) {
        const message = "The agent gave a new session the id of one that is in use.";
        throw new ProtoError("backend_failed", message);
      }
      const session = make(sessionId);
      this.#sessions.set(sessionId, session);
      session.opened(reply);
      for (const [method, about] of early)
        if (about.sessionId === sessionId) this.#tell(session, method, about);
      return session;
    } finally {
      this.#opening.delete(early);
    }
  }

  /** Continues a session that was closed, or that an earlier process had. Returns whether it could. */
  async reopen(session: OpenSession, params: JsonObject, signal: AbortSignal): Promise<boolean> {
    const { id: sessionId } = session;
    if (!this.#canReopen || this.#sessions.has(sessionId)) return false;
    const loads = this.capabilities.loadSession && (session.wantsReplay || !this.can("resume"));
    this.#sessions.set(sessionId, session);
    try {
      const method = loads ? "session/load" : "session/resume";
      session.opened(await this.request(method, { ...params, sessionId }, { signal }));
      return true;
    } catch (error) {
      this.#sessions.delete(sessionId);
      // A missing login can be put right, and the history is still there then.
      if (error instanceof RpcError && !needsLogin(error)) return false;
      throw error;
    }
  }

  /** Lets the agent free a session, if it can. Never rejects: nothing depends on its reply. */
  async closeSession(session: OpenSession): Promise<void> {
    const { id: sessionId } = session;
    if (this.#sessions.get(sessionId) === session) this.#sessions.delete(sessionId);
    if (this.can("close"))
      await within(closeSessionMs, this.rpc.request("session/close", { sessionId })).catch(
        () => {},
      );
    await session.dispose();
  }

  async close(): Promise<void> {
    await this.rpc.close();
    await this.#stopped;
  }

  /** Closes it though it may have turns, which fail. */
  stop(why: string): Promise<void> {
    const { name, logger } = this.#options;
    this.stopReason ??= new ProtoError("unavailable", `"${name}" was stopped, as ${why}.`);
    logger?.warn({ backend: name }, this.stopReason.message);
    return this.close();
  }

  async #send(method: string, params: JsonObject | undefined, { signal, elicit }: RequestOptions) {
    let id = 0;
    const onId = (given: number) => {
      id = given;
      if (elicit) this.#elicitors.set(id, elicit);
    };
    const count = method === "session/prompt" ? 0 : 1;
    this.#requests += count;
    return this.rpc.request(method, params, { signal, onId }).finally(() => {
      this.#requests -= count;
      this.#elicitors.delete(id);
    });
  }

  async #initialize(): Promise<void> {
    const { name, capabilities: clientCapabilities } = this.#options;
    const clientInfo = { name: "proto", version: pkg.version };
    const params = { protocolVersion, clientInfo, clientCapabilities };
    const limit = { what: `ACP's initialize with "${name}"`, timeoutMs: handshakeMs };
    const reply = await withTimeLimit(limit, (signal) =>
      this.rpc.request("initialize", params, { signal }),
    );
    const agent = validate(initializeResponse, reply, `handshake of "${name}"`, "backend_failed");
    if (agent.protocolVersion !== protocolVersion) {
      const hint = agent.protocolVersion === 2 ? ' Set "version: 2" to use it.' : "";
      const message = `"${name}" speaks version ${agent.protocolVersion} of ACP, not version ${protocolVersion}.${hint}`;
      throw new ProtoError("backend_failed", message);
    }
    this.capabilities = agent.agentCapabilities ?? {};
    this.authMethods = agent.authMethods;
    this.#isReady = true;
  }

  #notified(method: string, params: JsonObject): void {
    const { sessionId, elicitationId } = params;
    const isOwn = method === "session/update" || method.startsWith("_");
    if (isOwn && typeof sessionId === "string") {
      const session = this.#sessions.get(sessionId);
      if (session) this.#tell(session, method, params);
      else for (const early of this.#opening) early.push([method, params]);
    } else if (method === "elicitation/complete") {
      const editor = this.#urls.peek(`${elicitationId}`)?.editor?.connection ?? this.#options.owner;
      this.#urls.delete(`${elicitationId}`);
      editor?.notify(method, params);
    } else if (method.startsWith("_")) this.#options.owner?.notify(method, params);
  }

  #tell(session: OpenSession, method: string, params: JsonObject): void {
    try {
      session.notified(method, params);
    } catch (error) {
      this.#options.logger?.warn(
        { method },
        `Ignored a notification: ${fromRpcError(error).message}`,
      );
    }
  }

  #request({ method, params = {} }: RpcRequest, signal: AbortSignal): Json | Promise<Json> {
    if (method === "mcp/message") return this.#callServer(params, signal);
    const { sessionId, requestId, elicitationId } = params;
    const session = typeof sessionId === "string" ? this.#sessions.get(sessionId) : undefined;
    if (session) {
      if (typeof elicitationId === "string") this.#urls.add(elicitationId, session.id, session);
      return session.request(method, params, signal);
    }
    // Outside a session there is nobody to ask, unless this is part of a request that has someone.
    if (method === "session/request_permission") return cancelledPermission;
    if (method === "elicitation/create")
      return this.#elicitors.get(requestId as RpcId)?.(params, signal) ?? cancelledElicitation;
    const { owner } = this.#options;
    if (owner && method.startsWith("_") && sessionId === undefined)
      return owner.request(method, params, { signal });
    if (!/^(fs|terminal)\//.test(method)) throw RpcError.methodNotFound(method);
    throw new ProtoError("not_found", `There is no session "${sessionId}".`);
  }

  #callServer(params: JsonObject, signal: AbortSignal): Promise<Json> {
    const message = validate(mcpMessage, params, "params");
    const { serverId, requestId } = message;
    const server = this.servers.get(serverId);
    if (!server)
      throw new RpcError({
        code: serverUnavailable,
        message: `There is no MCP server "${serverId}".`,
      });
    const notify = (method: string, params: JsonObject) =>
      this.rpc.notify("mcp/message", { serverId, requestId, method, params });
    return server.call(message, notify, signal);
  }
}
