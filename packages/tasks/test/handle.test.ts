import { collectOutput } from "@proto/core";
import { expect, test } from "vitest";
import { createMemoryStore } from "../src/index.js";
import { ann, engine, start, until } from "./harness.js";

// A process may die after any write. Text that was stored without its handle would come again.
const words = ["one ", "two ", "three"];
const batches = ["a", "b", "c"].map((letter) => letter.repeat(300_000));

test.each([
  ["words", "handle", words],
  ["texts that each fill a batch", "handle", batches],
  ["words", "mark", words],
  ["texts that each fill a batch", "mark", batches],
])("%s are stored in one write with the %s that follows each", async (_, sort, texts) => {
  const store = createMemoryStore();
  const written = [];
  const update = async (id, decide) => {
    const task = await store.update(id, decide);
    const { text } = collectOutput(await store.events(id, 0, task.seq));
    written.push({ stored: text.length, handle: task.handle });
    return task;
  };
  async function* run() {
    let handle = 0;
    for (const text of texts) {
      handle += text.length;
      yield { type: "text", text };
      yield { type: "handle", handle, isProgress: sort === "mark" };
      await expect.poll(() => written.at(-1)?.handle).toBe(handle);
    }
    yield { type: "end", outcome: "completed" };
  }
  const tasks = engine({ store: { ...store, update } });
  const { id } = await start(tasks, { kind: "agent", name: "a", port: { run } });
  expect(collectOutput(await until(tasks, id, "end")).text).toBe(texts.join(""));
  expect(written.length).toBeGreaterThanOrEqual(texts.length);
  expect(written.filter(({ stored, handle }) => stored !== handle)).toEqual([]);
});

test("a stream with a mark after each word shares its writes, and only its first handle is awaited", async () => {
  const store = createMemoryStore();
  const handles = [];
  const update = async (id, decide) => {
    const task = await store.update(id, decide);
    handles.push(task.handle);
    return task;
  };
  const storedAtStart = [];
  async function* run() {
    yield { type: "handle", handle: 0, isProgress: true };
    storedAtStart.push(...handles);
    for (let handle = 1; handle <= 1000; handle++) {
      yield { type: "text", text: "word " };
      yield { type: "handle", handle, isProgress: true };
    }
    yield { type: "end", outcome: "completed" };
  }
  const tasks = engine({ store: { ...store, update } });
  const { id } = await start(tasks, { kind: "agent", name: "a", port: { run } });
  expect(collectOutput(await until(tasks, id, "end")).text).toBe("word ".repeat(1000));
  expect([storedAtStart, handles]).toEqual([[0], [0, 1000]]);
});

test("a run that is stopped with marks unwritten goes on elsewhere, with no word lost or repeated", async () => {
  const store = { ...createMemoryStore(), close: async () => {} };
  const all = Array.from({ length: 200 }, (_, index) => `${index} `);
  const halfway = Promise.withResolvers();
  const resumedAt = [];
  async function* from(at) {
    yield { type: "handle", handle: at };
    for (let index = at; index < all.length; index++) {
      if (index % 7 === 0) await new Promise(setImmediate);
      if (index === 100) halfway.resolve();
      yield { type: "text", text: all[index] };
      yield { type: "handle", handle: index + 1, isProgress: true };
    }
    yield { type: "end", outcome: "completed" };
  }
  const port = { run: () => from(0), resume: (at) => resumedAt.push(at) && from(at) };
  const agent = { kind: "agent", name: "a", port };
  const first = engine({ store, findAgent: () => agent });
  const { id } = await start(first, agent);
  await halfway.promise;
  await first.close();
  const second = engine({ store, findAgent: () => agent });
  expect(collectOutput(await until(second, id, "end")).text).toBe(all.join(""));
  expect(resumedAt).toEqual([expect.toSatisfy((at) => at >= 100 && at < 200)]);
});

test("a mark after an answer is stored at once, and without that answer", async () => {
  const store = createMemoryStore();
  let stored;
  async function* run(_message, context) {
    yield { type: "handle", handle: 0 };
    await context.ask({ kind: "text", text: "Who?" });
    yield { type: "handle", handle: 1, isProgress: true };
    [stored] = await store.list({ limit: 1 });
    yield { type: "end", outcome: "completed" };
  }
  const tasks = engine({ store });
  const { id } = await start(tasks, { kind: "agent", name: "a", port: { run } });
  const { question } = (await until(tasks, id, "question")).at(-1);
  const answer = { kind: "text", text: "Me." };
  await tasks.answer(id, ann, { questionId: question.id, answer, attended: true });
  await until(tasks, id, "end");
  expect([stored.handle, stored.answer]).toEqual([1, undefined]);
});
