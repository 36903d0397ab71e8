import type { ProtoError } from "@proto/core";
import { objectOf } from "@proto/core/internal";
import type { ErrorReply } from "@proto/models";
import { detailsOf, httpStatusOf } from "@proto/models/internal";
import { protocol } from "./wire.js";

const codes: Record<number, string> = {
  401: "invalid_api_key",
  429: "rate_limit_exceeded",
  413: "request_too_large",
};
const kinds = {
  context: "context_length_exceeded",
  quota: "insufficient_quota",
  overloaded: "server_is_overloaded",
};

export function toError(error: ProtoError): ErrorReply {
  const { kind, param, reply } = detailsOf(error);
  if (reply?.protocol === protocol) {
    if (kind !== "context") return reply;
    // Codex shortens its history only at this code, and compatible servers have codes of their own.
    const error = { ...objectOf(reply.body.error), code: kinds.context };
    return { status: reply.status, body: { ...reply.body, error } };
  }
  const status = httpStatusOf(error);
  const type =
    status >= 500 ? "server_error" : status === 429 ? "rate_limit_error" : "invalid_request_error";
  const missing = status === 404 && param && `${param.replace(/_id$/, "")}_not_found`;
  const code = (kind ? kinds[kind] : missing || codes[status]) ?? null;
  const { message } = error;
  const body = { message, type: kind === "quota" ? code : type, param: param || null, code };
  return { status, body: { error: body } };
}
