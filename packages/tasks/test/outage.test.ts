import { collectOutput, createMessage, ProtoError } from "@proto/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { createMemoryStore } from "../src/index.js";
import { ann, backend, engine, gated, last, start, stateOf, until } from "./harness.js";

const down = () => new ProtoError("unavailable", "The store is down.");

/** One node's link to a store. `fault(method)` may say that a call is refused, or its reply lost. */
function linked(store, fault) {
  const methods = ["insert", "update", "get", "events", "renewLease", "owned", "offerOrphans"];
  const through =
    (method) =>
    async (...given) => {
      const kind = fault(method);
      if (kind === "refused") throw down();
      const result = await store[method](...given);
      if (kind === "lost") throw down();
      return result;
    };
  return { ...store, ...Object.fromEntries(methods.map((method) => [method, through(method)])) };
}

test("a running task and its follower outlast an outage, while new tasks are refused", async () => {
  let isDown = false;
  const store = linked(createMemoryStore(), () => isDown && "refused");
  const tasks = engine({ store, leaseMs: 100 });
  const { agent, began, finish } = gated();
  const { id } = await start(tasks, agent);
  const following = until(tasks, id, "end");
  await expect.poll(() => began).toEqual(["go"]);

  isDown = true;
  await finish("go");
  await expect(start(tasks, agent)).rejects.toMatchObject({ code: "unavailable" });
  await expect.poll(() => tasks.trouble?.code).toBe("unavailable");
  isDown = false;
  expect(collectOutput(await following)).toMatchObject({
    text: "go done",
    ending: { outcome: "completed" },
  });
  await expect.poll(() => tasks.trouble).toBeUndefined();
  expect(began).toEqual(["go"]);
});

test("a write whose reply was lost is not made twice", async () => {
  let updates = 0;
  const store = linked(
    createMemoryStore(),
    (method) => method === "update" && ++updates % 2 && "lost",
  );
  const tasks = engine({ store });
  const agent = backend(async function* () {
    for (const word of ["one ", "two ", "three"]) {
      const before = updates;
      yield word;
      // The lost write and its repeat are made before there is more to write.
      await vi.waitUntil(() => updates >= before + 2, { interval: 5, timeout: 10_000 });
    }
  });
  const events = await until(tasks, (await start(tasks, agent)).id, "end");
  expect(collectOutput(events).text).toBe("one two three");
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
});

test.each([
  [false, "failed", []],
  [true, "completed", ["go"]],
])(
  "a task stored though its caller was refused still ends: idempotent %s",
  async (idempotent, outcome, calls) => {
    let inserts = 0;
    const store = linked(
      createMemoryStore(),
      (method) => method === "insert" && !inserts++ && "lost",
    );
    const began = [];
    const agent = backend(() => `${began.push("go")}`, { idempotent });
    const tasks = engine({ store, leaseMs: 100, findAgent: () => agent });
    const message = createMessage("go");
    await expect(start(tasks, agent, { message })).rejects.toMatchObject({ code: "unavailable" });
    const { id } = await start(tasks, agent, { message });
    expect((await last(tasks, id, "end")).outcome).toBe(outcome);
    expect([began, await tasks.count({}, ann)]).toEqual([calls, 1]);
  },
);

test("after an outage that outlasts every lease, the first node back takes nobody's tasks", async () => {
  vi.useFakeTimers({ toFake: ["Date", "performance", "setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const store = createMemoryStore();
  const isDown = [false, false];
  const { agent, finish } = gated();
  const [owner, other] = isDown.map((_, node) =>
    engine({
      store: linked(store, () => isDown[node] && "refused"),
      leaseMs: 1000,
      findAgent: () => agent,
    }),
  );
  const task = await start(owner, agent);
  isDown.fill(true);
  await vi.advanceTimersByTimeAsync(1200);
  isDown[1] = false;
  // One beat, in which the other node is back alone.
  await vi.advanceTimersByTimeAsync(250);
  expect(other.trouble).toBeUndefined();
  isDown[0] = false;
  await vi.advanceTimersByTimeAsync(800);
  expect(await stateOf(other, task)).toBe("working");
  await finish("go");
  expect((await last(other, task.id, "end")).outcome).toBe("completed");
});
