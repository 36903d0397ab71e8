import type { Json } from "@proto/core";
import { objectsOf, stringOf } from "@proto/core/internal";
import { invalid } from "@proto/models/internal";

/** The content of a Chat message, for an API that takes only text. */
export function onlyText(content: Json | undefined): string {
  const texts = objectsOf(content).map(({ type, text }) => {
    if (typeof text === "string") return text;
    throw invalid("messages", `The model takes only text, not a part of the type "${type}".`);
  });
  return stringOf(content) ?? texts.filter(Boolean).join("\n");
}
