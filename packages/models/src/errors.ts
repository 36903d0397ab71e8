import { type ErrorCode, isJsonObject, type JsonObject, ProtoError } from "@proto/core";
import { httpStatus, statusError } from "@proto/wire";

export interface ModelErrorDetails {
  /** What callers act on, and each API has its own words for. */
  kind?: "context" | "quota" | "overloaded";
  /** The field of the request that is at fault. */
  param?: string;
  /** Default: if it is `unavailable`, or `rate_limited` for any reason but the quota. */
  isRetryable?: boolean;
  /** What the backend answered. A caller of the same protocol gets that. */
  reply?: { protocol: string; status: number; body: JsonObject };
}

export type ModelErrorOptions = ModelErrorDetails & { retryAfterMs?: number };

/** A failure in the terms that the model APIs have in common. */
export class ModelError extends ProtoError {
  readonly details: ModelErrorDetails;

  constructor(
    code: ErrorCode,
    message: string,
    { retryAfterMs, ...details }: ModelErrorOptions = {},
  ) {
    super(code, message, { retryAfterMs });
    this.details = details;
  }
}

/** Reads the field, since `instanceof` would miss an error from a second installed copy of this package. */
export function detailsOf(error: ProtoError): ModelErrorDetails {
  return (error as Partial<ModelError>).details ?? {};
}

/** The status for a caller. These APIs have no 501, and their SDKs would try one again. */
export function httpStatusOf({ code }: ProtoError): number {
  return code === "unsupported" ? 400 : httpStatus(code);
}

export function isRetryable(error: ProtoError): boolean {
  const { kind, isRetryable } = detailsOf(error);
  const isTemporary = ["unavailable", "rate_limited", "shutdown"].includes(error.code);
  return isRetryable ?? (isTemporary && !error.dispatched && kind !== "quota");
}

/** The status that an error inside a stream would have had, by its type or code. */
const statuses: [RegExp, number][] = [
  [/overloaded_error/, 529],
  [/overloaded|slow_down/, 503],
  [/rate_limit|quota/, 429],
  [/billing/, 402],
  [/authentication|invalid_api_key/, 401],
  [/permission/, 403],
  [/not_found/, 404],
  [/too_large/, 413],
  [/invalid|context/, 400],
];

const overflow =
  /context_length_exceeded|prompt is too long|maximum context length|exceeds? (the |its )?(\w+ )?context (size|window|limit)/i;

/**
 * What a backend's error means to our caller. Without a `status`, it came inside a reply that had
 * begun well. A 401 is our misconfiguration, and its text may quote the key.
 */
export function backendError(
  { name, protocol }: { name: string; protocol: string },
  body: JsonObject,
  { status: given, retryAfterMs, isRetryable }: { status?: number } & ModelErrorOptions = {},
): ProtoError {
  const error = isJsonObject(body.error) ? body.error : body;
  const said = [error.message, body.error, body.detail].find((one) => typeof one === "string");
  const words = `${error.type} ${error.code}`;
  const numbered = Number(error.code) >= 400 && Number(error.code) < 600 && Number(error.code);
  const status = given ?? (numbered || statuses.find(([form]) => form.test(words))?.[1]) ?? 500;
  const usual = statusError(status, name);
  if (status === 401 || status === 403) return usual;

  const message = said ?? usual.message;
  const param = typeof error.param === "string" ? error.param : undefined;
  const isWhole = isJsonObject(body.error) && typeof body.error.message === "string";
  const reply = isWhole ? { protocol, status, body } : undefined;
  const failure = (code: ErrorCode, kind?: ModelErrorDetails["kind"]) =>
    new ModelError(code, message, { kind, param, isRetryable, reply, retryAfterMs });
  if (status === 402 || /insufficient_quota/.test(words)) return failure("rate_limited", "quota");
  if (status === 429) return failure("rate_limited");
  if (overflow.test(`${words} ${message}`)) return failure("invalid_request", "context");
  if (status === 529 || status === 503) return failure("unavailable", "overloaded");
  // A call to a model has no effect, so whatever went wrong on its side may be tried again.
  if (status >= 500 || status === 408 || status === 409) return failure("unavailable");
  if (status === 404) return failure("not_found");
  if (status === 413) return failure("too_large");
  return failure(status >= 400 ? "invalid_request" : "backend_failed");
}
