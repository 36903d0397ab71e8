import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

const mayImport = {
  core: "no package, and no `node:` module",
  mcp: "`core`, `wire`, `tasks`",
  gateway: "`core`, `wire`",
  all: "`core`, `mcp`",
};

/** Each package is its `index.ts`, or its files by name, and then its dependencies. */
function check(packages, rows = Object.keys(packages)) {
  const cwd = mkdtempSync(join(tmpdir(), "proto-imports-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  mkdirSync(join(cwd, "apps"));
  mkdirSync(join(cwd, "docs"));
  const table = rows.map((name) => `| [\`${name}\`](link) | some \`a2a\` | ${mayImport[name]} |`);
  writeFileSync(join(cwd, "docs/architecture.md"), `## Packages\n\n${table.join("\n")}\n`);
  for (const [name, [source, ...uses]] of Object.entries(packages)) {
    const directory = join(cwd, "packages", name);
    const dependencies = Object.fromEntries(uses.map((used) => [`@proto/${used}`, "*"]));
    mkdirSync(join(directory, "src"), { recursive: true });
    writeFileSync(
      join(directory, "package.json"),
      JSON.stringify({ name: `@proto/${name}`, dependencies }),
    );
    const files = typeof source === "string" ? { "index.ts": source } : source;
    for (const [file, text] of Object.entries(files))
      writeFileSync(join(directory, "src", file), text);
  }
  return spawnSync(process.execPath, [join(import.meta.dirname, "check-imports.mjs")], {
    cwd,
    encoding: "utf8",
  });
}

test("imports that point down pass", () => {
  const result = check({
    mcp: ['import "@proto/wire";', "wire"],
    all: ['await import("@proto/mcp");', "mcp"],
  });
  expect([result.status, result.stderr]).toEqual([0, ""]);
});

test("each way of pointing elsewhere fails", () => {
  const { status, stderr } = check({
    core: ['import "node:fs"; import type { A } from "@proto/wire";'],
    mcp: [
      'export * as a from "@proto/a2a"; import "../../acp/src/index.js"; import "@proto/tasks";',
    ],
    gateway: ['await import("@proto/mcp/stdio");', "mcp"],
  });
  expect(status).toBe(1);
  expect(
    stderr
      .trim()
      .split("\n")
      .map((line) => line.split(": ")[1]),
  ).toEqual([
    "@proto/core may not import node:fs",
    "@proto/core may not import @proto/wire",
    "@proto/gateway may not depend on @proto/mcp",
    "@proto/gateway may not import @proto/mcp",
    "@proto/mcp may not import @proto/a2a",
    "../../acp/src/index.js is outside its package",
    "@proto/tasks is not a dependency of @proto/mcp",
  ]);
});

test("the table alone decides, and has a row for each package and no other", () => {
  const packages = { mcp: ['import "@proto/link";', "link"], link: [""] };
  const { status, stderr } = check(packages, ["mcp", "all"]);
  expect([status, ...stderr.trim().split("\n")]).toEqual([
    1,
    "docs/architecture.md: @proto/link has no row in the table of packages",
    "packages/mcp/package.json: @proto/mcp may not depend on @proto/link",
    "packages/mcp/src/index.ts: @proto/mcp may not import @proto/link",
    "docs/architecture.md: there is no package @proto/all",
  ]);
});

test("a circle of imports fails, though one of them is only of a type", () => {
  const files = {
    "a.ts": 'import "./b.js"; import "./shared.js";',
    "b.ts": 'export * from "./c.js"; import "./shared.js";',
    "c.ts": 'import type { A } from "./a.js";',
    "shared.ts": "",
  };
  const { status, stderr } = check({ mcp: [files] });
  expect([status, stderr]).toEqual([
    1,
    "packages/mcp/src/a.ts: imports go in a circle, a.ts -> b.ts -> c.ts -> a.ts\n",
  ]);
});
