import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { anonymous, Registry } from "@proto/core";
import { runTurn } from "@proto/testing";
import { afterEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { fakeAdapter, files, open } from "./harness.js";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["agnets: {}", "1: agnets: unknown key; expected one of listen, publicUrl"],
  [
    "agents:\n  a:\n    protocol: acp\n    comand: x",
    "4: agents.a.comand: unknown key; expected one of protocol, approvals, idempotent, permissions, silence, limits, forward, command",
  ],
  ["agents:\n  a:\n    command: x", "2: agents.a.protocol: missing; expected one of mcp, acp"],
  ["agents:\n  a: { protocol: smtp }", "2: agents.a.protocol: expected one of mcp, acp"],
  [
    "agents:\n  a: { protocol: mcp }",
    "2: agents.a.protocol: mcp has no agents; expected this backend under tools",
  ],
  [
    "agents:\n  a:\n    protocol: acp\n    approvals: anyone",
    '4: agents.a.approvals: expected one of "caller"|"operator"',
  ],
  [
    "agents:\n  a:\n    protocol: acp\n    env: [x]",
    "4: agents.a.env: expected a mapping, not a list",
  ],
  ["agents:\n  - a", "1: agents: expected a mapping, not a list"],
  ["agents:\n  a__b: { protocol: acp }", "2: agents.a__b: expected a name of"],
  [
    "tools:\n  a: { protocol: mcp }\nagents:\n  a: { protocol: acp }",
    '4: agents.a: the name "a" is taken',
  ],
  [
    "tools:\n  a:\n    protocol: mcp\n    url: localhost:9",
    "4: tools.a.url: expected an http or https URL",
  ],
  [
    "tools:\n  a:\n    protocol: mcp\n    url: ${PROTO_TEST_UNSET}",
    "4: tools.a.url: the environment variable PROTO_TEST_UNSET is not set",
  ],
  [
    "adapters: { mcp: false }\ntools:\n  a: { protocol: mcp }",
    '3: tools.a.protocol: the mcp adapter is switched off; switch it on with "adapters: { mcp: true }"',
  ],
  ["adapters:\n  mcp: no", "2: adapters.mcp: expected true or false, not text"],
  ["adapters:\n  smtp: true", "2: adapters.smtp: unknown adapter; expected one of mcp, acp"],
  ["agents:\n  a: { module: ./gone.js }", "2: agents.a.module: ./gone.js could not be loaded"],
  ["agents:\n  a: { model: gpt }", '2: agents.a.model: expected the name of a model, not "gpt"'],
  [
    "tools:\n  a: { protocol: mcp }\nroutes:\n  - target: a\n  - target: b",
    "5: routes[1].target: expected one of a",
  ],
  [
    "auth:\n  keys:\n    a: { key: k }\n    b: { key: k }",
    "4: auth.keys.b.key: expected a key that no other",
  ],
  ["\nlisten: localhost", "2: listen: expected HOST:PORT"],
  ["store: tasks.db", "1: store: expected sqlite:PATH, postgres://… or memory"],
  ["tasks:\n  retention: 30", "2: tasks.retention: expected a duration, such as 30d, or forever"],
  ["tasks:\n  retention: never", "2: tasks.retention: expected a duration of 1s or more"],
  ["tasks:\n  maxRunning: 0", "2: tasks.maxRunning: expected a number above 0"],
  [
    "agents:\n  a:\n    protocol: acp\n    silence:\n      fail: 60",
    "5: agents.a.silence.fail: expected a duration",
  ],
  [
    "agents:\n  a:\n    protocol: acp\n    silence:\n      warn: 1h\n      fail: 10m",
    '6: agents.a.silence.fail: expected more than "warn"',
  ],
  ["agents:\n  a:\n    protocol: acp\n    silence: off", "4: agents.a.silence: expected false, or"],
  ["questionTimeout: 60", "1: questionTimeout: expected a duration"],
  ["limits:\n  jsonDepth: 0", "2: limits.jsonDepth: expected a number above 0"],
  ["envFile: .env", "1: envFile: "],
  ["store: memory\nstore: memory", "2: Map keys must be unique"],
  ["agents:\n\ta: {}", "2: Tabs are not allowed"],
  ["agents:\n  a: { url: ${URL} }", "2: "],
  ["agents:\n  __proto__: {}", '2: the key "__proto__" is not allowed'],
  ["serve:\n  smtp: {}", "2: serve.smtp: unknown adapter; expected one of mcp, acp"],
  ["serve:\n  mcp: { port: 1 }", "2: serve.mcp.port: unknown key; expected none"],
  ["serve:\n  mcp: { path: a.sock }", "2: serve.mcp.path: mcp is not served on a socket"],
  [
    "tools:\n  a:\n    protocol: mcp\n    callers:\n      alcie: {}\nauth: { keys: { alice: { key: k } } }",
    "5: tools.a.callers.alcie: unknown caller; expected a name under auth.keys, which has alice",
  ],
  ["just words", "1: expected a mapping, not text"],
])("a mistake is one line that says where and what: %j", async (yaml, expected) => {
  const file = files({ "proto.yaml": yaml });
  const error = await open(file).catch((error) => error);
  expect(error.code).toBe("invalid_config");
  expect(error.message).toContain(`${file}:${expected}`);
  expect(error.message).not.toContain("\n");
});

