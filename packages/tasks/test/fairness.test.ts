import { abortable, createMessage } from "@proto/core";
import { budget } from "@proto/core/internal";
import { expect, onTestFinished, test } from "vitest";
import { backend, engine, start } from "./harness.js";

test("turns on a hung agent leave room for other callers, and for other agents", async () => {
  const tasks = engine({ maxRunning: 100, maxQueued: 100 });
  const hung = backend((_message, { signal }) => abortable(new Promise(() => {}), signal));
  const healthy = backend(() => "done", { name: "healthy" });
  const flood = await Promise.allSettled(Array.from({ length: 300 }, () => start(tasks, hung)));
  expect(flood.at(-1).reason).toMatchObject({ code: "rate_limited", retryAfterMs: 5000 });

  const bob = { id: "bob" };
  expect((await start(tasks, hung, { caller: bob })).state).toBe("working");
  for (const caller of [bob, { id: "ann" }]) {
    const { id } = await start(tasks, healthy, { caller, message: createMessage("hi") });
    await expect.poll(async () => (await tasks.get(id, caller)).state).toBe("completed");
  }
});

test("large tasks at a question do not hold up another caller's large message", async () => {
  const { heapBytes } = budget();
  budget().resize(16e6);
  onTestFinished(() => budget().resize(heapBytes));
  const tasks = engine();
  const asking = backend(
    async (_message, { ask }) => void (await ask({ kind: "text", text: "?" })),
  );
  const large = (bytes) => createMessage("x".repeat(bytes));
  for (const bytes of [370e3, 370e3]) {
    const { id } = await start(tasks, asking, { message: large(bytes) });
    await expect.poll(async () => (await tasks.get(id, { id: "ann" })).question).toBeDefined();
  }
  const fields = { caller: { id: "bob" }, message: large(350e3) };
  expect((await start(tasks, asking, fields)).state).toBe("working");
});
