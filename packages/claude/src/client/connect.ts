import { type Connection, type ConnectOptions, type Model, ProtoError } from "@proto/core";
import { numberOf } from "@proto/core/internal";
import { type CalledFormat, type Dialect, ModelClient } from "@proto/models";
import type { ClaudeConfig } from "../config.js";
import { MessagesReader } from "../from-wire/reply.js";
import { adaptMessages } from "../to-wire/relayed-request.js";
import { writeMessages } from "../to-wire/request.js";
import { format, protocol, samplingFields, versions } from "../wire.js";

const countPath = "/v1/messages/count_tokens";
const counted = ["model", "messages", "system", "tools", "tool_choice", "thinking"];

export function messagesFormat(config: ClaudeConfig): CalledFormat {
  return {
    name: format,
    protocol,
    path: "/v1/messages",
    ids: { legal: /^[\w-]{1,128}$/, unique: true },
    optional: [...samplingFields, "thinking", "output_config.effort", "cache_control"],
    write: (request, warn) => writeMessages(request, config, warn),
    adapt: (body, target) => adaptMessages(body, config, target),
    reader: (issuer) => new MessagesReader(issuer),
  };
}

/** Presents a model behind a Messages API as a `Model`. Nothing is sent until it is used. */
export function connectClaude(
  config: ClaudeConfig,
  options?: ConnectOptions,
  dialect?: Dialect,
): Connection<Model> {
  const { apiKey, version = versions[0] } = config;
  const auth = config.auth ?? (version === versions[0] ? "x-api-key" : "bearer");
  // This vendor's base URL has no /v1, and the other's has, so people write both.
  const url = config.url?.replace(/\/v1\/?(?=\?|$)/, "") ?? "https://api.anthropic.com";
  const key = auth === "bearer" ? { authorization: `Bearer ${apiKey}` } : { "x-api-key": apiKey };
  const headers = { "anthropic-version": version, ...(apiKey && key) };
  const client = new ModelClient(
    { config: { ...config, url }, format: messagesFormat(config), headers, dialect },
    options,
  );

  return client.connection({
    async countTokens(request, context) {
      const { body: whole, headers, isOriginal } = client.plan(request, context);
      // What the config's `body` adds is for making a reply, and is refused here.
      const sent = new Set([
        ...counted,
        ...(isOriginal ? Object.keys(request.original?.body ?? {}) : []),
      ]);
      const body = Object.fromEntries(Object.entries(whole).filter(([key]) => sent.has(key)));
      const reply = await client.post({ kind: "count", path: countPath, body, headers }, context);
      const count = numberOf(reply.input_tokens);
      if (count === undefined) throw new ProtoError("unsupported", "The backend gave no count.");
      return count;
    },
  });
}
