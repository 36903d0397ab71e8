// Builds the page into one module that holds its files as text, so that a bundler carries them along.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, extname } from "node:path";
import { build } from "esbuild";
import { noticesFile, noticesOf } from "../../scripts/licenses.mjs";

const types = {
  ".html": "text/html",
  ".svg": "image/svg+xml",
  ".css": "text/css",
  ".js": "text/javascript",
};

const { outputFiles, metafile } = await build({
  entryPoints: [
    { in: "src/main.tsx", out: "app" },
    { in: "src/styles/index.css", out: "app" },
  ],
  outdir: "dist",
  bundle: true,
  minify: true,
  target: "es2023",
  write: false,
  metafile: true,
});
const copied = ["src/index.html", "src/icon.svg"].map((path) => ({
  path,
  text: readFileSync(path, "utf8"),
}));
const files = Object.fromEntries(
  [...copied, ...outputFiles].map(({ path, text }) => [
    basename(path),
    { type: `${types[extname(path)]}; charset=utf-8`, text },
  ]),
);

mkdirSync("dist", { recursive: true });
writeFileSync("dist/index.js", `export const files = ${JSON.stringify(files)};\n`);
writeFileSync(`dist/${noticesFile}`, noticesOf(Object.keys(metafile.inputs)));
