import { type ErrorCode, type Json, type Native, ProtoError } from "@proto/core";
import { looksLikeOutage, objectsOf } from "@proto/core/internal";
import { httpStatus, RpcError, type RpcErrorObject } from "@proto/wire";
import { rpcCodes } from "@proto/wire/internal";
import { kept } from "./native.js";

// An A2A error is held as JSON-RPC writes it. REST and gRPC write it as a `google.rpc.Status`.

/**
 * A2A's own errors by their `reason`, which every binding carries: the code on JSON-RPC, the status
 * on REST and gRPC, and what it means to our caller.
 */
const a2aErrors = {
  // A run asks only for tasks that the backend gave it, so one has been lost, as by a restart.
  TASK_NOT_FOUND: [-32001, "NOT_FOUND", "unavailable"],
  TASK_NOT_CANCELABLE: [-32002, "FAILED_PRECONDITION", "conflict"],
  PUSH_NOTIFICATION_NOT_SUPPORTED: [-32003, "FAILED_PRECONDITION", "unsupported"],
  UNSUPPORTED_OPERATION: [-32004, "FAILED_PRECONDITION", "unsupported"],
  CONTENT_TYPE_NOT_SUPPORTED: [-32005, "INVALID_ARGUMENT", "invalid_request"],
  INVALID_AGENT_RESPONSE: [-32006, "INTERNAL", "backend_failed"],
  EXTENDED_AGENT_CARD_NOT_CONFIGURED: [-32007, "FAILED_PRECONDITION", "unsupported"],
  EXTENSION_SUPPORT_REQUIRED: [-32008, "FAILED_PRECONDITION", "invalid_request"],
  VERSION_NOT_SUPPORTED: [-32009, "FAILED_PRECONDITION", "unsupported"],
} satisfies Record<string, Entry>;

type Entry = [code: number, status: keyof typeof httpStatuses, meaning: ErrorCode];
type Reason = keyof typeof a2aErrors;

/** Those of JSON-RPC itself, which have no reason. */
const rpcErrors: Entry[] = [
  [rpcCodes.parseError, "INVALID_ARGUMENT", "backend_failed"],
  [rpcCodes.invalidRequest, "INVALID_ARGUMENT", "backend_failed"],
  [rpcCodes.methodNotFound, "NOT_FOUND", "backend_failed"],
  [rpcCodes.invalidParams, "INVALID_ARGUMENT", "invalid_request"],
];

const httpStatuses = {
  NOT_FOUND: 404,
  INVALID_ARGUMENT: 400,
  FAILED_PRECONDITION: 400,
  INTERNAL: 500,
};

function entryOf(code: number): Entry {
  const known = [...Object.values(a2aErrors), ...rpcErrors].find(([one]) => one === code);
  return known ?? [code, "INTERNAL", "backend_failed"];
}

const codeOf = (reason: Reason) => a2aErrors[reason][0];

/** An error on REST or gRPC. `status` is the name of a gRPC status code. */
type Status = { status: string; message: string; details?: Json };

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
  const [, , meaning] = entryOf(error.code);
  return new ProtoError(meaning, message, { native: { a2a: { error } } });
}

/** What an operation threw, as REST and gRPC send it. `code` is the HTTP status. */
export function toStatus(thrown: unknown): Status & { code: number } {
  const error = ProtoError.from(thrown);
  const hop = wireErrorOf(error) ? undefined : hopStatuses[error.code];
  if (hop) return { code: httpStatus(error.code), status: hop, message: error.message };
  const { code, message, data } = toRpcError(thrown);
  // A backend of 0.3 gives no reason, and one of any version may give data that is no detail.
  const given = objectsOf(data).filter((detail) => typeof detail["@type"] === "string");
  const reason = Object.entries(a2aErrors).find(([, [one]]) => one === code)?.[0];
  const details = reason && !given.some((one) => one.reason) ? [infoOf(reason), ...given] : given;
  const [, status] = entryOf(code);
  return { code: httpStatuses[status], status, message, details };
}

/** For an error that gives no reason. */
const codesByStatus = new Map<string, number>([
  ["NOT_FOUND", codeOf("TASK_NOT_FOUND")],
  ["INVALID_ARGUMENT", rpcCodes.invalidParams],
  ["FAILED_PRECONDITION", codeOf("UNSUPPORTED_OPERATION")],
  ["UNIMPLEMENTED", codeOf("UNSUPPORTED_OPERATION")],
]);

/** The reason decides, since the statuses changed between 1.0.0 and 1.0.1. */
export function fromStatus({ status, message, details }: Status, backend: string): ProtoError {
  const given = objectsOf(details).map(({ reason }) => reason);
  const code =
    Object.entries(a2aErrors).find(([reason]) => given.includes(reason))?.[1][0] ??
    codesByStatus.get(status) ??
    rpcCodes.internalError;
  return fromRpcError({ code, message, data: details }, backend);
}

/** The A2A error that a failure stands for, if it does. */
export function wireErrorOf(failure: { native?: Native } | undefined): RpcErrorObject | undefined {
  return kept(failure).error as RpcErrorObject | undefined;
}

export function isTaskLost(thrown: unknown): boolean {
  return wireErrorOf(ProtoError.from(thrown))?.code === codeOf("TASK_NOT_FOUND");
}

/** Whether the task may be going on, although this call for it failed. */
export function isInterruption(thrown: unknown): boolean {
  return wireErrorOf(ProtoError.from(thrown)) ? !isTaskLost(thrown) : looksLikeOutage(thrown);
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
  return { code: codeOf(reason), message, data: [infoOf(reason)] };
}

function infoOf(reason: string) {
  const type = "type.googleapis.com/google.rpc.ErrorInfo";
  return { "@type": type, reason, domain: "a2a-protocol.org" };
}
