import type { Address } from "./address.js";
import { type Bottle, createReply, headerOf } from "./bottle.js";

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
  restart: "Restart",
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

/** A piece of output or a note on progress. Nothing replies to one, and the result makes up for it. */
export function isInterim(bottle: Bottle): boolean {
  return hasTag(bottle, "partial") || hasTag(bottle, "progress");
}

/** The tags and headers that are the sender's own, which a relay passes on. */
export function senderFields({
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

/** Whether a header is set to `yes`. */
export function says(bottle: Pick<Bottle, "headers">, header: string): boolean {
  return headerOf(bottle, header)?.toLowerCase() === "yes";
}

export type Answered = Pick<Bottle, "from" | "to" | "id">;

/** A reply that no program should acknowledge or refuse, or two could go on for ever. */
export function automaticReply(bottle: Answered, from: Address, fields: Partial<Bottle>): Bottle {
  const headers = [...(fields.headers ?? [])];
  headers.push([names.automatic, "yes"]);
  return createReply(bottle, { id: `auto-${crypto.randomUUID()}`, ...fields, from, headers });
}

export function acknowledgement(bottle: Answered, from: Address, body = "Received."): Bottle {
  return automaticReply(bottle, from, { act: "DECLARE", cc: ["ack"], body });
}
