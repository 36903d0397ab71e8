// Notifiers on a store, into which the tests write tasks as any other process might have.
import { randomUUID } from "node:crypto";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ProtoError, Redactor, silentLogger } from "@proto/core";
import { createMemoryStore } from "@proto/tasks";
import { openSqliteStore } from "@proto/tasks-sqlite";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { notifySchema } from "../../src/config/notify.js";
import { Notifier } from "../../src/notify/notifier.js";
import { files } from "../harness.js";
import { startReceiver, withStatus } from "./receiver.js";

const minute = 60_000;
const day = 24 * 60 * minute;
const tickMs = 5;
const patient = { timeout: 10_000 };
/** Long enough for a thorough look, and for any repeat that it would cause. */
const settle = () => sleep(30 * tickMs);

function startNode(store, notify, options = {}) {
  const listeners = new Set();
  const config = { notify: notifySchema.parse(notify), publicUrl: "https://gw.example" };
  const watch = (listener) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  const warnings = [];
  const notifier = new Notifier({
    deployment: { loaded: { config }, watch },
    // A lease of twenty such short ticks would lapse whenever the machine is busy.
    store: { ...store, renewLease: (node, ms) => store.renewLease(node, ms && minute) },
    redactor: new Redactor(),
    logger: { ...silentLogger, warn: (_fields, message) => warnings.push(message) },
    isToolset: ({ agent }) => agent === "files",
    tickMs,
    ...options,
  });
  onTestFinished(() => notifier.close());
  const reload = (next) => {
    config.notify = notifySchema.parse(next);
    for (const listener of listeners) listener();
  };
  return Object.assign(notifier, { reload, warnings });
}

/** The same store as a plain object, whose methods a test can replace. */
function plain(store) {
  const names = ["insert", "list", "page", "records", "renewLease", "watch", "close"];
  return Object.fromEntries(names.map((name) => [name, store[name].bind(store)]));
}

async function write(store, { at = Date.now(), agent = "clerk", caller = "ann", question, code }) {
  const id = randomUUID();
  const error = { code: code ?? "backend_failed", message: "No." };
  const event = question
    ? { type: "question", question }
    : { type: "end", outcome: "failed", error };
  const arrival = { caller, agent, messageId: id };
  const state = question ? "input-required" : "failed";
  const times = { createdAt: at, updatedAt: at };
  const task = {
    ...arrival,
    ...times,
    id,
    conversationId: id,
    state,
    question,
    seq: 1,
    attempt: 1,
  };
  await store.insert(arrival, () => ({ task, events: [{ ...event, seq: 1, at }] }));
  return id;
}

const fail = (store, fields = {}) => write(store, fields);
const ask = (store, fields) =>
  write(store, { ...fields, question: { id: randomUUID(), kind: "text", text: "Size?" } });
const many = (count, make) => Promise.all(Array.from({ length: count }, make));
const budget = { caller: "ann", usd: 50, spent: 41, per: "month", resetsAt: Date.UTC(2100, 0) };

function sqliteStore() {
  const store = openSqliteStore(join(dirname(files({ empty: "" })), "tasks.db"));
  onTestFinished(() => store.close());
  return store;
}

