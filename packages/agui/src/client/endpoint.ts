import {
  type Context,
  type Limits,
  ProtoError,
  parseJson,
  Redactor,
  secretsIn,
  stringifyJson,
} from "@proto/core";
import { type HttpClient, type HttpReply, readSse, replyError } from "@proto/wire";
import { withoutKeyParts } from "@proto/wire/internal";
import type { AguiConfig } from "../config.js";
import { fromRefusal } from "../errors.js";
import { type AnyEvent, anyEventSchema, type RunInput } from "../wire.js";
import { withOneEnding } from "./ending.js";

export interface Server {
  name: string;
  config: AguiConfig;
  http: HttpClient;
  limits: Limits;
}

/** The port's one native method, for `proto check`. */
export const pingMethod = "ping";

/** The one request of the protocol, with the trace and the headers of one turn. */
export class Endpoint {
  readonly #server: Server;
  readonly #context: Context;

  constructor(server: Server, context: Context) {
    this.#server = server;
    this.#context = context;
  }

  /** Resolves once the server has taken the run. Aborting `signal` hangs up, which is the protocol's cancel. */
  async post(input: RunInput, signal = this.#context.signal): Promise<HttpReply> {
    const { name, config, http } = this.#server;
    const reply = await http.request(config.url, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        accept: "text/event-stream",
        ...this.#context.trace,
        ...this.#context.headers,
      },
      body: stringifyJson(input),
      signal,
    });
    if (reply.status < 200 || reply.status >= 300) throw await fromRefusal(reply, name);
    const type = /html|application\/json/.exec(reply.header("content-type") ?? "")?.[0];
    if (!type) return reply;
    reply.discard();
    const what = type === "html" ? "a web page" : "JSON";
    const message = `"${name}" answered with ${what}, and not with AG-UI events. Check its url.`;
    throw new ProtoError("backend_failed", message).afterDispatch();
  }

  /**
   * Whether the agent is there, with nothing started. Many servers refuse the method itself, which will
   * do. Some do so with a 404, as they would a wrong path, and that shows nothing. Nor does a web
   * page, though Express and Flask call their list of methods one.
   */
  async ping(): Promise<boolean> {
    const { name, config, http } = this.#server;
    const reply = await http.request(config.url, {
      method: "OPTIONS",
      signal: this.#context.signal,
    });
    const { status } = reply;
    if (status === 401 || (status >= 502 && status <= 504)) throw replyError(reply, name);
    reply.discard();
    const listsMethods = reply.header("allow") ?? reply.header("access-control-allow-methods");
    const isPage = reply.header("content-type")?.includes("html") && !listsMethods;
    return status !== 404 && !isPage;
  }

  events(reply: HttpReply, { runId }: RunInput): AsyncGenerator<AnyEvent> {
    return withOneEnding(this.#parsed(reply), runId, () => reply.discard());
  }

  async *#parsed(reply: HttpReply): AsyncGenerator<AnyEvent> {
    const { name, limits } = this.#server;
    for await (const { data } of readSse(reply.body, { limits })) {
      if (["", "[DONE]"].includes(data.trim())) continue;
      let event: AnyEvent;
      try {
        event = anyEventSchema.parse(parseJson(data, limits));
      } catch (cause) {
        const message = `"${name}" sent something that is no AG-UI event.`;
        throw new ProtoError("backend_failed", message, { cause });
      }
      yield event;
    }
  }

  /** A server's own words may quote the key that it was sent. */
  withoutKeys(error: ProtoError): ProtoError {
    const { url, headers } = this.#server.config;
    const keys = [
      ...secretsIn({ url, headers }),
      ...secretsIn({ headers: this.#context.headers ?? {} }),
    ];
    const safe = new Redactor(keys).error(error);
    const message = withoutKeyParts(safe.message, keys);
    return message === safe.message ? safe : safe.with({ message });
  }
}
