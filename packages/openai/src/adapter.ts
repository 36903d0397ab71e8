import { type Adapter, type ServeOptions, stringifyJson } from "@proto/core";
import { createModelCodec, createModelService, objectOf, objectsOf } from "@proto/models";
import { createHttpHandler, type HandlerOptions, type HttpHandler } from "@proto/wire";
import pkg from "../package.json" with { type: "json" };
import { cli } from "./cli-hooks.js";
import {
  chatFormat,
  configSchema,
  connectOpenAi,
  type OpenAiConfig,
  responsesFormat,
} from "./client/connect.js";
import { protocol, toError } from "./errors.js";
import { readChat } from "./from-wire/chat-request.js";
import { readResponses } from "./from-wire/responses-request.js";
import { createApi } from "./server/service.js";
import { ChatWriter } from "./to-wire/chat-reply.js";
import { ResponsesWriter } from "./to-wire/responses-reply.js";

const paths = ["/chat/completions", "/responses", "/embeddings"];

/** OpenAI's model APIs, for a registry. */
export const openai: Adapter<OpenAiConfig> = {
  name: protocol,
  version: pkg.version,
  description: "OpenAI's Chat Completions, Responses, Embeddings and Models",
  capabilities: ["models", "streaming", "cancellation", "files"],
  paths: [...paths, "/models"].map((path) => ({ path: `/v1${path}` })),
  config: configSchema,
  connect: { model: connectOpenAi },
  serve: {
    http: (options) => createModelService(createApi(), options),
    auto(model, { json, path }) {
      const body = objectOf(json);
      const own =
        paths.find((one) => path?.endsWith(one)) ??
        (body.messages ? "/chat/completions" : "/responses");
      return {
        path: `/v1${own}`,
        body: json === undefined ? undefined : stringifyJson({ ...body, model }),
      };
    },
  },
  cli,
  codec: createModelCodec(
    [
      {
        called: chatFormat({}),
        kindOf: ({ object, messages, choices }) => {
          if (object === "chat.completion.chunk") return "notification";
          return choices ? "response" : messages ? "request" : undefined;
        },
        read: (body) => readChat(body).request,
        writer: (model) => new ChatWriter(model),
      },
      {
        called: responsesFormat,
        kindOf: ({ type, input, output }) => {
          if (`${type}`.startsWith("response.")) return "notification";
          return output ? "response" : input ? "request" : undefined;
        },
        read: (body) => readResponses(body).request,
        writer: (model) => new ResponsesWriter(model),
      },
    ],
    toError,
  ),
  detect({ json, path }) {
    const { object, type, model, messages, input, max_tokens, tools } = objectOf(json);
    if (
      paths.some((one) => path?.endsWith(one)) ||
      /^(chat\.completion|response$)/.test(`${object ?? `${type}`.split(".", 1)}`)
    )
      return "certain";
    if (model === undefined) return undefined;
    if (typeof input === "string" || Array.isArray(input)) return "certain";
    if (!Array.isArray(messages)) return undefined;
    // A plain exchange with a cap on its tokens is the same in the Messages API.
    const isOwn =
      max_tokens === undefined ||
      objectsOf(tools).some((tool) => tool.function) ||
      objectsOf(messages).some(
        ({ role, tool_calls }, index) =>
          tool_calls ||
          role === "tool" ||
          role === "developer" ||
          (role === "system" && index === 0),
      );
    return isOwn ? "certain" : "possible";
  },
};

/** Serves models and agents on all four APIs, below `basePath`, which is `/v1` by default. */
export function createOpenAiServer(options: ServeOptions & HandlerOptions): HttpHandler {
  return createHttpHandler(createModelService(createApi(), options), {
    basePath: "/v1",
    ...options,
  });
}
