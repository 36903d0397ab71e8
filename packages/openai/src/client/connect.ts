import type { Connection, ConnectOptions, Model } from "@proto/core";
import { type CalledFormat, type Dialect, ModelClient } from "@proto/models";
import type { OpenAiConfig } from "../config.js";
import { ChatReader } from "../from-wire/chat-reply.js";
import { errorInResponse, ResponsesReader } from "../from-wire/responses-reply.js";
import { adaptChat, writeChat } from "../to-wire/chat-request.js";
import { adaptResponses, writeResponses } from "../to-wire/responses-request.js";
import { chat, protocol, responses } from "../wire.js";
import { callEmbeddings } from "./embeddings.js";

const optional = ["temperature", "top_p", "parallel_tool_calls", "prompt_cache_key"];

export function chatFormat({ maxTokensField }: OpenAiConfig): CalledFormat {
  return {
    name: chat,
    protocol,
    path: "/chat/completions",
    ids: { legal: /^.{1,40}$/s },
    optional: [...optional, "reasoning_effort", "stop", "stream_options"],
    write: (request, warn) => writeChat(request, maxTokensField ?? "max_completion_tokens", warn),
    adapt: (body, target) => adaptChat(body, target, maxTokensField),
    reader: (issuer) => new ChatReader(issuer),
  };
}

export const responsesFormat: CalledFormat = {
  name: responses,
  protocol,
  path: "/responses",
  ids: { legal: /^.{1,64}$/s, unique: true },
  optional: [...optional, "include", "reasoning"],
  write: writeResponses,
  adapt: adaptResponses,
  errorIn: errorInResponse,
  reader: (issuer) => new ResponsesReader(issuer),
};

/** Presents a model behind Chat Completions or Responses as a `Model`. Nothing is sent until it is used. */
export function connectOpenAi(
  config: OpenAiConfig,
  options?: ConnectOptions,
  dialect?: Dialect,
): Connection<Model> {
  const { url = "https://api.openai.com/v1", apiKey, api } = config;
  const format = api === responses ? responsesFormat : chatFormat(config);
  const headers = apiKey ? { authorization: `Bearer ${apiKey}` } : {};
  const client = new ModelClient({ config: { ...config, url }, format, headers, dialect }, options);
  return client.connection({
    embed: (request, context) => callEmbeddings(client, request, context),
  });
}
