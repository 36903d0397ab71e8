// `npm run tarballs -- [NAME...] [--out FOLDER]`: packs the named packages and those of ours that
// they need, or all of them, so that one `npm install FOLDER/*.tgz` asks no registry for ours.
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { pnpm, root } from "./pnpm.mjs";
import { packages, removeBuilds, withDependencies } from "./workspace.mjs";

const short = (name) => name.replace(/^@proto\//, "");

function readArguments() {
  const options = { out: { type: "string" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const asked = positionals.map((name) => `@proto/${short(name)}`);
  const unknown = asked.find((name) => !packages.has(name));
  if (unknown) {
    const known = [...packages.keys()].map(short).join(", ");
    throw new Error(`There is no package "${short(unknown)}". There are: ${known}.`);
  }
  return {
    names: withDependencies(asked.length > 0 ? asked : packages.keys()),
    // npm starts scripts at the root; a path is relative to where the user stands.
    out: values.out ? resolve(process.env.INIT_CWD ?? root, values.out) : join(root, "out"),
  };
}

function pack({ names, out }) {
  pnpm(["install", "--frozen-lockfile"]);
  const filters = names.map((name) => `--filter=${name}`);
  removeBuilds(names);
  pnpm(["run", "build", ...filters]);
  if (names.some((name) => packages.get(name).manifest.exports)) pnpm(["run", "types"]);

  // A pattern such as `*.tgz` must find one version of each.
  mkdirSync(out, { recursive: true });
  const isOurs = new RegExp(`^proto-(${names.map(short).join("|")})-\\d.*\\.tgz$`);
  const tarballs = () => readdirSync(out).filter((file) => isOurs.test(file));
  for (const file of tarballs()) rmSync(join(out, file));
  pnpm([...filters, "pack", "--pack-destination", out], ["ignore", "ignore", "inherit"]);
  for (const file of tarballs()) console.log(join(out, file));
}

try {
  pack(readArguments());
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
