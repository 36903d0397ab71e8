// A user's machine: a fresh copy of the repository, and the oldest Node that we support.
import { execFile } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { listen } from "@proto/testing";
import { expect } from "vitest";
import { legacyClient } from "../test/clients/mcp.js";
import { directory, listening, peer, start } from "../test/processes.js";

export const root = fileURLToPath(new URL("../../..", import.meta.url));

// What pnpm tells its scripts would make npm take an install for one of the workspace's own.
export const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_registry$)/.test(name)),
  ),
  GIT_AUTHOR_NAME: "test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};

export function exec([program, ...args], cwd, more = {}) {
  const options = { cwd, env: { ...env, ...more }, maxBuffer: 2 ** 24 };
  return promisify(execFile)(program, args, options).catch((error) => {
    error.message += error.stdout ?? "";
    throw error;
  });
}

/** From here on, `node` in `env` is Node 20.19. */
export async function useOldestNode() {
  const runtime = directory({ "package.json": {} });
  await exec(["npm", "install", "--prefer-offline", "node@20.19.0"], runtime);
  env.PATH = join(runtime, "node_modules/.bin") + delimiter + env.PATH;
  expect((await exec(["node", "--version"], runtime)).stdout).toBe("v20.19.0\n");
}

/** A new repository of the working tree, without what git ignores. */
export async function snapshot() {
  const copy = directory();
  const listed = await exec(
    "git ls-files -z --cached --others --exclude-standard".split(" "),
    root,
  );
  for (const file of listed.stdout.split("\0")) {
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(copy, file));
  }
  await exec(["git", "init", "--initial-branch=main"], copy);
  await commit(copy);
  return copy;
}

export async function commit(repository) {
  await exec(["git", "add", "."], repository);
  await exec(["git", "commit", "--allow-empty", "--message", "Snapshot"], repository);
}

const npmInstall = ["npm", "install", "--prefer-offline", "--no-audit"];

/** Installs libraries as docs/install.md says to, and fails if npm looks any of our scope up. */
export async function install(args, project) {
  await exec("npm config set --location=project @proto:registry=none".split(" "), project);
  const { stderr } = await exec([...npmInstall, "--loglevel=http", ...args], project);
  expect(stderr).toMatch(/^npm http .*\/zod/m);
  expect(stderr.match(/.*@proto%2f.*/gi)).toBe(null);
}

/** The CLI needs no such setting: a registry for our scope is asked nothing. */
async function installGlobally(source) {
  const prefix = directory();
  const asked = [];
  const registry = await listen((request, response) => {
    asked.push(request.url);
    response.writeHead(404).end();
  });
  const flags = ["--global", "--prefix", prefix, `--@proto:registry=${registry.url}`];
  await exec([...npmInstall, ...flags, ...source], prefix).finally(registry.close);
  expect(asked).toEqual([]);
  return prefix;
}

/** Installs the CLI globally, and calls an agent through it. Gives the version that it reports. */
export async function installAndCall(source) {
  const prefix = await installGlobally(source);
  const cwd = directory({
    "proto.json": { agents: { coder: { protocol: "acp", command: peer("acp-agent") } } },
  });
  const proto = (...args) => start([join(prefix, "bin/proto"), ...args], { cwd, env });
  const gateway = await listening(proto("serve", "--listen", "127.0.0.1:0"));
  expect(await proto("call", "coder", "hello", "--url", gateway.url).ended).toMatchObject({
    code: 0,
    stdout: "hello\n",
  });
  const client = await legacyClient(`${gateway.url}/mcp`);
  expect((await client.listTools()).tools).toMatchObject([{ name: "coder" }]);
  await client.close();
  await gateway.stop();
  return (await proto("--version").ended).stdout.trim();
}
