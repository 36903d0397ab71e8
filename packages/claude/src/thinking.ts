import type { JsonObject, ReasoningPart } from "@proto/core";
import { objectOf, stringOf } from "@proto/core/internal";
import type { State } from "@proto/models";
import { unseal } from "@proto/models/internal";
import { format } from "./wire.js";

export function isThinking({ type }: JsonObject): boolean {
  return type === "thinking" || type === "redacted_thinking";
}

/** A block's state as it came from a caller: one of our seals, or a backend's own. */
export function stateOf({ type, signature, data }: JsonObject): State | undefined {
  if (type === "redacted_thinking") return { format, data: { redacted: data } };
  return signature ? unseal(signature, format, { signature }) : undefined;
}

/** The block that a backend's own reasoning was. */
export function toThinking({ text, state }: ReasoningPart): JsonObject {
  const { signature, redacted } = objectOf(state?.data);
  return redacted === undefined
    ? { type: "thinking", thinking: text, signature: stringOf(signature) ?? "" }
    : { type: "redacted_thinking", data: redacted };
}
