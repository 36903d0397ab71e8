import { type JsonObject, ProtoError, stringifyJson } from "@proto/core";
import { RpcError, validate } from "@proto/wire";
import { mcpCodes } from "../errors.js";
import {
  at,
  envelope,
  initializeParams,
  legacy,
  legacyRevisions,
  metaKeys,
  modern,
} from "../wire.js";
import type { Client } from "./exchange.js";

/** A session, and a link to a backend, hold the capabilities for as long as they live. */
const maxCapabilitiesLength = 64 * 1024;
const maxNameLength = 256;

/** The client of a new session. One that wants a revision we lack is offered our newest. */
export function legacyClient(params: JsonObject | undefined): Client {
  const { protocolVersion, capabilities } = validate(initializeParams, params ?? {}, "params");
  const revision = legacyRevisions.includes(protocolVersion) ? protocolVersion : legacy;
  return { revision, capabilities: bounded(capabilities) };
}

/** The client that a request outside a session describes. */
export function modernClient(params: JsonObject | undefined): Client {
  if (params?._meta === undefined) {
    const message = `Open a session with "initialize", or send the _meta of MCP ${modern}.`;
    throw new ProtoError("invalid_request", message);
  }
  const { _meta } = validate(envelope, params, "params");
  const requested = _meta[metaKeys.protocolVersion];
  if (requested !== modern) {
    throw new RpcError({
      code: mcpCodes.unsupportedVersion,
      message: `Unsupported protocol version "${requested}". Use ${modern}, or "initialize" for an earlier one.`,
      data: { supported: [modern], requested },
    });
  }
  const capabilities = bounded(_meta[metaKeys.clientCapabilities]);
  const given = at(params._meta, metaKeys.clientInfo, "name");
  const name = typeof given === "string" && given.length <= maxNameLength ? given : undefined;
  return { revision: modern, capabilities, logLevel: _meta[metaKeys.logLevel], name };
}

function bounded(capabilities: JsonObject): JsonObject {
  if (stringifyJson(capabilities).length <= maxCapabilitiesLength) return capabilities;
  const message = `The capabilities are longer than ${maxCapabilitiesLength} characters.`;
  throw new ProtoError("too_large", message);
}