describe.for([
  ["memory", createMemoryStore],
  ["SQLite", sqliteStore],
])("in %s", ([, open]) => {
  test("three nodes post each nudge once, and none of the history", async () => {
    const [store, receiver] = [plain(open()), await startReceiver()];
    await Promise.all([fail(store, { at: Date.now() - 5 }), ask(store, { at: Date.now() - 5 })]);
    const nodes = [1, 2, 3].map(() => startNode(store, [{ url: receiver.url }]));
    const ids = [...(await many(30, () => fail(store))), ...(await many(30, () => ask(store)))];
    for (const spent of [41, 45, 50, 51])
      for (const node of nodes) node.budget({ ...budget, spent });
    await receiver.took(62);
    await settle();
    expect(receiver.taskIds().filter(Boolean).sort()).toEqual(ids.sort());
    const levels = receiver.taken().flatMap(({ data }) => data.level ?? []);
    expect(levels.sort()).toEqual(["nearly_spent", "spent"]);
  });

  test("what was refused, or stored while no node ran, is posted after a restart, and nothing twice", async () => {
    const [store, receiver] = [plain(open()), await startReceiver()];
    const notify = [{ url: receiver.url }];
    const first = startNode(store, notify);
    first.budget(budget);
    const posted = await ask(store);
    await receiver.took(2);
    receiver.answer = withStatus(503);
    const refused = await fail(store);
    await expect.poll(() => receiver.posts.length).toBeGreaterThan(2);
    await first.close();
    const unseen = await ask(store);
    receiver.answer = withStatus(200);
    startNode(store, notify).budget(budget);
    await receiver.took(4);
    await settle();
    expect(receiver.taskIds().sort()).toEqual([undefined, posted, refused, unseen].sort());
    const tries = receiver.posts.filter(({ body }) => body.data.taskId === refused);
    expect(new Set(tries.map(({ headers, raw }) => headers["webhook-id"] + raw)).size).toBe(1);
  });
});

async function setUp(answer, entry) {
  const [store, receiver] = [createMemoryStore(), await startReceiver(answer)];
  const notify = [{ url: receiver.url, ...entry }];
  const list = vi.spyOn(store, "list");
  return { store, list, receiver, notify, node: startNode(store, notify) };
}

function setClock(offsetMs) {
  const { now } = Date;
  const spy = vi.spyOn(Date, "now").mockImplementation(() => now() + offsetMs);
  onTestFinished(() => spy.mockRestore());
}

