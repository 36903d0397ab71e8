// Fails when an entry point's declarations differ from its report in packages/NAME/api/, or use a
// type that it does not export. With `--write`, rewrites the reports. Run scripts/types.mjs first.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { CompilerState, Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { libraries } from "./workspace.mjs";

const fresh = (name) => join("node_modules/.cache/api", name);
const committed = (name) => join("packages", name, "api");

const messages = {
  compilerMessageReporting: { default: { logLevel: "error" } },
  extractorMessageReporting: {
    default: { logLevel: "error" },
    // Every export is public, and a name may be comment enough.
    "ae-missing-release-tag": { logLevel: "none" },
    "ae-undocumented": { logLevel: "none" },
    // LangChain's declarations import a .ts file.
    "ae-wrong-input-file-type": { logLevel: "none" },
  },
  tsdocMessageReporting: { default: { logLevel: "none" } },
};

function configsOf(name) {
  const projectFolder = resolve("packages", name);
  const packageJsonFullPath = join(projectFolder, "package.json");
  const { exports } = JSON.parse(readFileSync(packageJsonFullPath, "utf8"));
  const { "./internal": _notPromised, ...entryPoints } = exports;
  return Object.values(entryPoints).map(({ types }) => {
    const apiReport = {
      enabled: true,
      reportFileName: basename(types, ".d.ts"),
      reportFolder: resolve(fresh(name)),
      reportTempFolder: resolve(fresh(name)),
    };
    return ExtractorConfig.prepare({
      packageJsonFullPath,
      configObject: {
        projectFolder,
        apiReport,
        messages,
        newlineKind: "lf",
        mainEntryPointFilePath: join(projectFolder, types),
        compiler: { overrideTsconfig: { extends: resolve("tsconfig.base.json"), files: [] } },
      },
    });
  });
}

/** Gives whether it found no fault. */
function writeReport(config, compilerState) {
  const { succeeded } = Extractor.invoke(config, {
    compilerState,
    localBuild: true,
    messageCallback(message) {
      message.handled = true;
      if (message.logLevel === "error") console.error(message.formatMessageWithLocation(resolve()));
    },
  });
  // These say only whether a name has a comment, and would be half of a report.
  const marks = /^ *\/\/ (@public|(@public )?\(undocumented\)|\(No @packageDocumentation.*)\n/gm;
  const report = readFileSync(config.reportFilePath, "utf8");
  writeFileSync(config.reportFilePath, report.replace(marks, ""));
  return succeeded;
}

const packages = libraries.map((name) => ({ name, configs: configsOf(name) }));
const [first, ...others] = packages.flatMap(({ configs }) => configs);
// One program for every entry point: one each would parse Node's types thirty times.
const compilerState = CompilerState.create(first, {
  additionalEntryPoints: others.map((config) => config.mainEntryPointFilePath),
});

const stale = [];
for (const { name, configs } of packages) {
  rmSync(fresh(name), { recursive: true, force: true });
  for (const folder of [fresh(name), committed(name)]) mkdirSync(folder, { recursive: true });
  for (const config of configs) if (!writeReport(config, compilerState)) process.exitCode = 1;

  if (process.argv.includes("--write")) {
    rmSync(committed(name), { recursive: true });
    cpSync(fresh(name), committed(name), { recursive: true });
    continue;
  }
  const diff = ["--no-pager", "diff", "--no-index", "--ignore-cr-at-eol"];
  const { status } = spawnSync("git", [...diff, committed(name), fresh(name)], {
    stdio: "inherit",
  });
  if (status !== 0) stale.push(`@proto/${name}`);
}

if (stale.length > 0) {
  console.error(
    `\nThe API of ${stale.join(", ")} differs from its report. If that is meant, and breaks no program, run "npm run api" and commit the reports.`,
  );
  process.exitCode = 1;
}
