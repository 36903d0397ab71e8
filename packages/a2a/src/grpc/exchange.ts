import { constants, type ServerHttp2Stream } from "node:http2";
import type grpc from "@grpc/grpc-js";
import { anonymous, onAbort, ProtoError, type Release } from "@proto/core";
import { budget, outOfMemory } from "@proto/core/internal";
import { Exchange, Outbox } from "@proto/wire/internal";

/** A flag for compression, and the length. */
const prefixBytes = 5;
/** A message that weighs this many times what was reserved for it needs room of its own. */
const growth = 3;

/** Made once, since every call ends with it, and an error's stack is costly. */
const callEnded = new ProtoError("cancelled", "The call ended.");

export type Stream = grpc.ServerDuplexStream<Buffer, Buffer>;

/**
 * One gRPC call, within the process's budget, as an HTTP request is. gRPC's own interface tells of a
 * message only when it has all of it, and cannot drop a caller who has stopped reading. So this also
 * works on the HTTP/2 stream beneath.
 */
export class GrpcExchange extends Exchange {
  readonly #stream: Stream;
  readonly #raw: ServerHttp2Stream;
  readonly #outbox: Outbox;
  readonly #statusOf: (error: unknown) => Partial<grpc.StatusObject>;
  readonly #over = new AbortController();

  constructor(stream: Stream, statusOf: (error: unknown) => Partial<grpc.StatusObject>) {
    super();
    this.#stream = stream;
    this.#raw = (stream as unknown as { call: { stream: ServerHttp2Stream } }).call.stream;
    this.#outbox = new Outbox(this.#raw, this, () => this.#reset());
    this.#statusOf = statusOf;
    // gRPC emits this at any end.
    stream.once("cancelled", () => this.#over.abort(callEnded));
  }

  onEnd(listener: () => void): void {
    onAbort(this.#over.signal, listener);
  }

  abort(reason: ProtoError): void {
    if (this.#outbox.isFull) this.#reset();
    else this.#finish(reason);
    this.#over.abort(reason);
  }

  /** The call's one message. It stays with its sender until there is room, and is counted as `weigh` says. */
  async read(weigh: (message: Buffer) => number): Promise<Buffer> {
    const { requests } = budget();
    const party = { caller: this.caller ?? anonymous.id };
    let reserving: Promise<Release> | undefined;
    let declared = 0;
    const arriving = new Promise<Buffer>((resolve, reject) => {
      this.#onLength((length, isWhole) => {
        declared = length;
        reserving = Promise.resolve(this.reserve(length));
        if (!isWhole) this.#raw.pause();
        reserving.then(() => isWhole || this.#raw.resume(), reject);
      });
      this.#stream.on("data", resolve).once("end", () => {
        reject(new ProtoError("malformed", "The call has no message."));
      });
      this.onEnd(() => reject(this.#over.signal.reason));
    });
    try {
      const message = await arriving;
      await reserving;
      const weight = weigh(message);
      this.release =
        weight <= growth * declared
          ? requests.force(party, weight)
          : requests.tryTake(party, weight);
      if (!this.release) throw outOfMemory();
      return message;
    } finally {
      reserving?.then((release) => release(), noop);
    }
  }

  /** Resolves when the caller is ready for more. The response's metadata must have been sent. */
  send(message: Buffer): Promise<void> {
    const prefix = Buffer.alloc(prefixBytes);
    prefix.writeUInt32BE(message.length, 1);
    if (!this.#over.signal.aborted) this.#outbox.write(Buffer.concat([prefix, message]));
    return this.#outbox.drained();
  }

  /** Sends the status, after all the messages. */
  async end(error?: unknown): Promise<void> {
    await this.#outbox.drained();
    this.#finish(error);
  }

  #finish(error: unknown): void {
    if (this.#stream.writableEnded || this.#stream.destroyed) return;
    if (error === undefined) this.#stream.end();
    else this.#stream.emit("error", this.#statusOf(error));
  }

  /** Tells `listener` the length of the first message. A caller who sends another is dropped. */
  #onLength(listener: (length: number, isWhole: boolean) => void): void {
    let prefix = Buffer.alloc(0);
    let received = 0;
    this.#raw.prependListener("data", (chunk: Buffer) => {
      if (this.#over.signal.aborted) return;
      const isKnown = received >= prefixBytes;
      received += chunk.length;
      if (!isKnown) prefix = Buffer.concat([prefix, chunk.subarray(0, prefixBytes)]);
      if (received < prefixBytes) return;
      const length = prefix.readUInt32BE(1);
      if (received > prefixBytes + length)
        this.abort(new ProtoError("invalid_request", "An A2A call takes one message."));
      else if (!isKnown) listener(length, received === prefixBytes + length);
    });
  }

  #reset(): void {
    this.#raw.close(constants.NGHTTP2_CANCEL);
    this.#raw.destroy();
  }
}

const noop = () => {};
