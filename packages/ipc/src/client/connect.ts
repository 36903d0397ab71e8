import type { Agent, Connection, ConnectOptions, Toolset } from "@proto/core";
import {
  connectAgent,
  connectToolset,
  dialPeer,
  type LinkPeer,
  type LinkPeerOptions,
  type RemoteConfig,
} from "@proto/link";
import { ipcFraming } from "../framing.js";
import type { DecodeOptions } from "../wire.js";

export type IpcConfig = RemoteConfig & DecodeOptions;

/** Presents an agent behind a socket as a port. It connects on first use. */
export function connectIpcAgent(config: IpcConfig, options?: ConnectOptions): Connection<Agent> {
  return connectAgent(ipcFraming(config), config, options);
}

/** Presents a toolset behind a socket as a port. It connects on first use. */
export function connectIpcToolset(
  config: IpcConfig,
  options?: ConnectOptions,
): Connection<Toolset> {
  return connectToolset(ipcFraming(config), config, options);
}

/**
 * Connects at once, so that others can reach it. If the connection is lost, it is made again as
 * `reconnect` says, and after that on the next call.
 */
export function dialIpc(config: IpcConfig, options?: LinkPeerOptions): Promise<LinkPeer> {
  return dialPeer(ipcFraming(config), config, options);
}
