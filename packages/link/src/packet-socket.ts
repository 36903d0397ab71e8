import type { Socket } from "node:net";
import { type Limits, ProtoError } from "@proto/core";
import { Backlog, Outbox, unreadOutput } from "@proto/wire/internal";
import { tooLarge } from "./frames.js";
import type { Envelope, FrameStream, Framing, Packet, PacketKind } from "./framing.js";

/** How long a peer has to read what was sent before the close. */
const lingerMs = 1000;

export interface PacketListener {
  packet(packet: Packet): void;
  /** The stream cannot be read on. What is sent from here goes out before it is closed. */
  damaged(error: ProtoError): void;
  /** The peer will send no more, though it may still read. */
  ended(): void;
  /** Called once. */
  closed(reason: ProtoError): void;
}

/** A socket that carries packets, within limits. */
export class PacketSocket {
  /** The largest payload that is taken in. */
  maxBytes: number;
  readonly #socket: Socket;
  readonly #frames: FrameStream;
  readonly #limits: Limits;
  readonly #listener: PacketListener;
  readonly #outbox: Outbox;
  readonly #halfSent?: Backlog;
  readonly #maxUnread: number;
  #closed?: ProtoError;
  /** About how much has come since the last whole packet. */
  #partialBytes = 0;
  #heardChunks = 0;
  #packetsInChunk = 0;
  #heartbeat?: NodeJS.Timeout;

  /**
   * At a server, `client` says whose share of memory its unread output and its half-sent frames take,
   * once that is known. Without it the peer is a backend, which is waited for as long as it reads.
   */
  constructor(
    socket: Socket,
    { framing, limits, client }: { framing: Framing; limits: Limits; client?: { caller?: string } },
    listener: PacketListener,
  ) {
    const drop = (reason: ProtoError) => this.#drop(reason);
    this.#outbox = new Outbox(socket, client ?? { bufferBytes: limits.bufferBytes }, drop);
    this.#halfSent = client && new Backlog(client, drop);
    this.#maxUnread = client ? limits.bufferBytes : Number.POSITIVE_INFINITY;
    this.#socket = socket;
    this.#limits = limits;
    this.#listener = listener;
    this.maxBytes = limits.messageBytes;
    this.#frames = framing.open(
      (packet) => {
        // Where packets come together, what they lead to goes out in one system call.
        if (++this.#packetsInChunk === 2) {
          socket.cork();
          setImmediate(() => socket.uncork());
        }
        if (!this.#closed) listener.packet(packet);
      },
      () => this.maxBytes,
    );
    socket.on("data", (chunk: Buffer) => {
      this.#heardChunks++;
      this.#packetsInChunk = 0;
      if (this.#closed) return;
      try {
        this.#frames.push(chunk);
      } catch (error) {
        this.#refuse(error);
      }
      const earlier = this.#partialBytes;
      this.#partialBytes = this.#packetsInChunk > 0 || this.#closed ? 0 : earlier + chunk.length;
      if (earlier + this.#partialBytes > 0) this.#halfSent?.set(this.#partialBytes, true);
    });
    socket.on("end", () => {
      if (this.#closed) return;
      try {
        this.#frames.end();
        listener.ended();
      } catch (error) {
        this.close(lost(`The peer left within a frame. ${ProtoError.from(error).message}`));
      }
    });
    socket.on("error", ({ message }) => this.close(lost(`The connection broke: ${message}`)));
    socket.on("close", () => this.close(lost("The peer closed the connection.")));
  }

  /** Why it closed, once it has. */
  get closed(): ProtoError | undefined {
    return this.#closed;
  }

  /** The peer has not caught up with what was sent. */
  get isBehind(): boolean {
    return this.#outbox.isFull;
  }

  drained(): Promise<void> {
    return this.#outbox.drained();
  }

  /** Throws `too_large` for what the peer would have to refuse, and then sends nothing. */
  send(kind: PacketKind, text: string, envelope: Envelope): void {
    const { messageBytes } = this.#limits;
    if (text.length * 3 > messageBytes && Buffer.byteLength(text) > messageBytes)
      throw tooLarge(Buffer.byteLength(text), messageBytes);
    this.write(this.#frames.write(kind, text, envelope));
  }

  /** Sends whole frames. A client that leaves too much unread is disconnected. */
  write(frames: Buffer): void {
    if (this.#closed) return;
    if (this.#outbox.bytes > this.#maxUnread) this.#drop(unreadOutput(this.#maxUnread));
    else this.#outbox.write(frames);
  }

  /** Sends a heartbeat every `everyMs`, and closes when nothing at all is heard after two of them. */
  startHeartbeat(everyMs: number, envelope: Envelope): void {
    if (this.#closed) return;
    let heard = this.#heardChunks;
    let missed = 0;
    this.#heartbeat = setInterval(() => {
      missed = heard === this.#heardChunks ? missed + 1 : 0;
      heard = this.#heardChunks;
      if (missed > 2) this.close(lost("The peer has stopped answering heartbeats."));
      else this.send("heartbeat", "", envelope);
    }, everyMs).unref();
  }

  close(reason: ProtoError): void {
    if (this.#closed) return;
    this.#closed = reason;
    clearInterval(this.#heartbeat);
    // Closing with input unread would reset the connection, and the peer could lose our last frame.
    const socket = this.#socket.resume();
    this.#outbox.end();
    this.#halfSent?.set(0);
    setTimeout(() => socket.destroy(), lingerMs).unref();
    this.#listener.closed(reason);
  }

  #drop(reason: ProtoError): void {
    this.#socket.destroy();
    this.close(reason);
  }

  #refuse(thrown: unknown): void {
    const error = ProtoError.from(thrown, "malformed");
    this.#listener.damaged(error);
    this.close(new ProtoError("backend_failed", `The peer sent a bad frame. ${error.message}`));
  }
}

export const lost = (message: string) => new ProtoError("unavailable", message);
