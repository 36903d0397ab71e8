import { type Adapter, createMessage, type Message } from "@proto/core";
import { asBuffer, detectMagic, readPayload, splitFrames } from "@proto/link/internal";
import { decodeFrameA, directionOfA, encodeFrameA, layoutA, versionA } from "./wire/frame-a.js";
import { decodeFrameB, directionOfB, layoutB, resemblesB } from "./wire/frame-b.js";

const openingA = encodeFrameA({}).subarray(0, 6);

export const detect: Adapter["detect"] = ({ bytes }) =>
  detectMagic(bytes, openingA) ?? (resemblesB(asBuffer(bytes)) ? "possible" : undefined);

export function split(capture: Uint8Array): Iterable<Buffer> {
  return splitFrames(detectMagic(capture, openingA) ? layoutA : layoutB, capture);
}

export function fromFrame(bytes: Uint8Array): Message {
  return detectMagic(bytes, openingA) === "certain" ? fromA(bytes) : fromB(bytes);
}

function fromA(bytes: Uint8Array): Message {
  const { flags, type, requestId, payload } = decodeFrameA(bytes);
  const { parts, native } = readPayload(asBuffer(payload));
  const header = {
    frame: "A",
    version: versionA,
    flags,
    type,
    request_id: requestId,
    payload_len: payload.length,
    checksum: asBuffer(bytes).readUInt32LE(bytes.length - 4),
  };
  return createMessage(parts, {
    id: `${requestId}`,
    direction: directionOfA(type),
    native: { openjiuwen: { ...header, ...native } },
  });
}

function fromB(bytes: Uint8Array): Message {
  const { messageId, timestamp, type, flags, source, target, payload } = decodeFrameB(bytes);
  const { parts, native } = readPayload(asBuffer(payload));
  const header = { frame: "B", message_id: messageId, timestamp, type, flags };
  return createMessage(parts, {
    id: `${messageId}`,
    source: source || undefined,
    target,
    direction: directionOfB(type),
    timestamp: timestamp * 1000,
    native: { openjiuwen: { ...header, payload_len: payload.length, ...native } },
  });
}
