import {
  type HttpRequest,
  type HttpResponse,
  type HttpService,
  InFlight,
  ProtoError,
  type ServeOptions,
  Shares,
} from "@proto/core";
import { type Serving, withServeDefaults } from "@proto/tasks";
import {
  createHttpHandler,
  decodeRpc,
  encodeRpc,
  type HandlerOptions,
  type HttpHandler,
  httpStatus,
  jsonResponse,
  mediaType,
  RpcError,
  type RpcId,
  type RpcMessage,
  type RpcRequest,
  retryAfter,
  rpcCodes,
  shiftPath,
} from "@proto/wire";
import { checkMirrorHeaders, sessionHeader, versionHeader } from "../headers.js";
import { isModern, legacyRevisions } from "../wire.js";
import type { Client } from "./client.js";
import { legacyClient, modernClient } from "./client.js";
import { acceptsStream, HttpExchange, type Post } from "./http/exchange.js";
import { HttpSession } from "./http/session.js";
import { SessionTable } from "./http/session-table.js";
import { type McpSettings, Methods } from "./methods.js";

/** A request in a session goes on without its connection, so connections do not bound them. */
const maxRequestsInSessions = 10_000;

export interface McpServerOptions extends ServeOptions, HandlerOptions, McpSettings {}

/** Serves toolsets, and agents as tools, over Streamable HTTP: all at `/`, and each at `/NAME`. */
export function createMcpServer(options: McpServerOptions): HttpHandler {
  return createHttpHandler(serveHttp(options), options);
}

export function serveHttp(options: ServeOptions & McpSettings): HttpService {
  const endpoint = new Endpoint(options);
  return {
    handle: (request) => endpoint.handle(request),
    owns: isEndpoint,
    close: () => endpoint.close(),
  };
}

/** Both revisions at one address. A request's own `_meta` tells them apart. */
class Endpoint {
  readonly #serving: Serving;
  readonly #methods: Methods;
  readonly #open = new InFlight<HttpExchange>();
  readonly #sessions: SessionTable;
  readonly #sessionRequests = new Shares(maxRequestsInSessions);
  #closed?: ProtoError;

  constructor(options: ServeOptions & McpSettings) {
    this.#serving = withServeDefaults(options);
    this.#methods = new Methods(this.#serving, options);
    this.#sessions = new SessionTable(this.#serving.backends, options.sessionTimeoutMs);
  }

