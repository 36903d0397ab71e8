import {
  type AgentBackend,
  abortable,
  anonymous,
  asAgent,
  type Backend,
  createContext,
  modelAsAgent,
  override,
  type Progress,
  ProtoError,
  type Tasks,
} from "@proto/core";
import type { Gateway, GatewayConfig } from "@proto/gateway";
import {
  configFile,
  gatewayUrl,
  isHttpUrl,
  remoteConfig,
  type SourceOptions,
  throughGateway,
} from "./open.js";
import { expectBottle, modelsAt, probeMs } from "./recognize.js";

type Open = (config: string | GatewayConfig) => Promise<Gateway>;
type Reached = { tasks: Tasks; agent: AgentBackend };

/** The agent that `target` means: a name in the config or behind `--url`, or whatever is at a URL. */
export async function reach(target: string, options: SourceOptions, open: Open): Promise<Reached> {
  if (isHttpUrl(target.replace(/^ws(?=s?:\/\/)/i, "http")))
    return atUrl(new URL(target), options, open);
  if (options.url === undefined) return agentOf(await open(configFile(options.config)), target);
  const config = throughGateway(options, "a2a", target);
  try {
    return await described(agentOf(await open(config), target));
  } catch (error) {
    // A bare model is served under /v1 alone.
    const url = `${gatewayUrl(options)}/v1`;
    const key = process.env.PROTO_API_KEY;
    if (!(await modelsAt(url, key)).includes(target)) throw error;
    return agentOf(
      await open(remoteConfig("openai", "target", url, key, { model: target })),
      "target",
    );
  }
}

/** The URL's fragment names one of several agents or models there. */
async function atUrl(given: URL, options: SourceOptions, open: Open): Promise<Reached> {
  const [url = "", name] = given.href.split("#");
  const origin = given.origin.replace(/^ws/, "http");
  // The key goes only to the gateway that --url names, never to just any URL.
  const isGateway = isHttpUrl(options.url ?? "") && new URL(options.url ?? "").origin === origin;
  const key = isGateway ? process.env.PROTO_API_KEY : undefined;
  const as = async (protocol: Parameters<typeof remoteConfig>[0], settings?: object, at = url) =>
    described(agentOf(await open(remoteConfig(protocol, "target", at, key, settings)), "target"));

  const to = name || /\/i2i\/([^/]+)/.exec(given.pathname)?.[1];
  const asI2i = () => {
    if (to) return as("i2i", { to });
    throw new ProtoError(
      "invalid_config",
      `That URL speaks I2I. Name the agent to call, as ${url}#NAME`,
    );
  };
  if (given.protocol.startsWith("ws"))
    return /\/i2i(\/|$)/.test(given.pathname) ? asI2i() : as("acp");

  const base = /^.*\/v1(?=\/?$|\/(?:chat\/completions|responses|messages|models)\/?$)/.exec(
    url,
  )?.[0];
  const models = base ? await modelsAt(base, key) : [];
  if (name && models.includes(name)) return as("openai", { model: name }, base);
  const modelAdvice = `Call a model as ${base}#NAME, or, if it needs a key, name it under "models" in a config.`;
  if (models.length > 0)
    throw new ProtoError(
      "invalid_config",
      `That is a model API, with ${models.slice(0, 20).join(", ")}. ${modelAdvice}`,
    );

  const attempts = {
    A2A: () => as("a2a"),
    MCP: () => as("mcp"),
    AGNTCY: () =>
      as("agntcy", { agent: name || undefined }).catch((error) => {
        const { code, message } = ProtoError.from(error);
        if (code !== "invalid_config") throw error;
        throw new ProtoError(
          code,
          message.replace(
            /^Set "agent".* to/,
            () => `That URL speaks AGNTCY. Call ${url}#NAME, with`,
          ),
        );
      }),
    I2I: () => expectBottle(url, key, to ?? "proto").then(asI2i),
  };
  const refusals: string[] = [];
  for (const [protocol, attempt] of Object.entries(attempts)) {
    try {
      return await attempt();
    } catch (error) {
      const { code, message } = ProtoError.from(error);
      if (code === "invalid_config") throw error;
      refusals.push(`\n  As ${protocol}: ${message}`);
    }
  }
  const advice = base ? `\nIt looks like a model API. ${modelAdvice}` : "";
  throw new ProtoError("unavailable", `That URL could not be called.${refusals.join("")}${advice}`);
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
