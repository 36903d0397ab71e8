import { describeEnding, type Ending, type ErrorCode, type Native, ProtoError } from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { RpcError } from "@proto/wire";
import { rpcCodes } from "@proto/wire/internal";
import { keep, kept } from "./native.js";

export const acpCodes = {
  loginNeeded: -32000,
  notFound: -32002,
  unsupportedVersion: -32022,
  cancelled: -32800,
} as const;

const toCode = {
  malformed: rpcCodes.parseError,
  invalid_request: rpcCodes.invalidParams,
  invalid_config: rpcCodes.internalError,
  too_large: rpcCodes.invalidRequest,
  unauthenticated: acpCodes.loginNeeded,
  forbidden: rpcCodes.invalidRequest,
  not_found: acpCodes.notFound,
  conflict: rpcCodes.invalidRequest,
  unsupported: rpcCodes.methodNotFound,
  rate_limited: rpcCodes.internalError,
  timeout: rpcCodes.internalError,
  cancelled: acpCodes.cancelled,
  shutdown: acpCodes.cancelled,
  unavailable: rpcCodes.internalError,
  backend_failed: rpcCodes.internalError,
  internal: rpcCodes.internalError,
} satisfies Record<ErrorCode, number>;

const fromCode = new Map<number, ErrorCode>([
  [rpcCodes.invalidParams, "invalid_request"],
  [rpcCodes.methodNotFound, "unsupported"],
  [acpCodes.loginNeeded, "unauthenticated"],
  [acpCodes.notFound, "not_found"],
  [acpCodes.cancelled, "cancelled"],
]);

/** Why a request is refused, as ACP says it. */
export function toRpcError(thrown: unknown): RpcError {
  if (thrown instanceof RpcError) return thrown;
  const cause = ProtoError.from(thrown);
  const { message, data } = RpcError.from(cause);
  return original(cause) ?? new RpcError({ code: toCode[cause.code], message, data }, { cause });
}

/** The error of ACP's that a failure was made from. */
function original(failure: { native?: Native } = {}): RpcError | undefined {
  const { code, message, data } = kept(failure);
  const isError = typeof code === "number" && typeof message === "string";
  return isError ? new RpcError({ code, message, data }) : undefined;
}

export function needsLogin(thrown: unknown): boolean {
  return thrown instanceof RpcError && thrown.code === acpCodes.loginNeeded;
}

/**
 * A failed turn. An ACP backend's own error is restored. Any other is an internal error, since
 * ACP's other codes would blame the prompt or the session.
 */
export function toTurnError(ending: Ending): RpcError {
  return (
    original(ending.error) ??
    new RpcError({ code: rpcCodes.internalError, message: describeEnding(ending) })
  );
}

/** What a request to the peer failed with. */
export function fromRpcError(thrown: unknown): ProtoError {
  if (!(thrown instanceof RpcError)) return ProtoError.from(thrown);
  // The official SDK says only "Internal error", and puts what was thrown here.
  const { details, retryAfterMs } = objectOf(thrown.data);
  const message = typeof details === "string" ? `${thrown.message}: ${details}` : thrown.message;
  return new ProtoError(fromCode.get(thrown.code) ?? "backend_failed", message, {
    cause: thrown,
    retryAfterMs: typeof retryAfterMs === "number" && retryAfterMs >= 0 ? retryAfterMs : undefined,
    ...keep(thrown.toJSON()),
  });
}
