import { type ErrorCode, type Fault, type JsonObject, ProtoError } from "@proto/core";
import { httpStatus } from "@proto/wire";

export interface ModelErrorDetails {
  /** What callers act on, and each API has its own words for. */
  kind?: "context" | "quota" | "overloaded";
  /** The field of the request that is at fault. */
  param?: string;
  /** The backend's own code for it. */
  code?: string;
  /** Default: if it is `unavailable`, or `rate_limited` for any reason but the quota. */
  isRetryable?: boolean;
  /** The backend has read the request and said what it does not take, so another might be taken. */
  isRefusal?: boolean;
  /** What the backend answered. A caller of the same protocol gets that. */
  reply?: { protocol: string; status: number; body: JsonObject };
}

export type ModelErrorOptions = ModelErrorDetails & {
  retryAfterMs?: number;
  fault?: Fault;
  source?: ProtoError["source"];
};

/** A failure in the terms that the model APIs have in common. */
export class ModelError extends ProtoError {
  readonly details: ModelErrorDetails;

  constructor(
    code: ErrorCode,
    message: string,
    { retryAfterMs, fault, source, ...details }: ModelErrorOptions = {},
  ) {
    super(code, message, { retryAfterMs, fault, source });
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
  if (error.isSpent) return false;
  const { kind, isRetryable } = detailsOf(error);
  const isTemporary = ["unavailable", "rate_limited", "shutdown"].includes(error.code);
  return isRetryable ?? (isTemporary && !error.dispatched && kind !== "quota");
}
