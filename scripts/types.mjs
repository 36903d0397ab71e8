// Writes each package's declarations into its dist/, from one program for the whole repository.
// Only the files that an entry point's types refer to are written. `tsc` does the checking.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import ts from "typescript";
import { libraries } from "./workspace.mjs";

const { config } = ts.readConfigFile("tsconfig.json", ts.sys.readFile);
const { fileNames, options } = ts.parseJsonConfigFileContent(config, ts.sys, resolve("."));
const program = ts.createProgram(fileNames, {
  ...options,
  noEmit: false,
  noCheck: true,
  declaration: true,
  emitDeclarationOnly: true,
  stripInternal: true,
});

function declarationOf(file) {
  let text;
  const { diagnostics } = program.emit(program.getSourceFile(file), (_, emitted) => {
    text = emitted;
  });
  if (diagnostics.length === 0) return text;
  throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)));
}

for (const name of libraries) {
  const [src, dist] = ["src", "dist"].map((folder) => resolve("packages", name, folder));
  const { exports } = JSON.parse(readFileSync(join(src, "../package.json"), "utf8"));
  const files = new Set(
    Object.values(exports).map(({ types }) =>
      join(src, types.replace(/^\.\/dist\/(.*)\.d\.ts$/, "$1.ts")),
    ),
  );
  const written = new Set();
  for (const file of files) {
    const text = declarationOf(file);
    for (const { fileName } of ts.preProcessFile(text).importedFiles) {
      if (!fileName.startsWith(".")) continue;
      const target = resolve(dirname(file), fileName.replace(/\.js$/, ".ts"));
      if (!target.startsWith(src + sep)) {
        throw new Error(`${file}: its types need ${fileName}, which no package exports`);
      }
      files.add(target);
    }
    const output = relative(src, file).replace(/\.ts$/, ".d.ts");
    mkdirSync(dirname(join(dist, output)), { recursive: true });
    writeFileSync(join(dist, output), text);
    written.add(output);
  }
  for (const file of readdirSync(dist, { recursive: true })) {
    if (file.endsWith(".d.ts") && !written.has(file)) rmSync(join(dist, file));
  }
}
