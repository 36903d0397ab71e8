import {
  type Agent,
  type AgentEvent,
  type Connection,
  type ConnectOptions,
  type Context,
  createConnection,
  type JsonObject,
  type Message,
  ProtoError,
  Redactor,
  secretsIn,
  stringifyJson,
} from "@proto/core";
import { objectOf, stringOf } from "@proto/core/internal";
import { readObject, urlBelow } from "@proto/models/internal";
import { HttpClient, type HttpReply, mediaType, readSse, replyError } from "@proto/wire";
import type { ApplicationConfig } from "../config.js";
import { statusOf } from "../errors.js";
import { ApplicationReader } from "../from-wire/application.js";
import { toApplicationInput } from "../to-wire/dashscope.js";
import { streamHeaders } from "../wire.js";
import { endpointOf } from "./endpoints.js";

/** Presents a Bailian application, a hosted agent or workflow, as an `Agent`. */
export function connectBailianApp(
  config: ApplicationConfig,
  options: ConnectOptions = {},
): Connection<Agent> {
  const { app, apiKey, workspace } = config;
  const { name = app, limits } = options;
  const url = urlBelow(endpointOf({ ...config, api: "native" }).url, `/apps/${app}/completion`);
  const headers = {
    authorization: `Bearer ${apiKey}`,
    ...(workspace && { "x-dashscope-workspace": workspace }),
    ...config.headers,
  };
  const http = new HttpClient({ ...options, name, headers });
  const redactor = new Redactor(secretsIn({ apiKey, url, headers }));

  function failure(reply: HttpReply, { code, message }: JsonObject = {}): ProtoError {
    const status = reply.status === 200 ? statusOf(code) : reply.status;
    const reason = redactor.text(stringOf(message) ?? "");
    return replyError({ ...reply, status }, name, { reason });
  }

  /** A refusal may come as a stream too. */
  async function* framesOf(reply: HttpReply): AsyncGenerator<JsonObject> {
    const isStream = mediaType(reply.header("content-type")) === "text/event-stream";
    const events = isStream ? readSse(reply.body, { limits }) : [{ data: await reply.text() }];
    for await (const { data } of events) {
      if (!data) continue;
      const body = readObject(data);
      if (reply.status !== 200 || body?.code) throw failure(reply, body);
      if (!body)
        throw new ProtoError("backend_failed", `"${name}" sent what is not its API's JSON.`);
      yield objectOf(body.output);
    }
    if (reply.status !== 200) throw failure(reply);
  }

  async function* run(message: Message, context: Context): AsyncGenerator<AgentEvent> {
    const session = stringOf(objectOf(context.conversation?.state).sessionId);
    const body = stringifyJson({
      input: { ...config.input, ...toApplicationInput(message, context.warn), session_id: session },
      parameters: { has_thoughts: true, ...config.parameters, incremental_output: true },
    });
    const reply = await http.request(url, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        ...context.trace,
        ...streamHeaders,
        ...context.headers,
      },
      body,
      signal: context.signal,
    });
    const reader = new ApplicationReader(session);
    try {
      for await (const output of framesOf(reply)) {
        const events = reader.read(output);
        yield* events;
        if (events.at(-1)?.type === "end") return;
      }
      throw new ProtoError("unavailable", `"${name}" stopped before its reply was finished.`);
    } catch (error) {
      // An application may have acted by now, unless it turned the call away.
      throw [429, 503].includes(reply.status) ? error : ProtoError.from(error).afterDispatch();
    }
  }

  return createConnection<Agent>({
    name,
    port: { describe: () => ({ name, description: "An application on Bailian" }), run },
    isDescribedOffline: true,
    close: () => http.close(),
  });
}
