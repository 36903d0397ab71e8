import { type Adapter, type Codec, createMessage, type Message } from "@proto/core";
import { asBuffer, numericId, readPayload, splitFrames, writePayload } from "@proto/link";
import * as z from "zod";
import { kindOf } from "./framing.js";
import { decodeFrameA, encodeFrameA, layoutA, versionA } from "./wire/frame-a.js";
import { decodeFrameB, encodeFrameB, frameTypes, layoutB, resemblesB } from "./wire/frame-b.js";

const opening = encodeFrameA({}).subarray(0, 6);

const wrongBytes = (bytes: Uint8Array, count: number) =>
  opening.subarray(0, count).filter((byte, index) => byte !== bytes[index]).length;

/** The magic is enough, so that a damaged frame is reported as one; so is all but a byte of it. */
const isA = (bytes: Uint8Array) => wrongBytes(bytes, 4) === 0 || wrongBytes(bytes, 6) === 1;

const isCutMagic = (bytes: Uint8Array) =>
  bytes.length > 0 && bytes.length < 4 && wrongBytes(bytes, bytes.length) === 0;

const directionOf = {
  A: (type: number) => (type === 2 ? "response" : "request"),
  B(type: number) {
    const kind = kindOf(type);
    return kind === "heartbeat" ? "notification" : kind;
  },
} satisfies Record<string, (type: number) => Message["direction"]>;

const kept = z
  .object({ frame: z.enum(["A", "B"]), type: z.uint32(), flags: z.uint32() })
  .partial()
  .catch({});

/** Reads both frames. It writes B, unless the message's `native.openjiuwen.frame` is `A`. */
export const codec: Codec = {
  split: (bytes) => splitFrames(isA(bytes) || isCutMagic(bytes) ? layoutA : layoutB, bytes),

  decode: (bytes) => (isA(bytes) ? fromA(bytes) : fromB(bytes)),

  encode(message, warn) {
    const { id, direction, source, target } = message;
    const native = message.native?.openjiuwen ?? {};
    const { frame = "B", type: given, flags } = kept.parse(native);
    const type = given !== undefined && directionOf[frame](given) === direction ? given : undefined;
    const payload = writePayload(message, native, frame === "B", warn);
    const lacking = frame === "A" ? (["source", "target"] as const) : [];
    for (const field of [...lacking, "correlationId" as const].filter((one) => message[one]))
      warn({ feature: field, message: `Frame ${frame} has no field for a ${field}.` });
    if (frame === "A") {
      const requestId = numericId(id, 64, "id", warn);
      const otherwise = direction === "request" ? 1 : 2;
      return encodeFrameA({ flags, type: type ?? otherwise, requestId, payload });
    }
    return encodeFrameB({
      flags,
      source,
      target,
      payload,
      messageId: Number(numericId(id, 32, "id", warn)) || 1,
      timestamp: Math.floor(message.timestamp / 1000),
      type: type ?? frameTypes[direction],
    });
  },
};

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
    direction: directionOf.A(type),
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
    direction: directionOf.B(type),
    timestamp: timestamp * 1000,
    native: { openjiuwen: { ...header, payload_len: payload.length, ...native } },
  });
}

export const detect: Adapter["detect"] = ({ bytes }) => {
  if (isA(bytes)) return "certain";
  return isCutMagic(bytes) || resemblesB(asBuffer(bytes)) ? "possible" : undefined;
};
