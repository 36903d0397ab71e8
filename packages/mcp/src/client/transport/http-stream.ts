import { setTimeout as sleep } from "node:timers/promises";
import { type Limits, ProtoError } from "@proto/core";
import {
  decodeRpc,
  type HttpReply,
  mediaType,
  type RpcInvalid,
  type RpcMessage,
  readSse,
} from "@proto/wire";
import type { Http } from "./transport.js";

export interface HttpTarget {
  http: Http;
  url: string;
  name: string;
  limits?: Limits;
}

const defaultRetryMs = 250;
const maxRetryMs = 60_000;

export function isStream(reply: HttpReply): boolean {
  return mediaType(reply.header("content-type")) === "text/event-stream";
}

/** One stream of a server's messages, and the place in it, across the responses that carry it. */
export class MessageStream {
  /** The id of the last event, if the server gives its events ids. */
  lastEventId?: string;
  readonly #target: HttpTarget;
  readonly #receive: (message: RpcMessage | RpcInvalid) => void;
  #retryMs = defaultRetryMs;

  constructor(target: HttpTarget, receive: (message: RpcMessage | RpcInvalid) => void) {
    this.#target = target;
    this.#receive = receive;
  }

  /** Reads a response to its end. Returns why it ended, which a dropped connection is one way to. */
  async read(reply: HttpReply): Promise<ProtoError> {
    const { limits, name } = this.#target;
    const onRetry = (retryMs: number) => (this.#retryMs = Math.min(retryMs, maxRetryMs));
    try {
      for await (const { event = "message", id, data } of readSse(reply.body, {
        limits,
        onRetry,
      })) {
        this.lastEventId = id || this.lastEventId;
        // An event without data only primes the stream for resuming.
        if (event === "message" && data.trim() !== "") this.#receive(decodeRpc(data, limits));
      }
    } catch (error) {
      if (error instanceof ProtoError && error.code === "unavailable") return error;
      throw error;
    }
    return new ProtoError("unavailable", `"${name}" closed its stream before replying.`);
  }

  /** Waits for as long as the server asked, and twice that for each attempt that brought nothing. */
  async pause(emptyTries: number, signal: AbortSignal | undefined): Promise<void> {
    const delayMs = Math.max(this.#retryMs, emptyTries > 0 ? defaultRetryMs : 0) * 2 ** emptyTries;
    await sleep(Math.min(delayMs, maxRetryMs), undefined, { signal });
  }

  /** Asks for the stream from where it was left. */
  open(session: Record<string, string | undefined>, signal?: AbortSignal): Promise<HttpReply> {
    const headers = { ...session, accept: "text/event-stream", "last-event-id": this.lastEventId };
    return this.#target.http.request(this.#target.url, { headers, signal });
  }
}
