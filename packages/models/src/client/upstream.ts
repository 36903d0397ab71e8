import {
  Backoff,
  type ConnectOptions,
  type Context,
  isJsonObject,
  type JsonObject,
  ProtoError,
  parseJson,
  Redactor,
  type RetryPolicy,
  secretsIn,
  stringifyJson,
} from "@proto/core";
import { durationMs, HttpClient, type HttpReply, mediaType, readSse } from "@proto/wire";
import { retryAfterOf } from "@proto/wire/internal";
import { type ModelConfig, modelFields } from "../config.js";
import { readObject } from "../content.js";
import { backendError, isRetryable } from "../errors.js";
import type { CalledFormat, Dialect, ModelCall } from "./format.js";

export type Frame = { type: "frame"; event?: string; body: JsonObject };

/** `base` may end in a slash, or have a query, as Azure's has. */
export function urlBelow(base: string, path: string, query: Record<string, string> = {}): string {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/\/+$/, "") + path;
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return url.href;
}

/** One backend's HTTP: its replies as JSON, its errors as ours, and when to try again. */
export class Upstream {
  readonly name: string;
  readonly #base: string;
  readonly #retries: RetryPolicy;
  readonly #format: CalledFormat;
  readonly #dialect: Dialect;
  readonly #limits: ConnectOptions["limits"];
  readonly #http: HttpClient;
  readonly #redactor: Redactor;
  readonly #closing = new AbortController();
  readonly #urls = new Map<string, string>();

  constructor(
    config: ModelConfig & { url: string },
    format: CalledFormat,
    dialect: Dialect,
    options: ConnectOptions,
  ) {
    const { apiKey, url, retries = 2, maxRetryWait = "10s" } = config;
    const maxMs = durationMs(maxRetryWait);
    this.name = options.name ?? config.model ?? "the model";
    this.#base = url;
    this.#retries = { firstMs: 250, maxMs, maxRetryAfterMs: maxMs, maxRetries: retries };
    this.#format = format;
    this.#dialect = dialect;
    this.#limits = options.limits;
    this.#redactor = new Redactor(secretsIn({ apiKey, url, headers: config.headers }));
    const headers = modelFields.headers.parse(config.headers);
    this.#http = new HttpClient({ ...options, name: this.name, headers });
  }

  urlOf(path: string): string {
    const url = this.#urls.get(path) ?? urlBelow(this.#base, path);
    this.#urls.set(path, url);
    return url;
  }

  /** One try. The reply is a stream or a body as the backend chooses, whatever was asked for. */
  async post(call: ModelCall, context: Context): Promise<JsonObject | AsyncGenerator<Frame>> {
    const { url, headers, body } = this.#dialect.call
      ? await this.#dialect.call(call, context)
      : call;
    const reply = await this.#http.request(url, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        ...context.trace,
        ...headers,
        ...context.headers,
      },
      body: stringifyJson(body),
      signal: context.signal,
    });
    const { status } = reply;
    const rewrite = this.#dialect.reader?.(call);
    if (status === 200 && mediaType(reply.header("content-type")) === "text/event-stream")
      return this.#frames(reply, rewrite);

    const text = await reply.text();
    const read = (given: JsonObject) => rewrite?.(given, { status, isStream: false }) ?? given;
    if (status >= 200 && status < 300) return this.#unlessError(read(this.#parse(text)));
    const shouldRetry = reply.header("x-should-retry");
    // Some servers refuse a request for a stream with a stream of one event.
    const said = readObject(text) ?? readObject(/^data:(.*)/m.exec(text)?.[1] ?? "");
    throw this.#error(read(said ?? {}), {
      status,
      retryAfterMs: retryAfterOf(reply),
      isRetryable: shouldRetry === undefined ? undefined : shouldRetry === "true",
    });
  }

  /** The waits between the tries of one call. */
  backoff(): Backoff {
    return new Backoff(this.#retries);
  }

  /** Waits until the next try is due, or throws if there is to be none. */
  async beforeRetry(thrown: unknown, backoff: Backoff, { signal }: Context): Promise<void> {
    const stop = AbortSignal.any([signal, this.#closing.signal]);
    stop.throwIfAborted();
    const failure = ProtoError.from(thrown, "backend_failed");
    // A model does nothing but answer, so one that was reached may still be tried again, or another.
    const error = failure.dispatched ? failure.with({ dispatched: false }) : failure;
    if (!isRetryable(error) || !(await backoff.wait(error, stop))) throw error;
  }

  close(reason: ProtoError): Promise<void> {
    this.#closing.abort(reason);
    return this.#http.close();
  }

  async *#frames(
    reply: HttpReply,
    rewrite: ReturnType<Required<Dialect>["reader"]> | undefined,
  ): AsyncGenerator<Frame> {
    for await (const { event, data } of readSse(reply.body, { limits: this.#limits })) {
      if (data === "[DONE]") return;
      if (!data) continue;
      const given = this.#parse(data);
      const body = rewrite?.(given, { status: 200, isStream: true, event }) ?? given;
      yield { type: "frame", event, body: this.#unlessError(body) };
    }
  }

  #parse(text: string): JsonObject {
    let problem = "It is not an object.";
    try {
      const body = parseJson(text, this.#limits);
      if (isJsonObject(body)) return body;
    } catch (error) {
      // The parser's own message quotes the text, which may hold a part of a key.
      const { code, message } = ProtoError.from(error);
      problem = code === "malformed" ? "It cannot be parsed." : message;
    }
    throw new ProtoError(
      "backend_failed",
      `"${this.name}" sent what is not its API's JSON. ${problem}`,
    );
  }

  #unlessError(body: JsonObject): JsonObject {
    const error = this.#format.errorIn ? this.#format.errorIn(body) : body.error && body;
    if (error) throw this.#error(error);
    return body;
  }

  #error(body: JsonObject, reply?: Parameters<typeof backendError>[2]): ProtoError {
    const safe = readObject(this.#redactor.text(stringifyJson(body)));
    return backendError({ name: this.name, protocol: this.#format.protocol }, safe ?? {}, reply);
  }
}
