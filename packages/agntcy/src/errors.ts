// A run's result and its error, to and from parts and endings.
import {
  describeEnding,
  type Ending,
  isJsonObject,
  type Json,
  type JsonObject,
  type Part,
  textOf,
} from "@proto/core";
import { httpStatus } from "@proto/wire";
import { ignore, isSame } from "./creation.js";
import { fromContent, messagesIn, roleOf, toContent, type Warn } from "./from-wire.js";
import { keys, present, type RunStatus } from "./wire.js";

export type Result = { values?: Json; messages?: JsonObject[] | null };

/** Where an agent's own schema is likely to have its reply, the likeliest first. */
const replyFields = ["text", "output", "answer", "response", "reply", "result", "message"];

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

/** The reply in any agent's result, and as data whatever else its values hold. */
export function fromResult({ values, messages }: Result, field?: string): Part[] {
  if (!isJsonObject(values)) {
    const said = fromReply(messages ?? []);
    if (values == null || values === textOf(said)) return said;
    return [
      ...said,
      typeof values === "string" ? { type: "text", text: values } : { type: "data", data: values },
    ];
  }
  const { messages: inner, ...others } = values;
  const history = messagesIn(inner);
  const rest = history ? others : values;
  const said = field ? [] : fromReply(messages?.length ? messages : (history ?? []));
  const names = Object.keys(present(rest) ?? {});
  const candidates = field ? [field] : names.length === 1 ? names : replyFields;
  const name = candidates.find((one) => typeof rest[one] === "string");
  const parts =
    said.length > 0 || name === undefined || rest[name] === "" ? said : fromContent(rest[name]);
  const repeated = toResult(parts, ignore).values;
  const isRepeat = (one: string) => rest[one] === repeated.text || isSame(rest[one], repeated[one]);
  return names.every(isRepeat) ? parts : [...parts, { type: "data", data: rest }];
}

/** An agent with a thread may give all its history. The reply is what it said after the user last spoke. */
function fromReply(messages: JsonObject[]): Part[] {
  const start = messages.findLastIndex((message) => /^(user|human)$/.test(roleOf(message))) + 1;
  return messages
    .slice(start)
    .filter((message) => !/^(tool|system)$/.test(roleOf(message)) && message.content !== "")
    .flatMap(({ content }) => fromContent(content));
}

export function endingStatus({ outcome, error }: Ending): RunStatus {
  if (outcome === "completed") return "success";
  return error?.code === "timeout" ? "timeout" : "error";
}

/** Its `errcode` is the HTTP status that the failure would have. */
export function toError(runId: string, ending: Ending): JsonObject {
  const { outcome, error, message } = ending;
  const code = outcome === "cancelled" ? "cancelled" : (error?.code ?? "backend_failed");
  return {
    errcode: httpStatus(code),
    ...error?.native?.agntcy,
    type: "error",
    run_id: runId,
    description: (!error && textOf(message?.parts ?? [])) || describeEnding(ending),
    [keys.outcome]: outcome === "failed" ? undefined : outcome,
  };
}

export function fromError(output: JsonObject, status: Json | undefined): Ending {
  const { type: _type, run_id: _id, status: _status, description, ...fields } = output;
  const { [keys.outcome]: outcome, [keys.warnings]: _warnings, errcode, ...rest } = fields;
  if (outcome === "cancelled") return { type: "end", outcome };
  return {
    type: "end",
    outcome: outcome === "rejected" ? outcome : "failed",
    error: {
      code: status === "timeout" ? "timeout" : "backend_failed",
      message: `${description}`,
      native: { agntcy: { ...rest, ...(Number.isInteger(errcode) && { errcode }) } },
    },
  };
}
