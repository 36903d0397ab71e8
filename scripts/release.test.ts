import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { refusalOf } from "./registry.mjs";
import { changesets, packages } from "./workspace.mjs";

test("each package has a changeset, or the changelog that one became", () => {
  const pending = changesets().map((file) => readFileSync(file, "utf8").split("---")[1]);
  const isCovered = ([name, { folder }]) =>
    pending.some((list) => new RegExp(`${name}["']: (major|minor|patch)`).test(list)) ||
    existsSync(join(folder, "CHANGELOG.md"));
  expect([...packages].filter((one) => !isCovered(one)).map(([name]) => name)).toEqual([]);
});

test("each package is published only by a release, and has core as a peer if at all", () => {
  for (const [name, { manifest }] of packages) {
    expect(manifest.scripts.prepublishOnly, name).toBe("node ../../scripts/prepublish.mjs");
    expect(manifest.dependencies?.["@proto/core"], name).toBeUndefined();
    expect([undefined, "workspace:^"], name).toContain(manifest.peerDependencies?.["@proto/core"]);
  }
});

test("a release needs a registry, and not the public one", () => {
  for (const address of ["undefined", "", "localhost:4873"])
    expect(refusalOf(address)).toMatch("Say where to publish");
  for (const host of ["registry.npmjs.org", "Registry.NPMJS.com.:443", "registry.yarnpkg.com"])
    expect(refusalOf(`https://${host}/`)).toMatch("not ours");
  expect(refusalOf("http://127.0.0.1:4873/")).toBeUndefined();
});
