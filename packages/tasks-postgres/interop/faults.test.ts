// Three gateways from the built CLI on one PostgreSQL, behind a round-robin balancer. FAULT_SEED
// chooses the load and the victims. It does not fix how the processes are scheduled.
import { setTimeout as sleep } from "node:timers/promises";
import { StreamResponse, Task } from "@a2a-js/sdk";
import { afterAll, beforeAll, expect, test } from "vitest";
import { a2aClient, request, textOf } from "../../../apps/cli/test/clients/a2a.js";
import { createRandom } from "../../../apps/cli/test/faults/random.js";
import { startCluster } from "./cluster.js";
import { password, startPostgres } from "./postgres.js";

const seed = process.env.FAULT_SEED || "1";
const agents = ["once", "again", "remote"];
const takeOverMs = 15_000;
const cancelMs = 1000;

let server;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server?.close());

const report = (name, figures) => console.log(`${name} (seed ${seed}):`, JSON.stringify(figures));

async function timeUntil(isDone, interval = 10) {
  const startedAt = performance.now();
  await expect.poll(isDone, { timeout: 2 * takeOverMs, interval }).toBe(true);
  return Math.round(performance.now() - startedAt);
}

async function call({ url }, agent, method, params) {
  const response = await fetch(`${url}/a2a/${agent}/`, {
    method: "POST",
    headers: { "content-type": "application/json", "a2a-version": "1.0" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  });
  const { result, error } = await response.json();
  expect(error).toBeUndefined();
  return result;
}

/** A task of each agent on `node`, once each is in the middle of six seconds of output. */
async function startTalkers({ startTask, store }, node) {
  const ids = await Promise.all(
    agents.map((agent) => startTask(node, agent, { words: 60, pauseMs: 100 })),
  );
  for (const id of ids) await expect.poll(async () => (await store.get(id)).seq).toBeGreaterThan(2);
  return ids;
}

/** Sends `signal` to a node under load, and waits until all its tasks are in other hands. */
async function loseNode(cluster, signal) {
  const { between, pick } = createRandom(seed, signal);
  cluster.startLoad();
  await sleep(between(2000, 4000));
  const victim = pick(cluster.nodes);
  const ids = await startTalkers(cluster, victim);
  const { owner } = await cluster.store.get(ids[0]);
  victim.child.kill(signal);
  const { length: orphans } = await cluster.store.owned(owner);
  const tookMs = await timeUntil(async () => (await cluster.store.owned(owner)).length === 0);
  return { victim, ids, orphans, tookMs };
}

const endsOf = (tasks, ids) => ids.map((id) => `${tasks.get(id).state} ${tasks.get(id).attempt}`);

test("the official client reads, streams, answers and cancels a task at any node", async () => {
  const { url, ledger } = await startCluster(server, seed);
  const client = await a2aClient(`${url}/a2a/remote/`);
  // A round makes seven requests, so each step is taken at each node.
  for (const key of ["a", "b", "c"]) {
    const plan = { key, words: 1, pauseMs: 0, questions: 1, hangs: true, artifactId: "report" };
    const { id } = await client.sendMessage(request({ text: JSON.stringify(plan) }));
    const read = async () => Task.toJSON(await client.getTask({ id }));
    for (const _ of [1, 2]) expect(textOf((await read()).status.message)).toBe("Question 0?");
    const stream = client.resubscribeTask({ id });
    await stream.next();
    const answering = client.sendMessage(request({ text: "yes" }, { taskId: id }));
    let text = "";
    let state;
    for await (const response of stream) {
      const { artifactUpdate, statusUpdate } = StreamResponse.toJSON(response);
      text += textOf(artifactUpdate?.artifact);
      state = statusUpdate?.status.state;
      if (artifactUpdate && text.endsWith(":1.0 ")) await client.cancelTask({ id });
    }
    expect([text, state]).toEqual([`<yes> ${key}:1.0 `, "TASK_STATE_CANCELED"]);
    expect(await read()).toEqual(Task.toJSON(await answering));
    const heard = () => ledger().flatMap((entry) => (entry.key === key ? entry.type : []));
    await expect.poll(heard).toEqual(["call", "answer", "cancel"]);
  }
});

test("a node is killed", async () => {
  const cluster = await startCluster(server, seed);
  const { victim, ids, orphans, tookMs } = await loseNode(cluster, "SIGKILL");
  await cluster.replace(victim);
  await sleep(2000);
  const tasks = await cluster.settle();
  report("killed", { takeOverMs: tookMs, orphans, tasks: tasks.size });
  expect(endsOf(tasks, ids)).toEqual(["failed 2", "completed 2", "completed 2"]);
  expect(tookMs).toBeLessThan(takeOverMs);
});

test("a node is killed with 2,000 tasks open", async () => {
  const { nodes, store } = await startCluster(server, seed);
  const start = async (key) => {
    const text = JSON.stringify({ key, words: 1, pauseMs: 0, questions: 0, hangs: true });
    const message = { messageId: key, role: "ROLE_USER", parts: [{ text }] };
    const params = { message, configuration: { returnImmediately: true } };
    return (await call(nodes[0], "again", "SendMessage", params)).task.id;
  };
  const ids = [];
  for (let round = 0; round < 40; round++)
    ids.push(...(await Promise.all(Array.from({ length: 50 }, (_, n) => start(`${round}.${n}`)))));
  const { owner } = await store.get(ids[0]);
  nodes[0].child.kill("SIGKILL");
  const untilFewerThan = (count) =>
    timeUntil(async () => (await store.owned(owner)).length < count, 100);
  // The lease decides when the takeover begins. How long it then takes depends on the machine.
  const noticedMs = await untilFewerThan(ids.length);
  const tookMs = noticedMs + (await untilFewerThan(1));
  const tasks = await Promise.all(ids.map((id) => store.get(id)));
  const shares = [...Map.groupBy(tasks, ({ owner }) => owner).values()].map(({ length }) => length);
  report("killed with 2,000", { noticedMs, takeOverMs: tookMs, shares });
  expect(new Set(tasks.map(({ state, attempt }) => `${state} ${attempt}`))).toEqual(
    new Set(["working 2"]),
  );
  expect(shares).toHaveLength(2);
  expect(noticedMs).toBeLessThan(takeOverMs);
});

test("a node is frozen, and wakes with tasks that are no longer its own", async () => {
  const cluster = await startCluster(server, seed);
  const { victim, ids, orphans, tookMs } = await loseNode(cluster, "SIGSTOP");
  // Its agents go on from where they were, while the idempotent one is also run from the start.
  victim.child.kill("SIGCONT");
  const later = await cluster.startTask(victim, "once");
  await sleep(2000);
  const tasks = await cluster.settle();
  report("frozen", { takeOverMs: tookMs, orphans, tasks: tasks.size });
  expect(endsOf(tasks, ids)).toEqual(["failed 2", "completed 2", "completed 2"]);
  expect(tasks.get(later).state).toBe("completed");
  expect(tookMs).toBeLessThan(takeOverMs);
});

test("PostgreSQL crashes, and is away for 14 s, which is longer than a lease", async () => {
  const cluster = await startCluster(server, seed);
  const { nodes, ledger } = cluster;
  const client = await a2aClient(`${cluster.url}/a2a/once/`);
  const readiness = () =>
    Promise.all(nodes.map(async ({ url }) => (await fetch(`${url}/readyz`)).status));
  cluster.startLoad();
  await sleep(createRandom(seed, "crash").between(2000, 4000));
  const ids = (await Promise.all(nodes.map((node) => startTalkers(cluster, node)))).flat();

  await server.stop("SIGQUIT");
  try {
    const text = JSON.stringify({ key: "refused", words: 1, pauseMs: 0, questions: 0 });
    for (const _ of nodes)
      await expect(client.sendMessage(request({ text }))).rejects.toThrow("task store failed");
    await sleep(14_000);
    expect(await readiness()).toEqual([503, 503, 503]);
  } finally {
    await server.start();
  }
  const readyMs = await timeUntil(async () => (await readiness()).every((code) => code === 200));
  await sleep(2000);

  const tasks = await cluster.settle();
  report("restarted", { readyMs, tasks: tasks.size });
  // No node is taken for dead because of an outage that all of them had. A remote agent's task is
  // let go of, in case another node can reach the store, and so may have been attached to twice.
  for (const { agent, state, attempt } of ids.map((id) => tasks.get(id)))
    expect(`${agent} ${state} ${attempt}`).toMatch(/ completed 1$|^remote completed 2$/);
  expect(ledger().filter(({ key }) => key === "refused")).toEqual([]);
  expect(nodes.map(({ output }) => output.stdout + output.stderr).join()).not.toContain(password);
});

test("a cancel races its task's end", async () => {
  const { nodes, store, startTask, settle } = await startCluster(server, seed);
  const race = async (racer) => {
    const { between, pick } = createRandom(seed, "race", racer);
    // The agent is given more time when it wins and less when it loses, so the two stay close.
    for (let round = 0, pauseMs = 100; round < 40; round++) {
      const id = await startTask(pick(nodes), agents[racer], { pauseMs }, 0);
      const stateOf = async () => (await store.get(id)).state;
      await expect.poll(stateOf).toMatch(/completed|cancelled/);
      const stepMs = (await stateOf()) === "completed" ? between(5, 40) : -between(5, 40);
      pauseMs = Math.max(pauseMs + stepMs, 0);
    }
  };
  await Promise.all([0, 1, 2].map(race));
  const { cancelled, completed } = Object.groupBy((await settle()).values(), ({ state }) => state);
  report("raced", { cancelled: cancelled?.length, completed: completed?.length });
  expect(Math.min(cancelled?.length, completed?.length)).toBeGreaterThan(10);
});

test.for(["idle", "under load"])(
  "a cancel at another node reaches the backend, %s",
  async (how) => {
    const cluster = await startCluster(server, seed);
    const { nodes, store, ledger } = cluster;
    if (how !== "idle") cluster.startLoad();
    const times = [];
    for (let n = 0; n < 30; n++) {
      const id = await cluster.startTask(nodes[n % 3], "remote", { hangs: true });
      await expect.poll(async () => (await store.get(id)).handle).toBeDefined();
      const { messageId } = await store.get(id);
      const cancelling = call(nodes[(n + 1) % 3], "remote", "CancelTask", { id });
      const isTold = () => ledger().some(({ type, key }) => type === "cancel" && key === messageId);
      times.push(await timeUntil(isTold));
      expect((await cancelling).status.state).toBe("TASK_STATE_CANCELED");
    }
    times.sort((a, b) => a - b);
    const tasks = await cluster.settle();
    report(`cancel, ${how}`, { medianMs: times[15], slowestMs: times.at(-1), tasks: tasks.size });
    expect(times.at(-1)).toBeLessThan(cancelMs);
  },
);
