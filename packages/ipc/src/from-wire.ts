import type { Adapter, Codec } from "@proto/core";
import { asBuffer, numericId, readPayload, splitFrames, writePayload } from "@proto/link";
import * as z from "zod";
import { kindOf } from "./framing.js";
import { anyLength, are1Magic, at, decodeFrame, encodeFrame, frameTypes, version } from "./wire.js";

const nsPerMs = 1_000_000n;

const directionOf = (type: number) => {
  const kind = kindOf(type);
  return kind === "heartbeat" ? "notification" : kind;
};

/** After a trip through JSON, a small `bigint` is a number. */
const kept = z
  .object({ type: z.uint32(), flags: z.uint32(), timestamp: z.coerce.bigint().nonnegative() })
  .optional()
  .catch(undefined);

export const codec: Codec = {
  split: (bytes) => splitFrames(anyLength, bytes),

  decode(bytes) {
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
  },

  encode(message, warn) {
    const { id, correlationId, source, target, direction } = message;
    const native = message.native?.ipc ?? {};
    const header = kept.parse(native);
    const milliseconds = BigInt(Math.max(0, Math.trunc(message.timestamp)));
    return encodeFrame({
      type: header && directionOf(header.type) === direction ? header.type : frameTypes[direction],
      flags: header?.flags,
      msgId: numericId(id, 64, "id", warn),
      correlationId: numericId(correlationId ?? "0", 64, "correlationId", warn),
      source,
      target,
      timestamp:
        header && header.timestamp / nsPerMs === milliseconds
          ? header.timestamp
          : milliseconds * nsPerMs,
      payload: writePayload(message, native, false, warn),
    });
  },
};

const opening = encodeFrame({}).subarray(0, 8);

/** The magic is enough, so that a damaged frame is reported as one; so is all but a byte of it. */
export const detect: Adapter["detect"] = ({ bytes }) => {
  const wrong = (count: number) =>
    opening.subarray(0, count).filter((byte, index) => byte !== bytes[index]).length;
  if (wrong(4) === 0 || wrong(8) === 1) return "certain";
  // Claimed so that the error can name it.
  if (asBuffer(bytes).toString("hex", 0, 4) === are1Magic) return "certain";
  return bytes.length > 0 && bytes.length < 4 && wrong(bytes.length) === 0 ? "possible" : undefined;
};
