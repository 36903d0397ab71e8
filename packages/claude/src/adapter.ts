import { type Adapter, type ServeOptions, stringifyJson } from "@proto/core";
import { createModelCodec, createModelService, objectOf, objectsOf } from "@proto/models";
import { createHttpHandler, type HandlerOptions, type HttpHandler } from "@proto/wire";
import pkg from "../package.json" with { type: "json" };
import { connectClaude, messagesFormat } from "./client/connect.js";
import { type ClaudeConfig, configSchema } from "./config.js";
import { toError } from "./errors.js";
import { readMessages } from "./from-wire/request.js";
import { api } from "./server/service.js";
import { MessagesWriter } from "./to-wire/reply.js";
import { protocol } from "./wire.js";

const frames = /^(message|content_block)_(start|delta|stop)$/;
const ownBlocks = /^(tool_use|tool_result|thinking|redacted_thinking|image|document)$/;

/** Anthropic's Messages API, for a registry. */
export const claude: Adapter<ClaudeConfig> = {
  name: protocol,
  version: pkg.version,
  description: "Anthropic's Messages API, in both of its generations",
  capabilities: ["models", "streaming", "cancellation", "files"],
  paths: [{ path: "/v1/messages" }, { path: "/v1/models", header: "anthropic-version" }],
  config: configSchema,
  connect: { model: connectClaude },
  serve: {
    http: (options) => createModelService(api, options),
    auto: (model, { json, path }) => ({
      path: path?.endsWith("/count_tokens") ? "/v1/messages/count_tokens" : "/v1/messages",
      body: json === undefined ? undefined : stringifyJson({ ...objectOf(json), model }),
    }),
  },
  codec: createModelCodec(
    [
      {
        called: messagesFormat({}),
        kindOf: ({ type, messages }) => {
          if (frames.test(`${type}`)) return "notification";
          return type === "message" ? "response" : messages ? "request" : undefined;
        },
        read: (body) => readMessages(body).request,
        writer: (model) => new MessagesWriter(model),
      },
    ],
    toError,
  ),
  detect({ json, path, headers }) {
    const { type, role, error, model, messages, max_tokens, system, tools } = objectOf(json);
    if (headers?.["anthropic-version"] || /\/v1\/messages(\/count_tokens)?$/.test(path ?? ""))
      return "certain";
    if ((type === "message" && role === "assistant") || (type === "error" && objectOf(error).type))
      return "certain";
    if (frames.test(`${type}`)) return "certain";
    if (!Array.isArray(messages) || model === undefined || max_tokens === undefined)
      return undefined;
    const blocks = objectsOf(messages).flatMap(({ content }) => objectsOf(content));
    const isOwn =
      system ||
      objectsOf(tools).some((tool) => tool.input_schema) ||
      blocks.some((block) => ownBlocks.test(`${block.type}`));
    return isOwn ? "certain" : "possible";
  },
};

/** Serves models and agents at `/messages` and `/models`, below `basePath`, which is `/v1` by default. */
export function createClaudeServer(options: ServeOptions & HandlerOptions): HttpHandler {
  return createHttpHandler(createModelService(api, options), { basePath: "/v1", ...options });
}
