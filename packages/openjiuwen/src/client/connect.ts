import type { Agent, Connection, ConnectOptions, ServeOptions } from "@proto/core";
import {
  connectAgent,
  type ListenSettings,
  listen,
  type RemoteConfig,
  type SocketListener,
} from "@proto/link";
import { framing } from "../framing.js";

export type OpenJiuwenConfig = Omit<RemoteConfig, "path">;
export type OpenJiuwenSettings = Omit<ListenSettings, "path">;

/** Presents an agent behind frame B's TCP link as a port. It connects on first use. */
export function connectOpenJiuwen(
  config: OpenJiuwenConfig,
  options?: ConnectOptions,
): Connection<Agent> {
  return connectAgent(framing, config, options);
}

/**
 * Serves agents in frame B on a TCP port. `checkHost` throws for a host that must not be listened
 * on: by default, any beyond loopback unless there is an `authenticate`.
 */
export function listenOpenJiuwen(
  options: ServeOptions & OpenJiuwenSettings,
  checkHost?: (host: string) => void,
): Promise<SocketListener> {
  return listen(framing, options, undefined, checkHost);
}
