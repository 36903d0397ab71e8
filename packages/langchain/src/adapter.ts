import {
  type Adapter,
  type Agent,
  type Connection,
  type ConnectOptions,
  type Model,
  ProtoError,
  type Toolset,
} from "@proto/core";
import manifest from "../package.json" with { type: "json" };
import { fromRunnable } from "./client/agent.js";
import type { Streamable } from "./client/input.js";
import { fromModel, type Models } from "./client/model.js";
import { type Config, configSchema, Module } from "./client/module.js";
import { fromTools, type Tools } from "./client/toolset.js";

// This entry loads without LangChain: see kit.ts.

const has = (value: unknown, method: string) => typeof Object(value)[method] === "function";

function agent(config: Config, options: ConnectOptions = {}): Connection<Agent> {
  const { description, input, output, recursionLimit } = config;
  const module = new Module<Agent>(config, options, (kit, value) => {
    if (!has(value, "stream")) {
      const hint = has(value, "compile") ? " Call compile() on the graph." : "";
      throw new Error(`Expected a runnable, an agent or a compiled graph.${hint}`);
    }
    const run = recursionLimit ? { recursionLimit } : {};
    return fromRunnable(kit, value as Streamable, { input, output, config: run });
  });
  return module.connection({
    describe: () => ({ name: options.name ?? "langchain", description }),
    run: (message, context) => module.stream(context, (port, own) => port.run(message, own)),
    resume: (handle, answer, context) =>
      module.stream(context, (port, own) => {
        if (port.resume) return port.resume(handle, answer, own);
        throw new ProtoError("unavailable", "The graph that ran this task is no longer there.");
      }),
  });
}

function toolset(config: Config, options: ConnectOptions = {}): Connection<Toolset> {
  const module = new Module(config, options, (kit, value) => fromTools(kit, value as Tools));
  return module.connection({
    describe: () => ({ name: options.name ?? "langchain", description: config.description }),
    listTools: async (context) => (await module.open(context)).listTools(context),
    callTool: (call, context) => module.call(context, (port, own) => port.callTool(call, own)),
  });
}

function model(config: Config, options: ConnectOptions = {}): Connection<Model> {
  const module = new Module(config, options, (kit, value) => {
    const given: Models = Object(value);
    const chat = has(value, "stream") ? Object(value) : given.chat;
    const embeddings = has(value, "embedDocuments") ? Object(value) : given.embeddings;
    if (!chat && !embeddings)
      throw new Error("Expected a chat model, embeddings, or { chat, embeddings }.");
    return fromModel(kit, { chat, embeddings, name: options.name });
  });
  return module.connection({
    generate: (request, context) =>
      module.stream(context, (port, own) => port.generate(request, own)),
    embed: (request, context) =>
      module.call(context, async (port, own) => {
        if (port.embed) return port.embed(request, own);
        throw new ProtoError("unsupported", "This model has no embeddings.");
      }),
  });
}

const adapter: Adapter<Config> = {
  name: "langchain",
  version: manifest.version,
  description: "LangChain's and LangGraph's agents, tools and models, from a module",
  capabilities: [
    ...(["agents", "tools", "models", "streaming", "questions"] as const),
    ...(["cancellation", "conversations", "files", "resume"] as const),
  ],
  config: configSchema,
  connect: { agent, toolset, model },
};

/** Serves what a module exports. It runs in this process, with the LangChain that the module has. */
export const langchain: Adapter = adapter;
