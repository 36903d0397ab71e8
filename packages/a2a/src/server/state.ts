import {
  type AgentBackend,
  anonymous,
  asAgent,
  type Caller,
  type HttpRequest,
  type JsonObject,
  type ServeOptions,
} from "@proto/core";
import { type Serving, withServeDefaults } from "@proto/tasks";
import { readTrace } from "@proto/wire";
import type { A2aSettings } from "../config.js";
import { ofAgent } from "../errors.js";
import type { Version } from "../wire.js";
import { Admission } from "./admission.js";
import type { Call } from "./call.js";
import { type CardSubject, Cards } from "./cards.js";
import { Push } from "./push/push.js";

/** A call, with what it shares with the server's other calls. */
export interface ServerCall extends Call {
  server: ServerState;
}

/** A server's agents, cards and webhooks, behind every binding. */
export class ServerState {
  readonly serving: Serving;
  readonly cards: Cards;
  readonly admission: Admission;
  readonly push: Push;
  /** A message id that has been used before means a retry. */
  readonly deduplicate: boolean;
  /** Set once gRPC is listening. */
  grpcAddress?: { host: string; port: number };
  readonly #settings: A2aSettings;
  readonly #unwatch?: () => void;

  constructor(options: ServeOptions & A2aSettings) {
    this.#settings = options;
    this.serving = withServeDefaults(options);
    this.cards = new Cards({ ...options, grpcInterface: this.#grpcInterface.bind(this) });
    this.admission = new Admission(options.strictModes ?? false);
    this.push = new Push(this.serving, options.push);
    this.deduplicate = options.deduplicate ?? true;
    this.#unwatch = this.serving.backends.watch?.(() => this.admission.forget());
  }

  /** Throws `not_found` unless `caller` may use the agent `name`. */
  callTo(
    name: string,
    { header, base, exchange }: HttpRequest,
    { caller, url, signal }: Pick<Call, "caller" | "url" | "signal">,
  ): Omit<ServerCall, "version"> {
    const asked = `${header("a2a-extensions") ?? ""},${header("x-a2a-extensions") ?? ""}`;
    return {
      caller,
      url,
      signal,
      server: this,
      tasks: this.serving.tasks,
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
    // An engine of our own goes first, so that callers learn how their tasks ended.
    await this.serving.close();
    await this.push.close();
    this.admission.forget();
  }

  #grpcInterface({ name, base, caller }: CardSubject, version: Version): JsonObject | undefined {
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
