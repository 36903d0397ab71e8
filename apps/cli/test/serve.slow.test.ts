import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Task } from "@a2a-js/sdk";
import { listen } from "@proto/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { a2aClient, request, textOf } from "./clients/a2a.js";
import { legacyClient } from "./clients/mcp.js";
import {
  closedPort,
  directory,
  freshPath,
  isRunning,
  peer,
  proto,
  run,
  serve,
} from "./processes.js";

const coder = { protocol: "acp", command: peer("acp-agent") };
const files = { protocol: "mcp", command: peer("mcp-server") };

describe("a mistake is one line", () => {
  test.each([
    [
      "a wrong value",
      "agents:\n  coder:\n    protocol: acp\n    command: {}\n",
      /proto\.yaml:4.*agents\.coder\.command.*expected a command/,
    ],
    ["a misspelt key", "store: memory\nagent: {}\n", /proto\.yaml:2.*agent.*expected.*agents/],
    [
      "an unset variable",
      'tools:\n  search: { protocol: mcp, url: "${NO_SUCH_URL}" }\n',
      /proto\.yaml:2.*NO_SUCH_URL/,
    ],
    [
      "an adapter that is off",
      "adapters: { acp: false }\nagents:\n  coder: { protocol: acp, command: x }\n",
      /proto\.yaml:3.*switch it on with "adapters: \{ acp: true \}"/,
    ],
    ["broken YAML", "agents: [\n", /proto\.yaml:\d/],
  ])("%s", async (_name, config, message) => {
    const { code, stdout, stderr } = await run(["serve"], {
      cwd: directory({ "proto.yaml": config }),
    });
    expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
    expect(stderr.split("\n")).toEqual([expect.stringMatching(message), ""]);
  });

  test("a port in use", async () => {
    const taken = await listen(() => {});
    onTestFinished(taken.close);
    const { host } = new URL(taken.url);
    const cwd = directory({ "proto.yaml": "store: memory" });
    expect(await run(["serve", "--listen", host], { cwd })).toMatchObject({
      code: 1,
      stderr: `proto: Cannot listen on ${host}: the port is in use. Choose another with --listen.\n`,
    });
  });

  test("a missing command", async () => {
    const cwd = directory({
      "proto.json": { agents: { coder: { ...coder, command: "no-such-agent" } } },
    });
    const { code, stderr } = await run(["call", "coder", "hello"], { cwd });
    expect(code).toBe(1);
    expect(stderr).toMatch(/^proto: .*"no-such-agent" was not found.*\n$/);
  });
});

test("backends that are down do not stop the others", async () => {
  const url = await closedPort();
  const config = {
    agents: {
      coder,
      away: { protocol: "a2a", url },
      absent: { ...coder, command: "no-such-agent" },
    },
    tools: {
      files,
      gone: { protocol: "mcp", url },
      crashes: { ...files, command: [process.execPath, "-e", ""] },
    },
  };
  const gateway = await serve(directory({ "proto.json": config }));
  expect(JSON.parse(gateway.output.stderr)).toMatchObject({
    level: "warn",
    backend: "absent",
    msg: expect.stringContaining('"no-such-agent" was not found'),
  });
  const client = await legacyClient(`${gateway.url}/mcp`);
  onTestFinished(() => client.close());

  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["coder", "files__work"]));
  const away = await client.callTool({ name: "away", arguments: { message: "hello" } });
  expect(away).toMatchObject({ isError: true, structuredContent: { state: "failed" } });
  const here = await client.callTool({ name: "coder", arguments: { message: "hello" } });
  expect(here.content).toEqual([{ type: "text", text: "hello" }]);
});