  async handle(http: HttpRequest): Promise<HttpResponse> {
    const startedAt = performance.now();
    const { authenticate, limits } = this.#serving;
    let id: RpcId | null = null;
    try {
      const caller = await authenticate(http);
      if (http.exchange) http.exchange.caller ??= caller.id;
      if (!isEndpoint(http.path)) throw new ProtoError("not_found", "No MCP endpoint is here.");
      const backend = http.path.length > 1 ? shiftPath(http)[0] : undefined;
      const post = { http, caller, backend, startedAt };
      if (http.method !== "POST") return this.#otherMethod(post);
      if (mediaType(http.header("content-type")) !== "application/json") {
        return refusal(null, invalid("The Content-Type must be application/json."), 415);
      }
      const message = decodeRpc(await http.text(limits.messageBytes), limits);
      if (message.kind === "invalid") return refusal(message.id, message.error);
      if (message.kind === "request") id = message.id;
      if (this.#closed) throw this.#closed;
      return await this.#receive(message, post);
    } catch (error) {
      return refusal(id, error);
    }
  }

  async close(): Promise<void> {
    this.#closed ??= new ProtoError("shutdown", "The server is shutting down.");
    for (const exchange of this.#open.values()) exchange.abort(this.#closed);
    this.#methods.close(this.#closed);
    this.#sessions.close(this.#closed);
    await this.#serving.close();
  }

  #receive(message: RpcMessage, post: Post): HttpResponse | Promise<HttpResponse> {
    const sessionId = post.http.header(sessionHeader);
    if (message.kind !== "request") {
      if (sessionId !== undefined) this.#session(sessionId, post).receive(message);
      return { status: 202 };
    }
    if (isModern(message.params)) return this.#withoutSession(message, post);
    if (message.method === "initialize") return this.#initialize(message, post);
    if (sessionId === undefined) return this.#withoutSession(message, post);

    const session = this.#session(sessionId, post);
    if (session.open.has(message.id)) {
      throw invalid(`A request with the id ${message.id} is still open.`);
    }
    // What it subscribes to is dropped again unless it comes to listen.
    if (message.method === "resources/subscribe") session.standalone();
    return this.#start(message, session.session.client, post, session).response;
  }

  #withoutSession(request: RpcRequest, post: Post): Promise<HttpResponse> {
    const { method, params } = request;
    if (isModern(params)) checkMirrorHeaders(method, params, (name) => post.http.header(name));
    if (!this.#methods.has(method) && !isModern(params)) throw RpcError.methodNotFound(method);
    const client = modernClient(params);
    if (post.backend !== undefined) this.#methods.catalog.backend(post.backend, post.caller);
    const exchange = this.#start(request, client, post);
    post.http.onDisconnect(() => exchange.abort(new ProtoError("cancelled", "The client left.")));
    return exchange.response;
  }

  async #initialize(request: RpcRequest, post: Post): Promise<HttpResponse> {
    const client = legacyClient(request.params);
    if (post.backend !== undefined) this.#methods.catalog.backend(post.backend, post.caller);
    const { caller, backend } = post;
    const { catalog } = this.#methods;
    const opened = new HttpSession({ client, caller, backend, catalog }, this.#serving.limits);
    const { session } = opened;
    this.#sessions.add(opened, caller);
    const response = await this.#start(request, session.client, post, opened).response;
    return { ...response, headers: { ...response.headers, [sessionHeader]: session.id } };
  }

  #start(request: RpcRequest, client: Client, post: Post, session?: HttpSession): HttpExchange {
    const { id } = request;
    const place = session && this.#sessionRequests.tryTake({ caller: post.caller.id });
    if (session && !place) {
      const message = "This caller has too many requests open. Try again in 1 s.";
      throw new ProtoError("rate_limited", message, { retryAfterMs: 1000 });
    }
    const exchange = new HttpExchange(post, this.#serving.limits, session);
    const releases = [place, exchange.retain(), this.#open.add(exchange)];
    session?.open.set(id, exchange);
    session?.used();
    void (async () => {
      try {
        exchange.succeed(id, await this.#methods.handle(request, client, exchange));
      } catch (error) {
        exchange.fail(id, error);
      }
      for (const release of releases) release?.();
      session?.open.take(id);
    })();
    return exchange;
  }

  #session(id: string, { http, caller, backend }: Post): HttpSession {
    const session = this.#sessions.get(id, caller, backend);
    const revision = http.header(versionHeader);
    if (revision !== undefined && !legacyRevisions.includes(revision)) {
      throw invalid(`Unsupported protocol version "${revision}" for a session.`);
    }
    return session;
  }

  #otherMethod(post: Post): HttpResponse {
    const { http } = post;
    const id = http.header(sessionHeader);
    if (id !== undefined && http.method === "GET" && acceptsStream(http)) {
      return this.#session(id, post).get(http);
    }
    if (id === undefined || http.method !== "DELETE") {
      const error = invalid("Send MCP messages with POST.");
      return refusal(null, error, 405, { allow: id === undefined ? "POST" : "GET, POST, DELETE" });
    }
    this.#session(id, post);
    this.#sessions.end(id, new ProtoError("cancelled", "The client ended its session."));
    return { status: 200 };
  }
}

function isEndpoint(path: string): boolean {
  return /^(\/[^/]+)?\/?$/.test(path);
}

function invalid(message: string): RpcError {
  return new RpcError({ code: rpcCodes.invalidRequest, message });
}

/** The response to a message that was refused before any method ran. */
function refusal(
  id: RpcId | null,
  thrown: unknown,
  status?: number,
  headers?: Record<string, string>,
): HttpResponse {
  const error = RpcError.from(thrown);
  const usual =
    error.cause instanceof ProtoError
      ? httpStatus(error.cause.code)
      : error.code === rpcCodes.methodNotFound
        ? 404
        : 400;
  const body = encodeRpc({ kind: "error", id, error: error.toJSON() });
  return jsonResponse(status ?? usual, body, { ...retryAfter(thrown), ...headers });
}
