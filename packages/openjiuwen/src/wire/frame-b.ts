import { ProtoError } from "@proto/core";
import { FrameSplitter, type Layout } from "@proto/link";
import { damaged, oneFrame, readName, typeReader, writeName } from "@proto/link/internal";

export const headerBytes = 144;
/** Airymax's receiver allows this much payload, though its sender allows it for the whole frame. */
const maxBytes = 65_536;
export const maxSentBytes = maxBytes - headerBytes;

export const at = {
  id: 0,
  time: 4,
  type: 8,
  flags: 10,
  length: 12,
  source: 16,
  target: 80,
} as const;

export const frameTypes = {
  request: 1,
  response: 2,
  notification: 3,
  heartbeat: 4,
  error: 5,
} as const;

export const { kindOf, directionOf: directionOfB } = typeReader(frameTypes);

/** The frame of Airymax's TCP adapter: 144 bytes and the payload, with no magic and no checksum. */
export interface FrameB {
  /** Never 0. */
  messageId: number;
  /** Unix seconds. */
  timestamp: number;
  /** One of `frameTypes`. Another number is kept. */
  type: number;
  flags: number;
  /** At most 63 bytes of UTF-8, as is `target`. */
  source: string;
  target: string;
  payload: Uint8Array;
}

/** The defaults are what Airymax writes: a request to `OpenJiuwen`, with the flags 1, sent now. */
export function encodeFrameB(
  frame: Partial<Omit<FrameB, "payload">> & { messageId: number; payload?: Uint8Array | string },
): Buffer {
  const payload = Buffer.from(frame.payload ?? "");
  if (frame.messageId === 0) throw new ProtoError("invalid_request", "A message id is never 0.");
  if (payload.length > maxSentBytes) {
    const message = `Frame B holds ${maxSentBytes} bytes of payload, not ${payload.length}.`;
    throw new ProtoError("too_large", message);
  }
  const bytes = Buffer.alloc(headerBytes + payload.length);
  bytes.writeUInt32LE(frame.messageId, at.id);
  bytes.writeUInt32LE(frame.timestamp ?? Math.floor(Date.now() / 1000), at.time);
  bytes.writeUInt16LE(frame.type ?? frameTypes.request, at.type);
  bytes.writeUInt16LE(frame.flags ?? 1, at.flags);
  bytes.writeUInt32LE(payload.length, at.length);
  writeName(bytes, at.source, frame.source ?? "");
  writeName(bytes, at.target, frame.target ?? "OpenJiuwen");
  bytes.set(payload, headerBytes);
  return bytes;
}

/** Reads exactly one frame. Throws `malformed`, with the `offset` of the damage. */
export function decodeFrameB(bytes: Uint8Array): FrameB {
  return readFrameB(oneFrame(layoutB, bytes));
}

/** Reads frames from a stream, however it is chunked: `push` each chunk, then `end`. Either may throw. */
export function createFrameBDecoder(onFrame: (frame: FrameB) => void): {
  push(chunk: Uint8Array): void;
  end(): void;
} {
  return new FrameSplitter(layoutB, (bytes) => onFrame(readFrameB(bytes)));
}

export const layoutB: Layout = {
  headerBytes,
  measure(bytes, start) {
    if (bytes.readUInt32LE(start) === 0) throw damaged(at.id, "A message id is never 0.");
    const length = bytes.readUInt32LE(start + at.length);
    if (length > maxBytes)
      throw damaged(at.length, `Frame B holds ${maxBytes} bytes of payload, not ${length}.`);
    return headerBytes + length;
  },
};

/** Whether bytes begin as a frame B would. It has no magic, so this is only a guess. */
export function resemblesB(bytes: Buffer): boolean {
  if (bytes.length < at.source) return false;
  const type = bytes.readUInt16LE(at.type);
  if (type < frameTypes.request || type > frameTypes.error) return false;
  // With a damaged length, it is still known by the NULs that end its two names.
  const isPadded = bytes[at.target - 1] === 0 && bytes[headerBytes - 1] === 0;
  return isPadded || bytes.readUInt32LE(at.length) <= maxBytes;
}

export function readFrameB(bytes: Buffer): FrameB & { payload: Buffer } {
  return {
    messageId: bytes.readUInt32LE(at.id),
    timestamp: bytes.readUInt32LE(at.time),
    type: bytes.readUInt16LE(at.type),
    flags: bytes.readUInt16LE(at.flags),
    source: readName(bytes, at.source),
    target: readName(bytes, at.target),
    payload: bytes.subarray(headerBytes),
  };
}
