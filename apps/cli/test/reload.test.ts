// Reloading and tracing between real protocols, with the official clients.
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { createRegistry } from "@proto/all";
import { defineAgent, defineToolset } from "@proto/core";
import { createGateway } from "@proto/gateway";
import { listen } from "@proto/testing";
import OpenAI from "openai";
import { expect, onTestFinished, test } from "vitest";
import { textOf } from "./clients/a2a.js";
import { legacyClient, modernClient } from "./clients/mcp.js";

async function start(config, ports = {}, onRequest = (_) => {}) {
  const gateway = await createGateway({
    registry: createRegistry(),
    config: { store: "memory", ...config },
    ...ports,
  });
  const { url, close } = await listen(
    (incoming, response) => onRequest(incoming) ?? gateway.node(incoming, response),
  );
  onTestFinished(() => gateway.close().then(close));
  return { gateway, url };
}

const slowly = () => sleep(15, "done");
const agents = { agent: defineAgent({ name: "agent" }, slowly) };

test("100 reloads under load fail no request", async () => {
  const far = await start(
    {},
    { agents, tools: { kit: defineToolset({ work: { call: slowly } }) } },
  );
  // Each round replaces every backend, a rule and another caller's key.
  const configOf = (round) => {
    const headers = { "x-round": `${round}` };
    return {
      store: "memory",
      agents: {
        agent: { protocol: "a2a", url: `${far.url}/a2a/agent/`, headers },
        [`other${round}`]: { model: "model" },
      },
      tools: { kit: { protocol: "mcp", url: `${far.url}/mcp/kit`, headers } },
      models: {
        model: { protocol: "openai", url: `${far.url}/v1`, model: "agent", headers, retries: 0 },
      },
      routes: [{ match: { name: "alias" }, target: round % 2 ? "model" : "agent" }],
      auth: { keys: { anonymous: { key: "steady" }, bob: { key: `key-${round}` } } },
    };
  };
  const { gateway, url } = await start(configOf(0));
  const headers = { authorization: "Bearer steady" };
  const mcp = await legacyClient(`${url}/mcp`, undefined, { headers });
  onTestFinished(() => mcp.close());
  const chat = new OpenAI({ baseURL: `${url}/v1`, apiKey: "steady", maxRetries: 0 }).chat
    .completions;
  const messages = [{ role: "user", content: "go" }];
  const overA2a = async () => {
    const message = { messageId: crypto.randomUUID(), role: "ROLE_USER", parts: [{ text: "go" }] };
    const response = await fetch(`${url}/a2a/agent/message:send`, {
      method: "POST",
      headers: { ...headers, "a2a-version": "1.0", "content-type": "application/json" },
      body: JSON.stringify({ message }),
    });
    return textOf((await response.json()).task.artifacts[0]);
  };
  const callers = [
    async () => (await mcp.callTool({ name: "kit__work", arguments: {} })).content[0].text,
    async () =>
      (await mcp.callTool({ name: "agent", arguments: { message: "go" } })).content[0].text,
    async () =>
      (await chat.stream({ model: "alias", messages }).finalChatCompletion()).choices[0].message
        .content,
    overA2a,
  ];

  const replies = [];
  let isOver = false;
  let replied = Promise.withResolvers();
  const load = callers.map(async (ask) => {
    while (!isOver) {
      replies.push(await ask().catch((error) => `${error}`));
      replied.resolve();
    }
  });
  for (let round = 1; round <= 100; round++) {
    replied = Promise.withResolvers();
    expect((await gateway.reload(configOf(round))).changed).toHaveLength(3);
    await replied.promise;
  }
  isOver = true;
  await Promise.all(load);
  expect(replies.filter((reply) => reply !== "done")).toEqual([]);
  expect(replies.length).toBeGreaterThan(100);
});

test("a trace that an MCP client starts is one trace in an A2A backend", async () => {
  const spans = [];
  const collector = await listen(async (incoming, response) => {
    spans.push(
      ...(await json(incoming)).resourceSpans.flatMap(({ scopeSpans }) => scopeSpans[0].spans),
    );
    response.end("{}");
  });
  onTestFinished(collector.close);
  const received = [];
  const far = await start(
    {},
    { agents },
    ({ method, headers }) => void (method === "POST" && received.push(headers.traceparent)),
  );
  const config = {
    agents: { agent: { protocol: "a2a", url: `${far.url}/a2a/agent/` } },
    tracing: { url: collector.url },
  };
  const { gateway, url } = await start(config);

  const traceId = "a".repeat(32);
  const parentSpanId = "b".repeat(16);
  const client = await modernClient(`${url}/mcp`, () => {});
  const _meta = { traceparent: `00-${traceId}-${parentSpanId}-01` };
  await client.callTool({ name: "agent", arguments: { message: "go" }, _meta });
  await client.close();
  await gateway.close();
  expect(spans).toMatchObject([{ name: "run agent", traceId, parentSpanId }]);
  expect(new Set(received)).toEqual(new Set([`00-${traceId}-${spans[0].spanId}-01`]));
});
