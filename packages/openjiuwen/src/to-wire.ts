import type { Message, Warning } from "@proto/core";
import { numericId, writePayload } from "@proto/link/internal";
import * as z from "zod";
import { directionOfA, encodeFrameA } from "./wire/frame-a.js";
import { directionOfB, encodeFrameB, frameTypes } from "./wire/frame-b.js";

/** The header of the frame that a message was read from. */
const keptHeader = z
  .object({ frame: z.enum(["A", "B"]), type: z.uint32(), flags: z.uint32() })
  .partial()
  .catch({});

/** Writes frame B, unless the message's `native.openjiuwen.frame` is `A`. */
export function toFrame(message: Message, warn: (warning: Warning) => void): Buffer {
  const { id, direction, source, target } = message;
  const native = message.native?.openjiuwen ?? {};
  const { frame = "B", type: given, flags } = keptHeader.parse(native);
  const directionOf = frame === "A" ? directionOfA : directionOfB;
  const type = given !== undefined && directionOf(given) === direction ? given : undefined;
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
}
