import type { RetryPolicy } from "@proto/core";
import { durationField, durationMs, reconnectFields, reconnectPolicy } from "@proto/wire";
import * as z from "zod";
import { hostPortField } from "./address.js";
import { isName } from "./names.js";

const timerField = durationField.refine(
  (given) => durationMs(given) >= 1 && durationMs(given) < 2 ** 31,
  "expected from 1ms to 24d",
);

/** The settings of a backend, apart from a socket's `path`. */
export const remoteFields = {
  address: hostPortField,
  target: z.string().min(1).max(64).optional(),
  source: z.string().min(1).refine(isName, "expected at most 63 bytes").optional(),
  apiKey: z.string().min(1).optional(),
  plain: z.boolean().optional(),
  timeout: timerField.optional(),
  heartbeat: timerField.optional(),
  ...reconnectFields,
  reconnect: z
    .strictObject({ attempts: z.int().nonnegative().optional(), delay: timerField.optional() })
    .optional(),
};

export interface RemoteConfig {
  /** A Unix socket, or on Windows a named pipe. */
  path?: string;
  /** `HOST:PORT`, for TCP. */
  address?: string | number;
  /** The backend or peer to call. Default: the server's only one. */
  target?: string;
  /** This end's name in frames. Default: one that no other has. */
  source?: string;
  apiKey?: string;
  /** The server has none of our own methods, so do not try them. Default: found out by trying. */
  plain?: boolean;
  /** For connecting, and for each reply that takes no long work. Default `30s`. */
  timeout?: string;
  /** Default `30s`. */
  heartbeat?: string;
  /** How long a lost connection is tried again. Default `2m`. */
  reconnectTimeout?: string;
  /** Caps those tries, and has their delay double from `delay` (`1s`) to a minute. Default: no cap. */
  reconnect?: { attempts?: number; delay?: string };
}

export function retryPolicy(config: RemoteConfig): RetryPolicy {
  if (!config.reconnect) return reconnectPolicy(config);
  const { attempts, delay = "1s" } = config.reconnect;
  return {
    ...reconnectPolicy(config),
    maxRetries: attempts,
    firstMs: durationMs(delay),
    maxMs: 60_000,
  };
}

/** The settings of a server, apart from a socket's `path`. */
export const listenFields = { listen: hostPortField, agent: z.string().min(1).optional() };

export interface ListenSettings {
  /** A Unix socket, or on Windows a named pipe. Its peers are `anonymous`, and need no key. */
  path?: string;
  /** `HOST:PORT`, for TCP. Its peers have to pass `authenticate`. */
  listen?: string | number;
  /** The backend for a call that names none. Default: the only agent, if there is just one. */
  agent?: string;
}
