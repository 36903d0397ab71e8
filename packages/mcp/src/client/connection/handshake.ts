import {
  abortable,
  type Json,
  type JsonObject,
  ProtoError,
  type ToolsetDescription,
} from "@proto/core";
import { RpcError, validate } from "@proto/wire";
import { hasCode } from "../../errors.js";
import { fromWireServer } from "../../from-wire.js";
import {
  at,
  discoverResult,
  implementation,
  initializeResult,
  legacy,
  legacyRevisions,
  metaKeys,
  modern,
} from "../../wire.js";
import type { Transport } from "../transport/transport.js";

/** Some legacy servers never answer a method that they do not know. */
const silenceMs = 2000;
/** Over HTTP they refuse it, and silence is far more often a modern server that is busy or cold. */
const httpSilenceMs = 20_000;
/** Many servers still name it, and its tools are those of 2025-03-26 with fewer fields. */
const oldest = "2024-11-05";

export interface Greeting {
  /** The backend's name, for messages. */
  name: string;
  capabilities: JsonObject;
  signal: AbortSignal;
}

export interface Agreement {
  revision: string;
  /** What the server declared. */
  capabilities: JsonObject;
  server: ToolsetDescription;
}

/** What each modern request says of us. */
export function modernMeta(capabilities: JsonObject): JsonObject {
  return {
    [metaKeys.protocolVersion]: modern,
    // The `tasks` of a legacy caller mean nothing in this revision.
    [metaKeys.clientCapabilities]: { ...capabilities, tasks: undefined },
    [metaKeys.clientInfo]: implementation,
  };
}

/** Finds the server's revision: modern if it answers `server/discover`, and legacy otherwise. */
export async function negotiate(transport: Transport, greeting: Greeting): Promise<Agreement> {
  let loginNeeded: ProtoError | undefined;
  const probe = discover(transport, greeting).catch((error) => {
    if (hasCode(error, "unauthenticated")) loginNeeded = error;
    return undefined;
  });
  const patienceMs = transport.hasHeaders ? httpSilenceMs : silenceMs;
  const prompt = await abortable(probe, AbortSignal.timeout(patienceMs)).catch(() => undefined);
  if (prompt) return prompt;
  try {
    return await initialize(transport, greeting);
  } catch (error) {
    // Silence may have been a modern server that was slow to start.
    const late = await abortable(probe, AbortSignal.timeout(silenceMs)).catch(() => undefined);
    if (late) return late;
    throw loginNeeded ?? error;
  }
}

export async function initialize(transport: Transport, greeting: Greeting): Promise<Agreement> {
  const { name, capabilities, signal } = greeting;
  const params = { protocolVersion: legacy, capabilities, clientInfo: implementation };
  const reply = await transport.request("initialize", params, { signal });
  const result = validate(initializeResult, reply, `handshake of "${name}"`, "backend_failed");
  const revision = result.protocolVersion;
  if (!legacyRevisions.includes(revision) && revision !== oldest) {
    throw new ProtoError("backend_failed", `"${name}" speaks MCP ${revision}, which we do not.`);
  }
  await transport.initialized(revision, signal);
  return agreement(revision, result.serverInfo, result, name);
}

async function discover(transport: Transport, { name, capabilities, signal }: Greeting) {
  const ask = () =>
    transport.request("server/discover", { _meta: modernMeta(capabilities) }, { signal });
  const reply = await ask().catch((error) => {
    // A refusal names the revisions to try, and one node of several may be behind the others.
    const supported = error instanceof RpcError && at(error.data, "supported");
    if (Array.isArray(supported) && supported.includes(modern)) return ask();
    throw error;
  });
  const result = discoverResult.parse(reply);
  if (!result.supportedVersions.includes(modern)) return undefined;
  return agreement(modern, result._meta?.[metaKeys.serverInfo], result, name);
}

function agreement(
  revision: string,
  info: Json | undefined,
  { capabilities = {}, instructions }: { capabilities?: JsonObject; instructions?: string },
  name: string,
): Agreement {
  return { revision, capabilities, server: fromWireServer(info, instructions, capabilities, name) };
}
