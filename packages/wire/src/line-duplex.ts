import type { Readable, Writable } from "node:stream";
import {
  type Duplex,
  type DuplexListener,
  defaultLimits,
  type Limits,
  ProtoError,
} from "@proto/core";
import { unreadOutput } from "./backpressure.js";
import { LineDecoder } from "./lines.js";
import { Outbox, sliceBytes } from "./outbox.js";
import { countPauses } from "./pauses.js";

/**
 * One frame to a line, over a pair of streams such as stdin and stdout, or a socket twice. With
 * `isBackend`, the peer is waited for however far behind it is, as long as it reads: what it is sent
 * is its callers' requests, which are bounded already, and all of them would lose it.
 */
export function lineDuplex(
  input: Readable,
  output: Writable,
  limits: Limits = defaultLimits,
  { isBackend = false }: { isBackend?: boolean } = {},
): Duplex {
  let listener: DuplexListener | undefined;
  let reason: ProtoError | undefined;
  let batch = "";

  const finish = (error: ProtoError) => {
    if (reason) return;
    reason = error;
    listener?.closed(error);
  };
  const broken = (cause: Error) =>
    finish(new ProtoError("unavailable", `The connection broke: ${cause.message}`, { cause }));
  input.on("error", broken);
  output.on("error", broken);

  const drop = (error: ProtoError) => {
    finish(error);
    output.destroy();
  };
  const { bufferBytes } = limits;
  const outbox = new Outbox(output, isBackend ? { bufferBytes } : {}, drop);

  // Frames that are sent in one turn of the event loop share one system call.
  const flush = () => {
    if (batch) outbox.write(batch);
    batch = "";
  };

  return {
    listen(given) {
      if (input.readableEnded || input.destroyed) finish(peerLeft());
      const early = reason;
      // Not at once, because whoever listens is usually still being constructed.
      if (early) return queueMicrotask(() => given.closed(early));
      listener = given;
      const lines = new LineDecoder(limits.messageBytes, {
        line: (text) => reason ?? given.frame(text),
        refused: (error, ends) => reason ?? given.refused(error, ends),
      });
      const ended = () => {
        lines.flush();
        finish(peerLeft());
      };
      input.on("data", (chunk: Buffer) => lines.push(chunk));
      input.once("end", ended).once("close", ended);
    },
    send(frame) {
      if (!isBackend && outbox.bytes + batch.length > bufferBytes)
        return drop(unreadOutput(bufferBytes));
      if (!batch) setImmediate(flush);
      batch += `${frame}\n`;
      if (batch.length > sliceBytes) flush();
    },
    drained() {
      if (batch.length >= output.writableHighWaterMark) flush();
      return outbox.drained();
    },
    pause: countPauses(input),
    async close() {
      finish(new ProtoError("shutdown", "The connection was closed."));
      flush();
      outbox.end();
    },
  };
}

const peerLeft = () => new ProtoError("unavailable", "The peer closed the connection.");
