import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import {
  type Adapter,
  anonymous,
  type Backend,
  type ConnectOptions,
  createBackends,
  type Logger,
  type MiddlewareChain,
  type Ports,
  ProtoError,
  type Registry,
  type SearchModel,
} from "@proto/core";
import type { Declaration, LoadedConfig } from "../config/load.js";
import type { Config } from "../config/schema.js";
import { mistake } from "../config/source.js";
import { firstTargetOf } from "../routed/for-agents.js";
import { priced } from "../spend/pricing.js";
import { connect } from "./connect.js";
import type { Connected } from "./connected.js";
import { type GatewayServices, Served } from "./served.js";
import { stamped } from "./stamp.js";

const idlePollMs = 100;

/** What a name in an agent's settings stands for. */
type Use = Backend["kind"] | `route to ${Backend["kind"]}`;

interface Entry {
  served: Served;
  /** What it was made from, unless the program gave it. */
  origin?: {
    declaration: Declaration;
    adapter?: Adapter;
    uses: Map<string, Use | undefined>;
  };
}

export interface FleetOptions extends Ports, GatewayServices {
  registry: Registry;
  middleware: MiddlewareChain;
  logger: Logger;
  isPrivate(path: string): boolean;
  envFor: ConnectOptions["envFor"];
  searchModel: SearchModel;
  /** A route as an agent's model or toolset. */
  routeForAgents(kind: "model" | "toolset", name: string): Backend;
  /** A backend as an agent may use it, for the caller of each call. */
  forAgents(backend: Backend): Backend;
  /** A backend with its calls made on the node that has its state, if it keeps any. */
  place(connected: Connected, declaration: Declaration): Connected;
  records: ConnectOptions["records"];
}

/** A config's backends, made ready but not yet served. */
export interface Staged {
  backends: Map<string, Backend>;
  /** Where their adapters keep secrets. */
  secretPaths: string[];
  /** Serves them, and says what that changed. */
  commit(): Record<"added" | "changed" | "removed", string[]>;
  undo(): Promise<void>;
}

/** A gateway's backends. One that a new config leaves as it was keeps its processes and sessions. */
export class Fleet {
  readonly #options: FleetOptions;
  #entries = new Map<string, Entry>();
  readonly #given: Map<string, Entry>;
  readonly #retiring = new Set<Promise<void>>();
  #isClosed = false;

