import { type ErrorCode, isTransient, type Json, type Native, ProtoError } from "@proto/core";
import { httpStatus, RpcError, type RpcErrorObject, rpcCodes } from "@proto/wire";
import { kept, objectsIn } from "./native.js";

// An A2A error is held as JSON-RPC writes it. REST and gRPC write it as a `google.rpc.Status`.

/** A2A's own errors by their `reason`, which every binding carries. */
export const a2aCodes = {
  TASK_NOT_FOUND: -32001,
  TASK_NOT_CANCELABLE: -32002,
  PUSH_NOTIFICATION_NOT_SUPPORTED: -32003,
  UNSUPPORTED_OPERATION: -32004,
  CONTENT_TYPE_NOT_SUPPORTED: -32005,
  INVALID_AGENT_RESPONSE: -32006,
  EXTENDED_AGENT_CARD_NOT_CONFIGURED: -32007,
  EXTENSION_SUPPORT_REQUIRED: -32008,
  VERSION_NOT_SUPPORTED: -32009,
} as const;

export type Reason = keyof typeof a2aCodes;

/** An error on REST or gRPC. `status` is the name of a gRPC status code. */
export type Status = { status: string; message: string; details?: Json };

/** What an error means to our caller. Any other is a fault between us and the backend. */
const neutralCodes = new Map<number, ErrorCode>([
  [rpcCodes.invalidParams, "invalid_request"],
  [a2aCodes.CONTENT_TYPE_NOT_SUPPORTED, "invalid_request"],
  [a2aCodes.EXTENSION_SUPPORT_REQUIRED, "invalid_request"],
  [a2aCodes.TASK_NOT_CANCELABLE, "conflict"],
  [a2aCodes.UNSUPPORTED_OPERATION, "unsupported"],
  [a2aCodes.PUSH_NOTIFICATION_NOT_SUPPORTED, "unsupported"],
  [a2aCodes.EXTENDED_AGENT_CARD_NOT_CONFIGURED, "unsupported"],
  [a2aCodes.VERSION_NOT_SUPPORTED, "unsupported"],
  // A run asks only for tasks that the backend gave it, so one has been lost, as by a restart.
  [a2aCodes.TASK_NOT_FOUND, "unavailable"],
]);

const reasons: Partial<Record<ErrorCode, Reason>> = {
  not_found: "TASK_NOT_FOUND",
  conflict: "UNSUPPORTED_OPERATION",
  unsupported: "UNSUPPORTED_OPERATION",
  backend_failed: "INVALID_AGENT_RESPONSE",
};

/** Failures of the hop, for which A2A has no error of its own. */
const hopStatuses: Partial<Record<ErrorCode, string>> = {
  unauthenticated: "UNAUTHENTICATED",
  forbidden: "PERMISSION_DENIED",
  too_large: "RESOURCE_EXHAUSTED",
  rate_limited: "RESOURCE_EXHAUSTED",
  timeout: "DEADLINE_EXCEEDED",
  cancelled: "CANCELLED",
  shutdown: "UNAVAILABLE",
  unavailable: "UNAVAILABLE",
};

/** A refusal for which A2A has a more exact reason than the neutral code gives. */
export function refusal(code: ErrorCode, reason: Reason, message: string): ProtoError {
  return new ProtoError(code, message, { native: { a2a: { error: errorFor(reason, message) } } });
}

/** What finding an agent threw. One that is not found must not read as a task that is not. */
export function ofAgent(thrown: unknown): unknown {
  const { code, message } = ProtoError.from(thrown);
  if (code !== "not_found") return thrown;
  const error = { code: rpcCodes.methodNotFound, message };
  return new ProtoError(code, message, { native: { a2a: { error } } });
}

/** What an operation threw, as the JSON-RPC binding sends it. */
export function toRpcError(thrown: unknown): RpcErrorObject {
  if (thrown instanceof RpcError) return thrown.toJSON();
  const error = ProtoError.from(thrown);
  const reason = reasons[error.code];
  return (
    wireErrorOf(error) ?? (reason ? errorFor(reason, error.message) : RpcError.from(error).toJSON())
  );
}

export function fromRpcError(error: RpcErrorObject, backend: string): ProtoError {
  const message = `"${backend}" answered with error ${error.code}: ${error.message}`;
  const code = neutralCodes.get(error.code) ?? "backend_failed";
  return new ProtoError(code, message, { native: { a2a: { error } } });
}

