import { isDeepStrictEqual } from "node:util";
import { type JsonObject, type Message, renderPart, type Warning } from "@proto/core";
import { encodeRpc } from "@proto/wire";
import { readPayload } from "./from-wire.js";
import * as wire from "./wire.js";

/**
 * The payload for a message: the one that it was read from, if its parts are unchanged. Otherwise,
 * plain text where that is enough and `prefersText`, or else JSON-RPC as our server speaks it.
 */
export function writePayload(
  message: Message,
  native: JsonObject,
  prefersText: boolean,
  warn: (warning: Warning) => void,
): Buffer {
  const { id, direction, target, metadata } = message;
  const [first, second] = message.parts;
  if (typeof native.payload === "string") {
    const original = Buffer.from(native.payload);
    if (isDeepStrictEqual(readPayload(original).parts, message.parts)) return original;
  }
  const isText = message.parts.every(({ type }) => type === "text");
  const isCall = direction === "request" || direction === "notification";
  const text = message.parts.map(renderPart).join("\n");
  const parts = wire.parts.parse(message.parts);
  const kind = direction === "request" ? "request" : "notification";
  if (native.raw && first?.type === "file" && first.bytes && !second && !metadata)
    return Buffer.from(first.bytes, "base64");
  if (isCall && (metadata || !isText || second)) {
    const params = { backend: target, message: wire.message.parse(message) };
    return Buffer.from(call(kind, id, "proto.task.start", params));
  }

  if (metadata) warn({ feature: "metadata", message: "A reply has no place for metadata." });
  if (isText && (prefersText || native.raw)) return Buffer.from(text);
  if (isCall) {
    const method = target ? "airy_sys_agent_invoke" : "airy_sys_task_submit";
    return Buffer.from(call(kind, id, method, { agent_id: target, input: text }));
  }
  const answers = message.correlationId ?? id;
  if (direction === "response") {
    const result = { output: text, parts: isText && !second ? undefined : parts };
    return Buffer.from(encodeRpc({ kind: "result", id: answers, result }));
  }
  if (!isText) warn({ feature: "parts", message: "An error holds only text." });
  const error = { code: -32000, message: text };
  return Buffer.from(encodeRpc({ kind: "error", id: answers, error }));
}

function call(kind: "request" | "notification", id: string, method: string, params: JsonObject) {
  return encodeRpc(kind === "request" ? { kind, id, method, params } : { kind, method, params });
}

/** A message's id as a header's number of `bits` bits. One that is no such number is reported. */
export function numericId(
  id: string,
  bits: number,
  field: string,
  warn: (warning: Warning) => void,
): bigint {
  if (/^(0|[1-9]\d{0,19})$/.test(id) && BigInt(id) < 1n << BigInt(bits)) return BigInt(id);
  warn({ feature: field, message: `A frame's ${field} is a number, so "${id}" became 1.` });
  return 1n;
}
