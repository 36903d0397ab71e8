import type { HttpService, ServeOptions } from "@proto/core";
import {
  countTokens,
  createModelService,
  type Exchange,
  generate,
  type ServedApi,
} from "@proto/models";
import { invalid, jsonReply } from "@proto/models/internal";
import { toError } from "../errors.js";
import { readMessages } from "../from-wire/request.js";
import { MessagesWriter } from "../to-wire/reply.js";
import { format, protocol } from "../wire.js";

const api: ServedApi = {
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
      return jsonReply({ input_tokens: await countTokens(exchange, await read(exchange)) });
    },
    "GET /models"(exchange) {
      const data = exchange.list().map(({ name }) => describe(name));
      return jsonReply({
        data,
        has_more: false,
        first_id: data[0]?.id ?? null,
        last_id: data.at(-1)?.id ?? null,
      });
    },
    "GET /models/{name:.+?}": (exchange, { name }) => jsonReply(describe(exchange.find(name).name)),
  },
};

export function createService(options: ServeOptions): HttpService {
  return createModelService(api, options);
}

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
