import { createRegistry } from "@proto/all";
import { probeOrder, relayOrder } from "@proto/all/internal";
import {
  type AgentBackend,
  abortable,
  anonymous,
  asAgent,
  type Backend,
  type BackendEntry,
  createContext,
  type Logger,
  modelAsAgent,
  override,
  type ProbeTarget,
  type Progress,
  ProtoError,
  type Registry,
  type Tasks,
} from "@proto/core";
import type { Gateway, GatewayConfig } from "@proto/gateway";
import { registerPlugins } from "@proto/gateway/config";
import {
  configFile,
  defaultConfigFile,
  gatewayUrl,
  isHttpUrl,
  type SourceOptions,
} from "./open.js";
import { configOf, probeMs, urlTarget } from "./url-target.js";

export interface ReachOptions extends SourceOptions {
  /** Modules whose adapters are asked about a URL, in place of the config's plugins. */
  plugin?: string[];
  logger?: Logger;
}

type Open = (config: string | GatewayConfig, registry: Registry) => Promise<Gateway>;
type Reached = { tasks: Tasks; agent: AgentBackend };

/** The agent that `target` means: a name in the config or behind `--url`, or whatever is at a URL. */
export async function reach(target: string, options: ReachOptions, open: Open): Promise<Reached> {
  const registry = createRegistry();
  if (/^[a-z][a-z\d+.-]*:\/\//i.test(target) && URL.canParse(target))
    return atUrl(new URL(target), options, registry, open);
  if (options.plugin) {
    const message = `--plugin is for a URL. To call "${target}", name the plugin under "plugins" in its config.`;
    throw new ProtoError("invalid_config", message);
  }
  if (options.url !== undefined) return behindGateway(target, options, registry, open);
  return agentOf(await open(configFile(options.config), registry), target);
}

async function behindGateway(
  name: string,
  options: SourceOptions,
  registry: Registry,
  open: Open,
): Promise<Reached> {
  const target = urlTarget(gatewayUrl(options), name, process.env.PROTO_API_KEY);
  const errors: unknown[] = [];
  for (const protocol of relayOrder) {
    try {
      const found = await (await registry.get(protocol)).cli?.relay?.(target);
      if (!found) continue;
      // What a route calls a model, such as "org/model", need not be a valid name for a backend.
      const localName = found.kind === "model" ? "target" : name;
      return await openerFor(protocol, localName, registry, open).open(found);
    } catch (error) {
      errors.push(error);
    }
  }
  throw errors[0];
}

/** Asks each adapter what is at the URL, those of plugins first. */
async function atUrl(
  given: URL,
  options: ReachOptions,
  registry: Registry,
  open: Open,
): Promise<Reached> {
  const [url = "", fragment] = given.href.split("#");
  // The key goes only to the gateway that --url names, never to just any URL.
  const origin = given.origin.replace(/^ws/, "http");
  const isGateway = isHttpUrl(options.url ?? "") && new URL(options.url ?? "").origin === origin;
  const key = isGateway ? process.env.PROTO_API_KEY : undefined;
  const target = urlTarget(url, fragment || undefined, key);

  const refusals: string[] = [];
  for (const protocol of [...(await addPlugins(options, registry)), ...probeOrder]) {
    const hooks = (await registry.load(protocol))?.cli;
    const opener = openerFor(protocol, "target", registry, open);
    let found: BackendEntry | undefined;
    try {
      found = await hooks?.probe?.({ ...target, confirm: opener.confirm });
    } catch (error) {
      const { code, message } = ProtoError.from(error);
      if (code === "invalid_config") throw error;
      refusals.push(`\n  As ${protocol.toUpperCase()}: ${message}`);
    }
    if (found) return opener.open(found);
  }
  const reasons = refusals.join("") || " No adapter knows its form. Name a plugin with --plugin.";
  throw new ProtoError("unavailable", `That URL could not be called.${reasons}`);
}

/** Registers the adapters of `--plugin`, or else of the config's plugins. Gives their names. */
async function addPlugins(
  { plugin, config, logger }: ReachOptions,
  registry: Registry,
): Promise<string[]> {
  if (plugin) return registerPlugins({ plugins: plugin, directory: "." }, registry);
  if (config !== undefined) return registerPlugins(config, registry);
  const file = defaultConfigFile();
  if (file === undefined) return [];
  // A URL needs no config, so one that only happens to be here must not stop the call.
  return registerPlugins(file, registry).catch((error) => {
    logger?.warn({}, `The config's plugins are left out. ${ProtoError.from(error).message}`);
    return [];
  });
}

/** Opens the backends that an adapter's hook proposes. One that it has confirmed is not opened again. */
function openerFor(protocol: string, name: string, registry: Registry, open: Open) {
  const opened = new Map<BackendEntry, Reached>();
  const openOnce = async (backend: BackendEntry): Promise<Reached> => {
    const reached =
      opened.get(backend) ??
      (await described(agentOf(await open(configOf(protocol, name, backend), registry), name)));
    opened.set(backend, reached);
    return reached;
  };
  const confirm: ProbeTarget["confirm"] = (backend) => openOnce(backend).then(() => backend);
  return { open: openOnce, confirm };
}

async function described(reached: Reached): Promise<Reached> {
  const signal = AbortSignal.timeout(probeMs);
  await abortable(
    Promise.resolve(reached.agent.port.describe(createContext({ signal }))),
    signal,
  ).catch((error) => {
    throw signal.aborted ? new ProtoError("timeout", `No answer in ${probeMs / 1000} s.`) : error;
  });
  return reached;
}

function agentOf({ tasks, backends }: Gateway, name: string): Reached {
  return { tasks, agent: toAgent(backends("cli").get(name, anonymous)) };
}

function toAgent(backend: Backend): AgentBackend {
  const { name } = backend;
  if (backend.kind === "agent") return backend;
  if (backend.kind === "model")
    return { kind: "agent", name, port: modelAsAgent({ name, model: backend.port }) };
  // A task keeps only the words of a tool's progress, and many tools give only numbers.
  const agent = asAgent(backend);
  const port = override(agent.port, {
    run: (message, context) =>
      agent.port.run(message, {
        ...context,
        progress: (update) => context.progress({ message: inWords(update) }),
      }),
  });
  return { ...agent, port };
}

function inWords({ message, done, total }: Progress): string | undefined {
  if (done === undefined || total === undefined) return message ?? done?.toString();
  return `[${done}/${total}] ${message ?? ""}`.trimEnd();
}
