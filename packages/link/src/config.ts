import { durationField, durationMs } from "@proto/wire";
import * as z from "zod";
import { hostPortField } from "./address.js";
import { isName } from "./names.js";

const span = durationField.refine(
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
  timeout: span.optional(),
  heartbeat: span.optional(),
  reconnect: z
    .strictObject({ attempts: z.int().nonnegative().optional(), delay: span.optional() })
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
  /** For a run whose connection is lost. Default: 3 attempts, after a delay that doubles from `1s`. */
  reconnect?: { attempts?: number; delay?: string };
}
