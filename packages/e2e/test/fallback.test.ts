// A route's fallback, behind a proxy that fails.
import { createRegistry } from "@proto/all";
import { createGateway } from "@proto/gateway";
import { FaultyProxy, listen, Script } from "@proto/testing";
import { expect, onTestFinished, test } from "vitest";

/** The route `helper` leads to an AGNTCY server behind `proxy`, and falls back to `spare`. */
async function startRoute() {
  const registry = createRegistry();
  const first = new Script();
  const spare = new Script();
  const back = await createGateway({
    registry,
    config: { store: "memory" },
    agents: { first: first.agent },
  });
  const server = await listen(back.node);
  const proxy = new FaultyProxy("http");
  const config = {
    store: "memory",
    agents: { first: { protocol: "agntcy", url: `${await proxy.via(server.url)}/agntcy` } },
    routes: [{ match: { name: "helper" }, target: "first", fallback: ["spare"] }],
  };
  const front = await createGateway({ registry, config, agents: { spare: spare.agent } });
  const entry = await listen(front.node);
  onTestFinished(async () => {
    for (const one of [front, entry, proxy, back, server]) await one.close();
  });
  const send = async (message) => {
    const body = JSON.stringify({ agent_id: "helper", input: { message } });
    const reply = await fetch(`${entry.url}/agntcy/runs/wait`, { method: "POST", body });
    return (await reply.json()).output;
  };
  return { first, spare, proxy, send, url: entry.url };
}

test("a run that a proxy answers with 502, after the server accepted it, is not run again", async () => {
  const { first, spare, proxy, send } = await startRoute();
  const after = new Promise((resolve) => (first.onReceived = resolve));
  proxy.interfere = (body) => (body.includes("echo pay") ? { status: 502, after } : undefined);
  expect(await send("echo pay")).toMatchObject({ type: "error", errcode: 503 });
  expect([first.received.length, spare.received.length]).toEqual([1, 0]);
});

test("a 502 before any run was sent goes to the fallback", async () => {
  const { first, spare, proxy, send } = await startRoute();
  proxy.down();
  expect((await send("echo pay")).values.text).toBe("pay");
  expect([first.received.length, spare.received.length]).toEqual([0, 1]);
});

test("an agent's Retry-After reaches a model API's caller, whose SDK is not to repeat the turn", async () => {
  const { proxy, url } = await startRoute();
  proxy.interfere = () => ({ status: 429, headers: { "retry-after": "7" } });
  const body = JSON.stringify({ model: "first", messages: [{ role: "user", content: "Hi" }] });
  const { status, headers } = await fetch(`${url}/v1/chat/completions`, { method: "POST", body });
  expect([status, headers.get("retry-after"), headers.get("x-should-retry")]).toEqual([
    429,
    "7",
    "false",
  ]);
});
