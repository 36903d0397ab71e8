import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { listen } from "@proto/testing";
import { afterAll } from "vitest";

export const bin = fileURLToPath(new URL("../dist/bin.js", import.meta.url));

/** The command that starts one of the peers written with an official SDK. */
export const peer = (name) => [
  process.execPath,
  fileURLToPath(new URL(`peers/${name}.js`, import.meta.url)),
];

const started = [];
const root = mkdtempSync(join(tmpdir(), "proto-cli-"));

afterAll(async () => {
  await Promise.all(started.map((one) => one.stop("SIGINT")));
  rmSync(root, { recursive: true, force: true });
});

/** A path at which there is nothing yet. */
export const freshPath = () => join(root, crypto.randomUUID());

/** Writes files into a new directory. A value that is not text is written as JSON. */
export function directory(files = {}) {
  const path = mkdtempSync(`${root}/`);
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(
      join(path, name),
      typeof content === "string" ? content : JSON.stringify(content),
    );
  }
  return path;
}

/** Copies the built CLI into `folder`, as an install has it but for its SQLite driver. Gives its path. */
export function copyCli(folder) {
  for (const name of ["package.json", "dist", "schemas"])
    cpSync(join(bin, "../..", name), join(folder, "cli", name), { recursive: true });
  return join(folder, "cli/dist/bin.js");
}

/** Starts a process, which is stopped when the file's tests end at the latest. */
export function start([program, ...args], { env = {}, ...options } = {}) {
  const child = spawn(program, args, { ...options, env: { ...process.env, ...env } });
  const output = { stdout: "", stderr: "" };
  child.stdout.on("data", (chunk) => (output.stdout += chunk));
  child.stderr.on("data", (chunk) => (output.stderr += chunk));
  const ended = once(child, "close").then(([code, signal]) => ({ ...output, code, signal }));
  const handle = {
    child,
    output,
    ended,
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return ended;
    },
    /** Waits for the first match on stdout. */
    async printed(pattern) {
      while (!pattern.test(output.stdout)) {
        const end = await Promise.race([once(child.stdout, "data"), ended]);
        if (!Array.isArray(end)) throw new Error(`It ended early: ${output.stderr}`);
      }
      return pattern.exec(output.stdout)[0];
    },
  };
  started.push(handle);
  return handle;
}

export const proto = (args, options = {}) => start([process.execPath, bin, ...args], options);

/** Runs the CLI to its end, with `input` on its stdin. */
export function run(args, { input = "", ...options } = {}) {
  const { child, ended } = proto(args, options);
  child.stdin.end(input);
  return ended;
}

export async function listening(started) {
  return { ...started, url: await started.printed(/http:\/\/127\.0\.0\.1:\d+(?=\s)/) };
}

/** Starts `proto serve` in a directory that holds a config. */
export const serve = (cwd, options = {}) =>
  listening(proto(["serve", "--listen", "127.0.0.1:0"], { cwd, ...options }));

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** The URL of a loopback port on which nothing listens. */
export async function closedPort() {
  const { url, close } = await listen(() => {});
  await close();
  return url;
}
