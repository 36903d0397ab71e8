import { createMessage, followRemote, ProtoError } from "@proto/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { createMemoryStore } from "../src/index.js";
import { aborted, ann, backend, engine, gated, last, start, stateOf, until } from "./harness.js";

const turn = () => new Promise(setImmediate);

function fakeTimeouts(...more) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", ...more] });
  onTestFinished(() => void vi.useRealTimers());
}

test("a follower that starts past the end of the log still stops when the task ends", async () => {
  const tasks = engine();
  const { agent, finish } = gated();
  const { id } = await start(tasks, agent);
  const following = until(tasks, id, "end", 100);
  await finish("go");
  expect(await following).toEqual([]);
});

test("a turn that lost the race for its conversation does not keep the winner's slot", async () => {
  const store = createMemoryStore();
  const race = Promise.withResolvers();
  const insert = async (arrival, decide) => {
    if (arrival.messageId === "loser") {
      decide({});
      await race.promise;
    }
    return store.insert(arrival, decide);
  };
  const tasks = engine({ store: { ...store, insert }, maxRunning: 1 });
  const agent = backend(() => "done");
  const send = (id) =>
    start(tasks, agent, { message: { ...createMessage("go"), id }, conversationId: "c" });
  const loser = send("loser");
  await send("winner");
  race.resolve();
  expect((await last(tasks, (await loser).id, "end")).outcome).toBe("completed");
});

test("a slow read does not hide a handle, without which a shutdown fails the task", async () => {
  const store = createMemoryStore();
  const read = Promise.withResolvers();
  const stored = Promise.withResolvers();
  const slow = {
    ...store,
    async get(id) {
      const task = await store.get(id);
      read.resolve();
      await stored.promise;
      return task;
    },
    // The hint of a write comes before its reply.
    update: (id, decide) => store.update(id, decide).finally(turn),
  };
  async function* run(_, { signal }) {
    yield { type: "text", text: "one" };
    await read.promise;
    yield { type: "handle", handle: 1 };
    stored.resolve();
    throw await aborted(signal);
  }
  const agent = { kind: "agent", name: "a", port: { run, resume() {} } };
  const tasks = engine({ store: slow, findAgent: () => agent });
  const { id } = await start(tasks, agent);
  await stored.promise.then(turn);
  await tasks.close();
  expect((await store.get(id)).state).toBe("working");
});

test("a backend that never takes a cancel holds up no shutdown, and is told by the next node", async () => {
  const store = createMemoryStore();
  const told = [];
  const port = {
    async *run(_, { signal }) {
      yield { type: "handle", handle: 1 };
      yield { type: "text", text: "one" };
      throw await aborted(signal);
    },
    async *resume(_handle, _answer, { signal }) {
      if (told.push(signal.reason.code) === 1) await new Promise(() => {});
      yield { type: "end", outcome: "cancelled" };
    },
  };
  const agent = { kind: "agent", name: "a", port };
  const node = (options = {}) => engine({ store, findAgent: () => agent, ...options });
  const first = node();
  const { id } = await start(first, agent);
  await last(first, id, "text");
  await first.close();
  await node({ recover: false }).cancel(id, ann);

  const second = node();
  await expect.poll(() => told).toHaveLength(1);
  fakeTimeouts();
  const closing = second.close();
  await turn();
  vi.advanceTimersByTime(3000);
  await closing;
  vi.useRealTimers();
  node();
  await expect.poll(() => told).toEqual(["cancelled", "cancelled"]);
});

test("a cancel that waits out an outage holds up no turn, and is passed on by the next node", async () => {
  const store = createMemoryStore();
  const isUp = { first: false, second: true };
  const told = [];
  const node = (name) => {
    const remote = {
      name: "a",
      async *follow({ signal }) {
        yield { type: "text", text: "one" };
        throw await aborted(signal);
      },
      async cancel() {
        if (!isUp[name]) throw new ProtoError("unavailable", "Down.");
        told.push(name);
      },
      handle: () => 1,
    };
    const port = {
      run: (_, context) => followRemote({ ...remote, start: async () => {} }, context),
      resume: (_handle, _answer, context) => followRemote(remote, context),
    };
    const agent = { kind: "agent", name: "a", port };
    return { agent, tasks: engine({ store, findAgent: () => agent }) };
  };
  const { agent, tasks } = node("first");
  const { id, conversationId } = await start(tasks, agent);
  await last(tasks, id, "text");
  await tasks.cancel(id, ann);
  await last(tasks, (await start(tasks, agent, { conversationId })).id, "text");
  await tasks.close();

  node("second");
  await expect.poll(() => told).toEqual(["second"]);
  await expect.poll(async () => (await store.get(id)).owner).toBeUndefined();
});

test("a question can stay open for longer than one timer lasts", async () => {
  fakeTimeouts("Date");
  const dayMs = 86_400_000;
  const tasks = engine({ questionTimeoutMs: 30 * dayMs });
  const agent = backend(async (_, { ask }) => (await ask({ kind: "text", text: "Name?" })).kind);
  const task = await start(tasks, agent);
  await last(tasks, task.id, "question").then(turn);
  await vi.advanceTimersByTimeAsync(29 * dayMs).then(turn);
  expect(await stateOf(tasks, task)).toBe("input-required");
  await vi.advanceTimersByTimeAsync(2 * dayMs);
  expect((await last(tasks, task.id, "answer")).answer.kind).toBe("declined");
});
