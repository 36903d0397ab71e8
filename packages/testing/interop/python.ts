import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { cache, keep } from "./install.js";

const exec = promisify(execFile);

/**
 * An environment with the packages of a requirements file, made once and kept. Gives its interpreter.
 * It is moved after it is filled, which breaks the scripts in its `bin`: run those with `python -m`.
 */
export async function installPython(name, requirements) {
  const { stdout: version } = await exec("python3", ["--version"]);
  const hash = createHash("sha256").update(version).update(readFileSync(requirements));
  const prefix = join(cache, `proto-python-${name}-${hash.digest("hex").slice(0, 12)}`);
  await keep(prefix, async (copy) => {
    await exec("python3", ["-m", "venv", copy]);
    const install = ["-m", "pip", "install", "--quiet", "--requirement", requirements];
    await exec(join(copy, "bin/python"), install);
  });
  return join(prefix, "bin/python");
}
