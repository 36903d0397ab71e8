import type { Connection, ConnectOptions, Model } from "@proto/core";
import {
  type CalledFormat,
  type Dialect,
  ModelClient,
  type ModelConfig,
  modelFields,
} from "@proto/models";
import * as z from "zod";
import { protocol } from "../errors.js";
import { ChatReader } from "../from-wire/chat-reply.js";
import { errorInResponse, ResponsesReader } from "../from-wire/responses-reply.js";
import { format as responses } from "../from-wire/responses-tools.js";
import { format as chat } from "../reasoning.js";
import { callEmbeddings } from "../server/embeddings.js";
import { adaptChat, writeChat } from "../to-wire/chat-request.js";
import { adaptResponses, writeResponses } from "../to-wire/responses-request.js";

export const configSchema = z.strictObject({
  ...modelFields,
  api: z.enum([chat, responses]).optional(),
  maxTokensField: z.enum(["max_completion_tokens", "max_tokens"]).optional(),
});

export interface OpenAiConfig extends ModelConfig {
  /** Default `chat`. */
  api?: "chat" | "responses";
  /** For `chat`. Default `max_completion_tokens`, which some servers do not know. */
  maxTokensField?: "max_completion_tokens" | "max_tokens";
}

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
    errorIn: (body) => (body.error ? body : undefined),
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
