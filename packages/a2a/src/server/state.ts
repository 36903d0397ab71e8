import {
  type AgentBackend,
  anonymous,
  asAgent,
  type Caller,
  type HttpRequest,
  InFlight,
  type JsonObject,
  ProtoError,
  type ServeOptions,
} from "@proto/core";
import { type Serving, withServeDefaults } from "@proto/tasks";
import { readTrace } from "@proto/wire";
import { ofAgent } from "../errors.js";
import type { Version } from "../wire.js";
import { Admission } from "./admission.js";
import type { Call, Shared } from "./call.js";
import { Cards, type Place } from "./cards.js";
import { Push } from "./push/push.js";
import type { A2aSettings } from "./settings.js";

/** A server's agents and state, behind every binding. */
export class Site {
  readonly serving: Serving;
  readonly shared: Shared;
  /** Set once gRPC is listening. */
  grpcAddress?: { host: string; port: number };
  readonly #settings: A2aSettings;
  readonly #unwatch?: () => void;
  readonly #open = new InFlight<AbortController>();

  constructor(options: ServeOptions & A2aSettings) {
    this.#settings = options;
    this.serving = withServeDefaults(options);
    this.shared = {
      tasks: this.serving.tasks,
      cards: new Cards({ ...options, grpcInterface: (...given) => this.#grpcInterface(...given) }),
      admission: new Admission(options.strictModes ?? false),
      push: new Push(this.serving, options.push),
      deduplicate: options.deduplicate ?? true,
    };
    this.#unwatch = this.serving.backends.watch?.(() => this.shared.admission.forget());
  }

  /** A signal that aborts when the caller leaves or the server closes, until it is released. */
  watch(request: HttpRequest): { signal: AbortSignal; release(): void } {
    const controller = new AbortController();
    const release = this.#open.add(controller);
    request.onDisconnect(() => {
      release();
      controller.abort(new ProtoError("cancelled", "The caller left."));
    });
    return { signal: controller.signal, release };
  }

  /** Throws `not_found` unless `caller` may use the agent `name`. */
  callTo(
    name: string,
    { header, base, exchange }: HttpRequest,
    fields: Pick<Call, "caller" | "url" | "signal">,
  ): Omit<Call, "version"> {
    const { caller } = fields;
    const asked = `${header("a2a-extensions") ?? ""},${header("x-a2a-extensions") ?? ""}`;
    return {
      ...this.shared,
      ...fields,
      base,
      exchange,
      agent: this.agentNamed(name, caller),
      trace: readTrace(header),
      usesBearer: caller.id !== anonymous.id && /^bearer /i.test(header("authorization") ?? ""),
      extensions: [...new Set(asked.match(/[^\s,]+/g))],
      activated: [],
    };
  }

  agentNamed(name: string, caller: Caller): AgentBackend {
    try {
      return asAgent(this.serving.backends.get(name, caller));
    } catch (error) {
      throw ofAgent(error);
    }
  }

  /** The agent of a gRPC call that names none. It is never a guess among several. */
  defaultAgent(caller: Caller): string | undefined {
    const [only, other] = this.serving.backends.list(caller).filter(({ kind }) => kind !== "model");
    return this.#settings.grpcAgent ?? (other ? undefined : only?.name);
  }

  async close(): Promise<void> {
    this.#unwatch?.();
    // An engine of our own goes first, so that callers hear how their tasks ended.
    await this.serving.close();
    await this.shared.push.close();
    const reason = new ProtoError("shutdown", "The server is shutting down.");
    for (const controller of this.#open.values()) controller.abort(reason);
  }

  #grpcInterface({ name, base, caller }: Place, version: Version): JsonObject | undefined {
    if (!this.grpcAddress) return undefined;
    const { host, port } = this.grpcAddress;
    const isEverywhere = host === "0.0.0.0" || host === "::";
    const reached = isEverywhere ? new URL(base).hostname : host;
    const url = this.#settings.grpcUrl ?? authority(reached, port);
    if (version === "1.0") return { url, tenant: name };
    return caller && this.defaultAgent(caller) === name ? { url } : undefined;
  }
}

export function authority(host: string, port: number): string {
  return /^[^[].*:|^:/.test(host) ? `[${host}]:${port}` : `${host}:${port}`;
}
