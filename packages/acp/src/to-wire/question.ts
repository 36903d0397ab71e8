import {
  type Answer,
  type Context,
  exportQuestion,
  importQuestion,
  type JsonObject,
  type Question,
} from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { noteValues } from "../extension.js";
import { kept } from "../native.js";
import { answerField, type ElicitationRequest } from "../wire.js";
import { isForm, toFormContent } from "./form.js";
import { toToolCall } from "./tool.js";

export type OptionsQuestion = Extract<Question, { options: unknown }>;

/** The params of `session/request_permission`, but for the session's id. */
export function toPermissionRequest(question: OptionsQuestion, warn: Context["warn"]): JsonObject {
  const action = question.kind === "permission" ? question.action : undefined;
  const call = toToolCall(action ?? { id: question.id ?? crypto.randomUUID() }, warn);
  return {
    ...withExport(question),
    // The title is all that a client is sure to show.
    toolCall: { ...call, title: question.text },
    options: question.options.map((option) => ({
      optionId: option.id,
      name: option.label,
      kind: "effect" in option ? option.effect : "allow_once",
      ...kept(option),
    })),
  };
}

/**
 * The params of `elicitation/create`, but for the session's id. Nothing if no form can hold it,
 * unless the client has our `extension`, and so reads the question from `_meta`.
 */
export function toElicitationRequest(
  question: Question,
  extension = false,
): JsonObject | undefined {
  const schema = question.kind === "form" ? question.schema : singleField(question);
  const requestedSchema = isForm(schema) ? schema : extension && { type: "object" };
  if (!requestedSchema) return undefined;
  return { ...withExport(question), mode: "form", message: question.text, requestedSchema };
}

function singleField(question: Question): JsonObject {
  const oneOf =
    "options" in question
      ? question.options.map(({ id, label }) => ({ const: id, title: label }))
      : undefined;
  const properties = { [answerField]: { type: "string", title: "Answer", oneOf } };
  return { type: "object", properties, required: [answerField] };
}

function withExport(question: Question): JsonObject {
  const { $url: _url, ...leftovers } = kept(question);
  return { ...leftovers, _meta: { ...objectOf(leftovers._meta), ...exportQuestion(question) } };
}

export const cancelledPermission = { outcome: { outcome: "cancelled" } };
export const cancelledElicitation = { action: "cancel" };

/** A refusal selects a rejecting option, because agents take `cancelled` as the end of the turn. */
export function toPermissionResponse(question: Question, answer: Answer): JsonObject {
  const options = "options" in question ? question.options : [];
  const rejecting = question.kind === "permission" ? question.options : [];
  const chosen =
    options.find(({ id }) => answer.kind === "option" && id === answer.optionId) ??
    rejecting.find(({ effect }) => effect === "reject_once") ??
    rejecting.find(({ effect }) => effect === "reject_always");
  if (!chosen) return cancelledPermission;
  const { outcome, ...rest } = kept(answer);
  return { ...rest, outcome: { ...objectOf(outcome), outcome: "selected", optionId: chosen.id } };
}

export function toElicitationResponse(
  request: ElicitationRequest,
  answer: Answer,
  warn: Context["warn"],
): JsonObject {
  if (answer.kind === "declined") return { action: "decline", ...kept(answer) };
  if (request.mode === "url")
    return { action: answer.kind === "option" ? answer.optionId : "decline" };
  const asked = importQuestion(request._meta);
  if (answer.kind === "form" && asked?.kind === "form" && !isForm(asked.schema))
    return noteValues(answer.values);
  const content =
    answer.kind === "form"
      ? toFormContent(answer.values, warn)
      : { [answerField]: answer.kind === "text" ? answer.text : answer.optionId };
  return { ...kept(answer), action: "accept", content };
}
