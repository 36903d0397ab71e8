import {
  type Context,
  type Json,
  type Limits,
  ProtoError,
  parseJson,
  stringifyJson,
} from "@proto/core";
import { type HttpCall, type HttpClient, type HttpReply, readSse, validate } from "@proto/wire";
import type { ZodType } from "zod";
import { fromRefusal } from "../errors.js";
import { outputSchema, type RunOutput } from "../wire.js";

export interface Server {
  name: string;
  url: string;
  http: HttpClient;
  limits: Limits;
}

/** A server's operations, with the trace and the headers of one call. Its replies are checked here. */
export class Api {
  readonly name: string;
  readonly #server: Server;
  readonly #headers: Context["headers"];

  constructor(server: Server, { trace, headers }: Partial<Context>) {
    this.name = server.name;
    this.#server = server;
    this.#headers = { ...trace, ...headers };
  }

  async get<T>(path: string, schema: ZodType<T>, signal: AbortSignal): Promise<T> {
    return this.#read(await (await this.#send(path, { signal })).text(), schema);
  }

  async post<T>(
    path: string,
    body: Json | undefined,
    schema: ZodType<T>,
    signal: AbortSignal,
  ): Promise<T> {
    const headers = { "content-type": body === undefined ? undefined : "application/json" };
    const reply = await this.#send(path, {
      method: "POST",
      headers,
      body: stringifyJson(body),
      signal,
    });
    try {
      return this.#read(await reply.text(), schema);
    } catch (error) {
      throw ProtoError.from(error).afterDispatch();
    }
  }

  async *events(
    path: string,
    lastId: string | undefined,
    signal: AbortSignal,
  ): AsyncGenerator<{ id?: string; output: RunOutput }> {
    const headers = { accept: "text/event-stream", "last-event-id": lastId };
    const { limits } = this.#server;
    const { body } = await this.#send(path, { headers, signal });
    for await (const { event = "agent_event", id, data } of readSse(body, { limits })) {
      if (event === "agent_event" && data) yield { id, output: this.#read(data, outputSchema) };
    }
  }

  async #send(path: string, call: HttpCall): Promise<HttpReply> {
    const url = new URL(this.#server.url);
    url.pathname = url.pathname.replace(/\/$/, "") + path;
    const reply = await this.#server.http.request(url, {
      ...call,
      headers: { ...call.headers, ...this.#headers },
    });
    if (reply.status >= 200 && reply.status < 300) return reply;
    throw await fromRefusal(reply, this.name, this.#server.limits);
  }

  #read<T>(text: string, schema: ZodType<T>): T {
    try {
      return validate(schema, text ? parseJson(text, this.#server.limits) : {}, "reply");
    } catch (cause) {
      const message = `"${this.name}" does not follow Agent Connect. ${ProtoError.from(cause).message}`;
      throw new ProtoError("backend_failed", message, { cause });
    }
  }
}