test.each(["SIGINT", "SIGTERM"])("%s leaves no child behind", async (signal) => {
  // Behind a shell, as with npx, and deaf both to the end of its input and to SIGTERM.
  const stubborn = ({ protocol, command: [node, script] }) => ({
    protocol,
    command: [
      "sh",
      "-c",
      '"$@"; true',
      "sh",
      node,
      "--import",
      "data:text/javascript,process.on('SIGTERM',()=>{});setTimeout(()=>{},30000)",
      script,
    ],
  });
  const config = { agents: { coder: stubborn(coder) }, tools: { files: stubborn(files) } };
  const gateway = await serve(directory({ "proto.json": config }));
  const client = await legacyClient(`${gateway.url}/mcp`);
  onTestFinished(() => client.close());
  const replies = await Promise.all([
    client.callTool({ name: "coder", arguments: { message: "pid" } }),
    client.callTool({ name: "files__work", arguments: { text: "pid" } }),
  ]);
  const pids = replies.map(({ content }) => Number(content[0].text.slice("pid ".length)));
  expect(pids.map(isRunning)).toEqual([true, true]);

  expect((await gateway.stop(signal)).code).toBe(0);
  await expect.poll(() => pids.map(isRunning), { timeout: 3000 }).toEqual([false, false]);
});

test("a task that was acknowledged is there after the gateway is killed", async () => {
  const cwd = directory({ "proto.json": { agents: { coder } } });
  const first = await serve(cwd);
  const sent = await (await a2aClient(`${first.url}/a2a/coder/`)).sendMessage(
    request({ text: "hello" }),
  );
  await first.stop("SIGKILL");

  const second = await serve(cwd);
  const read = Task.toJSON(
    await (await a2aClient(`${second.url}/a2a/coder/`)).getTask({ id: sent.id }),
  );
  expect(read).toEqual(Task.toJSON(sent));
  expect([read.status.state, textOf(read.artifacts[0])]).toEqual(["TASK_STATE_COMPLETED", "hello"]);
});

test("an adapter that is switched off is never imported", async () => {
  const log = freshPath();
  const cwd = directory({
    "proto.json": { adapters: { a2a: false }, agents: { coder } },
    "spy.mjs": `import { appendFileSync } from "node:fs";
      import { registerHooks } from "node:module";
      registerHooks({ load: (url, context, next) => (appendFileSync(${JSON.stringify(log)}, url + "\\n"), next(url, context)) });`,
  });
  const env = { NODE_OPTIONS: `--import ${pathToFileURL(join(cwd, "spy.mjs"))}` };
  const { url } = await serve(cwd, { env });
  expect((await fetch(`${url}/a2a/coder/.well-known/agent-card.json`)).status).toBe(404);
  await (await legacyClient(`${url}/mcp`)).close();
  const { stdout } = await run(["adapters", "--json"], { cwd, env });
  expect(JSON.parse(stdout).map(({ name, state }) => `${name} ${state}`)).toEqual(
    expect.arrayContaining(["mcp on", "a2a off"]),
  );

  // The bundle is minified, so an adapter is known by a word that only it has.
  const holders = (files) => {
    const code = files.map((url) => readFileSync(new URL(url), "utf8")).join("");
    return ["mcp-session-id", "TASK_STATE_AUTH_REQUIRED"].map((word) => code.includes(word));
  };
  const dist = new URL("../dist/", import.meta.url);
  const chunks = readdirSync(dist).filter((name) => name.endsWith(".js"));
  expect(holders(chunks.map((name) => new URL(name, dist)))).toEqual([true, true]);
  expect(holders([...new Set(readFileSync(log, "utf8").match(/^file:.*/gm))])).toEqual([
    true,
    false,
  ]);
});

test("`proto stdio` stops its children when the host closes its input", async () => {
  const host = proto(["stdio", "mcp", "files"], {
    cwd: directory({ "proto.json": { tools: { files } } }),
  });
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const params = { name: "work", arguments: { text: "pid" }, _meta };
  host.child.stdin.write(
    `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`,
  );
  const pid = Number(await host.printed(/(?<=pid )\d+(?=")/));
  expect(isRunning(pid)).toBe(true);
  host.child.stdin.end();
  expect((await host.ended).code).toBe(0);
  expect(isRunning(pid)).toBe(false);
});
