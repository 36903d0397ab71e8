// Enforces the table of packages in docs/architecture.md, and that no files import each other in a circle.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { builtinModules } from "node:module";
import { dirname, join, relative } from "node:path";
import ts from "typescript";

const tableFile = "docs/architecture.md";

/**
 * Imports that may close a circle, as two public types are each defined by the other: a context lends
 * toolsets, whose methods take a context, and a registry holds adapters, whose options have a registry.
 */
const recursiveTypes = new Map([
  [join("packages/core/src/context.ts"), "./ports/toolset.js"],
  [join("packages/core/src/adapter.ts"), "./registry.js"],
]);

/** By each package's name: what the last column of its row says that it may import. */
function readTable() {
  const section = readFileSync(tableFile, "utf8")
    .split(/^## /m)
    .find((text) => text.startsWith("Packages\n"));
  const namesIn = (cell) => [...cell.matchAll(/`(?:apps\/)?([^`]+)`/g)].map(([, name]) => name);
  const table = new Map();
  for (const [row] of section?.matchAll(/^\|.*\|$/gm) ?? []) {
    const cells = row.split("|").slice(1, -1);
    const packages = namesIn(cells.at(-1)).map((name) => `@proto/${name}`);
    const mayUseNode = !cells.at(-1).includes("no `node:`");
    for (const name of namesIn(cells[0])) table.set(`@proto/${name}`, { packages, mayUseNode });
  }
  return table;
}

/** By each source file of a package: what it imports, for its types or on demand too. */
function readImports(directory) {
  const folder = join(directory, "src");
  const files = existsSync(folder) ? readdirSync(folder, { recursive: true }).sort() : [];
  const imports = new Map();
  for (const name of files.filter((file) => /(?<!\.test)\.tsx?$/.test(file))) {
    const file = join(folder, name);
    imports.set(file, specifiersOf(file));
  }
  return imports;
}

function specifiersOf(file) {
  const specifiers = [];
  function visit(node) {
    const isImportCall = node.expression?.kind === ts.SyntaxKind.ImportKeyword;
    const named = isImportCall ? node.arguments?.[0] : node.moduleSpecifier;
    const specifier = ts.isImportTypeNode(node) ? node.argument.literal : named;
    if (specifier && ts.isStringLiteralLike(specifier)) specifiers.push(specifier.text);
    ts.forEachChild(node, visit);
  }
  visit(ts.createSourceFile(file, readFileSync(file, "utf8"), ts.ScriptTarget.Latest));
  return specifiers;
}

function* forbiddenImports(directory, manifest, row, imports) {
  // The builds of the apps hold what they import, so they need none of it installed.
  const { "@proto/testing": _, ...forBuild } = manifest.devDependencies ?? {};
  const declared = Object.keys({
    ...manifest.dependencies,
    ...manifest.peerDependencies,
    ...(dirname(directory) === "apps" && forBuild),
  });
  const isForbidden = (name) =>
    name.startsWith("@proto/")
      ? !row.packages.includes(name)
      : !row.mayUseNode && (name.startsWith("node:") || builtinModules.includes(name));
  for (const name of declared.filter(isForbidden)) {
    yield `${directory}/package.json: ${manifest.name} may not depend on ${name}`;
  }
  for (const [file, specifiers] of imports) {
    for (const specifier of specifiers) {
      const [name] = /^(@[^/]+\/)?[^/]+/.exec(specifier);
      if (specifier.startsWith(".")) {
        const target = relative(directory, join(dirname(file), specifier));
        if (target.startsWith("..")) yield `${file}: ${specifier} is outside its package`;
      } else if (isForbidden(name)) {
        yield `${file}: ${manifest.name} may not import ${name}`;
      } else if (name.startsWith("@proto/") && !declared.includes(name)) {
        yield `${file}: ${name} is not a dependency of ${manifest.name}`;
      }
    }
  }
}

function* circles(imports) {
  const filesUsedBy = (file) =>
    imports
      .get(file)
      .filter((specifier) => specifier.startsWith(".") && specifier !== recursiveTypes.get(file))
      .map((specifier) => join(dirname(file), specifier).replace(/\.js$/, ""))
      .flatMap((stem) => [stem, `${stem}.ts`, `${stem}.tsx`].filter((one) => imports.has(one)));
  const visited = new Set();
  function* visit(file, importers) {
    if (importers.includes(file)) {
      const circle = [...importers.slice(importers.indexOf(file)), file];
      const names = circle.map((one) => relative(dirname(file), one));
      yield `${file}: imports go in a circle, ${names.join(" -> ")}`;
    } else if (!visited.has(file)) {
      visited.add(file);
      for (const next of new Set(filesUsedBy(file))) yield* visit(next, [...importers, file]);
    }
  }
  for (const file of imports.keys()) yield* visit(file, []);
}

function* problemsOfWorkspace() {
  const table = readTable();
  const directories = ["packages", "apps"]
    .flatMap((group) => readdirSync(group).map((name) => join(group, name)))
    .filter((directory) => existsSync(join(directory, "package.json")));
  const withoutPackage = new Set(table.keys());
  for (const directory of directories) {
    const manifest = JSON.parse(readFileSync(join(directory, "package.json"), "utf8"));
    const row = table.get(manifest.name);
    const imports = readImports(directory);
    withoutPackage.delete(manifest.name);
    if (row) yield* forbiddenImports(directory, manifest, row, imports);
    else yield `${tableFile}: ${manifest.name} has no row in the table of packages`;
    yield* circles(imports);
  }
  for (const name of withoutPackage) yield `${tableFile}: there is no package ${name}`;
}

const problems = [...problemsOfWorkspace()];
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
