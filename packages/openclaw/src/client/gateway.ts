import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  abortable,
  type Connection,
  type ConnectionState,
  type ConnectOptions,
  type Context,
  Meter,
  ProtoError,
} from "@proto/core";
import { dialWebSocket, durationMs, stableId } from "@proto/wire";
import type { OpenClawConfig } from "../config.js";
import { isRefusal, isUnavailable } from "../errors.js";
import * as wire from "../wire.js";
import { Device } from "./device.js";
import { type Access, connectParams } from "./handshake.js";
import { Link } from "./socket.js";

const firstPauseMs = 50;
const longestPauseMs = 5000;

/** A backend's way to its gateway: one link at a time, shared by all calls and made on demand. */
export class Client {
  readonly name: string;
  readonly meter = new Meter();
  readonly #config: OpenClawConfig;
  readonly #options: ConnectOptions;
  readonly #access: Access;
  readonly #identityFile: string;
  readonly #closing = new AbortController();
  #link?: Link;
  #opening?: Promise<Link>;
  #hasTried = false;

  constructor(config: OpenClawConfig, options: ConnectOptions, access: Access) {
    this.name = options.name ?? "openclaw";
    this.#config = config;
    this.#options = { ...options, name: this.name };
    this.#access = access;
    const { identity = `.proto/openclaw/${this.name}.json` } = config;
    this.#identityFile = resolve(options.directory ?? ".", identity);
  }

  present<Port>(port: Port): Connection<Port> {
    const state = () => this.#state();
    return {
      port,
      get state() {
        return state();
      },
      secretPaths: [this.#identityFile],
      stats: () => this.meter.stats(),
      close: async () => {
        const reason = new ProtoError("shutdown", `The connection to "${this.name}" was closed.`);
        this.#closing.abort(reason);
        await this.#link?.close(reason);
      },
    };
  }

  /** The link for a new call. A gateway that says it is starting is waited for; one that is down is not. */
  connect(signal?: AbortSignal): Promise<Link> {
    return this.#persist((error) => isUnavailable(error) && isRefusal(error), signal);
  }

  /** The link for a run that is under way, for which a gateway that is down is waited for too. */
  reconnect(signal?: AbortSignal): Promise<Link> {
    return this.#persist(isUnavailable, signal);
  }

  /** The agent that the config names, or else the gateway's default. */
  async findAgent(link: Link, signal?: AbortSignal) {
    const { agents, defaultId } = await link.request("agents.list", {}, wire.agentList, signal);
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

  #state(): ConnectionState {
    if (this.#closing.signal.aborted) return "closed";
    if (this.#opening) return "connecting";
    if (this.#link && !this.#link.reason) return "connected";
    return this.#hasTried ? "failed" : "idle";
  }

  async #persist(mayPass: (error: unknown) => boolean, signal?: AbortSignal): Promise<Link> {
    const giveUpAt = performance.now() + durationMs(this.#config.reconnectTimeout ?? "2m");
    const stop = AbortSignal.any([this.#closing.signal, ...(signal ? [signal] : [])]);
    for (let pauseMs = firstPauseMs; ; pauseMs = Math.min(2 * pauseMs, longestPauseMs)) {
      stop.throwIfAborted();
      try {
        return await abortable(this.#current(), stop);
      } catch (error) {
        if (!mayPass(error) || performance.now() >= giveUpAt) throw error;
      }
      await sleep(pauseMs, undefined, { signal: stop }).catch(() => {});
    }
  }

  async #current(): Promise<Link> {
    if (!this.#opening && this.#link && !this.#link.reason) return this.#link;
    this.#hasTried = true;
    this.#opening ??= this.#open().finally(() => (this.#opening = undefined));
    return this.#opening;
  }

  async #open(): Promise<Link> {
    const { url, token } = this.#config;
    const device = await Device.open(this.#identityFile);
    this.#closing.signal.throwIfAborted();
    const link = new Link(dialWebSocket(this.#config, this.#options), this.#options);
    this.#link = link;
    try {
      const auth = token ? { token } : { deviceToken: device.tokenFor(url) };
      const hello = await link.greet((challenge) =>
        connectParams(device, this.#access, auth, challenge),
      );
      const lacking = this.#access.scopes.filter((scope) => !hello.auth.scopes.includes(scope));
      if (lacking.length > 0) {
        const message = `"${this.name}" did not grant this device ${lacking.join(" and ")}.`;
        throw new ProtoError("backend_failed", message);
      }
      if (hello.auth.deviceToken) await device.keepToken(url, hello.auth.deviceToken);
      return link;
    } catch (error) {
      await link.close(ProtoError.from(error));
      throw error;
    }
  }
}
