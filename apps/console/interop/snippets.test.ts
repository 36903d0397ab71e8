import { execFile, spawn } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { Readable, Writable } from "node:stream";
import { promisify } from "node:util";
import { client as acpClient, ndJsonStream } from "@agentclientprotocol/sdk";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { bin, directory, serve } from "../../cli/test/processes.js";
import { button, go, sees, shoot, visit } from "./browser.js";
import { startWriter } from "./play-peers.js";

const key = "carol-0123456789abcdef";
const file = (name) => join(import.meta.dirname, name);
const awkward = 'it\'s "$HOME" `id` $(id) \\n $' + "{x} !";
const lookUp = { name: "look 'up' $x `y`", arguments: { [awkward]: awkward, count: 3 } };

/** A user's folder, with the SDKs installed and `proto` on the path. */
const home = directory();
symlinkSync(file("../node_modules"), join(home, "node_modules"));
writeFileSync(join(home, "proto"), `#!/bin/sh\nexec "${process.execPath}" "${bin}" "$@"\n`, {
  mode: 0o755,
});

let writer;
const gateways = {};
beforeAll(async () => {
  writer = await startWriter();
  const shelf = { protocol: "mcp", command: [process.execPath, file("shelf.js")] };
  const config = (exclude) => ({
    store: "memory",
    agents: { counter: { module: file("counter.js") } },
    tools: {
      shelf: { ...shelf, approve: ["secrets"], exclude },
      furnace: { ...shelf, include: ["burn"] },
      bare: { ...shelf, exclude: ["*"] },
      broken: { protocol: "mcp", command: [process.execPath, "-e", ""] },
    },
    models: { writer: { protocol: "openai", url: `${writer.url}/v1` } },
  });
  const auth = { keys: { carol: { key, deny: ["shelf/denied"] } } };
  [gateways.without, gateways.with] = await Promise.all(
    [config(["denied"]), { ...config(), auth }].map((one) =>
      serve(directory({ "proto.json": one })),
    ),
  );
});
afterAll(() => writer.close());

async function run(program, args, env) {
  return (await promisify(execFile)(program, args, { cwd: home, env })).stdout;
}

const inShell = (code, env) => run("sh", ["-c", code], env);

function inNode(code, env) {
  const name = `${crypto.randomUUID()}.mjs`;
  writeFileSync(join(home, name), code);
  return run(process.execPath, [name], env);
}

/** As a host does, which fills in the variables of its config. */
async function inMcpHost(code, env, name) {
  const config = JSON.parse(code.replace(/\$\{(\w+)\}/g, (_, variable) => env[variable]));
  const { url, headers } = config.mcpServers[name];
  const client = new Client({ name: "host", version: "1" });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }),
  );
  onTestFinished(() => client.close());
  const call = name === "shelf" ? lookUp : { name, arguments: { message: "Hello" } };
  return JSON.stringify(await client.callTool(call));
}

async function inEditor(code, env, name) {
  const { command, args, env: own } = JSON.parse(code);
  const stdio = ["pipe", "pipe", "ignore"];
  const child = spawn(command, args, { cwd: home, env: { ...env, ...own }, stdio });
  onTestFinished(() => child.kill());
  const updates = [];
  const { agent } = acpClient({ name: "editor" })
    .onNotification("session/update", ({ params }) => void updates.push(params))
    .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
  await agent.request("initialize", { protocolVersion: 1 });
  const { sessionId } = await agent.request("session/new", { cwd: home, mcpServers: [] });
  const call = JSON.stringify({ tool: lookUp.name, arguments: lookUp.arguments });
  const text = name === "shelf" ? call : "Hello";
  await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
  return JSON.stringify(updates);
}

const runners = {
  MCP: inMcpHost,
  A2A: inShell,
  ACP: inEditor,
  "AG-UI": inNode,
  OpenAI: inNode,
  Anthropic: inNode,
  Terminal: inShell,
};
const clients = {
  counter: Object.keys(runners),
  shelf: ["MCP", "A2A", "ACP", "AG-UI", "Terminal"],
  writer: ["OpenAI", "Anthropic", "Terminal"],
};
const cases = ["without", "with"].flatMap((auth) =>
  Object.keys(clients).map((name) => [name, auth]),
);
const connectOf = (page) => page.getByRole("region", { name: "Connect a client" });

test.each(cases)(
  "each snippet of %s, %s auth, prints a new answer each time",
  async (name, auth) => {
    const hasKey = auth === "with";
    const env = {
      PATH: home + delimiter + process.env.PATH,
      HOME: home,
      ...(hasKey && { PROTO_API_KEY: key }),
    };
    const page = await visit(`${gateways[auth].url}/console${hasKey ? `#token=${key}` : ""}`);
    await sees(page, "writer");
    await go(page, `backends/${name}`);
    const connect = connectOf(page);
    await connect.waitFor();
    expect(await connect.locator("[aria-pressed]").allTextContents()).toEqual(clients[name]);
    const runs = [];
    for (const client of clients[name]) {
      await button(connect, client).click();
      await connect.getByRole("button", { name: client, pressed: true }).waitFor();
      const code = await connect.locator("pre").textContent();
      expect(code).not.toContain(key);
      // A key adds nothing that a second run could repeat.
      runs.push(...Array(hasKey ? 1 : 2).fill({ client, code }));
    }
    const answers = await Promise.all(
      runs.map(async ({ client, code }) => {
        const printed = await runners[client](code, env, name);
        expect(printed, client).toMatch(/Reply \d+/);
        return /Reply \d+/.exec(printed)[0];
      }),
    );
    expect(new Set(answers).size).toBe(runs.length);
  },
);

test("the client and the tool are in the address, and no code is shown that would harm or fail", async () => {
  const page = await visit(`${gateways.without.url}/console#/backends/shelf`);
  const connect = connectOf(page);
  const tool = connect.getByLabel("Tool to call");
  await button(connect, "A2A").click();
  await tool.selectOption("secrets");
  await page.reload();
  await sees(connect, "waits for approval");
  expect(await connect.locator("pre").textContent()).toMatch(/^curl.*secrets/s);
  await page.goBack();
  await expect.poll(() => tool.inputValue()).toBe(lookUp.name);
  await shoot(page, "snippet");
  await page.evaluate(() => delete Navigator.prototype.clipboard);
  await button(connect, "Copy").click();
  await sees(connect, "Selected");
  expect(await page.evaluate(() => `${getSelection()}`)).toMatch(/^curl/);

  for (const [place, text] of [
    ["shelf?client=A2A&tool=impossible", "No example could be made"],
    ["shelf?client=A2A&tool=denied", "no tool named denied"],
    ["furnace?client=AG-UI", "None of its tools is known to be harmless"],
    ["bare?client=Terminal", "no tools that you may use"],
    ["broken?client=A2A", "No tools are known"],
  ]) {
    await go(page, `backends/${place}`);
    await sees(connect, text);
    expect(await connect.locator("pre").count(), place).toBe(0);
  }
});
