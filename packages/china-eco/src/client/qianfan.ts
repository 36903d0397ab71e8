import {
  abortable,
  type Connection,
  type ConnectOptions,
  type Model,
  ProtoError,
  Redactor,
} from "@proto/core";
import type { Dialect, ModelCall, ModelConfig } from "@proto/models";
import { connectOpenAi } from "@proto/openai";
import { chatPath, fromLegacyChoice, toLegacyRequest } from "../to-wire/qianfan.js";
import { chatError, chatReply, olderNames } from "./dialects/chat.js";
import { below } from "./endpoints.js";
import { type Credentials, Tokens } from "./qianfan-tokens.js";

const staleCodes = [110, 111];

/** Errors come under HTTP 200. One that is not listed is the request's fault. */
const statuses: [codes: number[], status: number][] = [
  [[6, 13, 14, 15], 401],
  [[17, 19], 402],
  [[3, 336005], 404],
  [[4, 18, 336501, 336502], 429],
  [[1, 2, 336000, 336100], 500],
];

/** Qianfan's legacy API, whose `model` is the last segment of an endpoint's path. */
export function connectLegacy(
  config: ModelConfig & Credentials,
  options: ConnectOptions,
): Connection<Model> {
  const tokens = new Tokens(config, options);
  const used = new WeakMap<ModelCall, string>();
  const refusals = new WeakSet<object>();

  const dialect: Dialect = {
    async call(call, { warn, signal }) {
      const body = toLegacyRequest(olderNames(call.body, warn), warn);
      const access_token = await abortable(tokens.get(), signal);
      used.set(call, access_token);
      const path = chatPath + encodeURIComponent(`${call.body.model}`);
      return { ...call, url: below(config.url, path, { access_token }), body };
    },
    reader(call) {
      const reply = chatReply(call.body.model);
      const token = used.get(call) ?? "";
      return (body, { status, isStream }) => {
        const code = Number(body.error_code ?? 0);
        if (staleCodes.includes(code)) {
          tokens.drop(token);
          const message = `"${options.name ?? call.body.model}" refused the access token (error ${code}).`;
          const refusal = new ProtoError("backend_failed", message);
          refusals.add(refusal);
          throw refusal;
        }
        if (code || status !== 200) {
          const meant = statuses.find(([codes]) => codes.includes(code))?.[1] ?? 400;
          const type = code === 336103 ? "context_length_exceeded" : `qianfan_${code || status}`;
          const redactor = new Redactor([token, config.apiKey, config.secretKey ?? ""]);
          return chatError(code ? meant : status, type, redactor.text(`${body.error_msg ?? ""}`));
        }
        if (body.result === undefined && !body.function_call) return {};
        const isLast = !isStream || body.is_end === true;
        return reply(isStream, [fromLegacyChoice(body, isLast)], isLast ? body.usage : undefined);
      };
    },
  };

  const inner = connectOpenAi({ ...config, apiKey: undefined }, options, dialect);
  return {
    port: {
      speaks: inner.port.speaks,
      // A new token is no retry: it is fetched once, whatever `retries` allows.
      async *generate(request, context) {
        let hasOutput = false;
        try {
          for await (const event of inner.port.generate(request, context)) {
            hasOutput = true;
            yield event;
          }
        } catch (error) {
          if (hasOutput || !refusals.has(error as object)) throw error;
          yield* inner.port.generate(request, context);
        }
      },
    },
    get state() {
      return inner.state;
    },
    stats: inner.stats,
    async close() {
      await Promise.all([inner.close(), tokens.close()]);
    },
  };
}
