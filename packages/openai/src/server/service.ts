import type { HttpService, ServeOptions } from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { createModelService, generate, type ServedApi } from "@proto/models";
import { jsonReply } from "@proto/models/internal";
import { toError } from "../errors.js";
import { readChat } from "../from-wire/chat-request.js";
import { ChatWriter } from "../to-wire/chat-reply.js";
import { chat, protocol } from "../wire.js";
import { serveEmbeddings } from "./embeddings.js";
import { History } from "./history.js";
import { Owners } from "./owners.js";
import { serveResponses } from "./responses.js";

const describe = (id: string) => ({ id, object: "model", created: 0, owned_by: "proto" });

export function createService(options: ServeOptions): HttpService {
  const history = new History();
  const owners = new Owners();
  const api: ServedApi = {
    protocol,
    idHeader: "x-request-id",
    error: toError,
    routes: {
      async "POST /chat/completions"(exchange) {
        const body = await exchange.body();
        const { request, losses, customs } = readChat(body);
        const { name, model } = exchange.find(body.model);
        request.original = { format: chat, body, required: losses.required };
        const withUsage = objectOf(body.stream_options).include_usage === true;
        const writer = new ChatWriter(name, customs, withUsage);
        return generate(exchange, { name, model, request, losses, writer });
      },
      "POST /responses": (exchange) => serveResponses(exchange, history, owners),
      "POST /embeddings": async (exchange) => jsonReply(await serveEmbeddings(exchange)),
      "GET /models"(exchange) {
        const data = exchange.list().map(({ name }) => describe(name));
        // Codex asks for a catalogue of its own, and with an empty one, uses its defaults.
        const isCodex = new URLSearchParams(exchange.http.query).has("client_version");
        return jsonReply({ object: "list", data, models: isCodex ? [] : undefined });
      },
      "GET /models/{name:.+?}": (exchange, { name }) =>
        jsonReply(describe(exchange.find(name).name)),
    },
  };
  return createModelService(api, options);
}
