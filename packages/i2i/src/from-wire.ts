import {
  type AgentEvent,
  type Context,
  importQuestion,
  type Outcome,
  parseJson,
  type Question,
  textOf,
} from "@proto/core";
import { fromContent } from "./codec.js";
import { type Bottle, headerOf } from "./wire/bottle.js";
import { errorCodeOf, names, ownMarks } from "./wire/extensions.js";

export const textIn = (bottle: Bottle) => textOf(fromContent(bottle));

/** What a piece of the stream adds to the `seen` characters. After a gap, that is left to the result. */
export function pieceOf(bottle: Bottle, seen: number): string {
  const offset = Number(headerOf(bottle, names.offset) ?? seen);
  return offset <= seen ? textIn(bottle).slice(seen - offset) : "";
}

/** A `REQUEST` that does not say what kind of question it is asks for text. */
export function questionOf(bottle: Bottle): Question {
  const described = headerOf(bottle, names.question);
  const question = described && importQuestion({ "proto/question": parseJson(described) });
  return question || { kind: "text", text: textIn(bottle) };
}

/** The events of a closing `INFORM`, less the `seen` characters that were streamed. */
export function* resultOf(
  bottle: Bottle,
  seen: number,
  warn: Context["warn"],
): Generator<AgentEvent> {
  for (const [name, message] of bottle.headers)
    if (name.toLowerCase() === "warning") warn({ feature: "upstream", message });
  const parts = fromContent(bottle);
  const reason = headerOf(bottle, names.error);
  const text = textOf(parts) === reason ? "" : textOf(parts);
  const continues = Number(headerOf(bottle, names.streamed) ?? 0) >= seen;
  if (!continues && text)
    warn({
      feature: "streaming",
      message: "The result differs from what was streamed, and follows it whole.",
    });
  const rest = continues ? text.slice(seen) : text && `\n${text}`;
  if (rest) yield { type: "text", text: rest };
  const others = parts.filter(({ type }) => type !== "text");
  if (others.length > 0)
    yield { type: "artifact", artifact: { id: "result", parts: others }, last: true };

  const state = headerOf(bottle, names.taskState)?.toLowerCase();
  const outcome =
    (["failed", "cancelled", "rejected"] as Outcome[]).find((one) => one === state) ?? "completed";
  const error = {
    code: errorCodeOf(bottle),
    message: reason ?? `The task was ${outcome}: ${text}`,
  };
  const marks = ownMarks(bottle);
  yield {
    type: "end",
    outcome,
    ...((outcome === "failed" || outcome === "rejected") && { error }),
    ...(marks.cc.length + marks.headers.length > 0 && { native: { i2i: marks } }),
  };
}
