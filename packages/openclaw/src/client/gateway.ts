import { resolve } from "node:path";
import {
  type Agent,
  abortable,
  type Connection,
  type ConnectOptions,
  type Context,
  createConnection,
  hasCode,
  ProtoError,
  type RetryPolicy,
  retry,
  type Toolset,
} from "@proto/core";
import { dialWebSocket, reconnectPolicy, stableId } from "@proto/wire";
import type { OpenClawConfig } from "../config.js";
import { isRefusal } from "../errors.js";
import * as wire from "../wire.js";
import { Device } from "./device.js";
import { type Access, connectParams } from "./handshake.js";
import { GatewaySocket } from "./socket.js";

/** A backend's way to its gateway: one socket at a time, shared by all calls and made on demand. */
export class Gateway {
  readonly name: string;
  readonly reconnect: RetryPolicy;
  readonly #config: OpenClawConfig;
  readonly #options: ConnectOptions;
  readonly #access: Access;
  readonly #identityFile: string;
  #closed?: ProtoError;
  #socket?: GatewaySocket;
  #opening?: Promise<GatewaySocket>;
  #hasTried = false;

  constructor(config: OpenClawConfig, options: ConnectOptions, access: Access) {
    this.name = options.name ?? "openclaw";
    this.reconnect = reconnectPolicy(config);
    this.#config = config;
    this.#options = { ...options, name: this.name };
    this.#access = access;
    const { identity = `.proto/openclaw/${this.name}.json` } = config;
    this.#identityFile = resolve(options.directory ?? ".", identity);
  }

  /** Makes a connection of a port. Its state is the socket's. */
  present<Port extends Agent | Toolset>(port: Port): Connection<Port> {
    return createConnection({
      name: this.name,
      port,
      secretPaths: [this.#identityFile],
      state: () => this.#state(),
      close: (reason) => {
        this.#closed = reason;
        return this.#socket?.close(reason);
      },
    });
  }

  /** The socket for a new call. A gateway that says it is starting is waited for; one that is down is not. */
  connect(signal?: AbortSignal): Promise<GatewaySocket> {
    const isRetryable = (error: ProtoError) => hasCode(error, "unavailable") && isRefusal(error);
    return retry(() => this.socket(signal), { ...this.reconnect, isRetryable, signal });
  }

  /** The socket that is open, or else a new one. */
  async socket(signal?: AbortSignal): Promise<GatewaySocket> {
    signal?.throwIfAborted();
    if (!this.#opening && this.#socket && !this.#socket.reason) return this.#socket;
    this.#opening ??= this.#open().finally(() => (this.#opening = undefined));
    return abortable(this.#opening, signal);
  }

  /** The agent that the config names, or else the gateway's default. */
  async findAgent(socket: GatewaySocket, signal?: AbortSignal) {
    const { agents, defaultId } = await socket.request("agents.list", {}, wire.agentList, signal);
    const wanted = this.#config.agent ?? defaultId;
    const agent = agents.find(({ id }) => id === wanted.toLowerCase());
    if (agent) return agent;
    const ids = agents.map(({ id }) => id).join(", ");
    throw new ProtoError(
      "invalid_config",
      `"${this.name}" has no agent "${wanted}". It has: ${ids}.`,
    );
  }

  /** A session of the caller's own, the same for the same `subject`. */
  sessionKey(agentId: string, { caller }: Context, subject: string | null): string {
    return `agent:${agentId}:proto-${stableId(this.name, caller.id, subject)}`;
  }

  #state() {
    if (this.#opening) return "connecting";
    if (this.#socket && !this.#socket.reason) return "connected";
    return this.#hasTried ? "failed" : "idle";
  }

  async #open(): Promise<GatewaySocket> {
    const { url, token } = this.#config;
    this.#hasTried = true;
    const device = await Device.open(this.#identityFile);
    if (this.#closed) throw this.#closed;
    const socket = new GatewaySocket(dialWebSocket(this.#config, this.#options), this.#options);
    this.#socket = socket;
    try {
      const auth = token ? { token } : { deviceToken: device.tokenFor(url) };
      const hello = await socket.greet((challenge) =>
        connectParams(device, this.#access, auth, challenge),
      );
      const lacking = this.#access.scopes.filter((scope) => !hello.auth.scopes.includes(scope));
      if (lacking.length > 0) {
        const message = `"${this.name}" did not grant this device ${lacking.join(" and ")}.`;
        throw new ProtoError("backend_failed", message);
      }
      if (hello.auth.deviceToken) await device.keepToken(url, hello.auth.deviceToken);
      return socket;
    } catch (error) {
      const reason = ProtoError.from(error);
      await socket.close(reason);
      // A handshake is no work, so the call may be tried elsewhere.
      throw reason.with({ dispatched: false });
    }
  }
}
