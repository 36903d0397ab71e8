// MCP servers for agents: over ACP in both roles, and on loopback.
import { join } from "node:path";
import { fromMcpServer } from "@agentclientprotocol/sdk/experimental/mcp-server";
import { McpOverAcpCaller, McpOverAcpProvider } from "@agentclientprotocol/sdk/unstable";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { McpServer } from "@modelcontextprotocol/server";
import { defineAgent, defineToolset, Registry, textOf } from "@proto/core";
import { mcp } from "@proto/mcp";
import { runTurn, Script } from "@proto/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { connectAcp } from "../src/index.js";
import { officialAgent, officialClient, serve, serveLocally } from "./support.js";

const registry = new Registry([mcp]);
const who = defineToolset({ who: { call: (_args, { caller }) => caller.id } });
const pairs = (list) => Object.fromEntries(list.map(({ name, value }) => [name, value]));

/** An agent that is given the toolsets `script` and `who`, but not `other`. */
async function agentWithTools(mcpCapabilities, onPrompt, listeners) {
  const script = new Script();
  const agent = await officialAgent(onPrompt, {
    listeners,
    capabilities: { mcpCapabilities },
    config: { tools: ["script", "who"] },
    options: { registry, toolsets: { script: script.toolset, who, other: who } },
  });
  return { ...agent, script };
}

/** An agent's turn that runs `work` with the SDK's caller on the first server. */
async function overAcp(work, context) {
  const caller = new McpOverAcpCaller({ clientInfo: { name: "official", version: "1" } });
  let outcome;
  const agent = await agentWithTools(
    { acp: true, http: true },
    async ({ client, opening }) => {
      const [{ serverId }] = opening.mcpServers;
      const call = (method, params, options) =>
        caller.request(client, serverId, method, params, options);
      outcome = work(call, agent.script, (id) => caller.request(client, id, "tools/list"));
      await outcome.catch(() => {});
    },
    { "mcp/message": caller.handleNotification },
  );
  await runTurn(agent.port, "go", context);
  expect(agent.got("session/new")[0].mcpServers).toMatchObject([
    { type: "acp", name: "script" },
    { type: "acp", name: "who" },
  ]);
  return outcome;
}

test("an agent that advertises it lists and calls its tools over ACP", () =>
  overAcp(async (call, _script, listOn) => {
    expect((await call("tools/list")).result.tools[0].name).toBe("echo");
    const echoed = await call("tools/call", { name: "echo", arguments: { text: "hi" } });
    expect(echoed.result.content).toEqual([{ type: "text", text: "hi" }]);
    expect((await call("tools/call", { name: "none" })).error.code).toBe(-32602);
    await expect(listOn("unknown")).rejects.toMatchObject({ code: -33001 });
  }));

test("each call gets its own progress, though two have one token", () =>
  overAcp(async (call, script) => {
    const heard = [[], []];
    const params = { name: "stream", _meta: { progressToken: 7 } };
    const calls = heard.map((own) =>
      call("tools/call", params, { onNotification: (one) => own.push(one) }),
    );
    await expect.poll(() => heard.flat().length).toBe(2);
    script.release();
    await Promise.all(calls);
    const progress = {
      method: "notifications/progress",
      params: { progressToken: 7, progress: 1 },
    };
    expect(heard).toMatchObject([[progress], [progress]]);
  }));

test("a cancel of the outer request stops the tool", () =>
  overAcp(async (call, script) => {
    const stop = new AbortController();
    const options = { signal: stop.signal, onNotification: () => stop.abort() };
    await call("tools/call", { name: "hang", _meta: { progressToken: 1 } }, options).catch(
      () => {},
    );
    expect((await script.aborted).code).toBe("cancelled");
  }));

test("a tool's permission goes to the turn's caller, not to the agent", async () => {
  const ask = vi.fn(async () => ({ kind: "option", optionId: "skip" }));
  const { result } = await overAcp(
    (call) => call("tools/call", { name: "ask", arguments: { kind: "permission" } }),
    { ask },
  );
  expect(result.content[0].text).toBe("answer: skip");
  expect(ask.mock.calls[0][0].kind).toBe("permission");
});