/** What an operation threw, as REST and gRPC send it. `code` is the HTTP status. */
export function toStatus(thrown: unknown): Status & { code: number } {
  const error = ProtoError.from(thrown);
  const hop = wireErrorOf(error) ? undefined : hopStatuses[error.code];
  if (hop) return { code: httpStatus(error.code), status: hop, message: error.message };
  const { code, message, data } = toRpcError(thrown);
  // A backend of 0.3 gives no reason, and one of any version may give data that is no detail.
  const given = objectsIn(data).filter((detail) => typeof detail["@type"] === "string");
  const reason = Object.entries(a2aCodes).find(([, one]) => one === code)?.[0];
  const details = reason && !given.some((one) => one.reason) ? [infoOf(reason), ...given] : given;
  const [http, status] = statusOf(code);
  return { code: http, status, message, details };
}

function statusOf(code: number): [http: number, name: string] {
  switch (code) {
    case a2aCodes.TASK_NOT_FOUND:
    case rpcCodes.methodNotFound:
      return [404, "NOT_FOUND"];
    case a2aCodes.CONTENT_TYPE_NOT_SUPPORTED:
    case rpcCodes.parseError:
    case rpcCodes.invalidRequest:
    case rpcCodes.invalidParams:
      return [400, "INVALID_ARGUMENT"];
    case a2aCodes.TASK_NOT_CANCELABLE:
    case a2aCodes.PUSH_NOTIFICATION_NOT_SUPPORTED:
    case a2aCodes.UNSUPPORTED_OPERATION:
    case a2aCodes.EXTENDED_AGENT_CARD_NOT_CONFIGURED:
    case a2aCodes.EXTENSION_SUPPORT_REQUIRED:
    case a2aCodes.VERSION_NOT_SUPPORTED:
      return [400, "FAILED_PRECONDITION"];
    default:
      return [500, "INTERNAL"];
  }
}

/** For an error that gives no reason. */
const codesByStatus = new Map<string, number>([
  ["NOT_FOUND", a2aCodes.TASK_NOT_FOUND],
  ["INVALID_ARGUMENT", rpcCodes.invalidParams],
  ["FAILED_PRECONDITION", a2aCodes.UNSUPPORTED_OPERATION],
  ["UNIMPLEMENTED", a2aCodes.UNSUPPORTED_OPERATION],
]);

/** The reason decides, since the statuses changed between 1.0.0 and 1.0.1. */
export function fromStatus({ status, message, details }: Status, backend: string): ProtoError {
  const given = objectsIn(details).map(({ reason }) => reason);
  const code =
    Object.entries(a2aCodes).find(([reason]) => given.includes(reason))?.[1] ??
    codesByStatus.get(status) ??
    rpcCodes.internalError;
  return fromRpcError({ code, message, data: details }, backend);
}

/** The A2A error that a failure stands for, if it does. */
export function wireErrorOf(failure: { native?: Native } | undefined): RpcErrorObject | undefined {
  return kept(failure).error as RpcErrorObject | undefined;
}

export function isTaskLost(thrown: unknown): boolean {
  return wireErrorOf(ProtoError.from(thrown))?.code === a2aCodes.TASK_NOT_FOUND;
}

/** Whether the task may be going on, although this call for it failed. */
export function isInterruption(thrown: unknown): boolean {
  return wireErrorOf(ProtoError.from(thrown)) ? !isTaskLost(thrown) : isTransient(thrown);
}

/** To a run, a task that is not found has been lost. To whoever named it, it is just not there. */
export function throwAsNotFound(thrown: unknown): never {
  throw isTaskLost(thrown) ? ProtoError.from(thrown).with({ code: "not_found" }) : thrown;
}

/** A2A has no error for a server that is stopping, or whose store is away, but the internal one. */
export function throwAsOutage(thrown: unknown): never {
  const error = ProtoError.from(thrown);
  const isInternal = wireErrorOf(error)?.code === rpcCodes.internalError;
  throw isInternal ? error.with({ code: "unavailable" }) : thrown;
}

function errorFor(reason: Reason, message: string): RpcErrorObject {
  return { code: a2aCodes[reason], message, data: [infoOf(reason)] };
}

function infoOf(reason: string) {
  const type = "type.googleapis.com/google.rpc.ErrorInfo";
  return { "@type": type, reason, domain: "a2a-protocol.org" };
}
