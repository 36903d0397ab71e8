import { crc32 } from "node:zlib";
import { defaultLimits } from "@proto/core";
import { FrameSplitter, type Layout } from "@proto/link";
import {
  checkChecksum,
  damaged,
  oneFrame,
  readName,
  tooLarge,
  typeReader,
  writeName,
} from "@proto/link/internal";

const headerBytes = 176;
const magic = 0x414f5350;
export const version = 1;
export const nsPerMs = 1_000_000n;

/** Where the fields of `airy_ipc_header_t` are. All are little-endian. */
export const at = {
  magic: 0,
  version: 4,
  type: 8,
  flags: 12,
  msgId: 16,
  correlationId: 24,
  source: 32,
  target: 96,
  payloadLen: 160,
  checksum: 164,
  timestamp: 168,
} as const;

export const frameTypes = {
  data: 0,
  request: 1,
  response: 2,
  notification: 3,
  error: 4,
  control: 5,
} as const;

/** The type of each kind of packet. A data frame is read as a notification. */
export const packetTypes = {
  request: frameTypes.request,
  response: frameTypes.response,
  notification: frameTypes.notification,
  error: frameTypes.error,
  heartbeat: frameTypes.control,
};
export const { kindOf, directionOf } = typeReader(packetTypes);

export const frameFlags = { nonBlocking: 0x01, priority: 0x02, broadcast: 0x04 } as const;

export interface Frame {
  /** One of `frameTypes`. Any other is kept, as are unknown `flags`. */
  type: number;
  flags: number;
  msgId: bigint;
  /** In a reply, the `msgId` of its request. */
  correlationId: bigint;
  /** At most 63 bytes of UTF-8, as is `target`. */
  source: string;
  target: string;
  /** Nanoseconds. We write Unix time, but a peer's clock may start anywhere. */
  timestamp: bigint;
  payload: Uint8Array;
}

export interface DecodeOptions {
  /** Takes a checksum of 0 to mean that the sender computed none. Default false. */
  acceptZeroChecksum?: boolean;
}

/** Fields that are left out are zero or empty. A `payload` that is text is written as UTF-8. */
export function encodeFrame(
  frame: Partial<Omit<Frame, "payload">> & { payload?: Uint8Array | string },
): Buffer {
  const { payload = "" } = frame;
  const bytes = Buffer.allocUnsafe(headerBytes + Buffer.byteLength(payload));
  header.set(blank);
  fields.setUint32(at.magic, magic, true);
  fields.setUint32(at.version, version, true);
  fields.setUint32(at.type, frame.type ?? 0, true);
  fields.setUint32(at.flags, frame.flags ?? 0, true);
  fields.setBigUint64(at.msgId, frame.msgId ?? 0n, true);
  fields.setBigUint64(at.correlationId, frame.correlationId ?? 0n, true);
  writeName(header, at.source, frame.source ?? "");
  writeName(header, at.target, frame.target ?? "");
  fields.setUint32(at.payloadLen, bytes.length - headerBytes, true);
  fields.setBigUint64(at.timestamp, frame.timestamp ?? 0n, true);
  if (typeof payload === "string") bytes.write(payload, headerBytes);
  else bytes.set(payload, headerBytes);
  fields.setInt32(at.checksum, crc32(header) ^ crc32(payload), true);
  bytes.set(header);
  return bytes;
}

/** Reads exactly one frame. Throws `malformed`, with the `offset` of the damage. */
export function decodeFrame(bytes: Uint8Array, options: DecodeOptions = {}): Frame {
  return readFrame(oneFrame(anyLength, bytes), options);
}

/**
 * Reads frames from a stream, however it is chunked: `push` each chunk, then `end`. Either throws at
 * the first damage, and `push` at a header that announces more than `maxPayloadBytes` (32 MiB).
 */
export function createFrameDecoder(
  onFrame: (frame: Frame) => void,
  options: DecodeOptions & { maxPayloadBytes?: number } = {},
): { push(chunk: Uint8Array): void; end(): void } {
  const { maxPayloadBytes = defaultLimits.messageBytes } = options;
  return new FrameSplitter(
    layout(() => maxPayloadBytes),
    (bytes) => onFrame(readFrame(bytes, options)),
  );
}

/** Every header is put together and summed here, which spares a view and an allocation for each. */
const header = Buffer.alloc(headerBytes);
const blank = new Uint8Array(headerBytes);
const fields = new DataView(header.buffer, header.byteOffset, headerBytes);

/** How the other header of Airymax's begins. We only name it. */
export const are1Magic = "31455241";

function checkStart(bytes: Buffer, start: number): void {
  const found = bytes.toString("hex", start, start + 4);
  if ("50534f41".startsWith(found)) return;
  const other = found === are1Magic ? " This is Airymax's ARE1 header, which is not read." : "";
  throw damaged(at.magic, `An AgentsIPC frame begins with 50534f41, not ${found}.${other}`);
}

export function layout(maxBytes: () => number): Layout {
  return {
    headerBytes,
    checkStart,
    measure(bytes, start) {
      if (bytes.readUInt32LE(start) !== magic) checkStart(bytes, start);
      const given = bytes.readUInt32LE(start + at.version);
      if (given !== version) throw damaged(at.version, `The version is ${given}, not ${version}.`);
      const length = bytes.readUInt32LE(start + at.payloadLen);
      if (length > maxBytes()) throw tooLarge(length, maxBytes(), at.payloadLen);
      return headerBytes + length;
    },
  };
}

/** For bytes that are all there already. */
export const anyLength = layout(() => Number.POSITIVE_INFINITY);

/** The payload of a whole frame, once its checksum holds: two CRC-32s, of header and payload, XORed. */
export function checkedPayload(bytes: Buffer, options: DecodeOptions): Buffer {
  const payload = bytes.subarray(headerBytes);
  const given = bytes.readUInt32LE(at.checksum);
  if (given === 0 && options.acceptZeroChecksum) return payload;
  for (let index = 0; index < headerBytes; index++) header[index] = bytes[index] ?? 0;
  fields.setUint32(at.checksum, 0);
  checkChecksum(at.checksum, given, (crc32(header) ^ crc32(payload)) >>> 0);
  return payload;
}

function readFrame(bytes: Buffer, options: DecodeOptions): Frame {
  return {
    type: bytes.readUInt32LE(at.type),
    flags: bytes.readUInt32LE(at.flags),
    msgId: bytes.readBigUInt64LE(at.msgId),
    correlationId: bytes.readBigUInt64LE(at.correlationId),
    source: readName(bytes, at.source),
    target: readName(bytes, at.target),
    timestamp: bytes.readBigUInt64LE(at.timestamp),
    payload: checkedPayload(bytes, options),
  };
}
