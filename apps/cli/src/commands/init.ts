import { existsSync } from "node:fs";
import { dirname, isAbsolute } from "node:path";
import { createRegistry } from "@proto/all";
import { ProtoError, type Registry } from "@proto/core";
import {
  type ImportedServers,
  importHostFiles,
  isPluginPath,
  registerPlugins,
} from "@proto/gateway/config";
import { defaultConfigFile } from "../open.js";
import { Prompter } from "../prompter.js";
import { existing, relativePath, scaffold } from "../scaffold.js";
import { jsonLine, printable, terminalLogger } from "../terminal.js";

export async function init(
  hostFiles: string[],
  options: { config?: string; plugin?: string[]; yes?: boolean; force?: boolean; json?: boolean },
): Promise<void> {
  const file = options.config ?? "proto.yaml";
  if (!/\.ya?ml$/i.test(file))
    throw new ProtoError("invalid_config", `Expected a name that ends in .yaml, not "${file}".`);
  if (!options.force) {
    if (existsSync(file)) throw existing(file);
    const other = options.config === undefined && defaultConfigFile();
    if (other)
      throw new ProtoError(
        "conflict",
        `${other} is the config here. Give --force to write ${file}, which would be read in its place.`,
      );
  }
  // Until it is done, so that Ctrl-C does not read as success.
  process.exitCode = 130;
  const directory = dirname(file);
  // A path on the command line starts at the working directory, and one in a config at its folder.
  const plugins = (options.plugin ?? []).map((module) =>
    isPluginPath(module) && !isAbsolute(module) ? relativePath(directory, module) : module,
  );
  const registry = createRegistry();
  await registerPlugins({ plugins, directory }, registry);
  const chosen = options.yes ? hostFiles : await offer(hostFiles, registry);
  const { warnings, ...backends } = await importHostFiles(chosen, registry);
  const adapters = await registry.find();
  const written = await scaffold(file, backends, { force: options.force, plugins, adapters });
  process.exitCode = 0;

  const imported = namesOf(backends);
  if (options.json) return void process.stdout.write(jsonLine({ ...written, imported, warnings }));
  for (const warning of warnings) terminalLogger("warn").warn({}, warning);
  const lines = [
    `Wrote ${file}${imported.length > 0 ? `, with ${imported.join(", ")}` : ""}.`,
    written.envFile &&
      `Their secrets are in ${written.envFile}, which only you can read. Keep it out of version control.`,
    `Add your backends to ${file}, and run "proto check".`,
  ];
  process.stdout.write(`${lines.filter(Boolean).join("\n")}\n`);
}

function namesOf({ agents, tools, models }: Omit<ImportedServers, "warnings">): string[] {
  return Object.keys({ ...agents, ...tools, ...models });
}

/** The files whose servers the user wants. */
async function offer(files: string[], registry: Registry): Promise<string[]> {
  const prompter = new Prompter();
  const chosen: string[] = [];
  try {
    for (const file of files) {
      const names = namesOf(await importHostFiles([file], registry)).join(", ");
      if (!process.stdin.isTTY)
        throw new ProtoError(
          "invalid_config",
          `There is no terminal to ask at. Give --yes to import ${names} from ${file}.`,
        );
      const answer = await prompter.line(printable(`Import ${names} from ${file}? [Y/n] `));
      if (answer !== undefined && /^(y|yes)?$/i.test(answer.trim())) chosen.push(file);
    }
  } finally {
    prompter.close();
  }
  return chosen;
}
