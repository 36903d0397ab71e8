import type { JsonObject } from "@proto/core";
import { objectOf, objectsOf, stringOf } from "@proto/core/internal";
import type { Dialect } from "@proto/models";
import { chatError } from "../../errors.js";
import { chatDialect } from "./chat.js";

const statuses: Record<number, number> = {
  1002: 429,
  1004: 401,
  1008: 402,
  1026: 400,
  1027: 400,
  1039: 400,
  2013: 400,
  2049: 401,
};

export const minimax: Dialect = {
  // Without this, the reasoning is part of the reply's text.
  ...chatDialect((body) => ({ reasoning_split: true, ...body })),
  reader() {
    const readers = new Map<string, (piece: string) => string>();
    const withReasoning = (message: JsonObject, choice: unknown): JsonObject => {
      if (!message.reasoning_details) return message;
      const details = objectsOf(message.reasoning_details).map((detail, at) => {
        const key = `${choice} ${detail.index ?? at}`;
        const added = readers.get(key) ?? increments();
        readers.set(key, added);
        return typeof detail.text === "string" ? { ...detail, text: added(detail.text) } : detail;
      });
      const text = details.map((detail) => stringOf(detail.text) ?? "").join("");
      const reasoning_content = text || message.reasoning_content;
      return { ...message, reasoning_details: details, reasoning_content };
    };
    return (body) => {
      const { status_code: code, status_msg } = objectOf(body.base_resp);
      if (code) return chatError(statuses[Number(code)] ?? 500, `minimax_${code}`, status_msg);
      if (!body.choices) return body;
      const choices = objectsOf(body.choices).map((choice) => {
        const key = choice.delta ? "delta" : "message";
        return { ...choice, [key]: withReasoning(objectOf(choice[key]), choice.index) };
      });
      return { ...body, choices };
    };
  },
};

/** Gives what is new in each piece, whether or not pieces repeat all before them. The second piece shows which. */
function increments(): (piece: string) => string {
  let seen = "";
  let repeats: boolean | undefined;
  return (piece) => {
    if (!piece) return "";
    if (seen) repeats = (repeats ?? piece.length > seen.length) && piece.startsWith(seen);
    const added = repeats ? piece.slice(seen.length) : piece;
    if (repeats !== false) seen += added;
    return added;
  };
}
