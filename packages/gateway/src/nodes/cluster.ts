import {
  type Backends,
  type Caller,
  type HttpRequest,
  type HttpResponse,
  type HttpService,
  type JsonObject,
  type Limits,
  type Logger,
  type Nodes,
  ProtoError,
} from "@proto/core";
import type { NodeStore, TaskStore } from "@proto/tasks";
import { stableId } from "@proto/wire";
import { Revocations } from "@proto/wire/internal";
import type { Connected } from "../backends/connected.js";
import type { Declaration } from "../config/load.js";
import { type Errand, type Handler, Member } from "./member.js";
import { Places } from "./places.js";
import { isPassed, passRequest, type RequestErrand, serveRequest } from "./requests.js";
import { type CallErrand, PlacedToolset } from "./toolset.js";

const leaseMs = 10_000;

type SharedStore = TaskStore & { nodes: NodeStore };

export interface ClusterOptions {
  logger: Logger;
  /** Whether only this node can tell who the caller is, as for its operator's token. */
  mustVouchFor(caller: Caller): boolean;
}

/** An adapter's HTTP service, as the gateway has it. */
export interface Mounted {
  protocol: string;
  limits: Limits;
  handle(request: HttpRequest): Promise<HttpResponse>;
}

/**
 * The gateways that share a store. This one joins them only when it first has to, so one that serves
 * no HTTP, as a command of the CLI, has no lease, holds nothing, and runs its own processes.
 */
export class Cluster {
  readonly #options: ClusterOptions;
  readonly #mounted = new Map<string, Mounted>();
  readonly #toolsets = new Map<PlacedToolset, string>();
  readonly #places = new Places();
  #store?: SharedStore;
  #revocations?: Revocations;
  #member?: Member;
  #isServing = false;
  #isDraining = false;
  #isClosed = false;

  constructor(options: ClusterOptions) {
    this.#options = options;
  }

  /** A store in memory is no other process's, and then there is no cluster. */
  share(store: TaskStore, backends: Pick<Backends, "watch" | "noteRights">): void {
    if (!store.nodes) return;
    this.#store = { ...store, nodes: store.nodes };
    this.#revocations = new Revocations(backends);
  }

  /** The same service. Once it has had a request, others may be getting the same callers' requests. */
  watch(service: HttpService): HttpService {
    return {
      ...service,
      handle: (request) => {
        this.#isServing = true;
        return service.handle(request);
      },
    };
  }

  nodesFor(mounted: Mounted): Nodes | undefined {
    const store = this.#store;
    if (!store) return undefined;
    const { protocol, limits } = mounted;
    const keyOf = (key: string, caller: Caller) => stableId(protocol, caller.id, key);
    this.#mounted.set(protocol, mounted);
    return {
      hold: async (key, caller, held) => this.#join(store).holds.hold(keyOf(key, caller), held),
      pass: async (key, request, options) =>
        isPassed(request)
          ? undefined
          : passRequest(this.#join(store), request, {
              ...options,
              protocol,
              key: keyOf(key, options.caller),
              isVouchedFor: this.#options.mustVouchFor(options.caller),
              maxBytes: limits.messageBytes,
            }),
      records: (namespace, keepMs) => this.#join(store).records(namespace, keepMs),
    };
  }

  /** A toolset that keeps state, with its calls made where that is. Any other backend, as it is. */
  readonly place = (connected: Connected, { name, settings }: Declaration): Connected => {
    const { backend, connection } = connected;
    if (backend.kind !== "toolset" || !connection?.stateful) return connected;
    // Gateways with different configs may share a store.
    const id = stableId(name, settings as JsonObject);
    const placed = new PlacedToolset({
      id,
      name,
      port: backend.port,
      stateful: connection.stateful,
      places: this.#places,
      member: () => (this.#isServing && this.#store ? this.#join(this.#store) : undefined),
    });
    this.#toolsets.set(placed, id);
    const close = async () => {
      this.#toolsets.delete(placed);
      await placed.close();
      await connection.close();
    };
    return {
      ...connected,
      backend: { ...backend, port: placed.port },
      connection: Object.create(connection, { close: { value: close } }),
    };
  };

  /** Leaves new work to the others. Resolves when what was passed has ended, or `signal` aborts. */
  async drain(signal: AbortSignal): Promise<void> {
    this.#isDraining = true;
    await this.#member?.idle(signal);
  }

  /** Call it before the store is closed. */
  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#revocations?.close();
    await this.#member?.close();
  }

  #join(store: SharedStore): Member {
    if (this.#member) return this.#member;
    if (this.#isClosed) throw new ProtoError("shutdown", "The server is shutting down.");
    const member: Member = new Member({
      store,
      logger: this.#options.logger,
      leaseMs,
      isDraining: () => this.#isDraining,
      handlerFor: (errand) => this.#handlerFor(errand, member),
    });
    this.#member = member;
    return member;
  }

  #handlerFor(given: Errand, member: Member): Handler | undefined {
    const errand = given as RequestErrand | CallErrand;
    if (errand.kind === "request") {
      const mounted = this.#mounted.get(errand.protocol);
      return mounted && ((pipe) => serveRequest(errand, pipe, mounted.handle));
    }
    const [placed] = [...this.#toolsets].findLast(([, id]) => id === errand.toolset) ?? [];
    const revoked = this.#revocations?.signalOf(errand.caller);
    return placed && ((pipe) => placed.serve(member, errand, pipe, revoked));
  }
}
