import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { copyCli, directory, start } from "../../../apps/cli/test/processes.js";
import { cache } from "../../testing/interop/install.js";
import { component, roundRobin } from "../test/components.js";
import { connect, python } from "./support.js";

const cwd = fileURLToPath(new URL("..", import.meta.url));

test.each([
  ["ruff", "check", "--no-cache"],
  ["ruff", "format", "--check", "--no-cache", "python"],
  ["mypy", "--cache-dir", join(cache, "autogen-mypy")],
])("it passes %s %s", async (...args) => {
  const { code, stdout, stderr } = await start([python, "-m", ...args], { cwd }).ended;
  expect(code, stdout + stderr).toBe(0);
});

test("a Python without AutoGen is told from one with it", async () => {
  const bare = directory();
  execFileSync(python, ["-m", "venv", "--without-pip", bare]);
  const members = { me: { human: true } };
  await connect({ members }).check();
  await expect(connect({ members, python: join(bare, "bin/python") }).check()).rejects.toThrow(
    /could not load AutoGen.*pip install autogen-agentchat==0\.7\.5 autogen-ext==0\.7\.5/,
  );
});

test("a check finds what only AutoGen objects to", async () => {
  const me = component("autogen_agentchat.agents.UserProxyAgent", { name: "me", description: "" });
  const file = join(directory({ "team.json": roundRobin([me, me]) }), "team.json");
  await expect(connect({ file }).check()).rejects.toThrow("participant names must be unique");
});

test("the CLI's bundle has the sidecar, and runs a team away from the checkout", async () => {
  const team = { protocol: "autogen", python, members: { me: { human: true } }, maxTurns: 1 };
  const place = directory({ "proto.json": { store: "memory", agents: { team } } });
  const call = start([process.execPath, copyCli(place), "call", "team", "Hello"], {
    cwd: place,
  });
  call.child.stdin.end("Hello yourself\n");
  const { stdout, stderr } = await call.ended;
  expect(stdout, stderr).toBe("me:\nHello yourself\n");
});
