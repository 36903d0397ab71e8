import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { cache } from "./install.js";

const exec = promisify(execFile);

/** An environment with the packages of a requirements file, made once and kept. Gives its interpreter. */
export async function installPython(name, requirements) {
  const digest = createHash("sha256").update(readFileSync(requirements)).digest("hex");
  const folder = join(cache, `${name}-python-${digest.slice(0, 12)}`);
  const python = join(folder, "bin/python");
  const done = join(folder, "installed");
  if (!existsSync(done) || !existsSync(python)) {
    await exec("python3", ["-m", "venv", "--clear", folder]);
    await exec(python, ["-m", "pip", "install", "--quiet", "--requirement", requirements]);
    writeFileSync(done, "");
  }
  return python;
}
