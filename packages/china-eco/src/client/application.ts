import {
  type Agent,
  type AgentEvent,
  type Connection,
  type ConnectionState,
  type ConnectOptions,
  type Context,
  type JsonObject,
  type Message,
  Meter,
  ProtoError,
  Redactor,
  secretsIn,
  stringifyJson,
} from "@proto/core";
import { asText, objectOf, readObject, stringOf, textIn, urlOf } from "@proto/models";
import { HttpClient, type HttpReply, mediaType, readSse, statusError } from "@proto/wire";
import type { ApplicationConfig } from "../config.js";
import { ApplicationReader } from "../from-wire/application.js";
import { statusOf, streamHeaders } from "../from-wire/dashscope.js";
import { below, endpointOf } from "./endpoints.js";

/** Presents a Bailian application, a hosted agent or workflow, as an `Agent`. */
export function connectBailianApp(
  config: ApplicationConfig,
  options: ConnectOptions = {},
): Connection<Agent> {
  const { app, apiKey, workspace } = config;
  const { name = app, limits } = options;
  const url = below(endpointOf({ ...config, api: "native" }).url, `/apps/${app}/completion`);
  const headers = {
    authorization: `Bearer ${apiKey}`,
    ...(workspace && { "x-dashscope-workspace": workspace }),
    ...config.headers,
  };
  const http = new HttpClient({ ...options, name, headers });
  const redactor = new Redactor(secretsIn({ apiKey, url, headers }));
  const meter = new Meter();
  let state: ConnectionState = "idle";
  const enter = (next: ConnectionState) => {
    if (state !== "closed") state = next;
  };

  const failure = (status: number, { message }: JsonObject) => {
    const usual = statusError(status, name);
    if (typeof message !== "string" || status === 401 || status === 403) return usual;
    return new ProtoError(usual.code, `${usual.message} ${redactor.text(message)}`);
  };

  /** A refusal may come as a stream too. */
  async function* framesOf(reply: HttpReply): AsyncGenerator<JsonObject> {
    const isStream = mediaType(reply.header("content-type")) === "text/event-stream";
    const events = isStream ? readSse(reply.body, { limits }) : [{ data: await reply.text() }];
    for await (const { data } of events) {
      if (!data) continue;
      const body = readObject(data);
      if (reply.status !== 200) throw failure(reply.status, body ?? {});
      if (!body)
        throw new ProtoError("backend_failed", `"${name}" sent what is not its API's JSON.`);
      if (body.code) throw failure(statusOf(body.code), body);
      yield objectOf(body.output);
    }
    if (reply.status !== 200) throw failure(reply.status, {});
  }

  async function* run(message: Message, context: Context): AsyncGenerator<AgentEvent> {
    const session = stringOf(objectOf(context.conversation?.state).sessionId);
    const body = stringifyJson({
      input: { ...config.input, ...toInput(message, context), session_id: session },
      parameters: { has_thoughts: true, ...config.parameters, incremental_output: true },
    });
    const reply = await http
      .request(url, {
        method: "POST",
        headers: {
          "content-type": "application/json",
          ...context.trace,
          ...streamHeaders,
          ...context.headers,
        },
        body,
        signal: context.signal,
      })
      .catch((error) => {
        if (!context.signal.aborted) enter("failed");
        throw error;
      });
    enter("connected");
    const reader = new ApplicationReader(session);
    try {
      for await (const output of framesOf(reply)) {
        const events = reader.read(output);
        yield* events;
        if (events.at(-1)?.type === "end") return;
      }
      throw new ProtoError("unavailable", `"${name}" stopped before its reply was finished.`);
    } catch (error) {
      context.signal.throwIfAborted();
      // An application may have acted by now, unless it turned the call away.
      throw [429, 503].includes(reply.status) ? error : ProtoError.from(error).afterDispatch();
    }
  }

  return {
    port: {
      describe: () => ({ name, description: "An application on Bailian" }),
      run: (message, context) => meter.stream(run(message, context)),
    },
    get state() {
      return state;
    },
    stats: () => meter.stats(),
    close() {
      state = "closed";
      return http.close();
    },
  };
}

/** An application fetches a file from its address. Only a picture may come as its bytes. */
function toInput({ parts }: Message, { warn }: Context): JsonObject {
  const said: string[] = [];
  const images: string[] = [];
  const files: string[] = [];
  if (parts.some(({ type }) => type === "data"))
    warn({ feature: "data", message: "An application is given data as JSON text." });
  for (const part of parts) {
    const file = part.type === "file" && textIn(part) === undefined ? part : undefined;
    const image = file?.mediaType?.startsWith("image/") && urlOf(file);
    if (image) images.push(image);
    else if (file?.uri && /^https?:/i.test(file.uri)) files.push(file.uri);
    else said.push(asText(part, warn));
  }
  return {
    prompt: said.join("\n"),
    ...(images.length > 0 && { image_list: images }),
    ...(files.length > 0 && { file_list: files }),
  };
}
