// Parts, messages, questions and answers, as Agent Connect's content, runs, results and interrupts.
import {
  type Answer,
  exportQuestion,
  isJsonObject,
  type Json,
  type JsonObject,
  type Message,
  type OpenQuestion,
  type Part,
  type Question,
  renderAnswer,
  renderPart,
  textOf,
  type Warning,
  waitingFor,
} from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { stableId } from "@proto/wire";
import { present } from "./wire.js";

export type Warn = (warning: Warning) => void;

export function ignore(): void {}

export const agentId = (name: string): string => stableId("agntcy", name);

export const timeOf = (ms: number): string => new Date(ms).toISOString();

export function toContent(parts: readonly Part[], warn: Warn): Json {
  const [first] = parts;
  const isPlain = parts.length === 1 && first?.type === "text" && !first.native?.agntcy;
  return isPlain ? first.text : parts.map((part) => toBlock(part, warn));
}

function toBlock(part: Part, warn: Warn): Json {
  const { $isBlock, ...rest } = part.native?.agntcy ?? {};
  switch (part.type) {
    case "text":
      return { ...rest, type: "text", text: part.text };
    case "data":
      return $isBlock && isJsonObject(part.data) && typeof part.data.type === "string"
        ? part.data
        : { ...rest, type: "data", data: part.data };
    case "file": {
      const { name, mediaType: mime_type, bytes: base64, uri: url } = part;
      return { ...rest, type: "file", ...present({ name, mime_type, base64, url }) };
    }
    default:
      warn({ feature: part.type, message: `Agent Connect has no ${part.type}: it became text.` });
      return { type: "text", text: renderPart(part) };
  }
}

export function toInput(parts: readonly Part[], warn: Warn): Json {
  return { messages: [{ role: "user", content: toContent(parts, warn) }] };
}

/** The request that creates a run. `original` is the message's `originalInput`, if it has one. */
export function toCreation(message: Message, original: Json | undefined, warn: Warn): JsonObject {
  const { $thread: _thread, ...kept } = message.native?.agntcy ?? {};
  const input = original ?? toInput(message.parts, warn);
  return { ...kept, ...present({ agent_id: message.target, metadata: message.metadata }), input };
}

/** The messages hold everything. The values repeat it, as the Python SDK reads no block of content. */
export function toResult(
  parts: readonly Part[],
  warn: Warn,
): { values: JsonObject; messages: JsonObject[] } {
  const data = parts.findLast((part) => part.type === "data")?.data;
  const files = parts.filter((part) => part.type === "file");
  return {
    values: {
      text: textOf(parts),
      data,
      files: files.length > 0 ? toContent(files, warn) : undefined,
    },
    messages: parts.length > 0 ? [{ role: "assistant", content: toContent(parts, warn) }] : [],
  };
}

export function toInterrupt(runId: string, question: OpenQuestion): JsonObject {
  const ids = { interrupt_type: question.kind, question_id: question.id };
  const { notice } = waitingFor({ id: runId, question });
  if (notice) return { ...ids, interrupt_type: "operator", text: notice };
  const exported = exportQuestion(question);
  const { text, options, schema, action } = objectOf(Object.values(exported)[0]);
  const original = question.native?.agntcy?.interrupt;
  return { ...ids, ...present({ text, options, schema, action, original }), ...exported };
}

export function toResume({ id: question_id, kind }: Question, answer: Answer): JsonObject {
  const ids = { interrupt_type: kind, question_id };
  if (answer.kind === "declined") return { ...ids, declined: true };
  return { ...ids, answer: answer.kind === "form" ? answer.values : renderAnswer(answer) };
}
