// For tools that work on a config and run no gateway, such as `proto init` and `proto adapters`.
import { MiddlewareChain, type Registry } from "@proto/core";
import { loadConfig } from "./config/load.js";
import type { GatewayConfig } from "./config/written.js";
import { Extensions } from "./extensions.js";

export { toolsetGiven } from "./config/folders.js";
export { type ImportedServers, importHostFiles } from "./config/host-import.js";
export type { GatewayConfig, Grant, Quota } from "./config/written.js";

/** Loads a config's plugins into a registry and switches its adapters, and does nothing else with it. */
export async function applyAdapterSwitches(
  config: string | GatewayConfig,
  registry: Registry,
): Promise<void> {
  const change = await new Extensions(registry, new MiddlewareChain()).begin(
    await loadConfig(config),
  );
  await change.commit();
}
