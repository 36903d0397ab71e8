// Webhooks, where several servers share one store.
import { setImmediate as settle } from "node:timers/promises";
import { createMemoryStore, TaskEngine } from "@proto/tasks";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { chunkOf, stateOf } from "./sdk-caller.js";
import { rpc, serve, userMessage, webhook } from "./support.js";

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  return () => vi.useRealTimers();
});

async function pass(seconds) {
  for (let passed = 0; passed < seconds; passed += 10) {
    vi.advanceTimersByTime(10_000);
    await settle();
  }
}

/** Unlike `expect.poll`, this does not move the fake clock. */
async function until(isSo) {
  while (!(await isSo())) await settle();
}

async function cluster(size) {
  const store = createMemoryStore();
  const join = async () => {
    const tasks = new TaskEngine({ store });
    onTestFinished(() => tasks.close());
    return serve({ tasks });
  };
  const nodes = [];
  while (nodes.length < size) nodes.push(await join());
  const pending = () => store.records("a2a/pending").list();
  const senders = () => store.records("a2a/senders").list();
  const isDone = async () => (await pending()).length === 0;
  return { nodes, join, pending, senders, isDone };
}

const shown = ({ body }) => chunkOf(body) ?? stateOf(body.task ?? body.statusUpdate);

/** Starts a task, and waits until its webhook has heard that it is held half-way. */
async function start({ url }, hook, pending) {
  const taskPushNotificationConfig = { id: "hook", url: hook.url };
  const configuration = { returnImmediately: true, taskPushNotificationConfig };
  const { result } = await rpc(url, "SendMessage", {
    message: userMessage("stream"),
    configuration,
  });
  await until(async () => (await pending())[0][1].heard === 2);
  return result.task.id;
}

const whole = ["WORKING", "one ", "two", "", "COMPLETED"];

test("while its server lives, no other sends to a webhook", async () => {
  const { nodes, pending, isDone } = await cluster(3);
  const hook = await webhook();
  await start(nodes[0], hook, pending);
  const before = await pending();
  await pass(120);
  expect(await pending()).toEqual(before);
  nodes[0].script.release();
  await until(isDone);
  expect(hook.heard.map(shown)).toEqual(whole);
});

test("one other server goes on within 40 s of a server's end, and forgets it", async () => {
  const { nodes, pending, senders, isDone } = await cluster(3);
  const hook = await webhook();
  await start(nodes[0], hook, pending);
  // This writes nothing, so to the others it is a death.
  await nodes[0].handler.close();
  await pass(40);
  expect(await senders()).toHaveLength(2);
  nodes[0].script.release();
  await until(isDone);
  expect(hook.heard.map(shown)).toEqual(whole);
});

test("a server that starts takes over from one that lives, and nothing is sent twice", async () => {
  const { nodes, join, pending, isDone } = await cluster(1);
  const hook = await webhook();
  await start(nodes[0], hook, pending);
  await join();
  nodes[0].script.release();
  await until(isDone);
  expect(hook.heard.map(shown)).toEqual(whole);
});

test("a webhook that is replaced at another server hears no more", async () => {
  const { nodes, pending, isDone } = await cluster(2);
  const old = await webhook();
  const next = await webhook();
  const taskId = await start(nodes[0], old, pending);
  await rpc(nodes[1].url, "CreateTaskPushNotificationConfig", {
    taskId,
    id: "hook",
    url: next.url,
  });
  nodes[0].script.release();
  await until(isDone);
  expect([old.heard.map(shown), next.heard.map(shown)]).toEqual([
    whole.slice(0, 2),
    whole.slice(2),
  ]);
});
