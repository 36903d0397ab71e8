import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import {
  abortable,
  type Backend,
  type Connection,
  type ConnectionState,
  type ConnectOptions,
  type Context,
  createContext,
  loadFailure,
  Meter,
  type Model,
  ProtoError,
  type Toolset,
} from "@proto/core";
import * as z from "zod";
import { serve } from "../call.js";
import { type Kit, loadKit } from "../library.js";
import { toChatModel } from "../server/chat-model.js";
import { toTools } from "../server/tools.js";

export const configSchema = z.strictObject({
  module: z.string().min(1),
  export: z.string().default("default"),
  model: z.string().optional(),
  tools: z.array(z.string()).default([]),
  description: z.string().optional(),
  input: z.string().optional(),
  output: z.string().optional(),
  recursionLimit: z.int().positive().optional(),
});

export type Config = z.input<typeof configSchema>;

/** A module's export, which is loaded on first use, and again after a failure. */
export class Module<Port> {
  state: ConnectionState = "idle";
  readonly #config: Config;
  readonly #options: ConnectOptions;
  readonly #make: (kit: Kit, value: unknown) => Port;
  readonly #meter = new Meter();
  readonly #closing = new AbortController();
  #port?: Promise<Port>;

  /** `make` throws if the value is not what its section takes. */
  constructor(config: Config, options: ConnectOptions, make: (kit: Kit, value: unknown) => Port) {
    this.#config = config;
    this.#options = options;
    this.#make = make;
  }

  connection(port: Port): Connection<Port> {
    const module = this;
    return {
      port,
      get state() {
        return module.state;
      },
      stats: () => this.#meter.stats(),
      check: async () => {
        const { kit, value } = await this.#import();
        if (typeof value !== "function") this.#wrap(kit, value);
      },
      close: async () => {
        this.state = "closed";
        this.#closing.abort(new ProtoError("shutdown", "The LangChain backend is closed."));
      },
    };
  }

  /** The port, for a use that is not counted as a call. */
  open(context: Context): Promise<Port> {
    this.#closing.signal.throwIfAborted();
    this.#port ??= this.#load();
    return abortable(this.#port, context.signal);
  }

  call<T>(context: Context, use: (port: Port, context: Context) => Promise<T>): Promise<T> {
    return this.#meter.call(async () => use(await this.open(context), this.#until(context)));
  }

  stream<T>(context: Context, use: (port: Port, context: Context) => AsyncIterable<T>) {
    const module = this;
    async function* events() {
      yield* use(await module.open(context), module.#until(context));
    }
    return this.#meter.stream(events());
  }

  #until(context: Context): Context {
    return { ...context, signal: AbortSignal.any([context.signal, this.#closing.signal]) };
  }

  async #load(): Promise<Port> {
    const enter = (state: ConnectionState) => {
      if (this.state !== "closed") this.state = state;
    };
    enter("connecting");
    try {
      const { kit, value } = await this.#import();
      const { model, tools: toolsets = [] } = this.#config;
      // All callers share what is built, so it is built as none of them.
      const context = createContext({ signal: this.#closing.signal });
      const build = async (factory: (given: object) => unknown) => {
        const lists = toolsets.map((name) => toTools(kit, this.#toolset(name), { prefix: name }));
        const tools = (await Promise.all(lists)).flat();
        return factory({
          tools,
          model: model && toChatModel(kit, this.#model(model), { name: model }),
        });
      };
      const built =
        typeof value === "function" ? await serve(kit, context, () => build(value)) : value;
      const port = this.#wrap(kit, built);
      enter("connected");
      return port;
    } catch (error) {
      this.#port = undefined;
      enter("failed");
      throw error;
    }
  }

  async #import() {
    const { module, export: name = "default", model, tools = [] } = this.#config;
    if (model !== undefined) this.#backend("model", model);
    for (const one of tools) this.#backend("toolset", one);
    const path = await realpath(resolve(this.#options.directory ?? "", module)).catch(() => {
      throw new ProtoError("invalid_config", `There is no file ${module}.`);
    });
    const kit = await loadKit(path);
    const exports = await import(pathToFileURL(path).href).catch((cause) => {
      throw new ProtoError("invalid_config", loadFailure(module, cause), { cause });
    });
    const value = await exports[name];
    if (value === undefined) {
      const message = `${module} has no export "${name}". It has: ${Object.keys(exports).join(", ") || "none"}.`;
      throw new ProtoError("invalid_config", message);
    }
    if (typeof value !== "function" && (model !== undefined || tools.length > 0)) {
      const message = `To be given "model" and "tools", the export "${name}" of ${module} must be a function.`;
      throw new ProtoError("invalid_config", message);
    }
    return { kit, value };
  }

  // What is built outlasts reloads of the config, so these two find their backend for each call.
  #model(name: string): Model {
    return {
      generate: (request, context) => this.#backend("model", name).port.generate(request, context),
    };
  }

  #toolset(name: string): Pick<Toolset, "listTools" | "callTool"> {
    const port = () => this.#backend("toolset", name).port;
    return {
      listTools: (context) => port().listTools(context),
      callTool: (call, context) => port().callTool(call, context),
    };
  }

  #backend<Kind extends "model" | "toolset">(kind: Kind, name: string) {
    const port = kind === "toolset" ? this.#options.toolsets?.[name] : undefined;
    const backend = port ? { kind, name, port } : this.#options.backend?.(name);
    if (backend?.kind === kind && name !== this.#options.name)
      return backend as Extract<Backend, { kind: Kind }>;
    throw new ProtoError("invalid_config", `Expected the name of another ${kind}, not "${name}".`);
  }

  #wrap(kit: Kit, value: unknown): Port {
    try {
      return this.#make(kit, value);
    } catch (cause) {
      const { module, export: name = "default" } = this.#config;
      const message = `The export "${name}" of ${module}: ${ProtoError.from(cause).message}`;
      throw new ProtoError("invalid_config", message, { cause });
    }
  }
}
