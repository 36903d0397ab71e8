// Each config and command of docs/recipes.md, with stand-ins for the backends that it names.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { Task } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import { client as acpClient, ndJsonStream } from "@agentclientprotocol/sdk";
import Anthropic from "@anthropic-ai/sdk";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { listen } from "@proto/testing";
import OpenAI from "openai";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { serveRecipe } from "../../../packages/e2e/interop/support.js";
import { request, textOf } from "./clients/a2a.js";
import { legacyClient } from "./clients/mcp.js";
import { codeBlocks, localize } from "./docs.js";
import { bin, directory, listening, peer, serve, start } from "./processes.js";
import { pathWith } from "./stand-ins.js";

const recipe = (heading) => (language) => codeBlocks("recipes.md", heading, language);
const usual = "http://127.0.0.1:7700";
const PATH = pathWith({ proto: [process.execPath, bin, "$@"] });

async function stdioHost(server) {
  const host = new Client({ name: "host", version: "1.0.0" });
  await host.connect(new StdioClientTransport({ ...server, env: { PATH, ...server.env } }));
  onTestFinished(() => host.close());
  return host;
}

test("a coding agent as an A2A service", async () => {
  const blocks = recipe("A coding agent as an A2A service");
  const cwd = directory({ "proto.yaml": blocks("yaml")[0] });
  mkdirSync(join(cwd, "../app"));
  const env = {
    CI_KEY: "ci",
    GEMINI_API_KEY: "k",
    PATH: pathWith({ gemini: peer("coding-agent") }),
  };
  const { url } = await serve(cwd, { env });

  // The stand-in asks permission for the kind of action that it is sent.
  const command = localize(blocks("sh")[0], { [usual]: url, "Fix the build": "edit" });
  const curl = start(["sh", "-c", command], { env });
  const { task } = JSON.parse((await curl.ended).stdout);
  expect(task.status.state).toBe("TASK_STATE_INPUT_REQUIRED");

  const client = await new ClientFactory().createFromUrl(`${url}/a2a/coder/`);
  const send = async (text, ids?, key = "ci") => {
    const serviceParameters = { Authorization: `Bearer ${key}` };
    const reply = await client.sendMessage(request({ text }, ids), { serviceParameters });
    const { status, artifacts } = Task.toJSON(reply);
    return [status.state, textOf(artifacts[0])];
  };
  expect(await send("skip", { taskId: task.id })).toEqual(["TASK_STATE_COMPLETED", "skip"]);
  expect(await send("search")).toEqual(["TASK_STATE_COMPLETED", "go"]);
  await expect(send("search", {}, "wrong")).rejects.toThrow(/401|not valid/);
});

describe("an A2A agent", () => {
  const blocks = recipe("An A2A agent in an MCP host, an editor and a chat UI");
  let cwd;
  beforeAll(async () => {
    const { url } = await listening(start(peer("a2a-agent")));
    cwd = directory({
      "proto.yaml": localize(blocks("yaml")[0], { "http://127.0.0.1:9001": url }),
    });
  });
  const settings = (index) => JSON.parse(localize(blocks("json")[index], { "/path/to": cwd }));

  test("in an MCP host", async () => {
    const host = await stdioHost(settings(0).mcpServers.planner);
    const result = await host.callTool({ name: "planner", arguments: { message: "hello" } });
    expect(result.structuredContent).toMatchObject({ state: "completed", text: "hello" });
  });

  test("in an editor", async () => {
    const { command, args } = settings(1).agent_servers.planner;
    const { child } = start([command, ...args], { env: { PATH } });
    let said = "";
    const { agent } = acpClient({ name: "editor" })
      .onNotification("session/update", ({ params: { update } }) => {
        if (update.sessionUpdate === "agent_message_chunk") said += update.content.text;
      })
      .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
    await agent.request("initialize", { protocolVersion: 1 });
    const { sessionId } = await agent.request("session/new", { cwd, mcpServers: [] });
    await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text: "hello" }] });
    expect(said).toBe("hello");
  });

  test("in a chat UI", async () => {
    const { url } = await serve(cwd);
    const [, baseURL, apiKey] = /BASE_URL=(\S+) OPENAI_API_KEY=(\S+)/.exec(
      localize(blocks("sh")[0], { [usual]: url }),
    );
    const ui = new OpenAI({ baseURL, apiKey });
    expect((await ui.models.list()).data).toMatchObject([{ id: "planner" }]);
    const messages = [];
    const say = async (content) => {
      messages.push({ role: "user", content });
      const text = await ui.chat.completions.stream({ model: "planner", messages }).finalContent();
      messages.push({ role: "assistant", content: text });
      return text;
    };
    expect([await say("ask"), await say("large")]).toEqual(["Which size?", "answer: large"]);
  });
});

