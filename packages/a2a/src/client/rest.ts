import { type Json, ProtoError, parseJson, stringifyJson } from "@proto/core";
import { objectOf, omit } from "@proto/core/internal";
import { type HttpReply, replyError } from "@proto/wire";
import { current } from "../dialects/dialect.js";
import { legacyRest } from "../dialects/legacy-proto.js";
import { fromRpcError, fromStatus } from "../errors.js";
import { routeTo } from "../routes.js";
import type { Version } from "../wire.js";
import { type Endpoint, httpTransport } from "./endpoint.js";
import type { Http, Request, Transport } from "./remote.js";

/** The REST binding. */
export function restTransport(http: Http, endpoint: Endpoint, version: Version): Transport {
  const { name, limits } = http;

  const send = (
    { method, operation, params, headers, forwarded, signal }: Request,
    isStream: boolean,
  ) => {
    const { verb, path, rest } = routeTo(method, version, params);
    const hasBody = verb === "POST";
    const body = hasBody
      ? stringifyJson(operation.params.write(omit(params, "tenant")))
      : undefined;
    const locate = (address: URL) => {
      const url = new URL(address);
      url.pathname = url.pathname.replace(/\/$/, "") + path;
      for (const [key, value] of Object.entries(hasBody ? {} : rest))
        if (value != null) url.searchParams.set(key, `${value}`);
      return url;
    };
    // Agents older than 1.0.1 parse no body of the type application/a2a+json.
    const type = hasBody ? "application/json" : undefined;
    const accept = isStream ? "text/event-stream" : "application/a2a+json, application/json";
    const call = {
      method: verb,
      headers: { ...headers, accept, "content-type": type },
      body,
      forwarded,
      signal,
    };
    return endpoint.send(call, locate);
  };

  /** The error that a body holds, in the form of either version. */
  const errorIn = (body: Json): ProtoError | undefined => {
    const { code, message, status, details, data } = objectOf(objectOf(body).error ?? body);
    if (typeof message !== "string" || typeof code !== "number") return undefined;
    return code < 0
      ? fromRpcError({ code, message, data }, name)
      : fromStatus({ status: `${status}`, message, details }, name);
  };

  const resultOf = (text: string, reply: HttpReply): Json => {
    const isSuccess = reply.status < 300;
    let body: Json;
    try {
      body = parseJson(text || "{}", limits);
    } catch (cause) {
      if (!isSuccess) throw replyError(reply, name);
      const message = `"${name}" sent no JSON. ${ProtoError.from(cause).message}`;
      throw new ProtoError("backend_failed", message, { cause });
    }
    const error = errorIn(body) ?? (isSuccess ? undefined : replyError(reply, name));
    if (error) throw error;
    return body;
  };

  return httpTransport(version === "1.0" ? current : legacyRest, limits, send, resultOf);
}
