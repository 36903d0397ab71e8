import {
  abortable,
  type ConnectOptions,
  type Duplex,
  defaultLimits,
  type Json,
  type JsonObject,
  type Limits,
  ProtoError,
  parseJson,
  stringifyJson,
} from "@proto/core";
import { validate } from "@proto/wire";
import type { ZodType } from "zod";
import { fromWireError } from "../errors.js";
import * as wire from "../wire.js";

const handshakeMs = 30_000;
/** What a gateway accepts before it has said. */
const firstFrameBytes = 64 * 1024;

export interface SocketListener {
  event(name: string, payload: Json | undefined): void;
  closed(reason: ProtoError): void;
}

type Pending = { method: string; resolve(payload: unknown): void; reject(error: Error): void };

/** One WebSocket to a gateway: its requests and events, until it closes or falls silent. */
export class GatewaySocket {
  hello?: wire.Hello;
  reason?: ProtoError;
  readonly #duplex: Duplex;
  readonly #name: string;
  readonly #limits: Limits;
  readonly #pending = new Map<string, Pending>();
  readonly #listeners = new Set<SocketListener>();
  #nextId = 1;
  #silence?: NodeJS.Timeout;
  /** How many runs are too far behind to take more events. */
  #pauses = 0;
  #resume?: () => void;

  constructor(duplex: Duplex, { name = "openclaw", limits = defaultLimits }: ConnectOptions) {
    this.#duplex = duplex;
    this.#name = name;
    this.#limits = limits;
    duplex.listen({
      frame: (text) => this.#receive(text),
      refused: (error) => void this.close(error),
      closed: (reason) => void this.close(reason),
    });
  }

  /** Waits for the challenge and answers it. Call this in the turn that made the socket. */
  async greet(
    answer: (challenge: { nonce: string; ts: number }) => JsonObject,
  ): Promise<wire.Hello> {
    const deadline = this.#closeAfter(handshakeMs, "did not complete OpenClaw's handshake");
    try {
      const payload = await new Promise((resolve, closed) => {
        this.listen({ event: (name, got) => name === "connect.challenge" && resolve(got), closed });
      });
      const challenge = validate(
        wire.challenge,
        payload,
        `challenge of "${this.#name}"`,
        "backend_failed",
      );
      this.hello = await this.request("connect", answer(challenge), wire.hello);
    } finally {
      clearTimeout(deadline);
    }
    if (this.reason) throw this.reason;
    this.#silence = this.#closeAfter(2 * this.hello.policy.tickIntervalMs, "fell silent");
    return this.hello;
  }

  /** Returns a function that stops the listening. */
  listen(listener: SocketListener): () => void {
    if (this.reason) listener.closed(this.reason);
    else this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Stops reading until what this returns is called, except while a request waits for its reply. */
  pause(): () => void {
    this.#pauses++;
    this.#adjustFlow();
    return () => {
      this.#pauses--;
      this.#adjustFlow();
    };
  }

  async request<T>(
    method: string,
    params: JsonObject,
    reply: ZodType<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    signal?.throwIfAborted();
    if (this.reason) throw this.reason;
    const id = `${this.#nextId++}`;
    const text = stringifyJson({ type: "req", id, method, params });
    // The gateway would close the connection, under every other run on it.
    const limit = this.hello?.policy.maxPayload ?? firstFrameBytes;
    if (Buffer.byteLength(text) > limit) {
      throw new ProtoError("too_large", `"${this.#name}" takes requests of up to ${limit} bytes.`);
    }
    const replied = new Promise((resolve, reject) => {
      this.#pending.set(id, { method, resolve, reject });
    });
    this.#duplex.send(text);
    this.#adjustFlow();
    const payload = await abortable(replied, signal).finally(() => {
      this.#pending.delete(id);
      this.#adjustFlow();
    });
    return validate(reply, payload, `reply of "${this.#name}" to ${method}`, "backend_failed");
  }

  async close(reason: ProtoError): Promise<void> {
    if (this.reason) return;
    this.reason = reason;
    clearTimeout(this.#silence);
    for (const { reject } of this.#pending.values()) reject(reason.afterDispatch());
    for (const listener of this.#listeners) listener.closed(reason);
    await this.#duplex.close();
  }

  #adjustFlow(): void {
    if (this.#pauses > 0 && this.#pending.size === 0) this.#resume ??= this.#duplex.pause?.();
    else if (this.#resume) {
      this.#resume();
      this.#resume = undefined;
      if (!this.reason) this.#silence?.refresh();
    }
  }

  #closeAfter(ms: number, what: string): NodeJS.Timeout {
    // While we do not read, nothing could be heard.
    const close = () =>
      this.#resume ?? this.close(new ProtoError("unavailable", `"${this.#name}" ${what}.`));
    return setTimeout(close, ms).unref();
  }

  #receive(text: string): void {
    this.#silence?.refresh();
    const frame = this.#read(text);
    if (frame?.type === "event") {
      for (const listener of this.#listeners) listener.event(frame.event, frame.payload);
    } else if (frame?.type === "res") {
      const pending = this.#pending.get(frame.id);
      const { error = { code: "UNKNOWN", message: "It gave no reason." } } = frame;
      if (frame.ok) pending?.resolve(frame.payload);
      else pending?.reject(fromWireError(error, pending.method, this.#name));
    }
  }

  #read(text: string) {
    try {
      return validate(wire.frame, parseJson(text, this.#limits), "frame");
    } catch (cause) {
      const message = `"${this.#name}" sent a frame that cannot be read. ${ProtoError.from(cause).message}`;
      void this.close(new ProtoError("backend_failed", message, { cause }));
      return undefined;
    }
  }
}
