import type { LoadedConfig } from "../config/load.js";
import { mistake } from "../config/source.js";

const minKeyLength = 16;

/**
 * Throws unless a gateway that others can reach, for the reason given at `path`, is guarded.
 * `isAuthenticatedOutside` says that the program itself knows who its callers are.
 */
export function checkGuarded(
  { config, source }: LoadedConfig,
  { path, reason }: { path: string[]; reason: string },
  isAuthenticatedOutside: boolean,
): void {
  if (!config.auth && !config.allowUnauthenticated && !isAuthenticatedOutside)
    throw mistake(source, path, `${reason}; expected "auth", or "allowUnauthenticated: true"`);
  for (const [id, { key }] of Object.entries(config.auth?.keys ?? {})) {
    if (key.length >= minKeyLength) continue;
    const problem = `expected ${minKeyLength} characters or more, since ${reason}. "openssl rand -hex 32" makes such a key`;
    throw mistake(source, ["auth", "keys", id, "key"], problem);
  }
}
