import { isJsonObject, type Json, parseJson, type ReasoningPart, stringifyJson } from "@proto/core";

export type State = NonNullable<ReasoningPart["state"]>;

const prefix = "proto.";

/**
 * Reasoning's state as one string, for the field in which a caller's API has a signature. Reasoning
 * without state gets an empty issuer, so that it is never sent to a backend, which would refuse it.
 */
export function seal(state: State = { format: "", issuer: "" }): string {
  return prefix + Buffer.from(stringifyJson(state)).toString("base64url");
}

/** What `seal` was given. Any other text is a backend's own, and `own` is its state in `format`. */
export function unseal(text: Json | undefined, format: string, own: Json | undefined): State {
  if (typeof text !== "string" || !text.startsWith(prefix)) return { format, data: own };
  try {
    const state = parseJson(Buffer.from(text.slice(prefix.length), "base64url").toString());
    if (isJsonObject(state) && typeof state.issuer === "string")
      return { format: `${state.format}`, issuer: state.issuer, data: state.data };
  } catch {
    // A client has cut it short. No backend is sent it then, as with one that names no issuer.
  }
  return { format, issuer: "" };
}
