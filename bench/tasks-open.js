// What one gateway needs to keep thousands of tasks working, each with a caller on its stream.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Pool } from "undici";
import { callA2a, sendA2a } from "./lib/a2a.js";
import { printTable, repeat } from "./lib/load.js";
import { here, startProto, startServer } from "./lib/server.js";

const count = 5000;
const concurrency = 32;
/** Each agent speaks in this time. */
const holdMs = 25_000;
const maxBytes = 500e6;
/** Keeps V8 from giving new objects up to 128 MB, at some cost in speed. */
const small = "--max-semi-space-size=2";

export default async function run() {
  const rows = await measure("in process", { module: here("peers/slow-agent.js") });
  const peer = await startServer(here("peers/slow-a2a-agent.js"), (port) => [port]);
  try {
    const remote = { protocol: "a2a", url: peer.origin };
    const [alone, followed] = await measure("over A2A", remote);
    // Two connections for each task are known to pass the limit, unless that flag is given.
    rows.push(alone, { ...followed, isOver: true });
    rows.push(...(await measure(`over A2A, with ${small}`, remote, [small])));
  } finally {
    await peer.stop();
  }

  const mb = (bytes) => (bytes / 1e6).toFixed(0);
  printTable([
    ["Agent", "Followers", "Peak RSS MB", "Heap MB", "% of a core"],
    ...rows.map(({ name, followers, peakRss, heapUsed, load }) => [
      name,
      followers,
      mb(peakRss),
      heapUsed ? mb(heapUsed) : "",
      (load * 100).toFixed(0),
    ]),
  ]);
  for (const { name, peakRss, isOver } of rows)
    assert.ok(isOver || peakRss < maxBytes, `${name}: ${mb(peakRss)} MB`);
}

async function measure(name, slow, flags) {
  const server = await startProto({ agents: { slow } }, flags);
  const pool = new Pool(server.origin);
  const call = (method, params) => callA2a(pool, "slow", method, params);
  const hold = async (followers) => {
    const before = await server.usage();
    const startedAt = performance.now();
    await sleep(holdMs);
    const { cpuMicros, peakRss } = await server.usage();
    const load = (cpuMicros - before.cpuMicros) / 1000 / (performance.now() - startedAt);
    return { name, followers, peakRss, load };
  };
  try {
    const ids = [];
    await repeat(count, concurrency, async (index) => {
      const message = { messageId: `m${index}`, role: "ROLE_USER", parts: [{ text: "Begin." }] };
      const { task } = await call("SendMessage", {
        message,
        configuration: { returnImmediately: true },
      });
      ids.push(task.id);
    });
    const alone = await hold(0);

    const updates = ids.map(() => 0);
    await repeat(count, concurrency, async (index) => {
      const stream = await sendA2a(pool, "slow", "SubscribeToTask", { id: ids[index] });
      stream.on("data", (chunk) => (updates[index] += chunk.includes('"artifactUpdate"')));
      stream.on("error", () => {});
    });
    const followed = await hold(count);
    assert.equal(updates.filter(Boolean).length, count, `${name}: some followers heard nothing`);
    const { totalSize } = await call("ListTasks", { status: "TASK_STATE_WORKING", pageSize: 1 });
    assert.equal(totalSize, count, `${name}: some tasks are not working`);
    const { heapUsed } = await server.usage({ collect: true });
    return [alone, { ...followed, heapUsed }];
  } finally {
    await pool.destroy();
    await server.stop();
  }
}
