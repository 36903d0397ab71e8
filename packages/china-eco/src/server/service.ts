import type { HttpService, ServeOptions } from "@proto/core";
import { createModelService, type ServedApi } from "@proto/models";
import { httpStatusOf } from "@proto/models/internal";
import { toLegacyError, toNativeError } from "../errors.js";
import { chatPath, multimodalPath, protocol, textPath, tokenPath } from "../wire.js";
import { serveApplication, serveGeneration } from "./dashscope.js";
import { serveLegacy, serveToken, withKeyHeader } from "./qianfan.js";

const api: ServedApi = {
  protocol,
  idHeader: "x-request-id",
  error(error, { path }) {
    if (path.startsWith(chatPath)) return { status: 200, body: toLegacyError(error) };
    if (path !== tokenPath) return toNativeError(error);
    const body = { error: "invalid_client", error_description: error.message };
    return { status: httpStatusOf(error), body };
  },
  routes: {
    [`POST /api/v1${textPath}`]: (exchange) => serveGeneration(exchange, false),
    [`POST /api/v1${multimodalPath}`]: (exchange) => serveGeneration(exchange, true),
    "POST /api/v1/apps/{name:.+}/completion": (exchange, { name }) =>
      serveApplication(exchange, name),
    [`POST ${chatPath}{name:.+?}`]: (exchange, { name }) => serveLegacy(exchange, name),
    [`GET,POST ${tokenPath}`]: serveToken,
  },
};

export function createService(options: ServeOptions): HttpService {
  const service = createModelService(api, options);
  return {
    ...service,
    handle(request) {
      const isLegacy = request.path === tokenPath || request.path.startsWith(chatPath);
      return service.handle(isLegacy ? withKeyHeader(request) : request);
    },
  };
}
