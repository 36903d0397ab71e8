// Peers that are too large for `npm test`: each is installed once, at a pinned version, and kept.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const exec = promisify(execFile);

export const cache = fileURLToPath(new URL("../../../node_modules/.cache", import.meta.url));

/** Test files start side by side, so each fills a copy of its own, and the first to end is kept. */
export async function keep(prefix, fill) {
  if (existsSync(prefix)) return;
  mkdirSync(dirname(prefix), { recursive: true });
  const copy = `${prefix}-${randomUUID().slice(0, 8)}`;
  await fill(copy);
  try {
    renameSync(copy, prefix);
  } catch (error) {
    if (!existsSync(prefix)) throw error;
    rmSync(copy, { recursive: true });
  }
}

/** Installs conda-forge's build of `spec` in `prefix`. */
export function installFromConda(spec, prefix) {
  return keep(prefix, async (copy) => {
    const packages = ["--override-channels", "--channel", "conda-forge", spec];
    const args = ["create", "--yes", "--quiet", "--prefix", copy, "--relocate-prefix", prefix];
    await exec("micromamba", [...args, ...packages]).catch((cause) => {
      if (cause.code !== "ENOENT") throw cause;
      throw new Error(`These tests install ${spec} with micromamba, which is not on the PATH.`);
    });
  });
}

/** A program that npm has as a package, and the path of its `file` below `node_modules`. */
export function fromNpm(name, version, file) {
  const prefix = join(cache, `proto-${name.split("/").at(-1)}-${version}`);
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund"];
  return {
    path: join(prefix, "node_modules", file),
    install: () =>
      keep(prefix, (copy) =>
        exec("npm", ["install", "--prefix", copy, ...flags, `${name}@${version}`]),
      ),
  };
}
