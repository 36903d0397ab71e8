import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { anonymous, createBackends, createContext } from "@proto/core";
import { langchain } from "@proto/langchain/adapter";
import { adapterContract, faultContract, Script } from "@proto/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { given } from "./exports.js";

const directory = fileURLToPath(new URL(".", import.meta.url));
const module = "exports.ts";

const link = (kind, config) => async (options) => {
  given.agent = options.agents?.scripted;
  given.tasks = options.tasks;
  const backend = (name) => createBackends(options).get(name, anonymous);
  const connection = langchain.connect[kind]({ module, ...config }, { directory, backend });
  return { connection, close: async () => {} };
};

describe("the contract: our port, as LangChain's, served by the adapter", () => {
  const links = {
    agent: link("agent", { export: "graph" }),
    toolset: link("toolset", { export: "tools", tools: ["scripted"] }),
    model: link("model", { export: "chat", model: "scripted" }),
  };
  const cases = [
    ...adapterContract(langchain, links),
    ...faultContract(langchain, links, { over: "local" }),
  ];
  for (const { name, run } of cases) test(name, run);
});

test("a model or a toolset that is removed and put back is reached again", async () => {
  const closed = () => {
    throw new Error("No longer served.");
  };
  const listTools = async () => [{ name: "one", inputSchema: { type: "object" } }];
  const ports = { model: { generate: closed }, toolset: { listTools, callTool: closed } };
  const options = { directory, backend: (name) => ({ kind: name, name, port: ports[name] }) };
  const chat = langchain.connect.model({ module, export: "chat", model: "model" }, options).port;
  const tools = langchain.connect.toolset(
    { module, export: "tools", tools: ["toolset"] },
    options,
  ).port;
  const turns = [{ role: "user", parts: [{ type: "text", text: "Hello" }] }];
  const generate = () => Array.fromAsync(chat.generate({ turns }, createContext()));
  await expect(generate()).rejects.toThrow("No longer served.");
  const [{ name }] = await tools.listTools(createContext());

  const parts = [{ type: "text", text: "Back" }];
  ports.model = {
    async *generate() {
      yield* [...parts, { type: "end", reason: "stop" }];
    },
  };
  ports.toolset = { callTool: async () => ({ parts }) };
  expect((await generate())[0]).toMatchObject(parts[0]);
  expect(await tools.callTool({ name, arguments: {} }, createContext())).toMatchObject({ parts });
});

describe("a mistake in the config", () => {
  const toolsets = { files: new Script().toolset };

  test.each([
    ["agent", { module: "nope.js" }, "There is no file nope.js."],
    ["agent", { module }, 'exports.ts has no export "default". It has: '],
    ["agent", { module, export: "text" }, "Expected a runnable"],
    ["toolset", { module, export: "text" }, "Expected a tool or a retriever"],
    ["model", { module, export: "text" }, "Expected a chat model"],
    ["agent", { module, export: "graph", model: "files" }, 'another model, not "files"'],
    ["agent", { module, export: "text", tools: ["files"] }, "must be a function"],
  ])("is named: %s %j", async (kind, config, message) => {
    const connection = langchain.connect[kind](config, { directory, toolsets });
    await expect(connection.check()).rejects.toThrow(message);
  });

  test("without LangChain beside the module, the error says how to install it", async () => {
    const directory = mkdtempSync(join(tmpdir(), "langchain-"));
    onTestFinished(() => rmSync(directory, { recursive: true }));
    writeFileSync(join(directory, "graph.js"), "");
    const connection = langchain.connect.agent({ module: "graph.js" }, { directory });
    await expect(connection.check()).rejects.toThrow("npm install @langchain/core@1");
  });
});
