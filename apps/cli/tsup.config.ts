import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { defineConfig } from "tsup";
import { noticesFile, noticesOf } from "../../scripts/licenses.mjs";

// A native module, and the object stores' SDKs, which those who use them install beside the CLI.
const external = [
  "@photostructure/sqlite",
  "ali-oss",
  "@aws-sdk/client-s3",
  "@aws-sdk/s3-request-presigner",
];

// The CLI with every package and library in one folder: it starts in half the time, and installing
// it needs no `@proto` package. Adapters stay separate chunks, and so are still imported on first use.
export default defineConfig({
  entry: ["src/bin.ts"],
  // AutoGen's sidecar, which the manifest's `imports` finds there.
  publicDir: "../../packages/autogen/python",
  format: "esm",
  target: "node20",
  clean: true,
  removeNodeProtocol: false,
  noExternal: [new RegExp(`^(?!(${external.join("|")})$)`)],
  external,
  banner: {
    js: 'import { createRequire as createBundleRequire } from "node:module"; const require = createBundleRequire(import.meta.url);',
  },
  // Reading the code is a fifth of a start. Names are kept, for stack traces and profiles.
  minifyWhitespace: true,
  minifySyntax: true,
  esbuildOptions: (options) =>
    void Object.assign(options, { lineLimit: 120, legalComments: "none" }),
  esbuildPlugins: [
    {
      // LangChain takes all of zod, which would put its fifty translations in every start.
      name: "english",
      setup: (build) =>
        build.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
          contents: 'export { default as en } from "./en.js";',
        })),
    },
    {
      name: "notices",
      setup: (build) =>
        build.onEnd(({ metafile }) => {
          if (!metafile) return;
          const ofConsole = readFileSync(`../console/dist/${noticesFile}`, "utf8");
          mkdirSync("dist", { recursive: true });
          writeFileSync(`dist/${noticesFile}`, noticesOf(Object.keys(metafile.inputs)) + ofConsole);
        }),
    },
  ],
});
