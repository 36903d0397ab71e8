// A message's content, to and from parts. The protocol defines only the text block, and leaves the rest open.
import {
  isJsonObject,
  type Json,
  type JsonObject,
  type Part,
  renderPart,
  type Warning,
} from "@proto/core";
import * as z from "zod";
import { json, present } from "./wire.js";

export type Warn = (warning: Warning) => void;

const optional = z.string().optional();
const blockSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }).catchall(json),
  z.object({ type: z.literal("data"), data: json }).catchall(json),
  z
    .object({
      type: z.literal("file"),
      name: optional,
      mime_type: optional,
      base64: optional,
      url: optional,
    })
    .catchall(json)
    .refine(({ base64, url }) => (base64 ?? url) !== undefined),
]);

export function fromContent(content: Json | undefined): Part[] {
  return content == null ? [] : (Array.isArray(content) ? content : [content]).map(fromBlock);
}

/** A block of a kind that we do not know is data. */
function fromBlock(given: Json): Part {
  if (typeof given === "string") return { type: "text", text: given };
  const block = blockSchema.safeParse(given).data;
  if (!block) return { type: "data", data: given, native: { agntcy: { $isBlock: true } } };
  if (block.type === "text") {
    const { type, text, ...rest } = block;
    return { type, text, ...keep(rest) };
  }
  if (block.type === "data") {
    const { type, data, ...rest } = block;
    return { type, data, ...keep(rest) };
  }
  const { type, name, mime_type: mediaType, base64: bytes, url: uri, ...rest } = block;
  return { type, ...present({ name, mediaType, bytes, uri }), ...keep(rest) };
}

export function toContent(parts: readonly Part[], warn: Warn): Json {
  const [first] = parts;
  const isPlain = parts.length === 1 && first?.type === "text" && !first.native?.agntcy;
  return isPlain ? first.text : parts.map((part) => toBlock(part, warn));
}

function toBlock(part: Part, warn: Warn): Json {
  const { $isBlock, ...rest } = part.native?.agntcy ?? {};
  switch (part.type) {
    case "text":
      return { ...rest, type: "text", text: part.text };
    case "data":
      return $isBlock && isJsonObject(part.data) && typeof part.data.type === "string"
        ? part.data
        : { ...rest, type: "data", data: part.data };
    case "file": {
      const { name, mediaType: mime_type, bytes: base64, uri: url } = part;
      return { ...rest, type: "file", ...present({ name, mime_type, base64, url }) };
    }
    default:
      warn({ feature: part.type, message: `Agent Connect has no ${part.type}: it became text.` });
      return { type: "text", text: renderPart(part) };
  }
}

/** To be spread into a neutral object. */
export function keep(fields: JsonObject): { native?: { agntcy: JsonObject } } {
  const agntcy = present(fields);
  return agntcy ? { native: { agntcy } } : {};
}

/** The objects in `value`, if it is a list of messages. */
export function messagesIn(value: Json | undefined): JsonObject[] | undefined {
  const isMessage = (item: Json): item is JsonObject => isJsonObject(item) && "content" in item;
  return Array.isArray(value) && value.every(isMessage) ? value : undefined;
}

/** LangGraph's agents say `type` for a message's role. */
export function roleOf({ role, type }: JsonObject): string {
  const given = role ?? type;
  return typeof given === "string" ? given : "user";
}