describe("finding", () => {
  test("a late commit, or one from a clock that is behind or ahead, is posted and hides no other", async () => {
    const { store, receiver } = await setUp();
    const ids = [];
    for (const offset of [0, -3000, -9 * minute, 60 * minute, 0]) {
      ids.push(await fail(store, { at: Date.now() + offset }));
      await receiver.took(ids.length);
    }
    await settle();
    expect(receiver.taskIds()).toEqual(ids);
  });

  test("a short-lived process posts nothing, and what it stores is posted later, hours on", async () => {
    const [store, receiver] = [createMemoryStore(), await startReceiver()];
    const notify = [{ url: receiver.url }];
    const brief = startNode(store, notify, { recover: false });
    const id = await fail(store);
    brief.budget(budget);
    await sleep(10 * tickMs);
    await brief.close();
    expect(receiver.posts).toEqual([]);
    setClock(day);
    startNode(store, notify);
    await receiver.took(2);
    expect(receiver.taskIds()).toContain(id);
  });

  test("a refused tool call is no failure, but an agent that is refused is", async () => {
    const { store, receiver } = await setUp();
    await fail(store, { agent: "files", code: "forbidden", at: Date.now() + 1 });
    const id = await fail(store, { code: "forbidden" });
    await receiver.took(1);
    await settle();
    expect(receiver.taskIds()).toEqual([id]);
  });

  test("of a caller's flood its share is posted, and one nudge for the rest, also after a restart", async () => {
    const { store, receiver, node, notify } = await setUp();
    const at = Date.now();
    await many(400, () => fail(store, { at }));
    const question = await ask(store);
    await receiver.took(102);
    await settle();
    await node.close();
    startNode(store, notify);
    const bobs = await fail(store, { at, caller: "bob" });
    await receiver.took(103);
    await settle();
    const [first, ...rest] = receiver.taken();
    expect(first.data.taskId).toBe(question);
    expect(rest.filter(({ type }) => type === "overflow").map(({ data }) => data)).toEqual([
      { event: "task.failed", caller: "ann", link: "https://gw.example/console#/tasks" },
    ]);
    expect(rest.at(-1).data.taskId).toBe(bobs);
    expect(receiver.posts).toHaveLength(103);
  });

  test("of many callers' failures five hundred are posted, and one nudge for the rest", async () => {
    const { store, receiver } = await setUp();
    const at = Date.now();
    await many(600, (_, index) => fail(store, { at, caller: `caller-${index}` }));
    await receiver.took(501);
    await settle();
    const overflows = receiver.taken().filter(({ type }) => type === "overflow");
    expect(overflows.map(({ data }) => data)).toEqual([
      { event: "task.failed", link: "https://gw.example/console#/tasks" },
    ]);
    expect(receiver.posts).toHaveLength(501);
  });

  test.each([
    ["questions", ask],
    ["failures", fail],
    ["refused calls", (store, more) => fail(store, { ...more, agent: "files", code: "forbidden" })],
  ])("one caller's flood of %s neither hides nor holds up another's nudge", async (what, flood) => {
    const held = [];
    const { store, list, receiver } = await setUp((response) => held.push(response));
    const at = Math.ceil(Date.now() / minute) * minute;
    const one = what === "questions" ? ask : fail;
    await many(2100, () => flood(store, { at: at + 1 }));
    const bobs = await many(2, (_, index) => one(store, { at: at + 2 * index, caller: "bob" }));
    // The oldest task is read last.
    await expect
      .poll(
        () => list.mock.settledResults.some(({ value }) => value?.at(-1)?.id === bobs[0]),
        patient,
      )
      .toBe(true);
    await settle();
    receiver.answer = withStatus(200);
    for (const response of held) response.end();
    await receiver.took(what === "refused calls" ? 2 : 3);
    expect(receiver.taskIds().slice(0, 3)).toEqual(expect.arrayContaining(bobs));
  });

  test("a flood is not read again at each look, and what comes late into its minute is found", async () => {
    const store = createMemoryStore();
    const receiver = await startReceiver();
    await startNode(store, [{ url: receiver.url }], { recover: false }).close();
    const at = Date.now() - 5 * minute;
    await many(400, () => fail(store, { at }));
    const list = vi.spyOn(store, "list");
    startNode(store, [{ url: receiver.url }]);
    await receiver.took(101);
    const reads = (isFirstPage) =>
      list.mock.calls.filter(
        ([{ state, after }]) => state === "failed" && (isFirstPage ? !after : after?.id),
      );
    await expect.poll(() => reads(true).length).toBeGreaterThan(8);
    expect(reads(false)).toHaveLength(400 / 25);
    const bobs = await fail(store, { at: at - (at % minute), caller: "bob" });
    setClock(7 * minute);
    await expect.poll(receiver.taskIds).toContain(bobs);
  });

  test("a thousand failures of a caller wait for a dead receiver, and five thousand in all", async () => {
    const { store, node } = await setUp(withStatus(503, { "retry-after": "60" }));
    const waiting = async () => (await node.describe())[0].waiting;
    const now = Date.now();
    await many(1200, (_, index) => fail(store, { at: now + (index % 12) * minute }));
    await expect.poll(waiting, patient).toBe(1000 + 2);
    const at = (index) => now + (12 + (index % 10)) * minute;
    await many(4100, (_, index) => fail(store, { at: at(index), caller: `caller-${index}` }));
    await expect.poll(waiting, patient).toBe(5000 + 3);
  });

  test("tasks that have waited long are not read again, and without notify nothing is", async () => {
    const store = createMemoryStore();
    await many(200, () => ask(store, { at: Date.now() - day }));
    const spies = ["list", "records", "renewLease", "watch"].map((name) => vi.spyOn(store, name));
    startNode(store, []).budget(budget);
    await sleep(5 * tickMs);
    expect(spies.flatMap(({ mock }) => mock.calls)).toEqual([]);
    startNode(store, [{ url: (await startReceiver()).url }]);
    await expect.poll(() => store.list.mock.calls.length).toBeGreaterThan(5);
    expect(store.list.mock.settledResults.flatMap(({ value }) => value).length).toBeLessThan(3);
  });
});

