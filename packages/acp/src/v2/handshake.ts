import type { Json, JsonObject } from "@proto/core";
import { objectOf, objectsOf, stringOf } from "@proto/core/internal";
import { present } from "../native.js";

/** v2 requires each side to name itself. */
const unnamed = { name: "unknown", version: "unknown" };

const promptKinds = ["image", "audio", "embeddedContext"];
const mcpKinds = ["http", "acp"];

/** v1 declares a capability with `true`, and v2 with `{}`. */
function toObjects(flags: Json | undefined, names: string[]): JsonObject {
  const given = objectOf(flags);
  return Object.fromEntries(names.filter((name) => given[name] === true).map((name) => [name, {}]));
}

function toFlags(objects: Json | undefined, names: string[]): JsonObject {
  return Object.fromEntries(names.map((name) => [name, objectOf(objects)[name] != null]));
}

/** The v1 fields stay, for an agent that answers in v1. */
export function toV2Initialize(params: JsonObject): JsonObject {
  const { auth, elicitation, _meta } = objectOf(params.clientCapabilities);
  const capabilities = { auth: present(toObjects(auth, ["terminal"])), elicitation, _meta };
  return { ...params, protocolVersion: 2, info: params.clientInfo ?? unnamed, capabilities };
}

export function toV1Initialize(params: JsonObject): JsonObject {
  const { info, capabilities, ...rest } = params;
  const { auth, session, elicitation, _meta } = objectOf(capabilities);
  const { promptSuggestions } = objectOf(session);
  const clientCapabilities = {
    // Every v2 client takes what a v1 client has to ask for.
    session: { configOptions: { boolean: {} }, notices: {}, compaction: {}, promptSuggestions },
    plan: {},
    subagents: {},
    auth: toFlags(auth, ["terminal"]),
    elicitation,
    _meta,
    $v2: true,
  };
  return { ...rest, protocolVersion: 1, clientInfo: info, clientCapabilities };
}

export function toV2Initialized(result: JsonObject): JsonObject {
  const { agentInfo, agentCapabilities, authMethods, ...rest } = result;
  const { loadSession, promptCapabilities, mcpCapabilities, sessionCapabilities, auth, ...others } =
    objectOf(agentCapabilities);
  const { list, resume, close, ...optional } = objectOf(sessionCapabilities);
  const { logout, ...authOptional } = objectOf(auth);
  const session = {
    ...optional,
    prompt: toObjects(promptCapabilities, promptKinds),
    mcp: { stdio: {}, ...toObjects(mcpCapabilities, mcpKinds) },
  };
  return {
    ...rest,
    protocolVersion: 2,
    info: agentInfo ?? unnamed,
    capabilities: { ...others, session, auth: present(authOptional) },
    authMethods: objectsOf(authMethods).map(toV2AuthMethod),
  };
}

export function toV1Initialized(result: JsonObject): JsonObject {
  const { info, capabilities, authMethods, ...rest } = result;
  const { session, auth, ...others } = objectOf(capabilities);
  const { prompt, mcp, ...optional } = objectOf(session);
  const methods = objectsOf(authMethods);
  return {
    ...rest,
    protocolVersion: 1,
    agentInfo: info,
    agentCapabilities: {
      ...others,
      loadSession: session != null,
      promptCapabilities: toFlags(prompt, promptKinds),
      mcpCapabilities: toFlags(mcp, mcpKinds),
      sessionCapabilities: session == null ? {} : { ...optional, list: {}, resume: {}, close: {} },
      auth: { ...objectOf(auth), logout: methods.length > 0 ? {} : undefined },
    },
    authMethods: methods.flatMap(toV1AuthMethod),
  };
}

function toV2AuthMethod({ id, type, env, ...rest }: JsonObject): JsonObject {
  const variables = Object.entries(objectOf(env)).map(([name, value]) => ({ name, value }));
  return { ...rest, methodId: id, type: type ?? "agent", env: env ? variables : undefined };
}

/** A v1 client would take a method of any other type for one that the agent carries out. */
function toV1AuthMethod({ methodId: id, type, env, ...rest }: JsonObject): JsonObject[] {
  if (type === "agent") return [{ ...rest, id }];
  const variables = Object.fromEntries(
    objectsOf(env).map(({ name, value }) => [stringOf(name), value]),
  );
  return type === "terminal" ? [{ ...rest, id, type, env: variables }] : [];
}
