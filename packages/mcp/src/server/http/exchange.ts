import {
  type Caller,
  type HttpRequest,
  type HttpResponse,
  type Json,
  type JsonObject,
  type Limits,
  ProtoError,
} from "@proto/core";
import { encodeRpc, jsonResponse, type RpcId, type RpcMessage, SseStream } from "@proto/wire";
import { retryAfter } from "@proto/wire/internal";
import { statusOf, toRpcError } from "../../errors.js";
import { legacy } from "../../wire.js";
import type { Exchange } from "../exchange.js";
import type { ResumableStream } from "./resumable.js";
import type { HttpSession, OpenRequest } from "./session.js";

/** A response that is silent this long becomes a stream, which is kept alive and can be resumed. */
const silenceMs = 5000;

/** A POST that has been authenticated. */
export interface Post {
  http: HttpRequest;
  caller: Caller;
  backend: string | undefined;
  startedAt: number;
}

/**
 * One request over HTTP. Its response is plain JSON unless something has to be sent before the
 * reply, so the status is not chosen until the first message is ready.
 */
export class HttpExchange implements Exchange, OpenRequest {
  readonly caller: Caller;
  readonly backend: string | undefined;
  readonly startedAt: number;
  readonly response: Promise<HttpResponse>;
  readonly #http: HttpRequest;
  readonly #limits: Limits;
  readonly #session: HttpSession | undefined;
  readonly #silence: NodeJS.Timeout;
  #respond!: (response: HttpResponse) => void;
  #listener?: (reason: ProtoError) => void;
  #aborted?: ProtoError;
  // It has the first of these in a session, and the second outside one.
  #resumable?: ResumableStream;
  #plain?: SseStream;

  constructor(post: Post, limits: Limits, session: HttpSession | undefined) {
    this.caller = post.caller;
    this.backend = post.backend;
    this.startedAt = post.startedAt;
    this.response = new Promise((resolve) => (this.#respond = resolve));
    this.#http = post.http;
    this.#limits = limits;
    this.#session = session;
    this.#silence = setTimeout(() => this.#breakSilence(), silenceMs);
  }

  get canStream(): boolean {
    return acceptsStream(this.#http);
  }

  get isAbandoned(): boolean {
    return this.#resumable?.lost.aborted === true;
  }

  header(name: string): string | undefined {
    return this.#http.header(name);
  }

  retain(): () => void {
    return this.#http.exchange?.retain() ?? (() => {});
  }

  subscribed(): void {
    if (this.#http.exchange) this.#http.exchange.isSubscription = true;
  }

  onAbort(listener: (reason: ProtoError) => void): void {
    if (this.#aborted) listener(this.#aborted);
    else this.#listener = listener;
  }

  abort(reason: ProtoError): void {
    this.#aborted ??= reason;
    this.#listener?.(reason);
  }

  notify(method: string, params?: JsonObject): void {
    if (this.canStream) this.#send({ kind: "notification", method, params });
  }

  async request(
    method: string,
    params: JsonObject | undefined,
    signal: AbortSignal,
  ): Promise<Json> {
    if (!this.#session || !this.canStream) {
      throw new ProtoError("unsupported", "The client accepts no stream, so it cannot be asked.");
    }
    this.#open();
    return this.#session.request(method, params, signal, this.#resumable);
  }

  succeed(id: RpcId, result: Json): void {
    this.#finish({ kind: "result", id, result }, 200);
  }

  fail(id: RpcId, thrown: unknown): void {
    if (this.#aborted?.code === "cancelled" && this.canStream) {
      // A cancelled request gets no reply, but its POST needs a response: a stream that ends.
      this.#open();
      this.#end();
      return;
    }
    const error = toRpcError(thrown);
    const status = this.#session ? 200 : statusOf(error);
    this.#finish({ kind: "error", id, error: error.toJSON() }, status, retryAfter(thrown));
  }

  #finish(reply: RpcMessage, status: number, headers?: Record<string, string>): void {
    if (this.#resumable ?? this.#plain) this.#send(reply);
    else this.#respond(jsonResponse(status, encodeRpc(reply), headers));
    this.#end();
  }

  #end(): void {
    clearTimeout(this.#silence);
    this.#plain?.end();
    if (this.#resumable) this.#session?.finish(this.#resumable);
  }

  #send(message: RpcMessage): void {
    this.#open();
    this.#resumable?.send(message);
    this.#plain?.send({ event: "message", data: encodeRpc(message) });
  }

  #open(): void {
    if (this.#resumable ?? this.#plain) return;
    clearTimeout(this.#silence);
    if (this.#session) {
      this.#resumable = this.#session.newStream("r");
      this.#respond(this.#resumable.connect(this.#http));
    } else {
      this.#plain = new SseStream(this.#limits, this.caller.id);
      this.#respond(this.#plain.response());
    }
  }

  #breakSilence(): void {
    if (!this.canStream) return;
    this.#open();
    // Clients of the revisions before that one choke on an event without data.
    if (this.#session?.session.client.revision === legacy) this.#resumable?.prime();
  }
}

export function acceptsStream(http: HttpRequest): boolean {
  return /text\/event-stream|(text|\*)\/\*/i.test(http.header("accept") ?? "*/*");
}
