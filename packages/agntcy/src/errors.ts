// Failures in both directions: the error of a run, and the refusal of a request.
import {
  describeEnding,
  type Ending,
  type ErrorCode,
  type HttpResponse,
  type Json,
  type JsonObject,
  type Limits,
  type ProtoError,
  parseJson,
  stringifyJson,
  textOf,
} from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { type HttpReply, httpStatus, jsonResponse, replyError } from "@proto/wire";
import { retryAfter } from "@proto/wire/internal";
import { keys, type RunStatus } from "./wire.js";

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

/** The body is a bare string, and 422 is the protocol's one status for what cannot be done as asked. */
export function toRefusal(error: ProtoError): HttpResponse {
  const { code, message } = error;
  const isUnfit = code === "malformed" || code === "invalid_request" || code === "unsupported";
  return jsonResponse(isUnfit ? 422 : httpStatus(code), stringifyJson(message), retryAfter(error));
}

const refusalCodes: Record<number, ErrorCode | undefined> = {
  404: "not_found",
  409: "conflict",
  413: "too_large",
  422: "invalid_request",
};

export async function fromRefusal(
  reply: HttpReply,
  name: string,
  limits: Limits,
): Promise<ProtoError> {
  const code = refusalCodes[reply.status];
  return replyError(reply, name, code && { code, reason: reasonIn(await reply.text(), limits) });
}

/** The protocol's error is a bare string. Servers built on FastAPI give a `detail`. */
function reasonIn(text: string, limits: Limits): string | undefined {
  try {
    const body = parseJson(text, limits);
    const reason = objectOf(body).detail ?? body;
    return typeof reason === "string" ? reason : stringifyJson(reason);
  } catch {
    return undefined;
  }
}
