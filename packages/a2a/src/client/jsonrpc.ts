import { type Json, ProtoError } from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { decodeRpc, encodeRpc, type HttpReply, replyError } from "@proto/wire";
import { current } from "../dialects/dialect.js";
import { legacyJson } from "../dialects/legacy-json.js";
import { fromRpcError } from "../errors.js";
import type { Version } from "../wire.js";
import { type Endpoint, httpTransport } from "./endpoint.js";
import type { Http, Request, Transport } from "./remote.js";

/** The JSON-RPC binding. */
export function jsonRpcTransport(http: Http, endpoint: Endpoint, version: Version): Transport {
  const { name, limits } = http;
  let lastId = 0;

  const post = ({ operation, params, headers, forwarded, signal }: Request, isStream: boolean) =>
    endpoint.send({
      method: "POST",
      headers: {
        ...headers,
        accept: isStream ? "text/event-stream" : "application/json",
        "content-type": "application/json",
      },
      body: encodeRpc({
        kind: "request",
        id: ++lastId,
        method: operation.name,
        params: objectOf(operation.params.write(params)),
      }),
      forwarded,
      signal,
    });

  const resultOf = (text: string, reply: HttpReply): Json => {
    const rpc = decodeRpc(text, limits);
    if (rpc.kind === "error") throw fromRpcError(rpc.error, name);
    if (reply.status !== 200) throw replyError(reply, name);
    if (rpc.kind === "result") return rpc.result;
    const why = rpc.kind === "invalid" ? rpc.error.message : "It is a request.";
    throw new ProtoError("backend_failed", `"${name}" sent no JSON-RPC response. ${why}`);
  };

  return httpTransport(version === "1.0" ? current : legacyJson, limits, post, resultOf);
}
