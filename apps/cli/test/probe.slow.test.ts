// What `check` finds out about backends, and `call` about URLs.

import { once } from "node:events";
import { createServer } from "node:http";
import { createRegistry } from "@proto/all";
import { createContext, createMessage, defineAgent, defineToolset, renderEvent } from "@proto/core";
import { createGateway } from "@proto/gateway";
import { afterAll, expect, test } from "vitest";
import { reach } from "../src/reach.js";
import { closedPort, directory, peer, run } from "./processes.js";

const closers = [];
afterAll(() => Promise.all(closers.map((close) => close())));

async function open(config, ports = {}) {
  const gateway = await createGateway({
    registry: createRegistry(),
    config,
    inMemory: true,
    ...ports,
  });
  closers.push(gateway.close);
  return gateway;
}

async function urlOf(listener, upgrade = undefined) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  if (upgrade) server.on("upgrade", upgrade);
  await once(server, "listening");
  closers.push(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

let runs = 0;
const agent = (name) => defineAgent({ name, description: "Echoes." }, () => `${name} ${++runs}`);
const ports = {
  agents: { one: agent("one"), two: agent("two") },
  tools: {
    files: defineToolset({
      work: {
        call(_args, { progress }) {
          progress({ done: 1, total: 4 });
          return "done";
        },
      },
    }),
  },
  models: {
    bare: {
      async *generate() {
        yield* [
          { type: "text", text: "bare 0" },
          { type: "end", reason: "stop" },
        ];
      },
    },
  },
};
const [url, guarded] = await Promise.all(
  [{}, { auth: { keys: { me: { key: "the-right-key" } } } }].map(async (config) =>
    open(config, ports).then(({ node, upgrade }) => urlOf(node, upgrade)),
  ),
);

test("each probe reaches its own backend, whatever the routes, and starts no work", async () => {
  const gpt = { protocol: "openai", url: `${guarded}/v1`, apiKey: "the-right-key", model: "bare" };
  const gateway = await open({
    agents: {
      remote: { protocol: "a2a", url: `${url}/a2a/one/` },
      away: { protocol: "a2a", url: await closedPort() },
      coder: { protocol: "acp", command: peer("acp-agent") },
      crashes: { protocol: "acp", command: [process.execPath, "-e", ""] },
      absent: { protocol: "claude-cli", command: "no-such-claude" },
      mail: { protocol: "i2i", directory: directory() },
      pinged: { protocol: "i2i", url: `${url}/i2i`, to: "one" },
    },
    tools: { files: { protocol: "mcp", url: `${url}/mcp/files` } },
    models: {
      gpt,
      sonnet: { ...gpt, protocol: "claude", url: guarded },
      badKey: { ...gpt, apiKey: "the-wrong-key" },
      badName: { ...gpt, model: "bear" },
    },
    routes: [{ match: { name: "away" }, target: "remote" }],
  });
  const before = runs;
  const probes = await gateway.probe({ timeoutMs: 20_000 });
  expect(Object.groupBy(probes, ({ result }) => result)).toMatchObject({
    ok: ["gpt", "sonnet", "files", "remote", "coder", "pinged"].map((name) => ({ name })),
    unproven: [{ name: "mail" }],
    failed: ["badKey", "badName", "away", "crashes", "absent"].map((name) => ({ name })),
  });
  expect(runs).toBe(before);
});

test("`check` gives up on a silent backend with 1, and on a bad config with 2", async () => {
  const silent = { protocol: "mcp", url: await urlOf(() => {}) };
  const cwd = directory({
    "a.json": { $schema: "x", tools: { silent } },
    "b.yaml": "listen: 0.0.0.0:1",
  });
  const check = async (file) => {
    const { code, stdout } = await run(["check", file, "--json", "--timeout", "200ms"], { cwd });
    return { code, ...JSON.parse(stdout) };
  };
  expect(await Promise.all([check("a.json"), check("b.yaml")])).toMatchObject([
    { code: 1, ok: false, backends: [{ result: "failed", detail: "No answer in 0.2 s." }] },
    { code: 2, ok: false, error: expect.stringContaining('expected "auth"') },
  ]);
});

async function reply(target, options = {}, text = "hi", context = {}) {
  const { agent } = await reach(target, options, open);
  let said = "";
  for await (const event of agent.port.run(createMessage(text), createContext(context)))
    said += renderEvent(event);
  return said;
}

test.each([
  [`${url}/agntcy#two`, "two"],
  [`${url}/i2i/one`, "one"],
  [`${url}/i2i#two`, "two"],
  [`${url.replace("http", "ws")}/i2i/two`, "two"],
  [`${url}/v1#bare`, "bare"],
])("`call` works out the protocol of URL %#", async (target, name) => {
  const before = runs;
  expect(await reply(target)).toContain(`${name} ${name === "bare" ? 0 : before + 1}`);
});

test("`call` reaches a bare model behind --url", async () => {
  expect(await reply("bare", { url })).toBe("bare 0");
  await expect(reply("bear", { url })).rejects.toThrow();
});

test.each([
  [`${url}/agntcy`, /speaks AGNTCY.*#NAME.*one, two/],
  [`${url}/i2i`, /speaks I2I.*#NAME/],
  [`${url}/v1/chat/completions`, /model API, with .*bare.*\/v1#NAME/],
  [`${guarded}/v1`, /if it needs a key/],
  [await urlOf((_request, response) => response.end("<html>")), /A2A.*MCP.*AGNTCY.*I2I/s],
])("`call` says what to do about URL %#", async (target, advice) => {
  await expect(reply(target)).rejects.toThrow(advice);
});

test("`call` puts a tool's progress in words", async () => {
  const seen = [];
  await reply(`${url}/mcp/files`, {}, '{"tool":"work"}', {
    progress: ({ message }) => seen.push(message),
  });
  expect(seen).toEqual(["[1/4]"]);
});
