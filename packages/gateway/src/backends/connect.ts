import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import {
  type Adapter,
  type Agent,
  type Backend,
  type Connection,
  type ConnectOptions,
  isJsonObject,
  type Logger,
  loadFailure,
  modelAsAgent,
  type Registry,
  type SearchModel,
  type ToolsetBackend,
} from "@proto/core";
import * as z from "zod";
import { isGlob, readGrant } from "../access/grants.js";
import { namesOf } from "../access/guarded-tools.js";
import { approvalSchema, readPolicy } from "../approvals/policy.js";
import {
  callSilenceSchema,
  commonSchema,
  modelAgentSchema,
  moduleSchema,
  policySchema,
  silenceSchema,
} from "../config/backend.js";
import type { Declaration } from "../config/load.js";
import { priceSchema } from "../config/price.js";
import { sectionOf } from "../config/schema.js";
import { type ConfigSource, check, mistake } from "../config/source.js";
import type { Connected } from "./connected.js";
import { withPermissions } from "./permissions.js";
import { stamped } from "./stamp.js";

const commonKeys = Object.keys(commonSchema.shape);
const policyKeys = [...Object.keys(policySchema.shape), "silence", ...commonKeys];

type Made = Connected & { adapter?: Adapter };

export interface BackendOptions extends ConnectOptions {
  source: ConfigSource;
  registry: Registry;
  logger: Logger;
  backend(name: string): Backend | undefined;
  searchModel: SearchModel;
  /** The adapters that count as switched off, though they are not yet. */
  leaving: ReadonlySet<string>;
}

/** Checks a declaration's settings and makes its backend. Nothing is started or dialled yet. */
export async function connect(whole: Declaration, options: BackendOptions): Promise<Made> {
  const { limits, forward, ...settings } = whole.settings;
  const common = check(options.source, whole.path, commonSchema, { limits, forward });
  const declaration = { ...whole, settings };
  const made = await (whole.kind === "agent"
    ? connectAgent(declaration, options)
    : whole.kind === "model"
      ? connectModel(declaration, options)
      : connectToolset(declaration, options));
  const keyedCallers = isJsonObject(settings.callers) ? Object.keys(settings.callers) : undefined;
  return { ...made, ...common, keyedCallers, capabilities: made.adapter?.capabilities };
}

async function connectModel(declaration: Declaration, options: BackendOptions): Promise<Made> {
  const { price: given, ...settings } = declaration.settings;
  const price = check(options.source, [...declaration.path, "price"], priceSchema, given);
  const made = await connectToolsetOrModel({ ...declaration, settings }, options, ["price"]);
  return { ...made, price };
}

async function connectToolset(declaration: Declaration, options: BackendOptions): Promise<Made> {
  const { approve, approvals, ...settings } = declaration.settings;
  const given = check(options.source, declaration.path, approvalSchema, { approve, approvals });
  const keys = Object.keys(approvalSchema.shape);
  const made = await connectToolsetOrModel({ ...declaration, settings }, options, keys);
  return { ...made, approval: readPolicy(declaration.name, given) };
}

async function connectToolsetOrModel(
  declaration: Declaration,
  options: BackendOptions,
  otherKeys: string[] = [],
): Promise<Made> {
  const { silence: given, ...settings } = declaration.settings;
  const path = [...declaration.path, "silence"];
  const silence = check(options.source, path, callSilenceSchema, given);
  const keys = [...commonKeys, "silence", ...otherKeys];
  return { ...(await throughAdapter({ ...declaration, settings }, options, keys)), silence };
}

async function connectAgent(declaration: Declaration, options: BackendOptions): Promise<Made> {
  const { name, path } = declaration;
  const { source, logger } = options;
  const { approvals, idempotent, permissions: given, silence, ...settings } = declaration.settings;
  const written = { approvals, idempotent, permissions: given };
  const { permissions, ...policy } = check(source, path, policySchema, written);
  const watch =
    silence === undefined || silence === false
      ? silence
      : check(source, [...path, "silence"], silenceSchema, silence);
  const guarded = approvals === "operator" || Boolean(permissions?.deny.length);
  const { port, connection, adapter } = await agentFor(
    { ...declaration, settings },
    { ...options, guarded },
  );
  const answered = permissions ? withPermissions(port, permissions, name, logger) : port;
  const family = adapter?.name ?? ("module" in settings ? "module" : "model");
  const backend = stamped(
    { ...policy, silence: watch, kind: "agent", name, port: answered },
    family,
  );
  return { backend, connection, adapter, family };
}

async function agentFor(
  declaration: Declaration,
  options: BackendOptions,
): Promise<{ port: Agent; connection?: Connection<unknown>; adapter?: Adapter }> {
  const { settings } = declaration;
  if (!("protocol" in settings) && "module" in settings)
    return { port: await fromModule(declaration, options) };
  const toolsets = toolsetsOf(declaration, options);
  if (!("protocol" in settings || claimingAdapter(settings, options)) && "model" in settings)
    return { port: fromModel(declaration, { ...options, toolsets }) };
  const { backend, connection, adapter } = await throughAdapter(
    declaration,
    { ...options, toolsets },
    policyKeys,
  );
  return { port: backend.port as Agent, connection, adapter };
}

