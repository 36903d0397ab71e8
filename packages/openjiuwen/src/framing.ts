import { FrameSplitter, type Framing } from "@proto/link";
import { damaged, tooLarge } from "@proto/link/internal";
import {
  at,
  encodeFrameB,
  frameTypes,
  headerBytes,
  kindOf,
  layoutB,
  maxSentBytes,
  readFrameB,
} from "./wire/frame-b.js";

/** A flag of our own: the payload goes on in the next frame. Without it, no file past 64 KiB could cross. */
const continued = 0x8000;

export const framing: Framing = {
  protocol: "openjiuwen",
  serverName: "OpenJiuwen",
  textBytes: maxSentBytes,
  open(receive, maxBytes) {
    let lastId = 0;
    let pieces: Buffer[] = [];
    let heldBytes = 0;
    const measure = (bytes: Buffer, start: number) => {
      const size = layoutB.measure(bytes, start);
      const total = heldBytes + size - headerBytes;
      if (total > maxBytes()) throw tooLarge(total, maxBytes(), at.length);
      return size;
    };
    const splitter = new FrameSplitter({ headerBytes, measure }, (bytes) => {
      const { type, flags, source, target, payload: piece } = readFrameB(bytes);
      if (flags & continued) {
        // Endless small pieces would hold far more memory than the limit counts.
        if (piece.length < maxSentBytes)
          throw damaged(at.length, `A frame that is continued holds ${maxSentBytes} bytes.`);
        pieces.push(piece);
        heldBytes += piece.length;
        return;
      }
      const payload = heldBytes === 0 ? piece : Buffer.concat([...pieces, piece]);
      pieces = [];
      heldBytes = 0;
      const kind = kindOf(type);
      const isReply = kind === "response" || kind === "error";
      receive({ kind, isReply, source, target, payload, bytes });
    });

    return {
      push: (chunk) => splitter.push(chunk),
      end: () => splitter.end(),
      write(kind, text, { source, target, replyTo }) {
        // The header has no field for correlation, so a reply repeats its request's id.
        if (!replyTo) lastId = (lastId % 0xffff_ffff) + 1;
        const messageId = replyTo?.bytes.readUInt32LE(at.id) ?? lastId;
        const header = { messageId, type: frameTypes[kind], source, target };
        const frames: Buffer[] = [];
        let rest = Buffer.from(text);
        for (; rest.length > maxSentBytes; rest = rest.subarray(maxSentBytes)) {
          const payload = rest.subarray(0, maxSentBytes);
          frames.push(encodeFrameB({ ...header, flags: 1 | continued, payload }));
        }
        return Buffer.concat([...frames, encodeFrameB({ ...header, payload: rest })]);
      },
    };
  },
};
