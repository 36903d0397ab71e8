import { type HttpRequest, type HttpResponse, stringifyJson } from "@proto/core";
import { type Exchange, generate } from "@proto/models";
import { readChat } from "@proto/openai/chat";
import { jsonResponse } from "@proto/wire";
import { fromLegacyRequest } from "../from-wire/qianfan.js";
import { legacyWriter } from "../to-wire/qianfan.js";
import { tokenPath } from "../wire.js";

const tokenSeconds = 30 * 24 * 3600;

export async function serveLegacy(exchange: Exchange, asked?: string): Promise<HttpResponse> {
  const body = await exchange.body();
  const { name, model } = exchange.find(asked);
  const { request, losses } = readChat({ ...fromLegacyRequest(body), model: name });
  const writer = legacyWriter(exchange.context.warn);
  return generate(exchange, { name, model, request, losses, writer });
}

/** The API's credentials are in the query. The secret key is the caller's key, and so is its token. */
function keyIn({ query, path }: HttpRequest): string | null {
  return new URLSearchParams(query).get(path === tokenPath ? "client_secret" : "access_token");
}

export function serveToken({ http }: Exchange): HttpResponse {
  const body = { access_token: keyIn(http) || "anonymous", expires_in: tokenSeconds };
  return jsonResponse(200, stringifyJson(body), { "cache-control": "no-store" });
}

/** Moves the key to where `authenticate` looks for it. */
export function withKeyHeader(request: HttpRequest): HttpRequest {
  const key = keyIn(request);
  const header = (name: string) =>
    request.header(name) ?? (name === "authorization" && key ? `Bearer ${key}` : undefined);
  return { ...request, header };
}
