import { readFileSync } from "node:fs";
import { defineConfig } from "tsup";

// Every package builds with this file. Its entry points follow from its own manifest.
// Declarations are written for all packages at once, by scripts/types.mjs.
const { exports = {}, bin = {} } = JSON.parse(readFileSync("package.json", "utf8"));
const outputs: string[] = [
  ...Object.values<{ default: string }>(exports).map((target) => target.default),
  ...Object.values<string>(bin),
];

export default defineConfig({
  entry: outputs.map((file) => file.replace(/^(\.\/)?dist\/(.*)\.js$/, "src/$2.ts")),
  format: "esm",
  target: "node20",
  clean: true,
  removeNodeProtocol: false,
});
