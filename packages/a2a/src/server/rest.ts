import {
  type HttpRequest,
  type HttpResponse,
  isJsonObject,
  type Json,
  type JsonObject,
  type Limits,
  ProtoError,
  parseJson,
  stringifyJson,
} from "@proto/core";
import { objectOf, omit } from "@proto/core/internal";
import { jsonResponse, sseResponse } from "@proto/wire";
import { retryAfter } from "@proto/wire/internal";
import { current } from "../dialects/dialect.js";
import { legacyRest } from "../dialects/legacy-proto.js";
import { jsonName } from "../dialects/proto-names.js";
import { toRpcError, toStatus } from "../errors.js";
import { type Method, readVersion, type Version } from "../wire.js";
import { askedVersion, replyHeaders } from "./call.js";
import { checkVersion, handlers, isStream, toSseEvents } from "./dispatch.js";
import type { ServerCall } from "./state.js";

const mediaTypes = { "1.0": "application/a2a+json", "0.3": "application/json" };

/** The REST binding. `inPath` are the variables of the route. */
export async function serveRest(
  request: HttpRequest,
  call: Omit<ServerCall, "version">,
  method: Method,
  inPath: Record<string, string>,
): Promise<HttpResponse> {
  const version = versionOf(request);
  checkVersion(askedVersion(request), version, "this path");
  const operation = (version === "1.0" ? current : legacyRest).operations[method];
  if (!operation) throw new ProtoError("unsupported", `A2A ${version} has no ${method}.`);
  const given =
    request.method === "POST"
      ? objectOf(operation.params.read(await readBody(request, call.server.serving.limits)))
      : readQuery(request.query);
  const result = await handlers[method](
    { ...call, version },
    { ...given, ...omit(inPath, "agent") },
  );
  const encode = (value: Json) => stringifyJson(operation.result.write(value) ?? null);
  const headers = replyHeaders(call, version);
  if (!isStream(result))
    return jsonResponse(200, encode(result), { ...headers, "content-type": mediaTypes[version] });
  const events = toSseEvents(result, encode, (error) => encodeError(error, version));
  return sseResponse(events, headers);
}

export function refuseRest(error: ProtoError, request: HttpRequest): HttpResponse {
  const version = versionOf(request);
  const headers = { "content-type": mediaTypes[version], ...retryAfter(error) };
  return jsonResponse(toStatus(error).code, encodeError(error, version), headers);
}

/** The paths of 0.3 have `/v1` after the agent's name. Under 1.0, that is a tenant like any other. */
function versionOf(request: HttpRequest): Version {
  const isLegacy = /^\/[^/]+\/v1\//.test(request.path);
  return isLegacy && readVersion(askedVersion(request)) !== "1.0" ? "0.3" : "1.0";
}

async function readBody(request: HttpRequest, limits: Limits): Promise<JsonObject> {
  const body = parseJson((await request.text(limits.messageBytes)) || "{}", limits);
  if (isJsonObject(body)) return body;
  throw new ProtoError("invalid_request", "The body must be a JSON object.");
}

/** A value that is not of its field's type stays text, for the schema to name. */
function readQuery(query: string): JsonObject {
  const entries = [...new URLSearchParams(query)].map(([given, value]) => {
    const key = jsonName(given);
    const isTyped = ["historyLength", "pageSize", "includeArtifacts"].includes(key);
    const isLiteral = /^(true|false|-?(0|[1-9]\d*))$/.test(value);
    return [key, isTyped && isLiteral ? JSON.parse(value) : value || undefined];
  });
  return Object.fromEntries(entries);
}

function encodeError(thrown: unknown, version: Version): string {
  return stringifyJson(version === "1.0" ? { error: toStatus(thrown) } : toRpcError(thrown));
}
