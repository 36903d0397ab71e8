import {
  type JsonObject,
  type ModelRequest,
  type Part,
  ProtoError,
  renderPart,
  stringifyJson,
} from "@proto/core";
import {
  checkLosses,
  type Exchange,
  generate,
  invalid,
  type ServedApi,
  textIn,
} from "@proto/models";
import { jsonResponse } from "@proto/wire";
import { toError } from "../errors.js";
import { readMessages } from "../from-wire/request.js";
import { MessagesWriter } from "../to-wire/reply.js";
import { format, protocol } from "../wire.js";

const json = (body: JsonObject) => jsonResponse(200, stringifyJson(body));

export const api: ServedApi = {
  protocol,
  idHeader: "request-id",
  error: toError,
  routes: {
    async "POST /messages"(exchange) {
      const asked = await read(exchange);
      if (asked.request.maxTokens === undefined) throw invalid("max_tokens", "expected a number");
      return generate(exchange, { ...asked, writer: new MessagesWriter(asked.name) });
    },
    async "POST /messages/count_tokens"(exchange) {
      const asked = await read(exchange);
      checkLosses(exchange, asked);
      const counted = await asked.model
        .countTokens?.(asked.request, exchange.context)
        .catch((error) => {
          if (!["not_found", "unsupported"].includes(ProtoError.from(error).code)) throw error;
        });
      if (counted === undefined)
        exchange.context.warn({
          feature: "count_tokens",
          message: `"${asked.name}" cannot count tokens, so they are estimated.`,
        });
      return json({ input_tokens: counted ?? estimate(asked.request) });
    },
    "GET /models"(exchange) {
      const data = exchange.list().map(({ name }) => describe(name));
      return json({
        data,
        has_more: false,
        first_id: data[0]?.id ?? null,
        last_id: data.at(-1)?.id ?? null,
      });
    },
    "GET /models/": (exchange, name) => json(describe(exchange.find(name).name)),
  },
};

async function read(exchange: Exchange) {
  const body = await exchange.body();
  const { request, losses } = readMessages(body);
  const headers = { "anthropic-beta": exchange.http.header("anthropic-beta") };
  request.original = { format, body, headers, required: losses.required };
  return { ...exchange.find(body.model), request, losses };
}

function describe(id: string) {
  return { type: "model", id, display_name: id, created_at: "1970-01-01T00:00:00Z" };
}

/** About what a page of a document or a large picture costs. */
const fileTokens = 1500;

/** Four bytes to a token is near for English and code, and a little low for Chinese. */
function estimate({ instructions = "", turns, tools = [] }: ModelRequest): number {
  const ofText = (text: string) => Buffer.byteLength(text) / 4;
  const ofParts = (parts: Part[]): number => parts.reduce((sum, part) => sum + ofPart(part), 4);
  const ofPart = (part: Part) => {
    if (part.type === "tool-result") return ofParts(part.parts);
    const text = part.type === "file" ? textIn(part) : renderPart(part);
    return text === undefined ? fileTokens : ofText(text);
  };
  return Math.ceil(
    turns.reduce(
      (sum, { parts }) => sum + ofParts(parts),
      ofText(instructions + stringifyJson(tools)),
    ),
  );
}
