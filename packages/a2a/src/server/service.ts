import {
  anonymous,
  bracket,
  type HttpRequest,
  type HttpResponse,
  type HttpService,
  ProtoError,
  type ServeOptions,
} from "@proto/core";
import {
  createHttpHandler,
  errorResponse,
  type HandlerOptions,
  type HttpHandler,
  readHostPort,
  shiftPath,
} from "@proto/wire";
import { matchRoutes } from "../routes.js";
import { cardPath, readVersion } from "../wire.js";
import { keysPath } from "./cards.js";
import { askedVersion, type Exchange } from "./exchange.js";
import { refuseJsonRpc, serveJsonRpc } from "./jsonrpc.js";
import { serveRest } from "./rest.js";
import type { A2aSettings } from "./settings.js";
import { authority, Site } from "./state.js";

export type A2aServerOptions = ServeOptions & HandlerOptions & A2aSettings;

export interface A2aServer extends HttpHandler {
  /** Listens for gRPC if that is set, and resumes stored push notifications. Gives the addresses. */
  start(): Promise<string[]>;
}

/** What the entry point for gRPC adds to a server. */
export type ListenGrpc = (
  site: Site,
  address: { host: string; port: number },
) => Promise<{ port: number; close(): Promise<void> }>;

export function openServer(options: A2aServerOptions, listenGrpc?: ListenGrpc): A2aServer {
  const service = openService(options, listenGrpc);
  return { ...createHttpHandler(service, options), start: () => service.start(() => {}) };
}

export function openService(
  options: A2aServerOptions,
  listenGrpc?: ListenGrpc,
): Required<HttpService> {
  const site = new Site(options);
  const { backends, authenticate, limits } = site.serving;
  const { cards, push } = site.shared;
  // A fixed set of names lets a host app keep its own paths of the same shape.
  const fixedNames = options.backends
    ? undefined
    : backends.list(anonymous).map(({ name }) => name);
  let grpc: ReturnType<ListenGrpc> | undefined;

  const respond = async (whole: HttpRequest, signal: AbortSignal): Promise<HttpResponse> => {
    const [name, request] = shiftPath(whole);
    const { path, method, base: url } = request;
    const open = async () =>
      site.callTo(name, request, { caller: await authenticate(whole), url, signal });
    const exchange: Exchange = { request, limits, open };
    if (name !== "" && (path === "" || path === "/")) {
      if (method !== "POST") return wrongMethod(request, ["POST"]);
      return serveJsonRpc(exchange).catch(refuseJsonRpc);
    }
    if (path === cardPath || path === keysPath) {
      if (method !== "GET" && method !== "HEAD") return wrongMethod(request, ["GET", "HEAD"]);
      // A verifier that follows a signature's `jku` brings no credentials.
      if (path === keysPath) return cards.serveKeys();
      return cards.serveBare(request, name) ?? cards.serve(request, await open());
    }
    const routes = matchRoutes(path, readVersion(askedVersion(request)));
    const route = routes.find(({ verbs }) => verbs.includes(method));
    if (route) return serveRest(exchange, route);
    const allowed = routes.flatMap(({ verbs }) => verbs);
    if (allowed.length > 0) return wrongMethod(request, allowed);
    throw new ProtoError("not_found", `An agent is at /NAME, and its card at /NAME${cardPath}.`);
  };

  const listen = async (setting: string, checkHost: (host: string) => void) => {
    const address = readHostPort(setting);
    if (!address || !listenGrpc) {
      const problem = address ? 'Import it from "@proto/a2a/grpc"' : "Give it HOST:PORT";
      throw new ProtoError("invalid_config", `This server cannot serve gRPC. ${problem}.`);
    }
    checkHost(address.host);
    try {
      if (options.grpcAgent) site.agentNamed(options.grpcAgent, anonymous);
    } catch (error) {
      // Only a warning, because a program's own backends may be hidden from this caller.
      site.serving.logger.warn({}, `grpcAgent: ${ProtoError.from(error).message}`);
    }
    grpc ??= listenGrpc(site, address);
    const { port } = await grpc;
    site.grpcAddress = { ...address, port };
    return `grpc://${authority(address.host, port)}`;
  };

  return {
    async handle(request) {
      const { signal, release } = site.watch(request);
      const response = await respond(request, signal).catch(errorResponse);
      if (typeof response.body === "object")
        return { ...response, body: bracket(response.body, () => release) };
      release();
      return response;
    },
    owns(whole) {
      const [name, { path }] = shiftPath({ path: whole, base: "" } as HttpRequest);
      const isOurs =
        ["", "/", cardPath, keysPath].includes(path) || matchRoutes(path, "1.0").length > 0;
      return name !== "" && isOurs && (fixedNames?.includes(name) ?? true);
    },
    async start(checkHost) {
      await cards.signer();
      const addresses = options.grpc === undefined ? [] : [await listen(options.grpc, checkHost)];
      await push.resume();
      return addresses;
    },
    async close() {
      await site.close();
      await (await grpc?.catch(() => undefined))?.close();
    },
  };
}

function wrongMethod({ method, base }: HttpRequest, allowed: string[]): HttpResponse {
  const message = `This path takes ${allowed.join(" or ")}, not ${method}. The agent's card is at ${base}${cardPath}.`;
  const { headers, body } = errorResponse(new ProtoError("invalid_request", message));
  return { status: 405, headers: { ...headers, allow: allowed.join(", ") }, body };
}
