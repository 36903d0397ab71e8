import { existsSync } from "node:fs";
import { ProtoError } from "@proto/core";
import { importHostFiles } from "@proto/gateway/config";
import { defaultConfigFile } from "../open.js";
import { Prompter } from "../prompter.js";
import { existing, scaffold } from "../scaffold.js";
import { jsonLine, printable, terminalLogger } from "../terminal.js";

export async function init(
  hostFiles: string[],
  options: { config?: string; yes?: boolean; force?: boolean; json?: boolean },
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
  const { tools, env, warnings } = await importHostFiles(
    options.yes ? hostFiles : await offer(hostFiles),
  );
  const written = await scaffold(file, { tools, env }, options);
  process.exitCode = 0;

  const imported = Object.keys(tools);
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

/** The files whose servers the user wants. */
async function offer(files: string[]): Promise<string[]> {
  const prompter = new Prompter();
  const chosen: string[] = [];
  try {
    for (const file of files) {
      const names = Object.keys((await importHostFiles([file])).tools).join(", ");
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
