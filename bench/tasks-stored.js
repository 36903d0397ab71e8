// Whether reading and listing tasks costs more as the store grows.
import assert from "node:assert/strict";
import { randomInt } from "node:crypto";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Pool } from "undici";
import { callA2a } from "./lib/a2a.js";
import { agents, callers, fillStore, rare, taskAt, turns } from "./lib/fill-store.js";
import { measure, printTable, quantile } from "./lib/load.js";
import { here, startProto } from "./lib/server.js";

const sizes = [10_000, 1_000_000];
const rounds = 5;
const load = { connections: 4, seconds: 0.3 };
const pageSize = 50;
/** A scan of the larger store would cost a hundred times that of the smaller. */
const maxRatio = 2;

/** Each is given a task picked at random, so that the larger store is not read from a warm corner. */
const reads = {
  "one task": async ({ get }, { id }) => assert.equal((await get(`/${id}`)).id, id),
  "its events": async ({ get }, { id }) =>
    assert.equal((await get(`/${id}/events`)).events.length, 3),
  "list: all": ({ list }) => list({}),
  "list: caller": ({ list }, { caller }) => list({}, caller),
  "list: agent": ({ list }, { agent }) => list({ agent }),
  "list: state": ({ list }, { state }) => list({ state }),
  "list: caller, agent and state": ({ list }, { caller, agent }) =>
    list({ agent, state: "completed" }, caller),
  "list: conversation": ({ list }, { conversationId }) => list({ conversationId }, "admin", turns),
  "list: rare caller": ({ list }) => list({}, rare.caller),
  "list: rare agent": ({ list }) => list({ agent: rare.agent }),
  "list: rare state": ({ list }) => list({ state: rare.state }),
  "list: deep page": ({ list }, task) => list({ cursor: cursorAt(task) }),
  "list: caller's deep page": ({ list }, task) => list({ cursor: cursorAt(task) }, task.caller),
  "A2A GetTask": async ({ a2a }, task) =>
    assert.equal((await a2a(task, "GetTask", { id: task.id })).id, task.id),
  "A2A ListTasks": (client, task) => listOverA2a(client, task, {}),
  "A2A ListTasks: deep page": (client, task) =>
    listOverA2a(client, task, { pageToken: cursorAt(task) }),
};

const cursorAt = ({ updatedAt, id }) => `${updatedAt}_${id}`;

async function listOverA2a({ a2a }, task, params) {
  const { tasks, totalSize } = await a2a(task, "ListTasks", params);
  assert.equal(tasks.length, pageSize);
  assert.ok(totalSize > pageSize);
}

export default async function run() {
  const directory = mkdtempSync(join(tmpdir(), "proto-bench-"));
  const nodes = [];
  const rows = [];
  try {
    for (const size of sizes) nodes.push(await startOn(join(directory, `${size}.db`), size));
    for (const [name, read] of Object.entries(reads))
      rows.push([name, ...(await compare(nodes, read))]);
  } finally {
    await Promise.all(nodes.map(({ stop }) => stop()));
    rmSync(directory, { recursive: true });
  }

  printTable([
    ["CPU µs/call", ...sizes.map((size) => `${size.toLocaleString("en")} tasks`), "Ratio"],
    ...rows.map(([name, small, large, ratio]) => [
      name,
      small.toFixed(0),
      large.toFixed(0),
      ratio.toFixed(2),
    ]),
  ]);
  console.log(`\nFiles: ${nodes.map(({ bytes }) => `${(bytes / 1e6).toFixed(0)} MB`).join(", ")}`);
  for (const [name, , , ratio] of rows) assert.ok(ratio < maxRatio, `${name}: ${ratio} times`);
}

/** The median cost on each node, and the median of the ratios. The first round is a warm-up. */
async function compare(nodes, read) {
  const results = [];
  for (let round = 0; round <= rounds; round++) {
    const costs = [];
    for (const { server, client, size } of nodes) {
      // Far enough from the oldest that a page follows it.
      const call = () => read(client, taskAt(randomInt(2000, size)));
      costs.push((await measure(server, call, load)).cpuMicros);
    }
    if (round > 0) results.push([...costs, costs[1] / costs[0]]);
  }
  return [0, 1, 2].map((column) =>
    quantile(
      results.map((row) => row[column]),
      0.5,
    ),
  );
}

async function startOn(path, size) {
  await fillStore(path, size);
  const each = (names, value) => Object.fromEntries(names.map((name) => [name, value(name)]));
  const server = await startProto({
    store: `sqlite:${path}`,
    tasks: { retention: "forever" },
    agents: each([...agents, rare.agent], () => ({ module: here("peers/slow-agent.js") })),
    auth: {
      keys: each([...callers, rare.caller, "admin"], (key) => ({ key, admin: key === "admin" })),
    },
  });
  const pool = new Pool(server.origin);
  const as = (caller) => ({ authorization: `Bearer ${caller}` });
  const get = async (path, caller = "admin") => {
    const request = { method: "GET", path: `/console/api/tasks${path}`, headers: as(caller) };
    return (await pool.request(request)).body.json();
  };
  const client = {
    get,
    async list(query, caller, length = pageSize) {
      const { tasks } = await get(`?${new URLSearchParams(query)}`, caller);
      assert.equal(tasks.length, length);
    },
    a2a: ({ agent, caller }, method, params) => callA2a(pool, agent, method, params, as(caller)),
  };
  const stop = () => pool.destroy().then(server.stop);
  return { server, client, size, stop, bytes: statSync(path).size };
}
