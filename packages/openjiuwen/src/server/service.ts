import type { ServeOptions } from "@proto/core";
import { listen, type SocketListener } from "@proto/link";
import type { OpenJiuwenSettings } from "../config.js";
import { framing } from "../framing.js";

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
