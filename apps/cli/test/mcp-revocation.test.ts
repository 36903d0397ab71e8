// What an MCP caller has open ends with its key, or with any of its rights.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createRegistry } from "@proto/all";
import { defineToolset } from "@proto/core";
import { createGateway } from "@proto/gateway";
import { listen } from "@proto/testing";
import { expect, onTestFinished, test } from "vitest";
import { modernMeta, openSession, stream } from "../../../packages/mcp/test/support.js";
import { legacyClient } from "./clients/mcp.js";
import { directory, isRunning } from "./processes.js";

const mock = fileURLToPath(new URL("../../../packages/mcp/test/mock.js", import.meta.url));
const as = (id) => ({ authorization: `Bearer key-of-${id}` });
const key = (id, allow) => ({ key: `key-of-${id}`, allow });
const uri = "doc://a";

async function start() {
  const watchers = new Set();
  const news = {
    ...defineToolset({}),
    readResource: async () => ({ contents: [] }),
    async watch(subject, listener, { signal, caller }) {
      const watcher = { ...subject, listener, caller: caller.id };
      watchers.add(watcher);
      signal.addEventListener("abort", () => watchers.delete(watcher));
    },
  };
  const env = { STARTS: join(directory(), "starts") };
  const configOf = (ann) => ({
    store: "memory",
    tools: { mock: { protocol: "mcp", command: [process.execPath, mock], env } },
    auth: { keys: { ...(ann && { ann }), bob: key("bob") } },
  });
  const gateway = await createGateway({
    registry: createRegistry(),
    config: configOf(key("ann", ["mock", "news"])),
    tools: { news },
  });
  const { url, close } = await listen(gateway.node);
  onTestFinished(() => gateway.close().then(close));
  return {
    url: `${url}/mcp`,
    giveAnn: (ann) => gateway.reload(configOf(ann)),
    watching: () => [...new Set([...watchers].map(({ caller }) => caller))].sort(),
    announce() {
      for (const one of watchers) if (one.uri) one.listener({ type: "resource", uri });
    },
  };
}

/** What a stream still brings before it ends, in whichever way. */
async function rest({ next }) {
  const message = await next().catch(() => undefined);
  return message ? [message, ...(await rest({ next }))] : [];
}

test.each([
  ["key", undefined],
  ["old key", { key: "another-key-of-ann", allow: ["mock", "news"] }],
  ["right to one backend", key("ann", ["mock"])],
])("a caller that loses its %s loses its streams, subscriptions and child", async (_, ann) => {
  const { url, giveAnn, watching, announce } = await start();
  const open = async (id) => {
    const client = await legacyClient(url, () => {}, { headers: as(id) });
    onTestFinished(() => client.close());
    const pid = async () => Number((await client.callTool({ name: "mock__pid" })).content[0].text);
    const { send, session } = await openSession(`${url}/news`, { headers: as(id) });
    const heard = await stream(`${url}/news`, undefined, { ...as(id), ...session });
    await send({ id: 1, method: "resources/subscribe", params: { uri } });
    return { pid, child: await pid(), send, heard };
  };
  const [loser, other] = await Promise.all([open("ann"), open("bob")]);
  const params = { notifications: { resourceSubscriptions: [uri] }, _meta: modernMeta() };
  const method = "subscriptions/listen";
  const headers = { ...as("ann"), "mcp-protocol-version": "2026-07-28", "mcp-method": method };
  const listening = await stream(`${url}/news`, { id: 1, method, params }, headers);
  expect((await listening.next()).method).toBe("notifications/subscriptions/acknowledged");
  expect(watching()).toEqual(["ann", "bob"]);

  await giveAnn(ann);
  announce();
  expect(await rest(loser.heard)).toEqual([]);
  await rest(listening);
  await expect.poll(watching).toEqual(["bob"]);
  await expect.poll(() => isRunning(loser.child)).toBe(false);
  expect(await other.pid()).toBe(other.child);
  expect((await other.heard.next()).method).toMatch(/^notifications\//);

  await giveAnn(key("ann", ["mock", "news"]));
  expect((await loser.send({ id: 2, method: "ping" })).status).toBe(404);
});

test("a caller that gains a right keeps its session", async () => {
  const { url, giveAnn } = await start();
  const { send } = await openSession(url, { headers: as("ann") });
  await giveAnn(key("ann"));
  expect((await send({ id: 1, method: "ping" })).result).toEqual({});
});
