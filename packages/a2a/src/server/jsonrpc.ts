import {
  type ErrorCode,
  type HttpRequest,
  type HttpResponse,
  type Json,
  ProtoError,
} from "@proto/core";
import {
  decodeRpc,
  encodeRpc,
  httpStatus,
  jsonResponse,
  RpcError,
  type RpcId,
  sseResponse,
} from "@proto/wire";
import { retryAfter, rpcCodes } from "@proto/wire/internal";
import { current, methodNamed } from "../dialects/dialect.js";
import { legacyJson } from "../dialects/legacy-json.js";
import { toRpcError } from "../errors.js";
import { askedVersion, replyHeaders } from "./call.js";
import { checkVersion, handlers, isStream, toSseEvents } from "./dispatch.js";
import type { ServerCall } from "./state.js";

/** Failures that clients and proxies act on by their HTTP status. The others go out under 200. */
const httpFailures: ErrorCode[] = ["forbidden", "rate_limited", "shutdown", "unavailable"];

/** The JSON-RPC binding. Throws only for a request that is refused before its body is read. */
export async function serveJsonRpc(
  request: HttpRequest,
  call: Omit<ServerCall, "version">,
): Promise<HttpResponse> {
  const { limits } = call.server.serving;
  const body = await request.text(limits.messageBytes);
  let id: RpcId | null = null;
  try {
    const rpc = decodeRpc(body, limits);
    if ("id" in rpc) id = rpc.id;
    if (rpc.kind === "invalid") throw rpc.error;
    if (rpc.kind !== "request") {
      const message = 'An A2A request needs a "method" and an "id".';
      throw new RpcError({ code: rpcCodes.invalidRequest, message });
    }
    const dialect = rpc.method.includes("/") ? legacyJson : current;
    const method = methodNamed(dialect, rpc.method);
    const operation = method && dialect.operations[method];
    if (!operation) throw RpcError.methodNotFound(rpc.method);
    const { version } = dialect;
    checkVersion(askedVersion(request), version, `the method ${rpc.method}`);
    const params = operation.params.read(rpc.params ?? {});
    const result = await handlers[method]({ ...call, version }, params);
    const encode = (value: Json) =>
      encodeRpc({ kind: "result", id: rpc.id, result: operation.result.write(value) ?? null });
    const headers = replyHeaders(call, version);
    if (!isStream(result)) return jsonResponse(200, encode(result), headers);
    const events = toSseEvents(result, encode, (error) => encodeError(rpc.id, error));
    return sseResponse(events, headers);
  } catch (error) {
    const isHttp = error instanceof ProtoError && httpFailures.includes(error.code);
    const status = isHttp ? httpStatus(error.code) : 200;
    return jsonResponse(status, encodeError(id, error), retryAfter(error));
  }
}

export function refuseJsonRpc(error: ProtoError): HttpResponse {
  const status = httpStatus(error.code);
  const code = status < 500 ? rpcCodes.invalidRequest : rpcCodes.internalError;
  const body = encodeError(null, new RpcError({ code, message: error.message }));
  return jsonResponse(status, body, retryAfter(error));
}

function encodeError(id: RpcId | null, thrown: unknown): string {
  return encodeRpc({ kind: "error", id, error: toRpcError(thrown) });
}