describe("a receiver that fails", () => {
  test("is tried less and less often, is reported once, and is not named", async () => {
    const { store, receiver, node } = await setUp((response) => response.destroy());
    await fail(store);
    await expect.poll(() => receiver.posts.length).toBeGreaterThan(5);
    expect(receiver.posts[5].at - receiver.posts[4].at).toBeGreaterThan(20 * tickMs);
    expect(node.warnings).toEqual([
      "A nudge to notify[0] failed, and will be tried again. Its host could not be reached (ECONNRESET).",
    ]);
  });

  test("rests for its Retry-After, though there is news", async () => {
    const { store, receiver } = await setUp(withStatus(429, { "retry-after": "0.3" }));
    await fail(store);
    await expect.poll(() => receiver.posts.length).toBe(1);
    receiver.answer = withStatus(200);
    await ask(store);
    await receiver.took(2);
    expect(receiver.posts[1].at - receiver.posts[0].at).toBeGreaterThan(290);
  });

  test("for one nudge still gets the others, and that one is given up after three days", async () => {
    const { store, receiver, node } = await setUp((response, { body }) =>
      response.writeHead(body.type === "question" ? 400 : 200).end(),
    );
    await ask(store);
    await expect.poll(() => receiver.posts.length).toBeGreaterThan(1);
    await fail(store);
    await receiver.took(1);
    setClock(3 * day);
    await expect.poll(() => node.warnings.at(-1)).toMatch(/given up/);
    await expect.poll(async () => (await node.describe())[0].waiting).toBe(0);
  });

  test("to answer holds up no other, and no stop", async () => {
    const store = createMemoryStore();
    const [silent, healthy] = [await startReceiver(() => {}), await startReceiver()];
    const node = startNode(store, [{ url: silent.url }, { url: healthy.url }]);
    await many(3, () => fail(store));
    await healthy.took(3);
    await node.close();
    expect(silent.posts.length).toBeLessThan(2);
  });
});

test("another node takes over from one that stops", async () => {
  const { store, receiver, node, notify } = await setUp(() => {});
  const id = await ask(store);
  await expect.poll(() => receiver.posts.length).toBe(1);
  receiver.answer = withStatus(200);
  startNode(store, notify);
  await node.close();
  await receiver.took(1);
  expect(receiver.taskIds()).toEqual([id]);
});

test("nothing is lost while the store is down", async () => {
  const [store, receiver] = [createMemoryStore(), await startReceiver()];
  let isDown = false;
  const failing =
    (method) =>
    (...given) =>
      isDown ? Promise.reject(new ProtoError("unavailable", "Down.")) : method(...given);
  const records = (...given) =>
    Object.fromEntries(
      Object.entries(store.records(...given)).map(([name, method]) => [name, failing(method)]),
    );
  const node = startNode({ ...store, records, list: failing(store.list) }, [{ url: receiver.url }]);
  await fail(store);
  await receiver.took(1);
  isDown = true;
  await fail(store);
  node.budget(budget);
  await expect.poll(() => node.warnings).toContain("Nudges could not reach their store: Down.");
  isDown = false;
  await receiver.took(3);
});

test("a reload adds and removes receivers and events, and posts nothing from between", async () => {
  const { store, receiver, node, notify } = await setUp();
  const other = await startReceiver();
  const before = await fail(store);
  await receiver.took(1);
  node.reload([{ url: receiver.url, events: ["question"] }, { url: other.url }]);
  const between = [await fail(store), await ask(store)];
  await Promise.all([receiver.took(2), other.took(2)]);
  node.reload(notify);
  const after = await fail(store);
  await receiver.took(3);
  await settle();
  expect(receiver.taskIds()).toEqual([before, between[1], after]);
  expect(other.taskIds().sort()).toEqual(between.sort());
});

test("a budget is told of anew in its next period, and when it has been raised", async () => {
  const { receiver, node } = await setUp(undefined, { events: ["budget"] });
  const changes = [
    {},
    { spent: 42 },
    { resetsAt: Date.UTC(2100, 1) },
    { usd: 51 },
    { caller: "bob" },
  ];
  for (const change of changes) node.budget({ ...budget, ...change });
  await receiver.took(4);
  await settle();
  expect(receiver.posts).toHaveLength(4);
  expect(receiver.taken()).toContainEqual({
    type: "budget",
    timestamp: expect.any(String),
    data: {
      ...budget,
      level: "nearly_spent",
      resetsAt: "2100-01-01T00:00:00.000Z",
      link: "https://gw.example/console#/usage?caller=ann",
    },
  });
});
