// The packages that are published, and what a release needs of them.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { root } from "./pnpm.mjs";

/** Each package's `folder` and `manifest`, by its name. */
export const packages = new Map(
  ["packages", "apps"]
    .flatMap((group) => readdirSync(join(root, group)).map((name) => join(root, group, name)))
    .filter((folder) => existsSync(join(folder, "package.json")))
    .map((folder) => {
      const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
      return [manifest.name, { folder, manifest }];
    })
    .filter(([, { manifest }]) => !manifest.private),
);

/** The names of the folders in `packages/` that hold a published library. */
export const libraries = [...packages.values()]
  .filter(({ folder }) => dirname(folder) === join(root, "packages"))
  .map(({ folder }) => basename(folder));

/** These packages, and all of ours that an install of them would otherwise ask a registry for. */
export function withDependencies(names) {
  const needed = new Set(names);
  for (const name of needed) {
    const { dependencies, peerDependencies, peerDependenciesMeta } = packages.get(name).manifest;
    for (const used of Object.keys({ ...dependencies, ...peerDependencies })) {
      if (packages.has(used) && !peerDependenciesMeta?.[used]?.optional) needed.add(used);
    }
  }
  return [...needed];
}

/** The paths of the changesets that no version has taken in yet. */
export function changesets() {
  return readdirSync(join(root, ".changeset"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(root, ".changeset", name));
}

/** Turbo restores a cached build over what is there, so another build's chunks would be packed too. */
export function removeBuilds(names = packages.keys()) {
  for (const name of names) {
    rmSync(join(packages.get(name).folder, "dist"), { recursive: true, force: true });
  }
}
