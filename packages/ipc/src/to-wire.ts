import type { Message, Warning } from "@proto/core";
import { numericId, writePayload } from "@proto/link/internal";
import * as z from "zod";
import { directionOf, encodeFrame, frameTypes, nsPerMs } from "./wire.js";

/** The header of the frame that a message was read from. After a trip through JSON, a small `bigint` is a number. */
const keptHeader = z
  .object({ type: z.uint32(), flags: z.uint32(), timestamp: z.coerce.bigint().nonnegative() })
  .optional()
  .catch(undefined);

export function toFrame(message: Message, warn: (warning: Warning) => void): Buffer {
  const { id, correlationId, source, target, direction } = message;
  const native = message.native?.ipc ?? {};
  const header = keptHeader.parse(native);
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
}
