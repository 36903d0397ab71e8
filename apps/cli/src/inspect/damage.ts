import { isUtf8 } from "node:buffer";
import { type Json, ProtoError, parseJson } from "@proto/core";

export function damaged(offset: number, reason: string): ProtoError {
  return new ProtoError("malformed", reason, { offset });
}

/** Runs `read` on bytes that lie at `offset`, and gives its failure a place in the whole. */
export function at<T>(offset: number, read: () => T): T {
  try {
    return read();
  } catch (thrown) {
    const { code, message, offset: within = 0 } = ProtoError.from(thrown, "malformed");
    throw new ProtoError(code, message, { offset: offset + within });
  }
}

export function readJsonBytes(bytes: Buffer): Json {
  if (!isUtf8(bytes)) throw damaged(firstBad(bytes, beginsUtf8), "This is not UTF-8.");
  try {
    return parseJson(bytes.toString());
  } catch (error) {
    if (ProtoError.from(error).code !== "malformed") throw error;
    const offset = firstBad(bytes, beginsJson);
    throw damaged(
      offset,
      offset === bytes.length ? "The JSON is cut short." : "This is not valid JSON.",
    );
  }
}

/** The decoders say that an input is bad, but not always where. */
function firstBad(bytes: Buffer, isSoundSoFar: (start: Buffer) => boolean): number {
  let sound = 0;
  let bad = bytes.length + 1;
  while (bad - sound > 1) {
    const middle = (sound + bad) >>> 1;
    if (isSoundSoFar(bytes.subarray(0, middle))) sound = middle;
    else bad = middle;
  }
  return sound;
}

function beginsUtf8(start: Buffer): boolean {
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(start, { stream: true });
    return true;
  } catch {
    return false;
  }
}

function beginsJson(start: Buffer): boolean {
  try {
    JSON.parse(start.toString("latin1"));
    return true;
  } catch (error) {
    const { message } = error as Error;
    return (
      message.startsWith("Unexpected end") ||
      /position (\d+)/.exec(message)?.[1] === `${start.length}`
    );
  }
}
