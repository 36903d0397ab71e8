import {
  type AgentEvent,
  createMessage,
  type Ending,
  importQuestion,
  type Message,
  type Outcome,
  type Part,
  ProtoError,
  parseJson,
  type Question,
  textOf,
} from "@proto/core";
import { errorCodeOf } from "./errors.js";
import { type Address, parseAddress } from "./wire/address.js";
import { type Bottle, headerOf, kindOf } from "./wire/bottle.js";
import { partsSchema, partsType, tidy } from "./wire/content.js";
import { hasTag, names, senderFields } from "./wire/extensions.js";
import { parseBottle } from "./wire/parse.js";

/** How far a task's stream has been read. Both are offsets in it. */
export interface Position {
  seen: number;
  /** Where it last began again. The text before that is void. */
  restart?: number;
}

const isContentHeader = (name: string, value: string) =>
  name.toLowerCase() === "whitespace" ||
  (name.toLowerCase() === "content-type" && value === partsType);

function fromContent(bottle: Bottle): Part[] {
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

/** A request's body or a socket's message as a bottle. `to` is the agent that the path names, if any. */
export function readBottle(text: string, to: Address | undefined): Bottle {
  const bottle = parseBottle(text);
  return to ? { ...bottle, to } : bottle;
}

export function toMessage(bottle: Bottle): Message {
  const { id, from, to, replyTo, type, act, cc } = bottle;
  const headers = bottle.headers.filter((header) => !isContentHeader(...header));
  return createMessage(fromContent(bottle), {
    id,
    correlationId: replyTo,
    source: parseAddress(from).name ?? from,
    target: parseAddress(to).name ?? to,
    direction: directionOf(bottle),
    native: { i2i: { id, from, to, type, ...(act && { act }), cc, headers } },
  });
}

function directionOf(bottle: Bottle): Message["direction"] {
  if (hasTag(bottle, "error")) return "error";
  if (["REQUEST", "PING"].includes(kindOf(bottle))) return "request";
  return bottle.replyTo === undefined ? "notification" : "response";
}

export const textIn = (bottle: Bottle) => textOf(fromContent(bottle));

/** What a `partial` adds, as it moves `position` on. After a gap, the rest is left to the result. */
export function* fromPiece(bottle: Bottle, position: Position): Generator<AgentEvent> {
  const offset = Number(headerOf(bottle, names.offset) ?? position.seen);
  yield* takeBack(position, Number(headerOf(bottle, names.restart)));
  const text = offset <= position.seen ? textIn(bottle).slice(position.seen - offset) : "";
  position.seen += text.length;
  if (text) yield { type: "text", text };
}

/** Moves `position` to the offset at which the stream began again, if that is news. */
function* takeBack(position: Position, offset: number): Generator<AgentEvent> {
  const { seen, restart = 0 } = position;
  if (!(offset > restart)) return;
  position.seen = offset;
  position.restart = offset;
  if (seen > restart) yield { type: "restart" };
}

/** A `REQUEST` that does not say what kind of question it is asks for text. */
export function questionOf(bottle: Bottle): Question {
  const described = headerOf(bottle, names.question);
  const question = described && importQuestion({ "proto/question": parseJson(described) });
  return question || { kind: "text", text: textIn(bottle) };
}

/** The events of a closing `INFORM`, less the text that has been streamed. */
export function* fromResult(bottle: Bottle, position: Position): Generator<AgentEvent> {
  const parts = fromContent(bottle);
  const text = textOf(parts) === headerOf(bottle, names.error) ? "" : textOf(parts);
  const restart = Number(headerOf(bottle, names.restart));
  const streamed = Number(headerOf(bottle, names.streamed) ?? 0);
  // A result without text takes nothing back, unless it says so.
  const continues = restart > 0 || !text || (!position.restart && streamed >= position.seen);
  yield* takeBack(position, continues ? restart : position.seen);
  const rest = text.slice(position.seen - (position.restart ?? 0));
  position.seen += rest.length;
  if (rest) yield { type: "text", text: rest };
  const others = parts.filter(({ type }) => type !== "text");
  if (others.length > 0)
    yield { type: "artifact", artifact: { id: "result", parts: others }, last: true };
  yield endingOf(bottle, text);
}

function endingOf(bottle: Bottle, text: string): Ending {
  const state = headerOf(bottle, names.taskState)?.toLowerCase();
  const outcome =
    (["failed", "cancelled", "rejected"] as Outcome[]).find((one) => one === state) ?? "completed";
  const ending: Ending = { type: "end", outcome };
  if (outcome === "failed" || outcome === "rejected") {
    const message = headerOf(bottle, names.error) ?? `The task was ${outcome}: ${text}`;
    ending.error = { code: errorCodeOf(bottle), message };
  }
  const own = senderFields(bottle);
  if (own.cc.length + own.headers.length > 0) ending.native = { i2i: own };
  return ending;
}
