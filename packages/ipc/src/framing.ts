import { FrameSplitter, type Framing } from "@proto/link";
import { nameReader } from "@proto/link/internal";
import {
  at,
  checkedPayload,
  type DecodeOptions,
  encodeFrame,
  frameFlags,
  kindOf,
  layout,
  nsPerMs,
  packetTypes,
} from "./wire.js";

export function ipcFraming(options: DecodeOptions): Framing {
  return {
    protocol: "ipc",
    serverName: "gateway",
    open(receive, maxBytes) {
      let msgId = 0n;
      const readSource = nameReader();
      const readTarget = nameReader();
      const splitter = new FrameSplitter(layout(maxBytes), (bytes) => {
        const payload = checkedPayload(bytes, options);
        const kind = kindOf(bytes.readUInt32LE(at.type));
        const isReply =
          kind === "heartbeat"
            ? bytes.readBigUInt64LE(at.correlationId) !== 0n
            : kind === "response" || kind === "error";
        const isBroadcast = (bytes.readUInt32LE(at.flags) & frameFlags.broadcast) !== 0;
        const source = readSource(bytes, at.source);
        const target = readTarget(bytes, at.target);
        receive({ kind, isReply, isBroadcast, source, target, payload, bytes });
      });
      return {
        push: (chunk) => splitter.push(chunk),
        end: () => splitter.end(),
        write: (kind, payload, { source, target, replyTo, broadcast }) =>
          encodeFrame({
            type: packetTypes[kind],
            flags: broadcast ? frameFlags.broadcast : 0,
            msgId: ++msgId,
            correlationId: replyTo?.bytes.readBigUInt64LE(at.msgId),
            source,
            target,
            timestamp: BigInt(Date.now()) * nsPerMs,
            payload,
          }),
      };
    },
  };
}
