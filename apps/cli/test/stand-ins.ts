import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { directory } from "./processes.js";

/** A `PATH` on which each name runs the command given for it, with its own arguments as `"$@"`. */
export function pathWith(commands) {
  const scripts = Object.entries(commands).map(([name, words]) => [
    name,
    `#!/bin/sh\nexec ${words.map((word) => `"${word}"`).join(" ")}\n`,
  ]);
  const folder = directory(Object.fromEntries(scripts));
  for (const [name] of scripts) chmodSync(join(folder, name), 0o755);
  return folder + delimiter + process.env.PATH;
}
