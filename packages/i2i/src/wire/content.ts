import type { Json, Message } from "@proto/core";
import * as z from "zod";
import type { Address } from "./address.js";

export const partsType = "application/vnd.proto.parts+json";

const optionalText = z.string().optional();
export const partsSchema = z.array(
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

/** The envelope of the bottle that a message was, if it was one. */
export function keptIn(message: Message): z.output<typeof keptSchema> | undefined {
  return keptSchema.safeParse(message.native?.i2i).data;
}

/** What a person's text is without the empty lines and blanks that an editor leaves around it. */
export const tidy = (text: string) => {
  const first = text.length - text.trimStart().length;
  return text.slice(text.lastIndexOf("\n", first) + 1).trimEnd();
};
