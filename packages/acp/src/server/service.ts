import {
  asAgent,
  type Backends,
  type HttpResponse,
  type HttpService,
  ProtoError,
  type ServeOptions,
  type StreamService,
} from "@proto/core";
import { withServeDefaults } from "@proto/tasks";
import {
  createHttpHandler,
  createHttpService,
  errorResponse,
  type HandlerOptions,
  type HttpHandler,
  type RouteCall,
  watchCaller,
} from "@proto/wire";
import type { AcpSettings } from "../config.js";
import { serveDuplex } from "./stream.js";

export interface AcpServerOptions extends ServeOptions, HandlerOptions, AcpSettings {}

/** Serves each agent and toolset over a WebSocket at `/NAME`. Give `upgrade` to the HTTP server. */
export function createAcpServer(options: AcpServerOptions): HttpHandler {
  return createHttpHandler(serveHttp(options), options);
}

export function serveHttp(options: ServeOptions & AcpSettings): HttpService {
  const serving = withServeDefaults(options);
  const { authenticate, backends, limits } = serving;
  const connections = new Set<StreamService>();
  let isClosed = false;

  function upgrade({ request, params: { name = "" }, caller }: RouteCall): HttpResponse {
    asAgent(backends.get(name, caller));
    if (!request.wantsWebSocket) {
      const refusal = new ProtoError("invalid_request", "ACP is served over a WebSocket here.");
      const { headers, body } = errorResponse(refusal);
      return { status: 426, headers: { ...headers, upgrade: "websocket" }, body };
    }
    return {
      status: 101,
      webSocket: {
        limits,
        open(duplex) {
          if (isClosed) return void duplex.close();
          // A token that has expired begins nothing more, and its socket stays only for the turns it began.
          let expiry: ProtoError | undefined;
          const get: Backends["get"] = (...given) => {
            if (expiry)
              throw new ProtoError("forbidden", `${expiry.message} Open a new connection.`);
            return backends.get(...given);
          };
          const current = { get, list: () => backends.list(caller) };
          const served = { ...serving, backends: current, name, caller, version: options.version };
          const connection = serveDuplex(duplex, served, { isLocal: false });
          connections.add(connection);
          const unwatch = watchCaller(serving, request, caller, (reason, isRevoked) => {
            expiry = reason;
            if (isRevoked || !connection.hasTurns) void connection.close();
          });
          void connection.done.finally(() => {
            unwatch();
            connections.delete(connection);
          });
        },
      },
    };
  }

  return createHttpService({
    // A client of ACP's HTTP transport posts here, and is told to use a WebSocket.
    routes: { "GET,POST /{name}": upgrade },
    authenticate,
    hint: "ACP is served over a WebSocket, under the name of an agent.",
    async close() {
      isClosed = true;
      await Promise.all([...connections].map((connection) => connection.close()));
      await serving.close();
    },
  });
}
