import type { ServeOptions } from "@proto/core";
import { type Features, listen, type SocketListener } from "@proto/link";
import type { IpcSettings } from "../config.js";
import { ipcFraming } from "../framing.js";

export interface IpcServeOptions extends ServeOptions, IpcSettings, Pick<Features, "methods"> {}

/**
 * Serves agents and toolsets on a socket, a TCP port or both, and passes frames between its peers.
 * `checkHost` throws for a host that must not be listened on: by default, any beyond loopback
 * unless there is an `authenticate`.
 */
export function listenIpc(
  options: IpcServeOptions,
  checkHost?: (host: string) => void,
): Promise<SocketListener> {
  const features = { toolsets: true, peers: true, methods: options.methods };
  return listen(ipcFraming(options), options, features, checkHost);
}
