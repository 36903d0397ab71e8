// Our questions as interrupts, and the payloads that resume them.
import {
  type Answer,
  createMessage,
  exportQuestion,
  isJsonObject,
  type Json,
  type JsonObject,
  type OpenQuestion,
  operatorNotice,
  ProtoError,
  type Question,
  readAnswer,
  renderAnswer,
} from "@proto/core";
import { objectOf, present } from "./wire.js";

export function toInterrupt(runId: string, question: OpenQuestion): JsonObject {
  const ids = { interrupt_type: question.kind, question_id: question.id };
  if (question.operatorOnly) {
    return { ...ids, interrupt_type: "operator", text: operatorNotice(runId, question) };
  }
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

/** Takes `{answer}`, `{declined: true}` or the bare answer. Throws if it does not answer this question. */
export function fromResume(question: OpenQuestion, payload: Json): Answer {
  const { interrupt_type: _type, question_id, ...fields } = objectOf(payload);
  if (question_id != null && question_id !== question.id) {
    throw new ProtoError("conflict", "The interrupt with that question_id is no longer open.");
  }
  // A form may have fields of these names. Then only a `question_id` shows that they are not meant.
  const own =
    question.kind === "form" && question_id == null ? objectOf(question.schema.properties) : {};
  if (fields.declined === true && !("declined" in own)) return { kind: "declined" };
  const isWrapped = "answer" in fields && !("answer" in own);
  const given = isJsonObject(payload) ? (isWrapped ? fields.answer : fields) : payload;
  if (typeof given === "string") return readAnswer(question, createMessage(given));
  if (question.kind === "text") {
    throw new ProtoError("invalid_request", 'Answer this interrupt with {"answer": "TEXT"}.');
  }
  return readAnswer(question, createMessage([{ type: "data", data: given ?? null }]));
}
