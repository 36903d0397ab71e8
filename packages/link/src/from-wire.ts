import { isUtf8 } from "node:buffer";
import { isJsonObject, type Json, type JsonObject, type Part } from "@proto/core";
import { decodeRpc } from "@proto/wire";
import { familyOf, inputParts } from "./families.js";
import * as wire from "./wire.js";

/** What a payload says, and the fields for `native` from which it can be written again as it was. */
export function readPayload(payload: Buffer): { parts: Part[]; native: JsonObject } {
  if (!isUtf8(payload))
    return { parts: [{ type: "file", bytes: payload.toString("base64") }], native: { raw: true } };
  const text = payload.toString();
  const rpc = decodeRpc(text);
  if (rpc.kind === "invalid")
    return { parts: text ? [{ type: "text", text }] : [], native: { raw: true } };
  if (rpc.kind === "result") return { parts: resultParts(rpc.result), native: { payload: text } };
  if (rpc.kind === "error")
    return { parts: inputParts(rpc.error.message), native: { payload: text } };

  const { method, params = {} } = rpc;
  const category = familyOf(method)?.category;
  const parts =
    wire.message.safeParse(params.message).data?.parts ??
    inputParts((category && params.input) ?? { method, params });
  return { parts, native: { method, category, payload: text } };
}

function resultParts(result: Json): Part[] {
  if (!isJsonObject(result)) return inputParts(result);
  return wire.parts.safeParse(result.parts).data ?? inputParts(result.output ?? result);
}
