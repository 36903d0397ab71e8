import {
  asAgent,
  type Backends,
  type HttpRequest,
  type HttpResponse,
  type HttpService,
  ProtoError,
  type ServeOptions,
  type StreamService,
} from "@proto/core";
import { withServeDefaults } from "@proto/tasks";
import {
  createHttpHandler,
  errorResponse,
  type HandlerOptions,
  type HttpHandler,
  shiftPath,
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

  async function handle(request: HttpRequest): Promise<HttpResponse> {
    const caller = await authenticate(request);
    const [name, { path }] = shiftPath(request);
    if (!name || path.length > 1)
      throw new ProtoError("not_found", "ACP is served under the name of an agent.");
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
          let lapse: ProtoError | undefined;
          const get: Backends["get"] = (...given) => {
            if (lapse) throw new ProtoError("forbidden", `${lapse.message} Open a new connection.`);
            return backends.get(...given);
          };
          const current = { get, list: () => backends.list(caller) };
          const served = { ...serving, backends: current, name, caller, version: options.version };
          const connection = serveDuplex(duplex, served, { isLocal: false });
          connections.add(connection);
          const unwatch = watchCaller(serving, request, caller, (reason, isRevoked) => {
            lapse = reason;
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

  return {
    handle: (request) => handle(request).catch(errorResponse),
    async close() {
      isClosed = true;
      await Promise.all([...connections].map((connection) => connection.close()));
      await serving.close();
    },
  };
}
