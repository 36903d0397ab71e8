import { type ErrorCode, ProtoError } from "@proto/core";
import { httpStatus, readRetryAfter, retryAfter } from "@proto/wire";
import type { Address } from "./address.js";
import { type Bottle, createReply, type Header, headerOf } from "./bottle.js";
import { oneLine } from "./write.js";

// I2I has speech acts and reply chains, and no more. These headers and tags are how we say the rest.

export const names = {
  acknowledge: "Acknowledge",
  automatic: "Auto-Reply",
  contentType: "Content-Type",
  description: "Description",
  error: "Error",
  errorCode: "Error-Code",
  offset: "Offset",
  question: "Question",
  retryAfter: "Retry-After",
  stream: "Stream",
  streamed: "Streamed",
  taskId: "Task-Id",
  taskState: "Task-State",
  warning: "Warning",
  whitespace: "Whitespace",
} as const;

const tags = [
  "ack",
  "cancel",
  "declined",
  "error",
  "follow",
  "operator",
  "partial",
  "progress",
] as const;

export function hasTag(
  { cc }: Pick<Bottle, "cc">,
  tag: (typeof tags)[number] | "capabilities",
): boolean {
  return cc.some((one) => one.toLowerCase() === tag);
}

/** The tags and headers that are the sender's own, which a relay passes on. */
export function ownMarks({
  cc,
  headers,
}: Pick<Bottle, "cc" | "headers">): Pick<Bottle, "cc" | "headers"> {
  const among = (words: readonly string[], word: string) =>
    words.some((one) => one.toLowerCase() === word.toLowerCase());
  return {
    cc: cc.filter((tag) => !among(tags, tag)),
    headers: headers.filter(([name]) => !among(Object.values(names), name)),
  };
}

export function says(bottle: Pick<Bottle, "headers">, header: string): boolean {
  return headerOf(bottle, header)?.toLowerCase() === "yes";
}

type Answered = Pick<Bottle, "from" | "to" | "id">;

/** A reply that no program should acknowledge or refuse, or two could go on for ever. */
export function automaticReply(bottle: Answered, from: Address, fields: Partial<Bottle>): Bottle {
  const headers = [...(fields.headers ?? [])];
  headers.push([names.automatic, "yes"]);
  return createReply(bottle, { id: `auto-${crypto.randomUUID()}`, ...fields, from, headers });
}

export function acknowledgement(bottle: Answered, from: Address, body = "Received."): Bottle {
  return automaticReply(bottle, from, { act: "DECLARE", cc: ["ack"], body });
}

export function refusal(bottle: Answered, from: Address, thrown: unknown): Bottle {
  const { code, message } = ProtoError.from(thrown);
  const wait = Object.values(retryAfter(thrown)).map((value): Header => [names.retryAfter, value]);
  return automaticReply(bottle, from, {
    cc: ["error"],
    headers: [[names.errorCode, code], ...wait],
    body: message.split("\n").map(oneLine).join("\n"),
  });
}

/** What a peer's failure is to our caller, whose own credentials and connection are not at fault. */
export function errorCodeOf(bottle: Bottle): ErrorCode {
  const code = (headerOf(bottle, names.errorCode) ?? "") as ErrorCode;
  if (code === "shutdown") return "unavailable";
  const isKnown = typeof httpStatus(code) === "number";
  return isKnown && code !== "unauthenticated" && code !== "cancelled" ? code : "backend_failed";
}

/** A peer's refusal as our error. */
export function errorOf(bottle: Bottle, message: string, dispatched?: boolean): ProtoError {
  const retryAfterMs = readRetryAfter(headerOf(bottle, names.retryAfter));
  return new ProtoError(errorCodeOf(bottle), message, { dispatched, retryAfterMs });
}

/** Whether the same bottle may fare better later. */
export function isTransient(thrown: unknown): boolean {
  return ["unavailable", "shutdown", "rate_limited"].includes(ProtoError.from(thrown).code);
}
