import { abortable, createMessage } from "@proto/core";
import { expect, test } from "vitest";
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