  constructor(options: FleetOptions) {
    this.#options = options;
    const given = createBackends(options).list(anonymous);
    this.#given = new Map(
      given.map((one) => {
        const backend = one.kind === "agent" ? stamped(one, "module") : one;
        return [one.name, { served: this.#serve({ backend, family: "module" }) }];
      }),
    );
  }

  get(name: string): Served | undefined {
    return this.#entries.get(name)?.served;
  }

  all(): Served[] {
    return [...this.#entries.values()].map(({ served }) => served);
  }

  /** The models, toolsets and routes that an agent's settings name. */
  usedBy(name: string): string[] {
    return [...(this.#entries.get(name)?.origin?.uses.keys() ?? [])];
  }

  /** `leaving` are the adapters that are about to be switched off. */
  async stage(loaded: LoadedConfig, leaving: ReadonlySet<string>): Promise<Staged> {
    const entries = new Map(this.#given);
    const made = () =>
      [...entries].flatMap(([name, { served }]) =>
        this.get(name) === served || this.#given.has(name) ? [] : served,
      );
    const undo = () => this.#close(made());
    try {
      // Agents come last, because one may be made of a model and toolsets.
      for (const declaration of loaded.declarations.toSorted(
        (a, b) => +(a.kind === "agent") - +(b.kind === "agent"),
      )) {
        const { name, path } = declaration;
        const taken = entries.get(name)?.served.backend.kind;
        if (taken)
          throw mistake(
            loaded.source,
            path,
            `the name "${name}" is taken by another ${taken}; expected a unique one`,
          );
        entries.set(
          name,
          (await this.#unchanged(declaration, loaded, entries, leaving)) ??
            (await this.#make(declaration, loaded, entries, leaving)),
        );
      }
    } catch (error) {
      await undo();
      throw error;
    }
    const backends = new Map([...entries].map(([name, { served }]) => [name, served.backend]));
    const secretPaths = [...entries.values()].flatMap(
      ({ served }) => served.connected.connection?.secretPaths ?? [],
    );
    return { backends, secretPaths, undo, commit: () => this.#commit(entries) };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([this.#close(this.all()), ...this.#retiring]);
  }

  #serve(connected: Connected): Served {
    const wrapped = this.#options.middleware.wrap(connected.backend);
    return new Served({ ...connected, ...priced(wrapped, connected.price) }, this.#options);
  }

  async #unchanged(
    { name, kind, settings, writtenKeys }: Declaration,
    { config }: LoadedConfig,
    entries: Map<string, Entry>,
    leaving: ReadonlySet<string>,
  ) {
    const entry = this.#entries.get(name);
    if (!entry?.origin) return undefined;
    const { registry } = this.#options;
    const { declaration, adapter, uses } = entry.origin;
    const isSame =
      declaration.kind === kind &&
      isDeepStrictEqual(declaration.settings, settings) &&
      (!adapter?.bareNames || isDeepStrictEqual(declaration.writtenKeys, writtenKeys)) &&
      [...uses].every(([other, was]) => useOf(other, entries, config) === was) &&
      (!adapter ||
        (!leaving.has(adapter.name) &&
          registry.state(adapter.name) === "active" &&
          (await registry.get(adapter.name)) === adapter));
    return isSame ? entry : undefined;
  }

  async #make(
    declaration: Declaration,
    { config, source }: LoadedConfig,
    entries: Map<string, Entry>,
    leaving: ReadonlySet<string>,
  ): Promise<Entry> {
    const { registry, logger, isPrivate, records, place } = this.#options;
    for (const warning of declaration.warnings ?? []) logger.warn({}, warning);
    const uses = new Map<string, Use | undefined>();
    let isMade = false;
    const backend = (name: string) => {
      const found = ((isMade && this.get(name)) || entries.get(name)?.served)?.backend;
      if (!isMade && found && found.kind !== "agent") uses.set(name, found.kind);
      if (found) return this.#options.forAgents(found);
      const use = useOf(name, entries, config);
      if (use !== "route to model" && use !== "route to toolset") return undefined;
      uses.set(name, use);
      return this.#options.routeForAgents(use === "route to model" ? "model" : "toolset", name);
    };
    const { adapter, ...connected } = await connect(declaration, {
      source,
      registry,
      logger,
      limits: config.limits,
      backend,
      isPrivate,
      records,
      envFor: this.#options.envFor,
      searchModel: this.#options.searchModel,
      leaving,
      onExit: (...exit) => served.health.exited(...exit),
      onToolFault: (error, caller) => served.health.failedFor(caller, "callTool", error),
    });
    isMade = true;
    const served: Served = this.#serve(place(connected, declaration));
    return { served, origin: { declaration, adapter, uses } };
  }

  #commit(entries: Map<string, Entry>): ReturnType<Staged["commit"]> {
    const before = this.#entries;
    this.#entries = entries;
    const retired = [...before].filter(([name, entry]) => entries.get(name) !== entry);
    for (const [name, { served }] of retired) {
      const next = this.get(name);
      if (next?.backend.kind === served.backend.kind) served.successor = next;
    }
    if (retired.length > 0) {
      const retiring = this.#retire(retired.map(([, { served }]) => served)).finally(() =>
        this.#retiring.delete(retiring),
      );
      this.#retiring.add(retiring);
    }
    const names = retired.map(([name]) => name);
    // What is known of an agent held for the model and the tools that it had.
    for (const [name, { served }] of entries)
      if (this.usedBy(name).some((used) => names.includes(used))) served.health.forget();
    return {
      added: [...entries.keys()].filter((name) => !before.has(name)),
      changed: names.filter((name) => entries.has(name)),
      removed: names.filter((name) => !entries.has(name)),
    };
  }

  /** They go together, since an agent that is finishing may still call the toolsets that left with it. */
  async #retire(retired: Served[]): Promise<void> {
    do await sleep(idlePollMs);
    while (!this.#isClosed && !retired.every(({ isIdle }) => isIdle));
    await this.#close(retired);
  }

  async #close(some: Served[]): Promise<void> {
    const report =
      ({ backend }: Served) =>
      (error: unknown) =>
        this.#options.logger.warn({ backend: backend.name }, ProtoError.from(error).message);
    await Promise.all(some.map((one) => one.close().catch(report(one))));
  }
}

function useOf(name: string, entries: Map<string, Entry>, config: Config): Use | undefined {
  const kindOf = (one = "") => entries.get(one)?.served.backend.kind;
  const routed = kindOf(firstTargetOf(config, name));
  return kindOf(name) ?? (routed && `route to ${routed}`);
}
