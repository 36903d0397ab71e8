// Fails when a package's source imports, or its manifest depends on, a package that is not below it.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import ts from "typescript";

const shared = ["core", "wire", "tasks", "delivery"];
const stores = ["tasks-sqlite", "tasks-postgres"];

/** What each package may use. One that is not named here is an adapter. */
const layers = {
  core: [],
  wire: ["core"],
  delivery: ["core"],
  tasks: ["core", "delivery"],
  ...Object.fromEntries(stores.map((store) => [store, ["core", "tasks"]])),
  models: ["core", "wire", "tasks"],
  link: ["core", "wire", "tasks"],
  testing: shared,
  gateway: [...shared, ...stores],
  console: ["core"],
};

function mayUse(user, used) {
  if (user === "cli") return used !== "testing";
  if (user === "all") return used === "core" || !(Object.hasOwn(layers, used) || used === "cli");
  if (user === "china-eco" && ["openai", "claude"].includes(used)) return true;
  return (layers[user] ?? [...shared, "link", "models"]).includes(used);
}

function* problemsOf(directory) {
  const manifest = JSON.parse(readFileSync(join(directory, "package.json"), "utf8"));
  // A package of tests has no source, and may use any other.
  if (!existsSync(join(directory, "src"))) return;
  const own = manifest.name.replace("@proto/", "");
  // The builds of the apps hold what they import, so they need none of it installed.
  const { "@proto/testing": _, ...forBuild } = manifest.devDependencies ?? {};
  const bundled = ["console", "cli"].includes(own) ? forBuild : {};
  const declared = Object.keys({
    ...manifest.dependencies,
    ...manifest.peerDependencies,
    ...bundled,
  });
  const isWrongWay = (name) => name.startsWith("@proto/") && !mayUse(own, name.slice(7));
  for (const name of declared.filter(isWrongWay)) {
    yield `${directory}/package.json: ${manifest.name} may not depend on ${name}`;
  }

  const sources = readdirSync(join(directory, "src"), { recursive: true })
    .filter((file) => /(?<!\.test)\.tsx?$/.test(file))
    .map((file) => join(directory, "src", file));
  for (const file of sources) {
    const text = readFileSync(file, "utf8");
    for (const { fileName: specifier } of ts.preProcessFile(text).importedFiles) {
      const [name] = /^(@[^/]+\/)?[^/]+/.exec(specifier);
      if (specifier.startsWith(".")) {
        const target = relative(directory, resolve(dirname(file), specifier));
        if (target.startsWith("..")) yield `${file}: ${specifier} is outside its package`;
      } else if (isWrongWay(name) || (own === "core" && name.startsWith("node:"))) {
        yield `${file}: ${manifest.name} may not import ${name}`;
      } else if (name.startsWith("@proto/") && !declared.includes(name)) {
        yield `${file}: ${name} is not a dependency of ${manifest.name}`;
      }
    }
  }
}

const problems = ["packages", "apps"].flatMap((group) =>
  readdirSync(group).flatMap((name) => [...problemsOf(join(group, name))]),
);
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
