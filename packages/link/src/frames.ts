import { ProtoError } from "@proto/core";

/** How a protocol's frames are told apart in a stream of bytes. */
export interface Layout {
  /** How many bytes `measure` needs. */
  headerBytes: number;
  /** The length of the whole frame that begins at `at`. Throws for a header that is not sound. */
  measure(bytes: Buffer, at: number): number;
  /** Throws if a header that is not all there is plainly something else, and not merely cut short. */
  checkStart?(bytes: Buffer, at: number): void;
}

export function damaged(offset: number, reason: string): ProtoError {
  return new ProtoError("malformed", reason, { offset });
}

export function tooLarge(size: number, maxBytes: number, offset?: number): ProtoError {
  const message = `A message of ${size} bytes is larger than limits.messageBytes (${maxBytes} bytes).`;
  return new ProtoError("too_large", message, { offset });
}

/** Throws `malformed`, at the checksum's `offset`, unless the two are the same. */
export function checkChecksum(offset: number, written: number, computed: number): void {
  if (written === computed) return;
  const hex = (value: number) => `0x${value.toString(16).padStart(8, "0")}`;
  const reason = `The checksum is ${hex(written)}, but the frame's bytes give ${hex(computed)}.`;
  throw damaged(offset, reason);
}

/**
 * Whether bytes begin with `opening`, which is a magic of four bytes and then a version. The magic
 * is enough, and so is all but one byte of both, so that a damaged frame is reported as one.
 */
export function detectMagic(
  bytes: Uint8Array,
  opening: Uint8Array,
): "certain" | "possible" | undefined {
  const wrong = (count: number) =>
    opening.subarray(0, count).filter((byte, index) => byte !== bytes[index]).length;
  if (wrong(4) === 0 || wrong(opening.length) === 1) return "certain";
  const isCutShort = bytes.length > 0 && bytes.length < 4 && wrong(bytes.length) === 0;
  return isCutShort ? "possible" : undefined;
}

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

const nothing = Buffer.alloc(0);

/**
 * Cuts a stream into frames, however it is chunked. Memory grows with the bytes that have arrived,
 * and never with what a header claims. An error's `offset` counts from the start of the stream.
 */
export class FrameSplitter {
  readonly #layout: Layout;
  readonly #frame: (bytes: Buffer) => void;
  #held: Buffer = nothing;
  #heldBytes = 0;
  #wanted = 0;
  #offset = 0;

  constructor(layout: Layout, frame: (bytes: Buffer) => void) {
    this.#layout = layout;
    this.#frame = frame;
  }

  /** Frames are views of `chunk`, which must not be reused. After it throws, the stream is lost. */
  push(chunk: Uint8Array): void {
    let bytes = asBuffer(chunk);
    if (this.#heldBytes > 0) {
      this.#hold(bytes);
      if (this.#heldBytes < this.#wanted) return;
      bytes = this.#held.subarray(0, this.#heldBytes);
      this.#held = nothing;
      this.#heldBytes = 0;
    }
    const { headerBytes } = this.#layout;
    let at = 0;
    try {
      while (at < bytes.length) {
        const left = bytes.length - at;
        this.#wanted = left < headerBytes ? headerBytes : this.#layout.measure(bytes, at);
        const size = this.#wanted;
        if (left < size) {
          this.#hold(bytes.subarray(at));
          break;
        }
        this.#frame(size === bytes.length ? bytes : bytes.subarray(at, at + size));
        at += size;
        this.#offset += size;
      }
    } catch (error) {
      throw shifted(error, this.#offset);
    }
  }

  /** Throws if the stream has stopped within a frame. */
  end(): void {
    if (this.#heldBytes > 0) throw cutShort(this.#offset, this.#heldBytes, this.#wanted);
  }

  #hold(bytes: Buffer): void {
    const total = this.#heldBytes + bytes.length;
    if (total > this.#held.length) {
      const larger = Buffer.allocUnsafe(Math.max(total, Math.min(2 * total, this.#wanted)));
      this.#held.copy(larger, 0, 0, this.#heldBytes);
      this.#held = larger;
    }
    bytes.copy(this.#held, this.#heldBytes);
    this.#heldBytes = total;
  }
}

/** The frames of a capture, as views of it. Throws where it is damaged or stops within one. */
export function* splitFrames(layout: Layout, capture: Uint8Array): Generator<Buffer> {
  const bytes = asBuffer(capture);
  for (let at = 0; at < bytes.length; ) {
    const size = measureWhole(layout, bytes, at);
    yield bytes.subarray(at, at + size);
    at += size;
  }
}

/** `bytes`, if they are one whole frame and no more. */
export function oneFrame(layout: Layout, given: Uint8Array): Buffer {
  const bytes = asBuffer(given);
  const size = measureWhole(layout, bytes, 0);
  if (size < bytes.length) throw damaged(size, "There are more bytes after the frame.");
  return bytes;
}

function measureWhole(layout: Layout, bytes: Buffer, at: number): number {
  const left = bytes.length - at;
  let size = layout.headerBytes;
  try {
    if (left >= size) size = layout.measure(bytes, at);
    else layout.checkStart?.(bytes, at);
  } catch (error) {
    throw shifted(error, at);
  }
  if (left < size) throw cutShort(at, left, size);
  return size;
}

function cutShort(start: number, has: number, needs: number): ProtoError {
  return damaged(start + has, `The frame is cut short: it has ${has} bytes, and needs ${needs}.`);
}

function shifted(error: unknown, by: number): unknown {
  if (!(error instanceof ProtoError) || error.offset === undefined) return error;
  return new ProtoError(error.code, error.message, { offset: error.offset + by });
}
