import type { HttpService, ServeOptions } from "@proto/core";
import { createModelService, type ServedApi } from "@proto/models";
import { protocol } from "../config.js";
import { multimodalPath, textPath } from "../from-wire/dashscope.js";
import { chatPath, tokenPath } from "../to-wire/qianfan.js";
import { serveApplication, serveGeneration, toError } from "./dashscope.js";
import { asLegacy, serveLegacy, serveToken } from "./qianfan.js";

const api: ServedApi = {
  protocol,
  idHeader: "x-request-id",
  error: toError,
  routes: {
    [`POST /api/v1${textPath}`]: (exchange) => serveGeneration(exchange, false),
    [`POST /api/v1${multimodalPath}`]: (exchange) => serveGeneration(exchange, true),
    "POST /api/v1/apps/": serveApplication,
    [`POST ${chatPath}`]: serveLegacy,
    [`POST ${tokenPath}`]: serveToken,
    [`GET ${tokenPath}`]: serveToken,
  },
};

export function createService(options: ServeOptions): HttpService {
  const service = createModelService(api, options);
  return {
    ...service,
    handle: (request) =>
      request.path === tokenPath || request.path.startsWith(chatPath)
        ? asLegacy(request, service.handle)
        : service.handle(request),
  };
}
