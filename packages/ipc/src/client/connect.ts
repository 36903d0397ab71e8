import type { Agent, Connection, ConnectOptions, Toolset } from "@proto/core";
import {
  connectAgent,
  connectToolset,
  dialPeer,
  type LinkPeer,
  type LinkPeerOptions,
} from "@proto/link";
import type { IpcConfig } from "../config.js";
import { ipcFraming } from "../framing.js";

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
 * Connects at once, so that others can reach it. If the connection is lost, it is made again for
 * up to `reconnectTimeout`, and after that on the next call.
 */
export function dialIpc(config: IpcConfig, options?: LinkPeerOptions): Promise<LinkPeer> {
  return dialPeer(ipcFraming(config), config, options);
}
