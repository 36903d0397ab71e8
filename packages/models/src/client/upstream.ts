import { setTimeout as sleep } from "node:timers/promises";
import {
  type ConnectOptions,
  type Context,
  isJsonObject,
  type JsonObject,
  ProtoError,
  parseJson,
  Redactor,
  secretsIn,
  stringifyJson,
} from "@proto/core";
import { durationMs, HttpClient, type HttpReply, mediaType, readSse } from "@proto/wire";
import { type ModelConfig, modelFields } from "../config.js";
import { readObject } from "../content.js";
import { backendError, detailsOf, isRetryable } from "../errors.js";
import type { CalledFormat, Dialect, ModelCall } from "./format.js";

export type Frame = { type: "frame"; event?: string; body: JsonObject };

const firstDelayMs = 250;

/** One backend's HTTP: its replies as JSON, its errors as ours, and when to try again. */
export class Upstream {
  readonly name: string;
  readonly #config: ModelConfig & { url: string };
  readonly #format: CalledFormat;
  readonly #dialect: Dialect;
  readonly #limits: ConnectOptions["limits"];
  readonly #http: HttpClient;
  readonly #redactor: Redactor;
  readonly #urls = new Map<string, string>();

  constructor(
    config: ModelConfig & { url: string },
    format: CalledFormat,
    dialect: Dialect,
    options: ConnectOptions,
  ) {
    this.name = options.name ?? config.model ?? "the model";
    this.#config = config;
    this.#format = format;
    this.#dialect = dialect;
    this.#limits = options.limits;
    const { apiKey, url } = config;
    this.#redactor = new Redactor(secretsIn({ apiKey, url, headers: config.headers }));
    const headers = modelFields.headers.parse(config.headers);
    this.#http = new HttpClient({ ...options, name: this.name, headers });
  }

  /** The base may have a query, as Azure's has. */
  urlOf(path: string): string {
    const known = this.#urls.get(path);
    if (known) return known;
    const url = new URL(this.#config.url);
    url.pathname = url.pathname.replace(/\/+$/, "") + path;
    this.#urls.set(path, url.href);
    return url.href;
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
    if (status >= 200 && status < 300) return this.#sound(read(this.#parse(text)));
    const verdict = reply.header("x-should-retry");
    // Some servers refuse a request for a stream with a stream of one event.
    const said = readObject(text) ?? readObject(/^data:(.*)/m.exec(text)?.[1] ?? "");
    throw this.#error(read(said ?? {}), {
      status,
      retryAfterMs: retryAfterMs(reply),
      isRetryable: verdict === undefined ? undefined : verdict === "true",
    });
  }

  /** Waits until try number `tries + 1` is due, or throws if there is to be none. */
  async beforeRetry(thrown: unknown, tries: number, { signal }: Context): Promise<void> {
    signal.throwIfAborted();
    const { retries = 2, maxRetryWait = "10s" } = this.#config;
    const failure = ProtoError.from(thrown, "backend_failed");
    // A model does nothing but answer, so one that was reached may still be tried again, or another.
    const error = failure.dispatched
      ? new ProtoError(failure.code, failure.message, { cause: failure })
      : failure;
    const backOffMs = firstDelayMs * 2 ** (tries - 1) * (1 + Math.random() / 4);
    const maxMs = durationMs(maxRetryWait);
    const waitMs = detailsOf(error).retryAfterMs ?? Math.min(backOffMs, maxMs);
    if (tries > retries || waitMs > maxMs || !isRetryable(error) || error.code === "shutdown")
      throw error;
    await sleep(waitMs, undefined, { signal }).catch(() => signal.throwIfAborted());
  }

  close(): Promise<void> {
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
      yield { type: "frame", event, body: this.#sound(body) };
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

  #sound(body: JsonObject): JsonObject {
    const error = this.#format.errorIn(body);
    if (error) throw this.#error(error);
    return body;
  }

  #error(body: JsonObject, details?: Parameters<typeof backendError>[2]): ProtoError {
    const safe = readObject(this.#redactor.text(stringifyJson(body)));
    return backendError({ name: this.name, protocol: this.#format.protocol }, safe ?? {}, details);
  }
}

function retryAfterMs(reply: HttpReply): number | undefined {
  const after = reply.header("retry-after") ?? "";
  const candidates = [
    Number.parseFloat(reply.header("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
  ];
  const ms = candidates.find(Number.isFinite);
  return ms === undefined ? undefined : Math.max(ms, 0);
}
