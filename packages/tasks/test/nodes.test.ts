import { collectOutput } from "@proto/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { createMemoryStore } from "../src/index.js";
import { aborted, ann, backend, engine, last, start, until } from "./harness.js";

const name = { kind: "text", text: "Name?" };
const hanging = (calls = []) =>
  async function* (_, { signal }) {
    yield `run ${calls.push(signal)}`;
    if (calls.length === 1) await aborted(signal);
  };

/** A node that holds no lease, as if it had frozen or died. */
const silentNode = (store) => engine({ store: { ...store, renewLease: async () => [] } });

test("another node follows, answers and cancels a task", async () => {
  const store = createMemoryStore();
  const owner = engine({ store });
  const other = engine({ store });
  const stopped = Promise.withResolvers();
  const agent = backend(async function* (_, { ask, signal }) {
    aborted(signal).then(stopped.resolve);
    yield (await ask(name)).text;
    await stopped.promise;
  });
  const { id } = await start(owner, agent);
  const { question } = await last(other, id, "question");
  await other.answer(id, ann, {
    questionId: question.id,
    answer: { kind: "text", text: "Ada" },
    attended: true,
  });
  expect((await last(other, id, "text")).text).toBe("Ada");
  await other.cancel(id, ann);
  expect((await stopped.promise).code).toBe("cancelled");
});

test("a node that does not recover leaves a task to one that does", async () => {
  const store = createMemoryStore();
  const { id } = await start(silentNode(store), backend(hanging()));
  const open = { ...store, close: async () => {} };
  await engine({ store: open, recover: false }).close();
  expect((await store.get(id)).state).toBe("working");
  expect((await last(engine({ store }), id, "end")).outcome).toBe("failed");
});

test("a task whose node has gone fails as interrupted, and is not run again", async () => {
  const store = createMemoryStore();
  const calls = [];
  const agent = backend(hanging(calls));
  const first = silentNode(store);
  const { id } = await start(first, agent);
  await until(first, id, "text");
  const ending = await last(engine({ store, findAgent: () => agent }), id, "end");
  expect(ending).toMatchObject({
    outcome: "failed",
    error: { message: expect.stringContaining("interrupted") },
  });
  expect(calls).toHaveLength(1);
});

test("an idempotent one is run again, and its former node is shut out", async () => {
  const store = createMemoryStore();
  const calls = [];
  const agent = backend(hanging(calls), { idempotent: true });
  const first = silentNode(store);
  const { id } = await start(first, agent);
  await until(first, id, "text");
  const events = await until(engine({ store, findAgent: () => agent }), id, "end");
  expect(collectOutput(events)).toMatchObject({ text: "run 2", ending: { outcome: "completed" } });
  await expect.poll(() => calls[0].reason?.code).toBe("shutdown");
});

test("a question outlives its node when the agent can resume", async () => {
  const store = createMemoryStore();
  const agent = backend(async function* (_, { ask }) {
    yield { type: "handle", handle: "remote-7" };
    await ask(name);
  });
  agent.port.resume = async function* (handle, answer) {
    yield { type: "text", text: `${handle} ${answer.text}` };
    yield { type: "end", outcome: "completed" };
  };
  const first = engine({ store, findAgent: () => agent });
  const { id } = await start(first, agent);
  const { question } = await last(first, id, "question");
  await first.close();

  const second = engine({ store, findAgent: () => agent });
  await second.answer(id, ann, {
    questionId: question.id,
    answer: { kind: "text", text: "Ada" },
    attended: true,
  });
  expect(collectOutput(await until(second, id, "end")).text).toBe("remote-7 Ada");
});

test("a shutdown fails what cannot go on, and leaves a waiting turn to the next node", async () => {
  const store = createMemoryStore();
  const calls = [];
  const agent = backend(hanging(calls));
  const first = engine({ store, findAgent: () => agent });
  const running = await start(first, agent, { conversationId: "c" });
  const waiting = await start(first, agent, { conversationId: "c" });
  await until(first, running.id, "text");
  const told = last(first, running.id, "end");
  await first.close();
  expect((await told).outcome).toBe("failed");
  expect(calls.map(({ reason }) => reason.code)).toEqual(["shutdown"]);
  await expect(start(first, agent)).rejects.toMatchObject({ code: "shutdown" });

  const second = engine({ store, findAgent: () => agent });
  expect(collectOutput(await until(second, waiting.id, "end")).text).toBe("run 2");
});

