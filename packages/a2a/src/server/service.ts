import {
  anonymous,
  type HttpRequest,
  type HttpResponse,
  type HttpService,
  ProtoError,
  type ServeOptions,
} from "@proto/core";
import {
  createHttpHandler,
  createHttpService,
  errorResponse,
  type HandlerOptions,
  type HttpHandler,
  type Route,
  type RouteCall,
  RouteTable,
  readHostPort,
} from "@proto/wire";
import { shiftPath } from "@proto/wire/internal";
import type { A2aSettings } from "../config.js";
import { restRoutes } from "../routes.js";
import { cardPath } from "../wire.js";
import { keysPath } from "./cards.js";
import { refuseJsonRpc, serveJsonRpc } from "./jsonrpc.js";
import { refuseRest, serveRest } from "./rest.js";
import { authority, ServerState } from "./state.js";

export type A2aServerOptions = ServeOptions & HandlerOptions & A2aSettings;

export interface A2aServer extends HttpHandler {
  /** Listens for gRPC if that is set, and resumes stored push notifications. Gives the addresses. */
  start(): Promise<string[]>;
}

/** What the entry point for gRPC adds to a server. */
export type ListenGrpc = (
  server: ServerState,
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
  const server = new ServerState(options);
  const { backends, authenticate } = server.serving;
  // A fixed set of names lets a host app keep its own paths of the same shape.
  const fixedNames = options.backends
    ? undefined
    : backends.list(anonymous).map(({ name }) => name);
  const hint = `An agent is at /NAME, and its card at /NAME${cardPath}.`;
  const http = createHttpService({ routes: routesOf(server), authenticate, refuse, hint });
  let grpc: ReturnType<ListenGrpc> | undefined;

  const listen = async (setting: string, checkHost: (host: string) => void) => {
    const address = readHostPort(setting);
    if (!address || !listenGrpc) {
      const problem = address ? 'Import it from "@proto/a2a/grpc"' : "Give it HOST:PORT";
      throw new ProtoError("invalid_config", `This server cannot serve gRPC. ${problem}.`);
    }
    checkHost(address.host);
    try {
      if (options.grpcAgent) server.agentNamed(options.grpcAgent, anonymous);
    } catch (error) {
      // Only a warning, because a program's own backends may be hidden from this caller.
      server.serving.logger.warn({}, `grpcAgent: ${ProtoError.from(error).message}`);
    }
    grpc ??= listenGrpc(server, address);
    const { port } = await grpc;
    server.grpcAddress = { ...address, port };
    return `grpc://${authority(address.host, port)}`;
  };

  return {
    handle: http.handle,
    owns(path) {
      const [name] = shiftPath({ path, base: "" } as HttpRequest);
      return (fixedNames?.includes(name) ?? true) && http.owns(path);
    },
    async start(checkHost) {
      await server.cards.signer();
      const addresses = options.grpc === undefined ? [] : [await listen(options.grpc, checkHost)];
      await server.push.resume();
      return addresses;
    },
    async close() {
      await server.close();
      await http.close();
      await (await grpc?.catch(() => undefined))?.close();
    },
  };
}

function routesOf(server: ServerState): Record<string, Route> {
  const { cards, serving } = server;
  const callOf = ({ request, caller, signal }: Omit<RouteCall, "params">) => {
    const [name, below] = shiftPath(request);
    return server.callTo(name, below, { caller, url: below.base, signal });
  };
  const routes: Record<string, Route> = {
    "POST /{agent}": (call) => serveJsonRpc(call.request, callOf(call)),
    [`GET,HEAD /{agent}${cardPath}`]: {
      // A request without credentials is told how to bring them.
      async public({ request, signal }) {
        const [name, below] = shiftPath(request);
        const bare = cards.serveBare(below, name);
        if (bare) return bare;
        const caller = await serving.authenticate(request);
        return cards.serve(below, callOf({ request, caller, signal }));
      },
    },
    // A verifier that follows a signature's `jku` brings no credentials.
    [`GET,HEAD /{agent}${keysPath}`]: { public: () => cards.serveKeys() },
  };
  for (const [route, method] of Object.entries(restRoutes()))
    routes[route] = (call) => serveRest(call.request, callOf(call), method, call.params);
  return routes;
}

/** A failure in the form of the binding that the request was for. */
function refuse(error: ProtoError, request: HttpRequest): HttpResponse {
  const binding = bindingAt.match(request.method, request.path)?.value;
  if (!binding) return errorResponse(error);
  return binding === "jsonrpc" ? refuseJsonRpc(error) : refuseRest(error, request);
}

const bindingAt = new RouteTable({ "POST /{agent}": "jsonrpc", ...restRoutes() });
