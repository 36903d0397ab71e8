// One task across protocols, processes and restarts, with an official SDK at each end.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { StreamResponse, Task } from "@a2a-js/sdk";
import { beforeAll, expect, test, vi } from "vitest";
import { a2aClient, request, textOf } from "./clients/a2a.js";
import { legacyClient } from "./clients/mcp.js";
import { directory, freshPath, listening, peer, proto, run, serve, start } from "./processes.js";

// They run side by side, and each starts many processes.
vi.setConfig({ testTimeout: 90_000 });

let remote;
beforeAll(async () => {
  remote = { protocol: "a2a", url: (await listening(start(peer("a2a-agent")))).url };
});

const local = { protocol: "acp", command: peer("acp-agent") };
const again = (cwd, { url }) => listening(proto(["serve", "--listen", new URL(url).host], { cwd }));
const outputOf = (task) => Task.toJSON(task).artifacts?.map(textOf).join("");

/** Starts a task over A2A, and returns once its backend has said something. */
async function begin(client, text) {
  let id;
  for await (const response of client.sendMessageStream(request({ text }))) {
    const { task, artifactUpdate } = StreamResponse.toJSON(response);
    id ??= task.id;
    if (artifactUpdate || task?.artifacts) return id;
  }
}

test.concurrent("tasks begun over MCP outlive a kill, and go on over A2A and the command line", async () => {
  const cwd = directory({ "proto.json": { agents: { remote } } });
  const first = await serve(cwd);
  const tasks = (...args) => run(["tasks", ...args, "--url", first.url]);
  const host = await legacyClient(`${first.url}/mcp`);
  const call = (message, options) =>
    host.callTool({ name: "remote", arguments: { message } }, undefined, options);
  const asked = [];
  for (const _ of ["A2A", "CLI"]) asked.push((await call("ask")).structuredContent.taskId);
  const go = freshPath();
  const told = freshPath();
  for (const line of [`hang ${told}`, `stream ${go}`])
    await new Promise((onprogress) => call(line, { onprogress }).catch(() => {}));
  const [streaming, hanging] = JSON.parse((await tasks("list", "--json")).stdout);
  const watching = proto(["tasks", "watch", streaming.id, "--url", first.url]);
  await watching.printed(/one /);

  await first.stop("SIGKILL");
  await host.close();
  await again(cwd, first);
  const client = await a2aClient(`${first.url}/a2a/remote/`);

  const answered = await client.sendMessage(request({ text: "small" }, { taskId: asked[0] }));
  expect([answered.id, outputOf(answered)]).toEqual([asked[0], "answer: small"]);

  expect((await tasks("list", "--state", "input-required")).stdout).toMatch(
    new RegExp(`^ID .*\n${asked[1]} +remote +anonymous +input-required .* Which size\\?\n$`),
  );
  const found = async (...flags) => JSON.parse((await tasks("list", "--json", ...flags)).stdout);
  expect(await found("--caller", "anonymous", "--since", "1h", "--all")).toHaveLength(4);
  for (const filter of ["--caller=ann", "--since=2999-01-01", "--until=1h"])
    expect(await found(filter), filter).toEqual([]);
  expect(await tasks("list", "--until", "2030-02-30")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("until: expected a date"),
  });
  expect(await tasks("answer", asked[1], "large")).toMatchObject({ code: 0 });
  expect(await tasks("watch", asked[1])).toMatchObject({ code: 0, stdout: "answer: large\n" });

  writeFileSync(go, "");
  expect(await watching.ended).toMatchObject({ code: 0, stdout: "one two\n" });

  expect(await tasks("cancel", hanging.id)).toMatchObject({ code: 0 });
  await vi.waitUntil(() => existsSync(told), 10_000);
  expect(Task.toJSON(await client.getTask({ id: hanging.id })).status.state).toMatch("CANCELED");
});

test.concurrent("SIGTERM refuses new work, lets a task finish, and hands another over", async () => {
  const config = { agents: { remote, local }, tasks: { gracePeriod: "1h" } };
  const cwd = directory({ "proto.json": config });
  const first = await serve(cwd);
  const [far, near] = await Promise.all(
    ["remote", "local"].map((name) => a2aClient(`${first.url}/a2a/${name}/`)),
  );
  const go = freshPath();
  const finishing = await begin(near, `stream ${go}`);
  const asking = await far.sendMessage(request({ text: "ask" }));

  first.child.kill("SIGTERM");
  await vi.waitUntil(async () => (await fetch(`${first.url}/readyz`)).status === 503, 10_000);
  await expect(near.sendMessage(request({ text: "hi" }))).rejects.toThrow("shutting down");
  writeFileSync(go, "");
  expect(await first.ended).toMatchObject({ code: 0 });

  await again(cwd, first);
  expect(outputOf(await near.getTask({ id: finishing }))).toBe("one two");
  const answered = await far.sendMessage(request({ text: "small" }, { taskId: asking.id }));
  expect(outputOf(answered)).toBe("answer: small");
});

test.concurrent("another backend under the same name keeps the tasks and the card's identity", async () => {
  const cwd = directory({ "proto.json": { agents: { helper: remote } } });
  const first = await serve(cwd);
  const base = `${first.url}/a2a/helper/`;
  const identity = async () => {
    const card = await fetch(`${base}.well-known/agent-card.json`, {
      headers: { "a2a-version": "1.0" },
    });
    const { name, supportedInterfaces } = await card.json();
    return { name, supportedInterfaces };
  };
  const client = await a2aClient(base);
  const { id, contextId } = await client.sendMessage(request({ text: "count" }));
  const before = [await identity(), await client.getTask({ id })];
  await first.stop();

  writeFileSync(join(cwd, "proto.json"), JSON.stringify({ agents: { helper: local } }));
  await again(cwd, first);
  expect([await identity(), await client.getTask({ id })]).toEqual(before);
  const next = await client.sendMessage(request({ text: "count" }, { contextId }));
  expect([next.contextId, outputOf(next)]).toEqual([contextId, "turn 1"]);
  expect(JSON.stringify(next.metadata)).toContain("earlier turns ran on another backend");
});

test.concurrent("without --url, `proto tasks` opens the config's store, under its keys", async () => {
  const auth = { keys: { anonymous: { key: "k" }, bob: { key: "b" } } };
  const cwd = directory({
    "proto.json": { agents: { local }, auth },
    "memory.json": { store: "memory" },
  });
  const called = await run(["call", "local", "hi \u001b[2J\u009b\u202e", "--json"], { cwd });
  const { taskId } = JSON.parse(called.stdout.split("\n")[0]);
  const tasks = (key, ...args) => run(["tasks", ...args], { cwd, env: { PROTO_API_KEY: key } });

  const { stdout } = await tasks("k", "show", taskId);
  expect(stdout).toMatch(
    /^Task +\S+\nAgent +local\n.*State +completed\n.*\n> hi \[2J\nhi \[2J\n$/s,
  );
  expect(called.stdout).toContain("hi \\u001b[2J\\u009b");
  for (const [args, code, message] of [
    [["", "list"], 1, "PROTO_API_KEY"],
    [["b", "show", taskId], 1, "There is no task"],
    [["k", "cancel", taskId], 1, "had ended already, as completed"],
    [["k", "answer", taskId, "yes"], 1, "has no question"],
    [["k", "list", "-c", "memory.json"], 2, "--url"],
  ]) {
    expect(await tasks(...args)).toMatchObject({ code, stderr: expect.stringContaining(message) });
  }
});
