import type { Layout } from "@proto/link";
import { checkChecksum, damaged, oneFrame } from "@proto/link/internal";

const headerBytes = 24;
const trailerBytes = 4;
const magic = 0x4f4a574d;
export const versionA = 1;

const at = { magic: 0, version: 4, flags: 6, type: 8, requestId: 12, length: 20 } as const;

export const directionOfA = (type: number) => (type === 2 ? "response" : "request");

/** The frame of Airymax's JSON-RPC transformer: 24 bytes, the payload, and a checksum. */
export interface FrameA {
  /** No bits are defined. */
  flags: number;
  /** 1 for a request, and 2 for anything else. Another number is kept. */
  type: number;
  requestId: bigint;
  payload: Uint8Array;
}

/** By default an empty request with the id 0. A `payload` that is text is written as UTF-8. */
export function encodeFrameA(
  frame: Partial<Omit<FrameA, "payload">> & { payload?: Uint8Array | string },
): Buffer {
  const payload = Buffer.from(frame.payload ?? "");
  const end = headerBytes + payload.length;
  const bytes = Buffer.alloc(end + trailerBytes);
  bytes.writeUInt32LE(magic, at.magic);
  bytes.writeUInt16LE(versionA, at.version);
  bytes.writeUInt16LE(frame.flags ?? 0, at.flags);
  bytes.writeUInt32LE(frame.type ?? 1, at.type);
  bytes.writeBigUInt64LE(frame.requestId ?? 0n, at.requestId);
  bytes.writeUInt32LE(payload.length, at.length);
  bytes.set(payload, headerBytes);
  bytes.writeUInt32LE(checksumOf(bytes.subarray(0, end)), end);
  return bytes;
}

/** Reads exactly one frame. Throws `malformed`, with the `offset` of the damage. */
export function decodeFrameA(given: Uint8Array): FrameA {
  const bytes = oneFrame(layoutA, given);
  const end = bytes.length - trailerBytes;
  checkChecksum(end, bytes.readUInt32LE(end), checksumOf(bytes.subarray(0, end)));
  return {
    flags: bytes.readUInt16LE(at.flags),
    type: bytes.readUInt32LE(at.type),
    requestId: bytes.readBigUInt64LE(at.requestId),
    payload: bytes.subarray(headerBytes, end),
  };
}

export const layoutA: Layout = {
  headerBytes,
  measure(bytes, start) {
    if (bytes.readUInt32LE(start) !== magic) {
      const found = bytes.toString("hex", start, start + 4);
      throw damaged(at.magic, `Frame A begins with 4d574a4f, not ${found}.`);
    }
    const given = bytes.readUInt16LE(start + at.version);
    if (given !== versionA) throw damaged(at.version, `The version is ${given}, not ${versionA}.`);
    return headerBytes + bytes.readUInt32LE(start + at.length) + trailerBytes;
  },
};

/** Airymax documents this as CRC-32, but its code XORs each byte in and rotates left by one. */
function checksumOf(bytes: Uint8Array): number {
  let sum = 0;
  for (const byte of bytes) {
    sum ^= byte;
    sum = (sum << 1) | (sum >>> 31);
  }
  return sum >>> 0;
}
