import assert from "node:assert/strict";
import {
  type Capability,
  type Connection,
  override,
  type ServeOptions,
  type Tasks,
} from "@proto/core";
import { createMemoryStore, TaskEngine } from "@proto/tasks";
import type { Link } from "../adapter-contract.js";
import { Script } from "../scripted.js";
import { FaultyProxy, type Transport } from "./proxy.js";

export interface FaultCase<Port> {
  name: string;
  /** An adapter must pass it if it has all of these flags, */
  flags?: Capability[];
  /** none of these, */
  without?: Capability[];
  /** and is reached by one of these. Default: any. */
  over?: Transport[];
  run(stage: Stage<Port>): Promise<void>;
}

export const networks: Transport[] = ["http", "websocket", "socket"];

interface Setting<Port> {
  link: Link<Port>;
  ports(script: Script): ServeOptions;
  transport: Transport;
  outageMs: number;
  appendOnly: boolean;
}

/** A scripted backend, a proxy in front of it, and a client of the proxy. */
export class Stage<Port> {
  readonly script = new Script();
  readonly proxy: FaultyProxy;
  readonly outageMs: number;
  readonly appendOnly: boolean;
  connection!: Connection<Port>;
  tasks!: Tasks;
  readonly #setting: Setting<Port>;
  #store = createMemoryStore();
  #stopBackend = async () => {};

  constructor(setting: Setting<Port>) {
    this.#setting = setting;
    this.outageMs = setting.outageMs;
    this.appendOnly = setting.appendOnly;
    this.proxy = new FaultyProxy(setting.transport);
  }

  get port(): Port {
    return this.connection.port;
  }

  async open(): Promise<void> {
    this.connection = await this.#startBackend();
    const isBypassed = this.#setting.transport !== "local" && !this.proxy.isInUse;
    assert.ok(!isBypassed, "The link must connect to the address that `via` gives.");
  }

  /** Stops the backend, and starts another behind the same proxy, with its tasks or without. */
  async restart({ keepsTasks }: { keepsTasks: boolean }): Promise<void> {
    this.proxy.down();
    await this.#stopBackend();
    if (!keepsTasks) this.#store = createMemoryStore();
    const unused = await this.#startBackend();
    await unused.close();
    this.proxy.up();
  }

  async close(): Promise<void> {
    await this.connection?.close();
    await this.proxy.close();
    await this.#stopBackend();
  }

  async #startBackend(): Promise<Connection<Port>> {
    const { link, ports, transport } = this.#setting;
    const tasks = new TaskEngine({
      // The store outlasts its engine, as a database does.
      store: override(this.#store, { close: async () => {} }),
      findAgent: (name) => ({ kind: "agent", name, port: this.script.agent }),
    });
    const via = transport === "local" ? async (address: string) => address : this.proxy.via;
    const { connection, close } = await link({ ...ports(this.script), tasks }, via);
    this.tasks = tasks;
    this.#stopBackend = async () => {
      await tasks.close();
      await close();
    };
    return connection;
  }
}
