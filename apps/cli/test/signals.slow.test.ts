import { chmodSync, cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { bin, directory, isRunning, listening, proto, start } from "./processes.js";

test("a signal ends a process whose output nobody reads", async () => {
  const cwd = directory({
    "proto.json": { store: "memory", agents: { loud: { module: "loud.mjs" } } },
    "loud.mjs": `export default {
      describe: () => ({ name: "loud" }),
      async *run() {
        yield { type: "text", text: "x".repeat(4_000_000) };
        yield { type: "end", outcome: "completed" };
      },
    };`,
  });
  const { child } = proto(["call", "loud", "go"], { cwd });
  onTestFinished(() => void child.stdout.resume());
  await new Promise((resolve) => child.stdout.once("data", () => resolve(child.stdout.pause())));
  child.kill("SIGTERM");
  await expect.poll(() => child.exitCode).not.toBeNull();
});

test("SIGTERM to `npm start` stops the gateway", async () => {
  // The real script in a checkout that needs no set-up, where `node` does not exec, as pnpm's shim.
  const root = join(import.meta.dirname, "../../..");
  const { scripts } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const cwd = directory({
    "package.json": { type: "module", scripts: { start: scripts.start } },
    "proto.json": { store: "memory" },
  });
  const shims = directory({ node: `#!/bin/sh\n"${process.execPath}" "$@"\nexit $?\n` });
  chmodSync(join(shims, "node"), 0o755);
  cpSync(shims, join(cwd, "node_modules/.bin"), { recursive: true });
  cpSync(join(root, "scripts/start.mjs"), join(cwd, "scripts/start.mjs"));
  writeFileSync(join(cwd, "scripts/pnpm.mjs"), 'export const root = ".", pnpm = () => {};');
  mkdirSync(join(cwd, "apps/cli/dist"), { recursive: true });
  writeFileSync(
    join(cwd, "apps/cli/dist/bin.js"),
    `console.log("pid " + process.pid); await import("${pathToFileURL(bin)}");`,
  );
  // npm itself must get the signal, so it runs on Node directly.
  const env = { PATH: join(process.execPath, "..") + delimiter + process.env.PATH };
  const npm = await listening(
    start(["npm", "start", "--", "serve", "--listen", "127.0.0.1:0"], { cwd, env }),
  );
  const pid = Number(await npm.printed(/(?<=pid )\d+/));
  onTestFinished(() => void (isRunning(pid) && process.kill(pid)));
  npm.child.kill("SIGTERM");
  await expect.poll(() => isRunning(pid)).toBe(false);
});
