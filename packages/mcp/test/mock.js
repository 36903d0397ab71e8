// A legacy stdio server with no SDK, for seeing exactly what the gateway does with a child.
// It adds its pid to the file that STARTS names, and exits at once while the file BROKEN exists.
// With HELD, it reads nothing until the flag "start". It has a tool more for each line of the file EXTRA, and
// says so when that changes. Its first list blocks it for LIST_MS, and with MUTE it never lists
// its tools. Its resources are the lines of the file NOTES.
//
// Flags put calls in order, across children too. A flag is a file beside STARTS. A call raises the
// flag that its argument `begins` names, waits for those in `until`, does its work, and raises
// `ends`. The Nth cancel that a child is sent raises "cancel N".
import { appendFileSync, existsSync, readFileSync, watch, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const { STARTS, BROKEN, STUBBORN, SECRET, HELD, LIST_MS, EXTRA, NOTES, MUTE } = process.env;
appendFileSync(STARTS, `${process.pid}\n`);
if (BROKEN && existsSync(BROKEN)) process.exit(3);
if (STUBBORN) {
  process.on("SIGTERM", () => {});
  setTimeout(() => {}, 20_000);
}

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const notify = (method, params) => send({ method: `notifications/${method}`, params });
const waiting = new Map();
const cancelled = [];
let nextId = 0;
let declared;
let hasListed = false;

const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

const flag = (name) => join(dirname(STARTS), `flag ${name}`);
const raise = (name) => name && writeFileSync(flag(name), "");

async function raised(names = []) {
  while (![names].flat().every((name) => existsSync(flag(name)))) await sleep(10);
}

async function inOrder({ begins, until, ends }, work) {
  raise(begins);
  await raised(until);
  const result = await work();
  raise(ends);
  return result;
}

const request = (method, params) =>
  new Promise((resolve) => {
    waiting.set(nextId, resolve);
    send({ id: nextId++, method, params });
  });

const tools = {
  echo: ({ text }) => text,
  pid: () => `${process.pid}`,
  secret: () => `${SECRET}`,
  declared: () => JSON.stringify(declared),
  cancelled: () => cancelled.join(),
  crash: () => process.exit(1),
  roots: async () => JSON.stringify(await request("roots/list")),
  async ask({ text: message, times = 1 }) {
    const requestedSchema = { type: "object", properties: { said: { type: "string" } } };
    const answers = [];
    while (answers.length < times) {
      const { result, error } = await request("elicitation/create", { message, requestedSchema });
      answers.push(error?.message ?? result.content.said);
    }
    return answers.join();
  },
  log({ text: data, level = "info" }) {
    notify("message", { level, data });
    return "logged";
  },
  async steps({ text, pausesUntil }, { progressToken }, id) {
    waiting.set(`call ${id}`, text);
    for (const progress of [1, 2, 3]) {
      notify("progress", { progressToken, progress, message: text });
      await raised(pausesUntil);
    }
    return text;
  },
};

const grown = [];
const extra = () => (EXTRA ? readFileSync(EXTRA, "utf8").split("\n").filter(Boolean) : []);
if (EXTRA) watch(EXTRA, { persistent: false }, () => notify("tools/list_changed"));
let jobResult = "";

/** These can be called, but are in no list. */
const unlisted = {
  /** Runs a tool as a job that outlasts the call. */
  background({ tool, job }) {
    inOrder(job, async () => (jobResult = await tools[tool](job)));
    return "started";
  },
  jobResult: () => jobResult,
  note: ({ text }) => appendFileSync(NOTES, `${text}\n`) ?? "noted",
  askIf: ({ text }) => (text ? tools.ask({ text }) : "nothing to ask"),
  grow({ text }) {
    grown.push(text);
    notify("tools/list_changed");
    return "grown";
  },
  block({ forMs = 0, blocksUntil }) {
    block(forMs);
    while (blocksUntil && !existsSync(flag(blocksUntil))) block(50);
    return `${process.pid}`;
  },
};

const methods = {
  initialize({ capabilities }) {
    declared = capabilities;
    const serverInfo = { name: "mock", version: "1" };
    return { protocolVersion: "2025-11-25", capabilities: { tools: {}, logging: {} }, serverInfo };
  },
  "logging/setLevel": () => ({}),
  "resources/subscribe": () => ({}),
  "resources/list"() {
    const names = NOTES ? readFileSync(NOTES, "utf8").split("\n").filter(Boolean) : [];
    return { resources: names.map((name) => ({ name, uri: `note://${name}` })) };
  },
  "tools/list"({ cursor = "0" } = {}) {
    if (MUTE) return new Promise(() => {});
    if (LIST_MS && !hasListed) block(Number(LIST_MS));
    hasListed = true;
    const names = [...Object.keys(tools), ...grown, ...extra()];
    const end = Number(cursor) + 4;
    const page = names
      .slice(Number(cursor), end)
      .map((name) => ({ name, inputSchema: { type: "object" } }));
    return { tools: page, nextCursor: end < names.length ? `${end}` : undefined };
  },
  async "tools/call"({ name, arguments: args = {}, _meta }, id) {
    if (args.delayMs) await sleep(args.delayMs);
    const text = await inOrder(args, () => (tools[name] ?? unlisted[name])(args, _meta, id));
    return { content: [{ type: "text", text }] };
  },
  "mock/meta": ({ _meta }) => ({ seen: _meta }),
};

if (HELD) await raised("start");
const input = createInterface({ input: process.stdin });
input.on("close", () => STUBBORN || process.exit());
input.on("line", async (line) => {
  const { id, method, params, ...reply } = JSON.parse(line);
  if (!method) waiting.get(id)(reply);
  else if (method === "notifications/cancelled")
    raise(`cancel ${cancelled.push(waiting.get(`call ${params.requestId}`))}`);
  else if (line.includes('"mirror"')) {
    // As text, so that big integers keep their digits.
    const [, args = "null"] = /"arguments":(\{.*?\})/.exec(line) ?? [];
    console.log(`{"jsonrpc":"2.0","id":${id},"result":{"content":[],"structuredContent":${args}}}`);
  } else if (methods[method]) send({ id, result: await methods[method](params, id) });
  else if (id !== undefined) send({ id, error: { code: -32601, message: "Method not found" } });
});
