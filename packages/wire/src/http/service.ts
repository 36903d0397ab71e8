import {
  anonymous,
  bracket,
  type Caller,
  type HttpRequest,
  type HttpResponse,
  type HttpService,
  InFlight,
  ProtoError,
} from "@proto/core";
import { RouteTable } from "./route-table.js";
import { errorResponse } from "./status.js";

/** A request that has matched a route. */
export interface RouteCall {
  request: HttpRequest;
  /** The variables of its path, decoded. */
  params: Record<string, string>;
  caller: Caller;
  /** Aborts as `cancelled` if the caller leaves, and as `shutdown` if the service closes. */
  readonly signal: AbortSignal;
}

export type Route =
  | ((call: RouteCall) => HttpResponse | Promise<HttpResponse>)
  /** It takes no key, and its `caller` is `anonymous`. */
  | { public(call: RouteCall): HttpResponse | Promise<HttpResponse> };

export interface ServiceParts {
  /** By method and path, as `RouteTable` takes them: `GET /tasks/{id}`. */
  routes: Record<string, Route>;
  authenticate(request: HttpRequest): Caller | Promise<Caller>;
  /** A failure in the protocol's own form. Default: `errorResponse`. */
  refuse?(error: ProtoError, request: HttpRequest): HttpResponse;
  /** A sentence on where things are, for whoever gets a 404 or a 405. */
  hint?: string;
  /** Releases what the routes hold. The requests that were open have been aborted. */
  close?(reason: ProtoError): unknown;
}

/**
 * A service made of routes. It authenticates before it says whether a path exists, answers 404 and
 * 405, turns what a route throws into a response, and refuses requests once it is closed.
 */
export function createHttpService(parts: ServiceParts): Required<Omit<HttpService, "start">> {
  const { authenticate, refuse = errorResponse, hint } = parts;
  const table = new RouteTable(parts.routes);
  const open = new InFlight<AbortController>();
  let closed: ProtoError | undefined;

  async function respond(request: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
    const { value: route, params = {} } = table.match(request.method, request.path) ?? {};
    const caller = typeof route === "object" ? anonymous : await authenticate(request);
    if (closed) throw closed;
    if (!route) return unmatched(request);
    const call: RouteCall = { request, params, caller, signal };
    return typeof route === "object" ? route.public(call) : route(call);
  }

  function unmatched(request: HttpRequest): HttpResponse {
    const hinted = (message: string) => (hint ? `${message} ${hint}` : message);
    const allowed = table.methodsAt(request.path);
    if (allowed.length === 0)
      throw new ProtoError("not_found", hinted("Nothing is served at this path."));
    const message = hinted(`This path takes ${allowed.join(" or ")}, not ${request.method}.`);
    const { headers, body } = refuse(new ProtoError("invalid_request", message), request);
    return { status: 405, headers: { ...headers, allow: allowed.join(", ") }, body };
  }

  return {
    async handle(request) {
      const stop = new AbortController();
      const release = open.add(stop);
      request.onDisconnect(() => {
        release();
        stop.abort(new ProtoError("cancelled", "The caller has left."));
      });
      try {
        const response = await respond(request, stop.signal);
        if (typeof response.body === "object")
          return { ...response, body: bracket(response.body, () => release) };
        release();
        return response;
      } catch (error) {
        release();
        return refuse(ProtoError.from(error), request);
      }
    },
    owns: (path) => table.has(path),
    async close() {
      closed ??= new ProtoError("shutdown", "The server is shutting down.");
      for (const stop of open.values()) stop.abort(closed);
      await parts.close?.(closed);
    },
  };
}
