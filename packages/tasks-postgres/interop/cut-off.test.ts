// Gateways from the built CLI, each of which reaches PostgreSQL by a relay that can go silent.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { directory, serve } from "../../../apps/cli/test/processes.js";
import { startPostgres } from "./postgres.js";
import { open, startRelay } from "./support.js";

/** One agent for each way of recovering. `spent` has taken its handle back. */
const agents = {
  once: {},
  again: { idempotent: true },
  resumable: { handle: true },
  spent: { handle: null },
};
const names = Object.keys(agents);

let server;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server?.close());

async function startNode(database, ledger) {
  const relay = await startRelay(database);
  const source = JSON.stringify(new URL("busy-agent.js", import.meta.url));
  const files = { "proto.json": { store: relay.url, agents: {} } };
  for (const [name, { handle, idempotent }] of Object.entries(agents)) {
    files["proto.json"].agents[name] = { module: `./${name}.mjs`, idempotent };
    files[`${name}.mjs`] = `import { busyAgent } from ${source};
      export default busyAgent("${name}", ${JSON.stringify(ledger)}, ${handle});`;
  }
  const node = await serve(directory(files));
  onTestFinished(() => node.stop("SIGKILL"));
  return {
    pid: node.child.pid,
    cut() {
      relay.isLosing = true;
      relay.lose();
    },
    mend() {
      relay.isLosing = false;
    },
    async start(agent, ms) {
      const message = {
        messageId: crypto.randomUUID(),
        role: "ROLE_USER",
        parts: [{ text: `${ms}` }],
      };
      const response = await fetch(`${node.url}/a2a/${agent}/message:send`, {
        method: "POST",
        headers: { "content-type": "application/json", "a2a-version": "1.0" },
        body: JSON.stringify({ message, configuration: { returnImmediately: true } }),
      });
      return (await response.json()).task.id;
    },
  };
}

/** Two nodes, the first of which has a task of each agent that is busy for `ms`. */
async function startBusy(ms) {
  const database = await server.createDatabase();
  const ledger = join(directory({ ledger: "" }), "ledger");
  const nodes = await Promise.all([startNode(database, ledger), startNode(database, ledger)]);
  const store = await open(database);
  const effects = () =>
    readFileSync(ledger, "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const ids = await Promise.all(names.map((name) => nodes[0].start(name, ms)));
  await expect.poll(() => new Set(effects().map(({ name }) => name)).size).toBe(names.length);
  const read = () => Promise.all(ids.map((id) => store.get(id)));
  const states = async () => (await read()).map(({ state, attempt }) => `${state} ${attempt}`);
  return { nodes, effects, read, states };
}

test("a node that is cut off stops its agents before another takes their tasks", async () => {
  const { nodes, effects, read, states } = await startBusy(100_000);
  const [lost, other] = nodes;
  lost.cut();
  const cutAt = Date.now();
  const taken = ["failed 2", "working 2", "working 2", "failed 2"];
  await expect.poll(states, { timeout: 45_000, interval: 200 }).toEqual(taken);
  await sleep(1000);
  // Its return must not start them again.
  lost.mend();
  await sleep(8000);

  expect(await states()).toEqual(taken);
  const figures = {};
  for (const { agent, state, updatedAt } of await read()) {
    const by = ({ pid }) => effects().filter((one) => one.name === agent && one.pid === pid);
    const stoppedAt = by(lost).at(-1).at;
    const takenAt = state === "failed" ? updatedAt : by(other)[0].at;
    expect(stoppedAt, agent).toBeLessThan(takenAt);
    figures[agent] = { stoppedMs: stoppedAt - cutAt, takenMs: takenAt - cutAt };
  }
  console.log("cut off:", JSON.stringify(figures));
});

test("when the store is silent to every node for 14 s, every task completes", async () => {
  const { nodes, read } = await startBusy(25_000);
  for (const node of nodes) node.cut();
  await sleep(14_000);
  for (const node of nodes) node.mend();

  const isOver = async () => (await read()).every(({ owner }) => !owner);
  await expect.poll(isOver, { timeout: 45_000, interval: 200 }).toBe(true);
  expect((await read()).map(({ state, reruns }) => [state, reruns])).toEqual(
    names.map(() => ["completed", undefined]),
  );
});
