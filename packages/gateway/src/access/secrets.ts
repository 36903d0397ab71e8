import { secretsIn } from "@proto/core";
import type { LoadedConfig } from "../config/load.js";

/** The secrets that a config holds, to be kept out of what backends say in logs and errors. */
export function secretsOf({ config, declarations }: LoadedConfig): string[] {
  const backends = declarations.map(({ settings }) => settings);
  return secretsIn([config.auth, config.store, config.tracing, backends]);
}
