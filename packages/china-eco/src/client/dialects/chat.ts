import type { Json, JsonObject } from "@proto/core";
import { objectsOf } from "@proto/core/internal";
import type { Dialect, Warn } from "@proto/models";
import { newId } from "@proto/models/internal";

// What the providers' departures from Chat Completions have in common.

/** Gives a changed copy of a request's body. */
export type Quirk = (body: JsonObject, warn: Warn) => JsonObject;

/** None of them knows the role `developer`, and not all know `max_completion_tokens`. */
export const olderNames: Quirk = ({ max_completion_tokens, ...body }) => ({
  ...body,
  max_tokens: body.max_tokens ?? max_completion_tokens,
  messages: objectsOf(body.messages).map((message) =>
    message.role === "developer" ? { ...message, role: "system" } : message,
  ),
});

export function chatDialect(...quirks: Quirk[]): Required<Pick<Dialect, "call">> {
  const all = [olderNames, ...quirks];
  return {
    call: (call, { warn }) =>
      call.kind === "generate"
        ? { ...call, body: all.reduce((body, quirk) => quirk(body, warn), call.body) }
        : call,
  };
}

/**
 * For a model whose thinking is a switch, in `field`. Only a caller's effort sets it, and a value
 * that the caller or the config gave stays.
 */
export function thinkingSwitch(field: string, on: Json, off: Json): Quirk {
  return ({ reasoning_effort: effort, ...body }, warn) => {
    if (effort == null) return body;
    if (effort !== "none")
      warn({ feature: "reasoning_effort", message: "The model thinks or not, with no levels." });
    return { ...body, [field]: body[field] ?? (effort === "none" ? off : on) };
  };
}

/** Gives what writes one reply as Chat: each of its chunks, or the whole of it. */
export function chatReply(model: Json | undefined) {
  const head = { id: newId("chatcmpl-"), created: Math.floor(Date.now() / 1000), model };
  return (isStream: boolean, choices: JsonObject[], usage: Json | undefined): JsonObject => ({
    ...head,
    object: isStream ? "chat.completion.chunk" : "chat.completion",
    choices: choices.map(({ message, ...choice }, index) => ({
      index,
      ...choice,
      [isStream ? "delta" : "message"]: message,
    })),
    usage,
  });
}
