import { once } from "node:events";
import { createServer } from "node:http";
import { agent } from "@agentclientprotocol/sdk";
import { createNodeWebSocketUpgradeHandler } from "@agentclientprotocol/sdk/experimental/node";
import { AcpServer } from "@agentclientprotocol/sdk/experimental/server";
import { createWebSocketStream } from "@agentclientprotocol/sdk/experimental/ws-client";
import { defineAgent, ProtoError } from "@proto/core";
import { runTurn, Script, scriptedData, scriptedImage } from "@proto/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { connectAcp, createAcpServer } from "../src/index.js";
import { officialClient } from "./support.js";

async function listen({ node, upgrade, close }) {
  const server = createServer(node).on("upgrade", upgrade).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(async () => {
    await close();
    server.close();
  });
  return `ws://127.0.0.1:${server.address().port}`;
}

function connect(config) {
  const connection = connectAcp(config, { name: "far" });
  onTestFinished(() => connection.close());
  return connection.port;
}

function authenticate(request) {
  const id = request.header("authorization");
  if (!id) throw new ProtoError("unauthenticated", "Send a key.");
  return { id };
}

test("the official client has a turn, loses its socket in the next, and loads the session again", async () => {
  const script = new Script();
  const url = await listen(createAcpServer({ agents: { scripted: script.agent }, authenticate }));
  const dial = () =>
    createWebSocketStream(`${url}/scripted`, { WebSocket, headers: { authorization: "ada" } });
  const first = await officialClient(dial());
  await first.prompt("count");
  first.prompt("hang").catch(() => {});
  await expect.poll(first.said).toContain("waiting");
  first.connection.close();
  expect((await script.aborted).code).toBe("cancelled");

  const second = await officialClient(dial(), { opens: false });
  await (await second.open("session/load", { sessionId: first.sessionId })).prompt("count");
  expect(second.said()).toBe("turn 1waitingturn 2");
});

test.each([
  ["no key", "/scripted", {}, 401],
  ["an unknown name", "/none", { authorization: "ada" }, 404],
  ["no name", "/", { authorization: "ada" }, 404],
  [
    "a web page's origin",
    "/scripted",
    { authorization: "ada", origin: "https://page.example" },
    403,
  ],
])("an upgrade with %s is refused", async (_, path, headers, status) => {
  const url = await listen(
    createAcpServer({ agents: { scripted: new Script().agent }, authenticate }),
  );
  const [error] = await once(new WebSocket(url + path, { headers }), "error");
  expect(error.message).toContain(`${status}`);
});

test("a socket whose token has expired stays for its turn, and is then closed", async () => {
  vi.useFakeTimers({ toFake: ["setInterval"] });
  onTestFinished(() => vi.useRealTimers());
  const begun = Promise.withResolvers();
  const held = Promise.withResolvers();
  const slow = defineAgent({ name: "slow" }, async function* () {
    begun.resolve();
    yield await held.promise;
  });
  let hasExpired = false;
  const expiring = () => {
    if (hasExpired) throw new ProtoError("unauthenticated", "The token has expired.");
    return { id: "ada" };
  };
  const security = () => ({ schemes: {} });
  const url = await listen(createAcpServer({ agents: { slow }, authenticate: expiring, security }));
  const editor = await officialClient(createWebSocketStream(`${url}/slow`, { WebSocket }));
  const turn = editor.prompt("go");
  await begun.promise;
  hasExpired = true;
  await vi.advanceTimersByTimeAsync(5000);
  held.resolve("done");
  expect([(await turn).stopReason, editor.said()]).toEqual(["end_turn", "done"]);
  await vi.advanceTimersByTimeAsync(5000);
  await editor.connection.closed;
});

test("a plain request is told to upgrade", async () => {
  const url = await listen(createAcpServer({ agents: { scripted: new Script().agent } }));
  const response = await fetch(`${url.replace("ws", "http")}/scripted`, { method: "POST" });
  expect([response.status, await response.text()]).toEqual([
    426,
    expect.stringContaining("WebSocket"),
  ]);
});

test("we call the official server, and dial again after it drops us", async () => {
  const sockets = new WebSocketServer({ noServer: true });
  const app = agent({ name: "official" })
    .onRequest("initialize", () => ({ protocolVersion: 1 }))
    .onRequest("session/new", () => ({ sessionId: crypto.randomUUID() }))
    .onRequest("session/prompt", async ({ params: { sessionId, prompt }, client }) => {
      if (prompt[0].text === "drop") for (const socket of sockets.clients) socket.terminate();
      const update = { sessionUpdate: "agent_message_chunk", content: prompt[0] };
      await client.notify("session/update", { sessionId, update });
      return { stopReason: "end_turn" };
    });
  const official = new AcpServer({ agent: app });
  const upgrade = createNodeWebSocketUpgradeHandler(official, sockets);
  const port = connect({ url: await listen({ upgrade, close: () => official.close() }) });
  expect((await runTurn(port, "drop")).ending.error.code).toBe("unavailable");
  expect((await runTurn(port, "hello")).text).toBe("hello");
});

test("between two ends of ours, data, names, artifacts and nested forms stay what they are", async () => {
  const parts = [
    { type: "text", text: "a" },
    { type: "data", data: scriptedData },
    { type: "file", name: "dot.png", mediaType: "image/png", bytes: scriptedImage },
    { type: "file", name: "tone.wav", mediaType: "audio/wav", bytes: "AAAA" },
    {
      type: "file",
      name: "Notes",
      mediaType: "text/plain",
      bytes: btoa("hi"),
      uri: "https://example.com/1",
    },
    { type: "file", uri: "https://example.com/2" },
  ];
  const schema = { type: "object", properties: { to: { type: "object" } }, required: ["to"] };
  const mirror = defineAgent({ name: "mirror" }, async function* (message, { ask }) {
    const { values } = await ask({ kind: "form", text: "Where?", schema });
    yield { type: "artifact", artifact: { id: "r", name: "Result", parts: message.parts } };
    yield {
      type: "artifact",
      artifact: { id: "r", parts: [{ type: "data", data: values }] },
      append: true,
    };
  });
  const url = await listen(createAcpServer({ agents: { mirror } }));
  const values = { to: { city: "Oslo", zip: null } };
  const warnings = [];
  const result = await runTurn(connect({ url: `${url}/mirror` }), parts, {
    ask: async (question) => (question.schema ? { kind: "form", values } : { kind: "declined" }),
    warn: (warning) => warnings.push(warning),
  });
  expect(result.parts).toEqual([...parts, { type: "data", data: values }]);
  expect(result.events.find(({ artifact }) => artifact).artifact).toMatchObject({
    id: "r",
    name: "Result",
  });
  expect(warnings).toEqual([]);
});
