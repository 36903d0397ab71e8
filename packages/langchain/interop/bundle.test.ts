// The CLI's bundle, outside the checkout, with a project that has installed LangChain for itself.
import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { scriptedImage } from "@proto/testing";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { copyCli, directory, listening, start } from "../../../apps/cli/test/processes.js";
import { key, startUpstream } from "../../models/test/upstreams/index.js";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const dependencies = {
  "@langchain/anthropic": "1.6.6",
  "@langchain/core": "1.5.1",
  "@langchain/langgraph": "1.7.5",
  "@langchain/openai": "1.8.5",
  langchain: "1.6.7",
};

// What pnpm tells its scripts would make npm take the install for one of the workspace's own.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_registry$)/.test(name)),
);
const exec = (program, args, cwd) => promisify(execFile)(program, args, { cwd, env });

const installed = directory({ "package.json": { type: "module" } });
const bin = copyCli(installed);
const project = directory({ "package.json": { type: "module", dependencies } });

beforeAll(async () => {
  mkdirSync(join(installed, "node_modules"));
  const native = "node_modules/@photostructure";
  symlinkSync(join(root, native), join(installed, native), "junction");
  await exec("npm", ["install", "--prefer-offline", "--ignore-scripts"], project);
  cpSync(new URL("project", import.meta.url), project, { recursive: true });
});

function proto(args, cwd, input = "") {
  const command = [process.execPath, bin, ...args];
  const started = start(command, { cwd, env: { NODE_PATH: "" } });
  started.child.stdin.end(input);
  return started;
}

test("the bundle holds the adapter, and none of LangChain", () => {
  const bundle = join(bin, "..");
  const code = readdirSync(bundle)
    .filter((name) => name.endsWith(".js"))
    .map((name) => readFileSync(join(bundle, name), "utf8"))
    .join("\n")
    .replaceAll("\\\n", ""); // the bundler wraps long strings
  expect(code.includes("is not installed beside the module")).toBe(true);
  const libraries = readFileSync(join(bundle, "THIRD-PARTY-NOTICES.txt"), "utf8").match(
    /^=== \S+/gm,
  );
  expect(libraries.filter((name) => /langchain|langsmith/.test(name))).toEqual([]);
  expect(/(from ?|import\()"(@langchain|langchain)\b.*/.exec(code)?.[0]).toBe(undefined);
});

test("without LangChain the adapter loads, and its error says what to install", async () => {
  const cwd = directory({
    "graph.mjs": 'import "@langchain/core/messages";',
    "proto.json": { agents: { mine: { protocol: "langchain", module: "./graph.mjs" } } },
  });
  const listed = await proto(["adapters"], cwd).ended;
  expect(listed).toMatchObject({ code: 0, stdout: expect.stringMatching(/langchain.*resume/) });
  const { code, stderr } = await proto(["call", "mine", "hello"], cwd).ended;
  expect(stderr).toContain("npm install @langchain/core@1");
  expect(code).not.toBe(0);
});

// Each request passes LangChain's agent, our chat model, our model, and the provider's own class.
test.each([
  ["anthropic", "messages"],
  ["openai", "chat"],
  ["responses", "responses"],
])("the project's own LangChain runs a tool loop on its %s model", async (name, api) => {
  const upstream = await startUpstream(api);
  onTestFinished(upstream.close);
  const module = { protocol: "langchain", module: "./exports.js" };
  const config = {
    store: "memory",
    agents: { mine: { ...module, export: "graph", model: "theirs", tools: ["maths"] } },
    tools: { maths: { ...module, export: "tools" } },
    models: { theirs: { ...module, export: name } },
  };
  writeFileSync(join(project, "proto.json"), JSON.stringify(config));
  writeFileSync(join(project, "upstream.json"), JSON.stringify({ url: upstream.url, key }));
  const calls = [{ name: "maths__double", arguments: { n: 21 } }];
  // ChatOpenAI itself runs two streamed reasoning items together, which the service refuses.
  const reasoning = { messages: ["Twice.", "Yes."], responses: ["Twice."], chat: [] }[api];
  upstream.script.push({ reasoning, text: "Let me see.", calls }, { text: "It is 42." });

  const { code, stdout, stderr } = await proto(["call", "mine", "go"], project, "approve\n").ended;
  expect(upstream.rejections).toEqual([]);
  expect(stdout, stderr).toMatch(/Let me see\.\s+It is 42\./);
  expect(stderr).toContain("requires approval");
  expect(stderr).not.toContain("left out");
  const history = JSON.stringify(upstream.last.messages ?? upstream.last.input);
  for (const piece of [...reasoning, "doubled to 42"]) expect(history).toContain(piece);
  expect(code).toBe(0);
});

test.each([
  ["anthropic", "messages"],
  ["openai", "chat"],
])("its %s model is served under /v1, with pictures, usage and schemas", async (name, api) => {
  const upstream = await startUpstream(api);
  onTestFinished(upstream.close);
  const theirs = { protocol: "langchain", module: "./exports.js", export: name };
  writeFileSync(
    join(project, "proto.json"),
    JSON.stringify({ store: "memory", models: { theirs } }),
  );
  writeFileSync(join(project, "upstream.json"), JSON.stringify({ url: upstream.url, key }));
  const { url } = await listening(proto(["serve", "--listen", "127.0.0.1:0"], project));
  const ask = async (content, rest = {}) => {
    const body = JSON.stringify({
      model: "theirs",
      messages: [{ role: "user", content }],
      ...rest,
    });
    const headers = { "content-type": "application/json" };
    return (await fetch(`${url}/v1/chat/completions`, { method: "POST", headers, body })).json();
  };

  upstream.script.push({ text: "A dot", finish: "length" });
  const picture = {
    type: "image_url",
    image_url: { url: `data:image/png;base64,${scriptedImage}` },
  };
  expect(await ask([{ type: "text", text: "What is it?" }, picture])).toMatchObject({
    choices: [{ message: { content: "A dot" }, finish_reason: "length" }],
    usage: { prompt_tokens: 100 },
  });
  expect(JSON.stringify(upstream.last.messages)).toContain(scriptedImage);

  const city = { city: "Oslo" };
  upstream.otherwise = ({ tools }) =>
    tools ? { calls: [{ name: "place", arguments: city }] } : { text: JSON.stringify(city) };
  const schema = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
  const response_format = { type: "json_schema", json_schema: { name: "place", schema } };
  expect(await ask("Where?", { response_format })).toMatchObject({
    choices: [{ message: { content: JSON.stringify(city) } }],
  });
  expect(upstream.rejections).toEqual([]);
});
