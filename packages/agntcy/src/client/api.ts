import {
  type ConnectOptions,
  type Context,
  defaultLimits,
  type ErrorCode,
  type Json,
  type Limits,
  ProtoError,
  parseJson,
  stringifyJson,
} from "@proto/core";
import { HttpClient, type HttpReply, readSse, replyError, validate } from "@proto/wire";
import type { ZodType } from "zod";
import type { AgntcyConfig } from "../config.js";
import { objectOf, outputSchema, type RunOutput } from "../wire.js";

const refusals: Record<number, ErrorCode | undefined> = {
  404: "not_found",
  409: "conflict",
  413: "too_large",
  422: "invalid_request",
};

/** One server's operations. What it sends is checked here. */
export class Api {
  readonly name: string;
  readonly #url: string;
  readonly #limits: Limits;
  readonly #http: HttpClient;
  readonly #headers: Context["headers"];

  constructor(
    { url, headers }: AgntcyConfig,
    options: ConnectOptions,
    shared?: { http: HttpClient; headers: Context["headers"] },
  ) {
    this.name = options.name ?? new URL(url).host;
    this.#url = url;
    this.#headers = shared?.headers;
    this.#limits = options.limits ?? defaultLimits;
    this.#http = shared?.http ?? new HttpClient({ ...options, name: this.name, headers });
  }

  /** The same operations, on the same connections, with the trace and the headers of one call. */
  for({ trace, headers }: Partial<Context>): Api {
    const shared = { http: this.#http, headers: { ...trace, ...headers } };
    return new Api({ url: this.#url }, { name: this.name, limits: this.#limits }, shared);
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
    const { body } = await this.#send(path, { headers, signal });
    for await (const { event = "agent_event", id, data } of readSse(body, {
      limits: this.#limits,
    })) {
      if (event === "agent_event" && data) yield { id, output: this.#read(data, outputSchema) };
    }
  }

  close(): Promise<void> {
    return this.#http.close();
  }

  async #send(path: string, call: Parameters<HttpClient["request"]>[1]): Promise<HttpReply> {
    const url = new URL(this.#url);
    url.pathname = url.pathname.replace(/\/$/, "") + path;
    const reply = await this.#http.request(url, {
      ...call,
      headers: { ...call?.headers, ...this.#headers },
    });
    if (reply.status >= 200 && reply.status < 300) return reply;
    const code = refusals[reply.status];
    if (!code) {
      reply.discard();
      throw replyError(reply, this.name);
    }
    const reason = this.#reasonIn(await reply.text());
    throw new ProtoError(code, `"${this.name}" refused (HTTP ${reply.status})${reason}`);
  }

  /** The protocol's error is a bare string. Servers built on FastAPI give a `detail`. */
  #reasonIn(text: string): string {
    try {
      const body = parseJson(text, this.#limits);
      const reason = objectOf(body).detail ?? body;
      return `: ${(typeof reason === "string" ? reason : stringifyJson(reason)).slice(0, 2000)}`;
    } catch {
      return ".";
    }
  }

  #read<T>(text: string, schema: ZodType<T>): T {
    try {
      return validate(schema, text ? parseJson(text, this.#limits) : {}, "reply");
    } catch (cause) {
      const message = `"${this.name}" does not follow Agent Connect. ${ProtoError.from(cause).message}`;
      throw new ProtoError("backend_failed", message, { cause });
    }
  }
}
