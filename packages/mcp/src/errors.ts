import { type ErrorCode, isJsonObject, type JsonObject, ProtoError } from "@proto/core";
import { RpcError, type RpcErrorObject } from "@proto/wire";
import { rpcCodes } from "@proto/wire/internal";
import { at, modern } from "./wire.js";

export const mcpCodes = {
  /** Legacy only. */
  resourceNotFound: -32002,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
} as const;

/** What was thrown while serving, as MCP's error. An MCP backend's own is restored. */
export function toRpcError(thrown: unknown): RpcError {
  if (!(thrown instanceof ProtoError)) return RpcError.from(thrown);
  const original = thrown.native?.mcp;
  if (typeof original?.code !== "number") return RpcError.from(thrown);
  return new RpcError({ ...original, code: original.code, message: thrown.message });
}

function fromRpcError(error: RpcErrorObject): ProtoError {
  const { message, ...rest } = error;
  // These two are about our connection to the backend. A caller would take them to be about its own.
  if (error.code === mcpCodes.headerMismatch || error.code === mcpCodes.unsupportedVersion) {
    return new ProtoError("backend_failed", message);
  }
  // Where there is no header to carry it, as on stdio, another gateway says here how long to wait.
  const wait = at(error.data, "retryAfterMs");
  const retryAfterMs = typeof wait === "number" && wait >= 0 ? wait : undefined;
  return new ProtoError(codeOf(error), message, { native: { mcp: rest }, retryAfterMs });
}

/** What was thrown while calling, as our error. */
export function fromThrown(thrown: unknown): ProtoError {
  return thrown instanceof RpcError ? fromRpcError(thrown.toJSON()) : ProtoError.from(thrown);
}

/** The status of an error outside a session. In one it is 200, since 404 would end the session. */
export function statusOf({ code, cause }: RpcError): number {
  if (cause instanceof ProtoError && cause.code === "rate_limited") return 429;
  if (code === rpcCodes.methodNotFound) return 404;
  return code <= mcpCodes.headerMismatch && code >= mcpCodes.unsupportedVersion ? 400 : 200;
}

export function missingCapability(requiredCapabilities: JsonObject, what: string): ProtoError {
  const mcp = { code: mcpCodes.missingCapability, data: { requiredCapabilities } };
  const message = `The client has not declared that it takes ${what}.`;
  return new ProtoError("unsupported", message, { native: { mcp } });
}

/** A resource that is not there has another code in each revision. */
export function toResourceError(thrown: unknown, uri: string, revision: string): unknown {
  if (!(thrown instanceof ProtoError) || thrown.code !== "not_found") return thrown;
  const code = revision < modern ? mcpCodes.resourceNotFound : rpcCodes.invalidParams;
  const data = thrown.native?.mcp?.data;
  return new RpcError({
    code,
    message: thrown.message,
    data: { ...(isJsonObject(data) && data), uri },
  });
}

/** The failure of a request that the server may have acted on. */
export function afterDispatch(thrown: unknown): unknown {
  return thrown instanceof ProtoError ? thrown.afterDispatch() : thrown;
}

/** The failure of a request that has no effect, such as a handshake or a list, wherever it got to. */
export function withoutEffect(thrown: unknown): unknown {
  return thrown instanceof ProtoError && thrown.dispatched
    ? thrown.with({ dispatched: false })
    : thrown;
}

function codeOf({ code, message, data }: RpcErrorObject): ErrorCode {
  if (code === mcpCodes.resourceNotFound) return "not_found";
  if (code === rpcCodes.methodNotFound || code === mcpCodes.missingCapability) return "unsupported";
  if (code !== rpcCodes.invalidParams) return "backend_failed";
  // An unknown name and bad arguments share a code, so mostly only the words tell them apart.
  const unknown =
    /(unknown|no) (tool|prompt|resource)|(tool|prompt|resource) (\S{1,500} )?not found/i;
  return at(data, "uri") || unknown.test(message) ? "not_found" : "invalid_request";
}