test("a file that is missing, or not UTF-8, is named with the cause", async () => {
  await expect(open("nowhere.yaml")).rejects.toThrow("nowhere.yaml: no such file");
  const file = files({ "proto.yaml": Buffer.from("\ufeffstore: memory", "utf16le") });
  await expect(open(file)).rejects.toThrow("not UTF-8");
});

test.each([
  ["proto.yaml", "```yaml\nstore: memory\n```", /:1: .*Remove the ``` lines/],
  ["mcp.json", '```json\n{ "mcpServers": {} }\n```', /:1: .*Remove the ``` lines/],
  ["proto.yaml", "listen:\u00a07700\nstore: memory", /:1: .*no-break/],
  ["proto.yaml", "tools:\n\u00a0\u00a0a: { protocol: mcp }", /:2: .*no-break/],
  ["mcp.json", '{"servers": {"a": {"command": "x",\n\u00a0"args": ["y"]}}}', /:2: .*no-break/],
  ["mcp.json", '{"servers": {"a": {"command": "x", "args": [“y”]}}}', /:1: .*curly quotes/],
  ["mcp.json", '{"servers": {"a": {"command": "C:\\Users\\x"}}}', /:1: .*each \\ of a path/],
])("what pasting leaves in %s is named: %j", async (name, text, message) => {
  await expect(open(files({ [name]: text }))).rejects.toThrow(message);
});

test("curly quotes and no-break spaces inside text are kept", async () => {
  const text = 'agents:\n  a:\n    protocol: acp\n    env:\n      A: “a”\u00a0b\n      B: "\u00a0"';
  const { configs } = await open(files({ "proto.yaml": text }));
  expect(configs.a.env).toEqual({ A: "“a”\u00a0b", B: "\u00a0" });
});

test("a file as people save it reads as a clean one does", async () => {
  const lines = [
    "\ufeffagents:",
    "  a:",
    "    protocol: acp",
    '    command: node "my agent.js" --port 08',
    "    env: { VERSION: 1.10, ID: 12345678901234567890, DEBUG: true }",
    "tools:",
    "routes:",
    "",
  ];
  const file = files({ "proto.yaml": lines.join("\r\n") });
  expect((await open(file)).configs.a).toEqual({
    command: ["node", "my agent.js", "--port", "08"],
    env: { VERSION: "1.10", ID: "12345678901234567890", DEBUG: "true" },
  });
  expect(existsSync(join(dirname(file), ".proto/tasks.db"))).toBe(true);
});

test("variables come from the environment, then the env file, and stay text", async () => {
  vi.stubEnv("ONE", "a: [b] ${TWO}");
  const file = files({
    "proto.yaml":
      'envFile: .env\nagents:\n  a: { protocol: acp, command: ["${ONE}", "${TWO}", "${THREE:-3}", "$${FOUR}"] }',
    ".env": '\ufeffONE=ignored\r\nTWO="two words"\r\n',
  });
  expect((await open(file)).configs.a.command).toEqual([
    "a: [b] ${TWO}",
    "two words",
    "3",
    "${FOUR}",
  ]);
});

test("a module's default export is served as an agent", async () => {
  const file = files({
    "proto.json": '{\n\t"agents": {\n\t\t"mine": {"module": "./agent.mjs"}\n\t}\n}',
    "agent.mjs":
      'export default { describe: () => ({ name: "m" }), async *run() { yield { type: "text", text: "hi" }; yield { type: "end", outcome: "completed" }; } };',
  });
  const { port } = (await open(file)).backends("mcp").get("mine", anonymous);
  expect((await runTurn(port, "go")).text).toBe("hi");
});

test("an address beyond loopback needs auth, or leave to go without", async () => {
  const address = async (config) =>
    (await open({ store: "memory", ...config })).address("0.0.0.0:80");
  await expect(address({})).rejects.toThrow("allowUnauthenticated: true");
  expect(await address({ allowUnauthenticated: true })).toEqual({ host: "0.0.0.0", port: 80 });
  expect(await address({ auth: { keys: { a: { key: "k".repeat(16) } } } })).toMatchObject({
    port: 80,
  });
  expect((await open({ store: "memory" })).address()).toEqual({ host: "127.0.0.1", port: 7700 });
});

test("callers are the program's to name when it authenticates them itself", async () => {
  const config = { store: "memory", tools: { a: { protocol: "mcp", callers: { u1: {} } } } };
  const { configs } = await open(config, { authenticate: () => ({ id: "u1" }) });
  expect(configs.a.callers).toEqual({ u1: {} });
});

test("an adapter is served with what its schema makes of its settings, and no other is loaded", async () => {
  const adapter = fakeAdapter("one", "toolset");
  const serve = {
    config: z.strictObject({ size: z.int() }).transform(({ size }) => ({ double: size * 2 })),
    http: vi.fn(adapter.serve.http),
    stream: vi.fn(() => ({ done: Promise.resolve(), close() {} })),
  };
  const load = vi.fn();
  const registry = new Registry([
    { ...adapter, serve },
    { name: "unnamed", load },
    { name: "off", enabled: false, load },
  ]);
  const gateway = await open({ store: "memory", serve: { one: { size: 2 } } }, { registry });
  await gateway.fetch(new Request("http://localhost/one"));
  await gateway.serveStream("one", {});
  expect(serve.http.mock.calls[0][0].double).toBe(4);
  expect(serve.stream.mock.calls[0][1].double).toBe(4);
  await expect(open({ serve: { off: {} } }, { registry })).rejects.toThrow(
    "serve.off: the off adapter is switched off",
  );
  expect(load).not.toHaveBeenCalled();
});
