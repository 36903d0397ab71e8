import { randomUUID } from "node:crypto";
import { unescape as decode } from "node:querystring";
import {
  bracket,
  type HttpRequest,
  type HttpResponse,
  type HttpService,
  InFlight,
  type JsonObject,
  ProtoError,
  type ServeOptions,
  stringifyJson,
  type Warning,
} from "@proto/core";
import { withServeDefaults } from "@proto/tasks";
import { jsonResponse } from "@proto/wire";
import { detailsOf, isRetryable } from "../errors.js";
import { Exchange } from "./exchange.js";

/** A model API, as it is served. */
export interface ServedApi {
  protocol: string;
  /** The header that names a request. */
  idHeader: string;
  /** By method and path, as in `POST /messages`. A path that ends in a slash is given what follows it. */
  routes: Record<
    string,
    (exchange: Exchange, rest: string) => HttpResponse | Promise<HttpResponse>
  >;
  error(error: ProtoError): { status: number; body: JsonObject };
}

/** A client loses the same things with each of its requests, so the log has each warning once. */
const maxLogged = 1000;

export function createModelService(api: ServedApi, options: ServeOptions): HttpService {
  const serving = withServeDefaults(options);
  const open = new InFlight<Exchange>();
  const logged = new Set<string>();
  const log = ({ feature, message }: Warning) => {
    const isNew = logged.size < maxLogged && !logged.has(message) && logged.add(message);
    serving.logger[isNew && message.length < 1000 ? "warn" : "debug"]({ feature }, message);
  };
  const routes = Object.entries(api.routes).map(([route, handle]) => {
    const [method, path = ""] = route.split(" ");
    const matches = (given: string) =>
      path.endsWith("/") ? given.startsWith(path) : given === path || given === `${path}/`;
    return { method, path, handle, matches };
  });

  const respond = async (exchange: Exchange): Promise<HttpResponse> => {
    const { method, path } = exchange.http;
    const route = routes.find((one) => one.method === method && one.matches(path));
    if (!route) throw new ProtoError("not_found", `There is no ${method} at this path.`);
    return route.handle(exchange, decode(path.slice(route.path.length)));
  };

  const refuse = (thrown: unknown): HttpResponse => {
    const error = ProtoError.from(thrown);
    const { status, body } = api.error(error);
    const { retryAfterMs } = detailsOf(error);
    return jsonResponse(status, stringifyJson(body), {
      "x-should-retry": `${isRetryable(error)}`,
      ...(retryAfterMs !== undefined && {
        "retry-after": `${Math.ceil(retryAfterMs / 1000)}`,
        "retry-after-ms": `${Math.ceil(retryAfterMs)}`,
      }),
    });
  };

  return {
    async handle(request: HttpRequest) {
      let exchange: Exchange | undefined;
      let release = () => {};
      let response: HttpResponse;
      try {
        exchange = new Exchange(
          request,
          await serving.authenticate(request),
          serving,
          api.protocol,
          log,
        );
        release = open.add(exchange);
        request.onDisconnect(release);
        response = await respond(exchange);
      } catch (error) {
        response = refuse(error);
      }
      const headers = { ...response.headers, [api.idHeader]: `req_${randomUUID()}` };
      if (!exchange) return { ...response, headers };
      if (exchange.warnings.size > 0) headers["x-proto-warnings"] = listed(exchange.warnings);
      if (typeof response.body === "object")
        return { ...response, headers, body: bracket(response.body, () => release) };
      release();
      return { ...response, headers };
    },
    owns: (path) => routes.some(({ matches }) => matches(path)),
    async close() {
      for (const exchange of open.values())
        exchange.abort(new ProtoError("shutdown", "The server is shutting down."));
      await serving.close();
    },
  };
}

export function newId(prefix: string): string {
  return prefix + randomUUID().replaceAll("-", "");
}

/** A feature may be a field of the caller's own naming. */
function listed(features: Set<string>): string {
  return [...features]
    .slice(0, 20)
    .map((feature) => feature.slice(0, 64).replace(/[^\w.-]/g, "_"))
    .join(", ");
}