// The tools themselves are run on this config in packages/e2e/interop.
test("a coding tool on another vendor's model", async () => {
  const { url, apiKey, responses, messages } = await serveRecipe();
  responses.otherwise = { text: "from OpenAI" };
  messages.otherwise = { text: "from Anthropic" };

  const claude = new Anthropic({ baseURL: url, apiKey: null, authToken: apiKey });
  const turn = { model: "claude-any", max_tokens: 99, messages: [{ role: "user", content: "Hi" }] };
  expect(await claude.messages.stream(turn).finalText()).toBe("from OpenAI");

  const codex = new OpenAI({ baseURL: `${url}/v1`, apiKey });
  const reply = await codex.responses.create({ model: "gpt-5.5", input: "Hi" });
  expect(reply.output_text).toBe("from Anthropic");
});

test("all MCP servers behind one URL", async () => {
  const blocks = recipe("All MCP servers behind one URL");
  const tracker = await listen(async (incoming, response) => {
    const server = new McpServer({ name: "tracker", version: "1.0.0" });
    for (const name of ["list_issues", "delete_issue"])
      server.registerTool(name, {}, () => ({ content: [{ type: "text", text: name }] }));
    const transport = new StreamableHTTPServerTransport({});
    await server.connect(transport);
    await transport.handleRequest(incoming, response);
  });
  onTestFinished(tracker.close);
  const HOME = directory();
  mkdirSync(join(HOME, "notes"));
  writeFileSync(join(HOME, "notes/todo.txt"), "Water the plants.");
  const files = new URL(
    "../../../examples/quickstart/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js",
    import.meta.url,
  );
  const config = localize(blocks("yaml")[0], { "https://mcp.example.com": tracker.url });
  const { url } = await serve(directory({ "proto.yaml": config }), {
    env: {
      HOME,
      PROTO_API_KEY: "mine",
      INTERN_KEY: "intern",
      PATH: pathWith({ npx: [process.execPath, fileURLToPath(files), "$3"] }),
    },
  });
  const namesFor = async (host) => (await host.listTools()).tools.map(({ name }) => name);

  const entry = JSON.parse(localize(blocks("json")[0], { [usual]: url, YOUR_KEY: "mine" }));
  const { url: address, headers } = entry.mcpServers.proto;
  const host = await legacyClient(address, undefined, { headers });
  onTestFinished(() => host.close());
  const names = await namesFor(host);
  expect(names).toEqual(expect.arrayContaining(["files__write_file", "tracker__list_issues"]));
  expect(names).not.toContain("tracker__delete_issue");
  const path = join(HOME, "notes/todo.txt");
  const read = await host.callTool({ name: "files__read_text_file", arguments: { path } });
  expect(read.content).toEqual([{ type: "text", text: "Water the plants." }]);

  const args = ["stdio", "mcp", "--url", url];
  const intern = await stdioHost({ command: "proto", args, env: { PROTO_API_KEY: "intern" } });
  expect(await namesFor(intern)).toEqual(names.filter((name) => name.startsWith("files__read_")));
});
