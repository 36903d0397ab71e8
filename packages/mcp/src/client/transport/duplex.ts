import type { ConnectOptions, Duplex } from "@proto/core";
import { type RpcId, RpcPeer } from "@proto/wire";
import { afterDispatch, toRpcError } from "../../errors.js";
import { cancellation, interactiveMethods } from "../../wire.js";
import { maxStrays } from "../strays.js";
import type { Inbound, Transport } from "./transport.js";

/** A server at the other end of one stream: stdio, a socket, or HTTP+SSE. */
export function overDuplex(duplex: Duplex, options: ConnectOptions, inbound: Inbound): Transport {
  /** The progress tokens of the calls that were cancelled, by their ids. */
  const cancelled = new Map<RpcId, number>();
  const noteCancelled = (id: RpcId, token: number) => {
    const [oldest = id] = cancelled.set(id, token).keys();
    if (cancelled.size > maxStrays) cancelled.delete(oldest);
  };
  const peer = new RpcPeer(duplex, {
    request: ({ method, params }, signal) => inbound.request(method, params, signal),
    notification: (method, params) => inbound.notification(method, params),
    lateReply(id) {
      const token = cancelled.get(id);
      cancelled.delete(id);
      if (token !== undefined) inbound.lateReply(token);
    },
    closed: (reason) => inbound.closed(reason),
    toError: toRpcError,
    cancellation,
    ignoreNoise: true,
    limits: options.limits,
    logger: options.logger,
  });
  return {
    hasHeaders: false,
    request(method, params, { signal, origin } = {}) {
      const isSent = origin !== undefined && !peer.closed;
      // The reply that makes a task is not the end of the work.
      const token = interactiveMethods.has(method) && !params.task ? origin?.token : undefined;
      let id: RpcId | undefined;
      return peer.request(method, params, { signal, onId: (own) => (id = own) }).catch((error) => {
        if (signal?.aborted && id !== undefined && token !== undefined) noteCancelled(id, token);
        throw isSent ? afterDispatch(error) : error;
      });
    },
    notify: (method, params) => peer.notify(method, params),
    initialized: async () => peer.notify("notifications/initialized"),
    close: () => peer.close(),
  };
}
