import {
  type HttpRequest,
  type HttpResponse,
  type JsonObject,
  type ProtoError,
  stringifyJson,
} from "@proto/core";
import { type Exchange, generate, newId, readObject } from "@proto/models";
import { readChat } from "@proto/openai/chat";
import { jsonResponse } from "@proto/wire";
import type { Warn } from "../client/dialects/chat.js";
import { fromLegacyRequest, tokenPath } from "../to-wire/qianfan.js";
import { finishOf, PieceWriter } from "../to-wire/reply.js";
import { toError } from "./dashscope.js";

const codes: Record<number, number> = { 401: 110, 403: 6, 404: 3, 429: 18, 503: 336100 };
const reasons: Record<string, string> = { stop: "normal", tool_calls: "function_call" };
const tokenSeconds = 30 * 24 * 3600;

function legacyError(status: number, { code, message }: JsonObject): JsonObject {
  const usual = codes[status] ?? (status < 499 ? 336003 : 336000);
  return { error_code: code === "Arrearage" ? 17 : usual, error_msg: message };
}

export function legacyWriter(warn?: Warn): PieceWriter {
  const head = {
    id: newId("as-"),
    object: "chat.completion",
    created: Math.floor(Date.now() / 1000),
  };
  const frame = (body: JsonObject) => `data: ${stringifyJson(body)}\n\n`;
  return new PieceWriter({
    frame,
    fail(error: ProtoError) {
      const { status, body } = toError(error);
      return frame(legacyError(status, body));
    },
    body({ text, calls: [call, other] }, end, sentence_id) {
      if (other) warn?.({ feature: "tool_calls", message: "Only a reply's first call is given." });
      const finish = end && finishOf(end);
      const { inputTokens = 0, outputTokens = 0 } = end?.usage ?? {};
      return {
        ...head,
        sentence_id,
        result: text,
        is_end: end !== undefined,
        is_truncated: finish === "length",
        need_clear_history: finish === "content_filter",
        finish_reason: finish && (reasons[finish] ?? finish),
        function_call: call && { name: call.name, arguments: call.arguments },
        usage: {
          prompt_tokens: inputTokens,
          completion_tokens: outputTokens,
          total_tokens: inputTokens + outputTokens,
        },
      };
    },
  });
}

export async function serveLegacy(exchange: Exchange, asked: string): Promise<HttpResponse> {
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

/** Moves the key to where `authenticate` looks for it, and writes a refusal as this API does. */
export async function asLegacy(
  request: HttpRequest,
  handle: (request: HttpRequest) => Promise<HttpResponse>,
): Promise<HttpResponse> {
  const key = keyIn(request);
  const header = (name: string) =>
    request.header(name) ?? (name === "authorization" && key ? `Bearer ${key}` : undefined);
  const response = await handle({ ...request, header });
  const { status, body } = response;
  if (status === 200 || typeof body !== "string") return response;
  const error = readObject(body) ?? {};
  if (request.path !== tokenPath)
    return { ...response, status: 200, body: stringifyJson(legacyError(status, error)) };
  const refusal = { error: "invalid_client", error_description: error.message };
  return { ...response, body: stringifyJson(refusal) };
}
