import {
  type Answer,
  importQuestion,
  type PermissionOption,
  type Question,
  type ToolActivity,
} from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { restoreValues } from "../extension.js";
import { keep, present } from "../native.js";
import {
  answerField,
  type ElicitationRequest,
  type ElicitationResponse,
  optionKinds,
  type PermissionRequest,
  type PermissionResponse,
  urlOptions,
} from "../wire.js";
import { fromToolCall } from "./tool.js";

/** `earlier` is what updates have said of the tool call: a request may give no more than its id. */
export function fromPermissionRequest(
  request: PermissionRequest,
  earlier?: ToolActivity,
): Question {
  const { sessionId: _sessionId, toolCall, options: offered, ...rest } = request;
  const options = offered.map(fromOption);
  const imported = importQuestion(rest._meta);
  if (imported?.kind === "choice") {
    return { ...imported, options: options.map(({ id, label }) => ({ id, label })) };
  }
  const action = mergeActivity(earlier, fromToolCall(toolCall));
  const text = imported?.text ?? action.title ?? `Allow the tool call ${action.id}?`;
  return { kind: "permission", text, options, action, ...keep(rest) };
}

/** A tool call with a later update applied. */
export function mergeActivity(
  earlier: ToolActivity | undefined,
  later: ToolActivity,
): ToolActivity {
  if (!earlier) return later;
  return {
    id: later.id,
    title: later.title ?? earlier.title,
    kind: later.kind ?? earlier.kind,
    status: later.status ?? earlier.status,
    input: later.input ?? earlier.input,
    output: later.output ?? earlier.output,
    ...keep({ ...earlier.native?.acp, ...later.native?.acp }),
  };
}

function fromOption(option: PermissionRequest["options"][number]): PermissionOption {
  const { optionId: id, name: label, kind, ...rest } = option;
  const effect = optionKinds.find((known) => known === kind);
  // A kind that we do not know may allow anything, so it must never be picked as a refusal.
  return effect
    ? { id, label, effect, ...keep(rest) }
    : { id, label, effect: "allow_once", ...keep({ ...rest, kind }) };
}

export function fromElicitationRequest(request: ElicitationRequest): Question {
  if (request.mode === "url") {
    const { sessionId: _sessionId, ...whole } = request;
    const text = `${request.message}\n${request.url}`;
    return { kind: "choice", text, options: urlOptions, ...keep({ $url: whole }) };
  }
  const { sessionId: _sessionId, mode: _mode, message, requestedSchema, ...rest } = request;
  const imported = importQuestion(rest._meta);
  // An answer to anything but a form has to go in this field.
  if (imported && (imported.kind === "form" || answerField in objectOf(requestedSchema.properties)))
    return { ...imported, ...keep(rest) };
  return { kind: "form", text: message, schema: requestedSchema, ...keep(rest) };
}

/** Anything but a selection is a refusal. */
export function fromPermissionResponse(response: PermissionResponse): Answer {
  const { outcome: chosen, ...rest } = response;
  const { outcome, optionId, ...inner } = chosen;
  if (outcome !== "selected" || optionId === undefined) return { kind: "declined" };
  return { kind: "option", optionId, ...keep({ ...rest, outcome: present(inner) }) };
}

export function fromElicitationResponse(question: Question, response: ElicitationResponse): Answer {
  const { action, content = {}, ...rest } = response;
  if (action !== "accept") return { kind: "declined", ...keep({ ...rest, action }) };
  if (question.kind === "form") {
    const values = restoreValues(response);
    return values ? { kind: "form", values } : { kind: "form", values: content, ...keep(rest) };
  }
  const value = content[answerField];
  if (typeof value !== "string") return { kind: "declined" };
  return question.kind === "text"
    ? { kind: "text", text: value, ...keep(rest) }
    : { kind: "option", optionId: value, ...keep(rest) };
}