/** A working task whose node has gone, and a way to let a new node look at it once. */
async function orphan() {
  const store = createMemoryStore();
  const agent = backend(hanging(), { idempotent: true });
  const first = silentNode(store);
  const { id } = await start(first, agent);
  await until(first, id, "text");
  const visit = async (findAgent) => {
    const node = engine({ store, findAgent });
    await new Promise(setImmediate);
    await node.close();
    return (await store.get(id)).state;
  };
  return { agent, visit };
}

test("a task of an unknown agent is left for a node that knows it", async () => {
  const { agent, visit } = await orphan();
  expect(await visit(() => undefined)).toBe("working");
  expect(await visit(() => agent)).toBe("completed");
});

test("it fails a week after it was first found, however many nodes come and go", async () => {
  const { visit } = await orphan();
  onTestFinished(() => vi.useRealTimers());
  const states = [];
  for (const days of [30, 6, 2]) {
    vi.setSystemTime(Date.now() + days * 86_400_000);
    states.push(await visit(() => undefined));
  }
  expect(states).toEqual(["working", "working", "failed"]);
});

test.each(["toolset", "model"])("one under the name of a %s fails at once", async (kind) => {
  const { visit } = await orphan();
  expect(await visit((name) => ({ kind, name, port: {} }))).toBe("failed");
});

const data = { type: "data", data: [1] };
test.each([
  ["more text", [data, "one two"], [[true, ["two"]]]],
  ["another part", [data, "one ", data], [[true, [data]]]],
  ["nothing new", [data, "on", "e "], []],
  ["other text", [data, "uno dos"], [[undefined, [data, "uno dos"]]]],
  ["less", [data], [[undefined, [data]]]],
])("an artifact that a reattached backend gives whole, with %s", async (_, whole, expected) => {
  const partsOf = (given) => given.map((text) => (text.type ? text : { type: "text", text }));
  const event = (given, append) => ({
    type: "artifact",
    append,
    artifact: { id: "x", parts: partsOf(given) },
  });
  const store = createMemoryStore();
  const agent = backend(async function* (_, { ask }) {
    yield* [{ type: "handle", handle: 7 }, event([data, "one"]), event([" "], true)];
    await ask(name);
  });
  agent.port.resume = async function* () {
    yield* [event(whole), { type: "end", outcome: "completed" }];
  };
  const first = engine({ store, findAgent: () => agent });
  const { id } = await start(first, agent);
  const { seq } = await last(first, id, "question");
  await first.close();

  const second = engine({ store, findAgent: () => agent, questionTimeoutMs: 1 });
  const later = (await until(second, id, "end", seq)).filter(({ artifact }) => artifact);
  expect(later.map(({ append, artifact }) => [append, artifact.parts])).toEqual(
    expected.map(([append, given]) => [append, partsOf(given)]),
  );
});

test("a run that stops between a handle and its question is resumed without the answer before", async () => {
  const store = createMemoryStore();
  const agent = backend(async function* (_, { ask, signal }) {
    await ask(name);
    yield* [{ type: "handle", handle: "second" }, "next"];
    await aborted(signal);
  });
  agent.port.resume = async function* (handle, answer) {
    yield* [
      { type: "text", text: ` ${handle} ${answer}` },
      { type: "end", outcome: "completed" },
    ];
  };
  const first = engine({ store, findAgent: () => agent });
  const { id } = await start(first, agent);
  const { question } = await last(first, id, "question");
  const answer = { kind: "text", text: "Ada" };
  await first.answer(id, ann, { questionId: question.id, answer, attended: true });
  await until(first, id, "text");
  await first.close();
  const events = await until(engine({ store, findAgent: () => agent }), id, "end");
  expect(collectOutput(events).text).toBe("next second undefined");
});