async function mcpClient(server) {
  const client = new Client({ name: "official", version: "1" });
  const transport = server.url
    ? new StreamableHTTPClientTransport(new URL(server.url), {
        requestInit: { headers: pairs(server.headers) },
      })
    : new StdioClientTransport({ ...server, env: pairs(server.env), stderr: "ignore" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

test.each([
  ["HTTP", { http: true }, "http"],
  ["stdio", {}, undefined],
])(
  "any other agent gets them on loopback by %s, as its own caller",
  async (_, capabilities, type) => {
    const { port, got } = await agentWithTools(capabilities, async ({ opening, say }) => {
      const client = await mcpClient(opening.mcpServers[1]);
      await say((await client.callTool({ name: "who" })).content[0].text);
    });
    for (const id of ["ada", "bob"])
      expect((await runTurn(port, "go", { caller: { id }, conversation: { id } })).text).toBe(id);
    expect(got("session/new")[0].mcpServers.map((server) => server.type)).toEqual([type, type]);
  },
);

test("a token opens only those toolsets, and only while its session lasts", async () => {
  const statuses = [];
  let post;
  const { port } = await agentWithTools({ http: true }, async ({ opening }) => {
    const [{ url, headers }] = opening.mcpServers;
    const params = {
      protocolVersion: "2025-11-25",
      capabilities: {},
      clientInfo: { name: "a", version: "1" },
    };
    post = async (name, sent = pairs(headers)) => {
      const { status } = await fetch(new URL(name, url), {
        method: "POST",
        headers: {
          ...sent,
          "content-type": "application/json",
          accept: "application/json, text/event-stream",
        },
        body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params }),
      });
      return status;
    };
    for (const call of [
      ["who"],
      ["other"],
      ["who", {}],
      ["who", { authorization: "Bearer guess" }],
    ])
      statuses.push(await post(...call));
  });
  await runTurn(port, "go");
  expect(statuses).toEqual([200, 404, 401, 401]);
  await expect.poll(() => post("who")).toBe(401);
});

test("the stdio bridge opens nothing without the token", async () => {
  const { port, got } = await agentWithTools({}, () => {});
  await runTurn(port, "go", { conversation: { id: "c" } });
  const [server] = got("session/new")[0].mcpServers;
  const env = server.env.map((one) =>
    one.name === "PROTO_AUTHORIZATION" ? { ...one, value: "x" } : one,
  );
  await expect(mcpClient({ ...server, env })).rejects.toThrow(/closed/i);
});

test("tools without their toolset, or without MCP, are a mistake in the config", () => {
  const config = { command: ["agent"], tools: ["who"] };
  expect(() => connectAcp(config, { registry })).toThrow('"who"');
  expect(() => connectAcp(config, { toolsets: { who } })).toThrow("mcp adapter");
});

/** The official client, with a session that has its MCP server `notes`. */
async function editorWithTools(served) {
  const provider = new McpOverAcpProvider();
  const editor = await officialClient(served, {
    opens: false,
    handlers: { "mcp/message": provider.handleRequest },
  });
  const { handler, close } = fromMcpServer(() => {
    const server = new McpServer({ name: "notes", version: "1" });
    server.registerTool(
      "read",
      { inputSchema: z.object({ id: z.number() }) },
      async ({ id }, { mcpReq }) => {
        const { progressToken } = mcpReq._meta;
        if (progressToken !== undefined)
          await mcpReq.notify({
            method: "notifications/progress",
            params: { progressToken, progress: 1, message: "reading" },
          });
        return { content: [{ type: "text", text: `note ${id}` }] };
      },
    );
    return server;
  });
  onTestFinished(close);
  const { declaration } = provider.registerServer(editor.agent, { name: "notes", handler });
  return { ...editor, ...(await editor.open("session/new", { mcpServers: [declaration] })) };
}

const user = defineAgent({ name: "user" }, async ({ text }, context) => {
  const [toolset] = Object.values(context.peer.toolsets);
  return textOf((await toolset.callTool(JSON.parse(text), context)).parts);
});

test("any backend can use a server that the editor provides over ACP", async () => {
  const editor = await editorWithTools(serve({ agents: { user }, registry }));
  expect(editor.handshake.agentCapabilities.mcpCapabilities).toEqual({
    acp: true,
    http: false,
    sse: false,
  });
  await editor.prompt('{"name":"read","arguments":{"id":4}}');
  expect(editor.updates.map(({ content }) => content.text)).toEqual(["reading\n", "note 4"]);
});

test("so can an ACP agent that has only HTTP", async () => {
  const { port } = await officialAgent(
    async ({ opening, say }) => {
      const client = await mcpClient(opening.mcpServers[0]);
      await say((await client.callTool({ name: "read", arguments: { id: 5 } })).content[0].text);
    },
    { capabilities: { mcpCapabilities: { http: true } }, options: { registry } },
  );
  const { prompt, said } = await editorWithTools(serve({ agents: { port }, registry }));
  await prompt("go");
  expect(said()).toBe("note 5");
});

test("a local editor's stdio server is started for a backend that uses it", async () => {
  const everything = join(
    import.meta.dirname,
    "../node_modules/@modelcontextprotocol/server-everything/dist/index.js",
  );
  const mcpServers = [{ name: "all", command: process.execPath, args: [everything], env: [] }];
  const editor = await officialClient(serveLocally({ agents: { user }, registry }), {
    opens: false,
  });
  await (await editor.open("session/new", { mcpServers })).prompt(
    '{"name":"echo","arguments":{"message":"hi"}}',
  );
  expect(editor.said()).toBe("Echo: hi");
});
