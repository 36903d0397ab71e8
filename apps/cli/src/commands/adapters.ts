import { createRegistry } from "@proto/all";
import { stringifyJson } from "@proto/core";
import { applyAdapterSwitches } from "@proto/gateway/config";
import { defaultConfigFile } from "../open.js";
import { table } from "../terminal.js";

export async function adapters(options: { config?: string; json?: boolean }): Promise<void> {
  const registry = createRegistry();
  await applyAdapterSwitches(options.config ?? defaultConfigFile() ?? {}, registry);
  const enabled = await registry.find();
  const rows = registry.list().map(({ name, state }) => {
    const {
      version,
      description,
      capabilities = [],
    } = enabled.find((one) => one.name === name) ?? {};
    return { name, state: state === "off" ? "off" : "on", version, description, capabilities };
  });
  const cells = rows.map(({ name, state, version = "", capabilities }) => [
    name,
    state,
    version,
    capabilities.join(", "),
  ]);
  const text = options.json
    ? stringifyJson(rows, 2)
    : table([["ADAPTER", "STATE", "VERSION", "CAPABILITIES"], ...cells]);
  process.stdout.write(`${text}\n`);
}
