import { type JsonObject, stringifyJson } from "@proto/core";
import { generate, objectOf, type ServedApi } from "@proto/models";
import { jsonResponse } from "@proto/wire";
import { protocol, toError } from "../errors.js";
import { readChat } from "../from-wire/chat-request.js";
import { format } from "../reasoning.js";
import { ChatWriter } from "../to-wire/chat-reply.js";
import { serveEmbeddings } from "./embeddings.js";
import { History } from "./history.js";
import { Owners } from "./owners.js";
import { serveResponses } from "./responses.js";

const json = (body: JsonObject) => jsonResponse(200, stringifyJson(body));
const describe = (id: string) => ({ id, object: "model", created: 0, owned_by: "proto" });

export function createApi(): ServedApi {
  const history = new History();
  const owners = new Owners();
  return {
    protocol,
    idHeader: "x-request-id",
    error: toError,
    routes: {
      async "POST /chat/completions"(exchange) {
        const body = await exchange.body();
        const { request, losses, customs } = readChat(body);
        const { name, model } = exchange.find(body.model);
        request.original = { format, body, required: losses.required };
        const writer = new ChatWriter(
          name,
          customs,
          objectOf(body.stream_options).include_usage === true,
        );
        return generate(exchange, { name, model, request, losses, writer });
      },
      "POST /responses": (exchange) => serveResponses(exchange, history, owners),
      "POST /embeddings": async (exchange) => json(await serveEmbeddings(exchange)),
      "GET /models"(exchange) {
        // Codex asks for a catalogue of its own, and with an empty one, uses its defaults.
        const models = new URLSearchParams(exchange.http.query).has("client_version")
          ? []
          : undefined;
        return json({
          object: "list",
          data: exchange.list().map(({ name }) => describe(name)),
          models,
        });
      },
      "GET /models/": (exchange, name) => json(describe(exchange.find(name).name)),
    },
  };
}