/** The toolsets that an agent names under `tools`. Whether it takes that key is checked later. */
function toolsetsOf({ path, settings }: Declaration, { source, backend: find }: BackendOptions) {
  const names = z.array(z.string()).catch([]).parse(settings.tools);
  return Object.fromEntries(
    names.map((name, index) => {
      const backend = find(name);
      if (backend?.kind === "toolset") return [name, backend.port];
      const problem = `expected the name of a toolset, not "${name}"`;
      throw mistake(source, [...path, "tools", index], problem);
    }),
  );
}

function claimingAdapter(settings: Declaration["settings"], { registry }: BackendOptions) {
  return registry.placements().find(({ claims }) => claims?.(settings))?.name;
}

export function switchedOff(adapter: string): string {
  return `the ${adapter} adapter is switched off; switch it on with "adapters: { ${adapter}: true }"`;
}

async function throughAdapter(
  { name, kind, path, settings, writtenKeys }: Declaration,
  options: BackendOptions,
  otherKeys: string[],
): Promise<Made> {
  const { source, leaving, searchModel: _searchModel, ...forAdapter } = options;
  const { protocol: named, ...unnamed } = settings;
  const protocol = claimingAdapter(settings, options) ?? named;
  const rest = named === undefined || named === protocol ? unnamed : settings;
  const wrong = (problem: string) => mistake(source, [...path, "protocol"], problem);
  const state = typeof protocol === "string" ? options.registry.state(protocol) : undefined;
  if (typeof protocol !== "string" || !state) {
    const expected = `expected one of ${options.registry
      .list()
      .map(({ name }) => name)
      .join(", ")}`;
    const alternatives = kind === "agent" ? '; or give "module" or "model" instead' : "";
    throw wrong(protocol === undefined ? `missing; ${expected}${alternatives}` : expected);
  }
  if (state === "off" || leaving.has(protocol)) throw wrong(switchedOff(protocol));

  const adapter = await options.registry.get(protocol);
  const open = adapter.connect?.[kind];
  if (!open) {
    const belongs = Object.keys(adapter.connect ?? {}).map((other) =>
      sectionOf(other as Backend["kind"]),
    );
    throw wrong(
      `${protocol} has no ${kind}s; expected this backend under ${belongs.join(" or ") || "no section"}`,
    );
  }
  const own = { ...rest, ...withBareNames(adapter, rest, writtenKeys) };
  const config = check(source, path, adapter.config, own, ["protocol", ...otherKeys]);
  const connection = open(config, { ...forAdapter, name, directory: source.directory });
  return {
    backend: { kind, name, port: connection.port } as Backend,
    connection,
    adapter,
    family: protocol,
  };
}

/** The mappings that `adapter` lists under `bareNames`, with the names that had no value put back. */
function withBareNames(
  { bareNames = [] }: Adapter,
  settings: Declaration["settings"],
  writtenKeys: Declaration["writtenKeys"] = {},
): Declaration["settings"] {
  const restored = Object.entries(writtenKeys)
    .filter(([key]) => bareNames.includes(key))
    .map(([key, names]) => {
      const given = new Map(Object.entries(settings[key] ?? {}));
      return [key, Object.fromEntries(names.map((name) => [name, given.get(name) ?? {}]))];
    });
  return Object.fromEntries(restored);
}

async function fromModule(
  { path, settings }: Declaration,
  { source }: BackendOptions,
): Promise<Agent> {
  const { module } = check(source, path, moduleSchema, settings, policyKeys);
  const wrong = (problem: string) => mistake(source, [...path, "module"], problem);
  const loaded: { default?: Partial<Agent> } = await import(
    pathToFileURL(resolve(source.directory, module)).href
  ).catch((error) => {
    throw wrong(loadFailure(module, error));
  });
  if (typeof loaded.default?.run !== "function" || typeof loaded.default.describe !== "function") {
    throw wrong(
      `expected the default export of ${module} to be an agent, with describe() and run()`,
    );
  }
  return loaded.default as Agent;
}

function fromModel({ name, path, settings }: Declaration, options: BackendOptions): Agent {
  const { source, backend, toolsets, searchModel } = options;
  const { model, approve, maxTokens, temperature, effort, ...rest } = check(
    source,
    path,
    modelAgentSchema,
    settings,
    policyKeys,
  );
  const found = backend(model);
  if (found?.kind !== "model")
    throw mistake(source, [...path, "model"], `expected the name of a model, not "${model}"`);
  // A misspelt toolset would have its tools run without a question.
  const grants = approve.map(readGrant);
  const unknown = grants.findIndex(
    (grant) => !isGlob(grant.name) && !rest.tools.includes(grant.name),
  );
  if (unknown !== -1) {
    const problem = `expected TOOLSET or TOOLSET/TOOL, for one of the agent's tools: ${rest.tools.join(", ") || "it has none"}`;
    throw mistake(source, [...path, "approve", unknown], problem);
  }
  const renaming = new Map(rest.tools.map((name) => [name, backend(name) as ToolsetBackend]));
  return modelAsAgent({
    ...rest,
    name,
    model: found.port,
    tools: toolsets,
    searchModel,
    settings: { maxTokens, temperature, reasoning: effort && { effort } },
    needsApproval(toolset, own) {
      const names = namesOf(renaming.get(toolset) ?? {}, own);
      return grants.some(({ backend, tool }) => backend(toolset) && (!tool || names.some(tool)));
    },
  });
}
