import {
  type ConnectOptions,
  isJsonObject,
  type Json,
  type JsonObject,
  ProtoError,
  retry,
} from "@proto/core";
import { RpcError } from "@proto/wire";
import type { RemoteConfig } from "../config.js";
import type { Families } from "../families.js";
import type { Framing } from "../framing.js";
import type { SendOptions } from "../link.js";
import { Remote } from "./remote.js";

export interface LinkPeerOptions extends ConnectOptions {
  /** The methods that other peers may call. `source` is who asks: one of the same caller's. */
  methods?: Record<
    string,
    (params: JsonObject, from: { source: string; signal: AbortSignal }) => Json | Promise<Json>
  >;
  /** Hears notifications, broadcasts among them. */
  notification?(method: string, params: JsonObject, from: { source: string }): void;
}

export interface CallOptions {
  /** Default: the config's. */
  target?: string;
  signal?: AbortSignal;
  /** Default: the config's `timeout`. With 0 there is none. */
  timeoutMs?: number;
}

/** One end of a connection, for JSON-RPC with the server and with its other peers. */
export interface LinkPeer {
  /** The name under which others reach it. */
  readonly source: string;
  /** Rejects with a `ProtoError`. A request is never sent twice. */
  request(method: string, params?: JsonObject, options?: CallOptions): Promise<Json>;
  /** A method of the five families, as in `call("task", "query", { task_id })`. */
  call<Category extends keyof Families, Verb extends keyof Families[Category] & string>(
    category: Category,
    verb: Verb,
    params: Families[Category][Verb] extends { params: infer Params } ? Params : never,
    options?: CallOptions,
  ): Promise<Families[Category][Verb] extends { result: infer Result } ? Result : never>;
  /** Resolves when the connection can take more, as does `broadcast`. */
  notify(method: string, params?: JsonObject, options?: { target?: string }): Promise<void>;
  /** Notifies every other peer of the same caller. */
  broadcast(method: string, params?: JsonObject): Promise<void>;
  close(): Promise<void>;
}

/**
 * Connects at once, so that others can reach it. If the connection is lost, it is made again for
 * up to `reconnectTimeout`, and after that on the next call.
 */
export async function dialPeer(
  framing: Framing,
  config: RemoteConfig,
  options: LinkPeerOptions = {},
): Promise<LinkPeer> {
  const { methods = {}, logger } = options;
  let isJoined = false;
  const remote = new Remote(framing, config, options, {
    request({ method, params = {} }, { header: { source }, signal }) {
      const handler = Object.hasOwn(methods, method) ? methods[method] : undefined;
      if (!handler) throw RpcError.methodNotFound(method);
      return handler(params, { source, signal });
    },
    notification: (method, params = {}, { source }) =>
      options.notification?.(method, params, { source }),
    closed() {
      if (!isJoined || remote.plain || remote.closed.aborted) return;
      isJoined = false;
      void retry(() => remote.shared(), { ...remote.reconnect, signal: remote.closed })
        .catch(({ message }: Error) => remote.closed.aborted || logger?.warn({}, message))
        .finally(() => (isJoined = true));
    },
  });
  const { link: first, instance } = await remote.shared();
  try {
    if (instance && config.source) {
      const held = await first.request("proto.peers", {}, { timeoutMs: remote.timeoutMs });
      if (!isJsonObject(held) || held.source !== config.source)
        throw new ProtoError("conflict", `The name "${config.source}" is taken.`);
    }
  } catch (error) {
    remote.close();
    throw error;
  }
  isJoined = true;

  const request: LinkPeer["request"] = async (method, params, given = {}) => {
    const { target = remote.target, timeoutMs = remote.timeoutMs, signal } = given;
    const { link } = await remote.shared(signal);
    return link.request(method, params, { target, timeoutMs, signal });
  };
  const send = async (method: string, params: JsonObject | undefined, to: SendOptions) => {
    const { link } = await remote.shared();
    link.notify(method, params, to);
    await link.socket.drained();
  };
  return {
    source: remote.source,
    request,
    // The result is not checked: another server may shape it otherwise.
    call: (category, verb, params, given) =>
      request(`airy_sys_${category}_${verb}`, params as JsonObject, given) as Promise<never>,
    notify: (method, params, { target = remote.target } = {}) => send(method, params, { target }),
    broadcast: (method, params) => send(method, params, { target: "", broadcast: true }),
    close: async () => remote.close(),
  };
}
