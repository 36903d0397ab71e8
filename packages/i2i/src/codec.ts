import {
  type Codec,
  createMessage,
  type Json,
  type Message,
  type Part,
  ProtoError,
  parseJson,
  renderPart,
  type Sample,
  stringifyJson,
  type Warning,
} from "@proto/core";
import * as z from "zod";
import { type Address, parseAddress, toAddress } from "./wire/address.js";
import { type Bottle, createBottle, type Header, headerOf, kindOf } from "./wire/bottle.js";
import { hasTag, names } from "./wire/extensions.js";
import { namesakeOf, parseBottle } from "./wire/parse.js";
import { encodingOf } from "./wire/text.js";
import { loneSurrogate, oneLine, writeBottle } from "./wire/write.js";

const partsType = "application/vnd.proto.parts+json";
const contentHeaders = (name: string, value: string) =>
  name.toLowerCase() === "whitespace" ||
  (name.toLowerCase() === "content-type" && value === partsType);

const optionalText = z.string().optional();
const partsSchema = z.array(
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("text"), text: z.string() }),
    z.object({ type: z.literal("data"), data: z.custom<Json>((data) => data !== undefined) }),
    z.object({
      type: z.literal("file"),
      name: optionalText,
      mediaType: optionalText,
      bytes: optionalText,
      uri: optionalText,
    }),
  ]),
);

const keptSchema = z.object({
  id: z.string(),
  from: z.custom<Address>((text) => typeof text === "string"),
  to: z.custom<Address>((text) => typeof text === "string"),
  type: z.string(),
  act: optionalText,
  cc: z.array(z.string()),
  headers: z.array(z.tuple([z.string(), z.string()])),
});

/** What a person's text is without the empty lines and blanks that an editor leaves around it. */
const tidy = (text: string) => {
  const first = text.length - text.trimStart().length;
  return text.slice(text.lastIndexOf("\n", first) + 1).trimEnd();
};

/** Text is the body itself. Only with a file or data among them are the parts written as JSON. */
export function toContent(
  parts: readonly Part[],
  warn: (warning: Warning) => void = () => {},
): Pick<Bottle, "headers" | "body"> {
  const carried = parts.map((part): Part => {
    if (part.type === "text" || part.type === "data" || part.type === "file") return part;
    warn({ feature: part.type, message: `A bottle has no ${part.type}, so it was sent as text.` });
    return { type: "text", text: renderPart(part) };
  });
  if (carried.every((part) => part.type === "text" && !loneSurrogate.test(part.text))) {
    const body = carried.map(renderPart).join("\n");
    return { headers: tidy(body) === body ? [] : [[names.whitespace, "keep"]], body };
  }
  return {
    headers: [[names.contentType, partsType]],
    body: stringifyJson(partsSchema.parse(carried)),
  };
}

export function fromContent(bottle: Bottle): Part[] {
  const { body } = bottle;
  if (headerOf(bottle, names.contentType) !== partsType)
    return [
      { type: "text", text: headerOf(bottle, names.whitespace) === "keep" ? body : tidy(body) },
    ];
  const { data } = partsSchema.safeParse(parseJson(body));
  if (data) return data;
  throw new ProtoError(
    "malformed",
    `A body of ${partsType} is a list of text, data and file parts.`,
  );
}

export function toMessage(bottle: Bottle): Message {
  const { id, from, to, replyTo, type, act, cc } = bottle;
  const headers = bottle.headers.filter((header) => !contentHeaders(...header));
  return createMessage(fromContent(bottle), {
    id,
    correlationId: replyTo,
    source: parseAddress(from).name ?? from,
    target: parseAddress(to).name ?? to,
    direction: directionOf(bottle),
    native: { i2i: { id, from, to, type, ...(act && { act }), cc, headers } },
  });
}

/** The envelope of the bottle that a message was, if it was one. */
export function keptIn(message: Message): z.output<typeof keptSchema> | undefined {
  return keptSchema.safeParse(message.native?.i2i).data;
}

function directionOf(bottle: Bottle): Message["direction"] {
  if (hasTag(bottle, "error")) return "error";
  if (["REQUEST", "PING"].includes(kindOf(bottle))) return "request";
  return bottle.replyTo === undefined ? "notification" : "response";
}

function fromMessage(message: Message, warn: (warning: Warning) => void): Bottle {
  const { direction, correlationId, metadata } = message;
  if (metadata)
    warn({ feature: "metadata", message: "A bottle has no metadata, so it was left out." });
  const kept = keptIn(message);
  const address = (feature: "source" | "target", was: Address | undefined, otherwise: Address) => {
    const name = message[feature];
    if (name === undefined || (was && (parseAddress(was).name ?? was) === name))
      return was ?? otherwise;
    const named = toAddress(`agent:${name}`);
    if (!named) warn({ feature, message: `The ${feature} is no I2I name, so it is ${otherwise}.` });
    return named ?? otherwise;
  };
  const { headers, body } = toContent(message.parts, warn);
  return createBottle({
    act: direction === "request" ? "REQUEST" : "INFORM",
    cc: direction === "error" ? ["error"] : [],
    ...(kept && { ...kept, act: kept.act }),
    from: address("source", kept?.from, "agent:proto"),
    to: address("target", kept?.to, "all"),
    id: oneLine(message.id) || undefined,
    replyTo: oneLine(correlationId ?? "") || undefined,
    headers: [...(kept?.headers ?? []), ...headers] satisfies Header[],
    body,
  });
}

export const codec: Codec = {
  decode(bytes) {
    const bottle = parseBottle(bytes);
    try {
      return toMessage(bottle);
    } catch (cause) {
      const offset = Math.max(0, bytes.length - Buffer.byteLength(bottle.body));
      throw new ProtoError("malformed", ProtoError.from(cause).message, { offset, cause });
    }
  },
  encode: (message, warn) => Buffer.from(writeBottle(fromMessage(message, warn))),
};

/** Goes by the first line alone, so that a damaged bottle, or a namesake, gets our account of it. */
export function detect({ bytes }: Sample): "certain" | "possible" | undefined {
  const opening = new TextDecoder(encodingOf(bytes)).decode(bytes.subarray(0, 1024));
  if (namesakeOf(opening)) return "possible";
  // The zeros are those of UTF-16 that has no mark, or that was taken for UTF-8 on its way here.
  return /^[\s\ufffd]*I2I\//i.test(opening.replaceAll("\0", "")) ? "certain" : undefined;
}
