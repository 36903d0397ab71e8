import { type ErrorCode, isJsonObject, type JsonObject, ProtoError } from "@proto/core";
import { RpcError } from "@proto/wire";
import { rpcCodes } from "@proto/wire/internal";

const callFailed = -32000;

// Not `unsupported` as -32601: a caller takes that to mean that nothing ran, and tries another method.
const codes = {
  malformed: rpcCodes.parseError,
  invalid_request: rpcCodes.invalidParams,
  too_large: rpcCodes.invalidRequest,
  invalid_config: callFailed,
  unauthenticated: callFailed,
  forbidden: callFailed,
  not_found: callFailed,
  conflict: callFailed,
  unsupported: callFailed,
  rate_limited: callFailed,
  timeout: callFailed,
  cancelled: callFailed,
  shutdown: callFailed,
  unavailable: callFailed,
  backend_failed: callFailed,
  internal: callFailed,
} satisfies Record<ErrorCode, number>;

export const isErrorCode = (code: unknown): code is ErrorCode =>
  typeof code === "string" && Object.hasOwn(codes, code);

/** `data.code` holds our own code, which JSON-RPC's few numbers cannot. */
export function toRpcError(thrown: unknown, data?: JsonObject): RpcError {
  if (thrown instanceof RpcError) return thrown;
  const { code, message, dispatched, retryAfterMs } = ProtoError.from(thrown);
  return new RpcError({
    code: codes[code],
    message,
    data: { ...data, code, dispatched, retryAfterMs },
  });
}

/** A call's failure. Unless the peer says otherwise, it may have acted before it failed. */
export function fromRpcError(thrown: RpcError | ProtoError): ProtoError {
  if (!(thrown instanceof RpcError)) return thrown.afterDispatch();
  const data = isJsonObject(thrown.data) ? thrown.data : {};
  const given = isErrorCode(data.code) ? data.code : standardCodes[thrown.code];
  // The peer's shutdown is not ours.
  const code = given === "shutdown" ? "unavailable" : (given ?? "backend_failed");
  const dispatched = data.dispatched !== false && !isUnknownMethod(thrown);
  const retryAfterMs = typeof data.retryAfterMs === "number" ? data.retryAfterMs : undefined;
  return new ProtoError(code, thrown.message, { cause: thrown, dispatched, retryAfterMs });
}

const standardCodes: Record<number, ErrorCode> = {
  [rpcCodes.methodNotFound]: "unsupported",
  [rpcCodes.invalidParams]: "invalid_request",
};

/** A notification that a peer does not know, or will not pass on, must fail no request. */
export function mayBeAboutRequest(error: RpcError): boolean {
  const { code } = fromRpcError(error);
  return code !== "unsupported" && code !== "conflict";
}

export function isUnknownMethod(thrown: unknown): boolean {
  const error = thrown instanceof ProtoError ? thrown.cause : thrown;
  return error instanceof RpcError && error.code === rpcCodes.methodNotFound;
}
