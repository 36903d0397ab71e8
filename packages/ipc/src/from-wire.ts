import type { Adapter, Message } from "@proto/core";
import { asBuffer, detectMagic, readPayload } from "@proto/link/internal";
import { are1Magic, at, decodeFrame, directionOf, encodeFrame, nsPerMs, version } from "./wire.js";

export function fromFrame(bytes: Uint8Array): Message {
  const { type, flags, msgId, correlationId, source, target, timestamp, payload } =
    decodeFrame(bytes);
  const { parts, native } = readPayload(asBuffer(payload));
  const header = {
    version,
    type,
    flags,
    msg_id: msgId,
    correlation_id: correlationId,
    payload_len: payload.length,
    checksum: asBuffer(bytes).readUInt32LE(at.checksum),
    timestamp,
  };
  return {
    id: `${msgId}`,
    correlationId: correlationId === 0n ? undefined : `${correlationId}`,
    source: source || undefined,
    target: target || undefined,
    direction: directionOf(type),
    timestamp: Number(timestamp / nsPerMs),
    parts,
    native: { ipc: { ...header, ...native } },
  };
}

const opening = encodeFrame({}).subarray(0, 8);

/** Airymax's other header is claimed too, so that the error can name it. */
export const detect: Adapter["detect"] = ({ bytes }) =>
  asBuffer(bytes).toString("hex", 0, 4) === are1Magic ? "certain" : detectMagic(bytes, opening);
