// What one MCP caller may legally do neither ends the gateway nor locks another caller out.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { openSession } from "../../../../packages/mcp/test/support.js";
import { legacyClient } from "../clients/mcp.js";
import { directory, peer } from "../processes.js";
import { serveCapped } from "./capped.js";

const mock = fileURLToPath(new URL("../../../../packages/mcp/test/mock.js", import.meta.url));
const as = (id) => ({ authorization: `Bearer the-long-key-of-${id}` });
const range = (count) => Array.from({ length: count }, (_, index) => index);
const call = (id, name, args, _meta) => ({
  id,
  method: "tools/call",
  params: { name, arguments: args, _meta },
});

const kit = { protocol: "mcp", command: peer("mcp-load") };

async function start({ tools = { kit }, ids = ["ann", "bob"] } = {}) {
  const keys = Object.fromEntries(ids.map((id) => [id, { key: `the-long-key-of-${id}` }]));
  const config = { store: "memory", tools, auth: { keys } };
  const gateway = await serveCapped(directory({ "proto.json": config }), 512);
  const url = `${gateway.url}/mcp`;
  return {
    url,
    async expectServing() {
      await gateway.expectAlive();
      const bob = await legacyClient(url, undefined, { headers: as("bob") });
      expect((await bob.callTool({ name: "kit__echo" })).content[0].text).toBe("echo");
      await bob.subscribeResource({ uri: "doc://a" });
      await bob.close();
    },
  };
}

async function repeat(count, work, width = 16) {
  let next = 0;
  const worker = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(range(width).map(worker));
}

/** Sends a request, and leaves as soon as its response begins. Gives the status. */
async function abandon(url, message, headers) {
  const sent = request(url, {
    method: "POST",
    agent: false,
    headers: { "content-type": "application/json", accept: "text/event-stream", ...headers },
  });
  sent.on("error", () => {}).end(JSON.stringify({ jsonrpc: "2.0", ...message }));
  const [{ statusCode }] = await once(sent, "response");
  sent.destroy();
  return statusCode;
}

test("10,000 sessions of one caller, each with a stream, leave room for another's", async () => {
  const { url, expectServing } = await start();
  const early = await openSession(url, { headers: as("bob") });
  const streams = [];
  onTestFinished(() => {
    for (const stream of streams) stream.destroy();
  });
  await repeat(10_000, async () => {
    const { result, session } = await openSession(url, { headers: as("ann") });
    if (!result) return;
    const headers = { accept: "text/event-stream", ...as("ann"), ...session };
    const stream = request(url, { agent: false, headers }).on("error", () => {});
    streams.push(stream);
    await once(stream.end(), "response");
  });
  expect(streams.length).toBeGreaterThan(5000);
  await expectServing();
  expect((await early.send({ id: 1, method: "ping" })).result).toEqual({});
});

test("sessions that declare as much as they may", async () => {
  const { url, expectServing } = await start();
  const capabilities = { experimental: { many: Array(20_000).fill({}) } };
  await repeat(1000, () => openSession(url, { capabilities, headers: as("ann") }));
  await expectServing();
});

test("subscriptions to long URIs", async () => {
  const { url, expectServing } = await start();
  const { send } = await openSession(`${url}/kit`, { headers: as("ann") });
  const refusals = [];
  await repeat(
    800,
    async (id) => {
      const params = { uri: `doc://${id}/${"x".repeat(1e6)}` };
      const { error } = await send({ id, method: "resources/subscribe", params });
      if (error) refusals.push(error.message);
    },
    4,
  );
  await expectServing();
  expect(refusals.at(-1)).toContain("no room for more subscriptions");
});

test("large results that are kept for a resumption", async () => {
  const { url, expectServing } = await start();
  await repeat(
    15,
    async () => {
      const { send } = await openSession(url, { headers: as("ann") });
      for (const id of range(16)) {
        const { result } = await send(call(id, "kit__big", {}, { progressToken: id }));
        expect(result.content[0].text).toHaveLength(5e6);
      }
    },
    3,
  );
  await expectServing();
});

test.each([
  ["large", 60, 1e7],
  ["small", 9000, 10],
])("%s calls that go on after their client has left", async (_, count, length) => {
  const { url, expectServing } = await start();
  const { session } = await openSession(url, { headers: as("ann") });
  const statuses = new Set();
  const message = (id) =>
    call(id, "kit__hang", { text: "x".repeat(length) }, { progressToken: id });
  await repeat(
    count,
    async (id) => {
      statuses.add(await abandon(url, message(id), { ...as("ann"), ...session }));
    },
    30,
  );
  await expectServing();
  expect(statuses).toEqual(new Set([200, 429]));
});

test("30 callers who only list 8 servers need 8 processes", async () => {
  const STARTS = join(directory(), "starts");
  const server = { protocol: "mcp", command: [process.execPath, mock], env: { STARTS } };
  const tools = Object.fromEntries(range(8).map((index) => [`s${index}`, server]));
  const ids = range(30).map((index) => `caller${index}`);
  const { url } = await start({ tools, ids });
  const lists = ids.map(async (id) => {
    const client = await legacyClient(url, () => {}, { headers: as(id) });
    onTestFinished(() => client.close());
    return (await client.listTools()).tools.length;
  });
  expect(await Promise.all(lists)).toEqual(Array(30).fill(80));
  expect(readFileSync(STARTS, "utf8").trim().split("\n")).toHaveLength(8);
});
