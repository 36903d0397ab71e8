import { collectOutput } from "@proto/core";
import { expect, test } from "vitest";
import { createMemoryStore } from "../src/index.js";
import { engine, start, until } from "./harness.js";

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
      await new Promise((resolve) => setTimeout(resolve, 30));
      handle += text.length;
      yield { type: "text", text };
      yield { type: "handle", handle, isMark: sort === "mark" };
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
    yield { type: "handle", handle: 0, isMark: true };
    storedAtStart.push(...handles);
    for (let handle = 1; handle <= 1000; handle++) {
      yield { type: "text", text: "word " };
      yield { type: "handle", handle, isMark: true };
    }
    yield { type: "end", outcome: "completed" };
  }
  const tasks = engine({ store: { ...store, update } });
  const { id } = await start(tasks, { kind: "agent", name: "a", port: { run } });
  expect(collectOutput(await until(tasks, id, "end")).text).toBe("word ".repeat(1000));
  expect([storedAtStart, handles]).toEqual([[0], [0, 1000]]);
});
