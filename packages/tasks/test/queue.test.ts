import { createMessage } from "@proto/core";
import { describe, expect, test } from "vitest";
import { createMemoryStore } from "../src/index.js";
import { aborted, ann, backend, engine, gated, last, start, stateOf, until } from "./harness.js";

const say = (text, fields = {}) => ({ message: createMessage(text), ...fields });

describe("past the cap on running tasks", () => {
  test("tasks wait in the order of their arrival, and then the queue refuses", async () => {
    const tasks = engine({ maxRunning: 1, maxQueued: 2 });
    const { agent, began, finish } = gated();
    const started = [];
    for (const text of ["a", "b", "c"]) started.push(await start(tasks, agent, say(text)));
    expect(started.map(({ state }) => state)).toEqual(["working", "submitted", "submitted"]);
    await expect(start(tasks, agent, say("d"))).rejects.toMatchObject({
      code: "rate_limited",
      message: expect.stringContaining("tasks.maxQueued is 2"),
    });
    expect(await tasks.count({}, ann)).toBe(3);

    await finish("a");
    await expect.poll(() => began).toEqual(["a", "b"]);
    await start(tasks, agent, say("e"));
    for (const text of ["b", "c", "e"]) await finish(text);
    expect(began).toEqual(["a", "b", "c", "e"]);
  });

  test("a full queue still gives a repeated message its task", async () => {
    const tasks = engine({ maxRunning: 1, maxQueued: 0 });
    const { agent } = gated();
    const request = say("a");
    const { id } = await start(tasks, agent, request);
    expect((await start(tasks, agent, request)).id).toBe(id);
    await expect(start(tasks, agent, { ...request, distinct: true })).rejects.toThrow("queue");
  });

  test("one that is cancelled while it waits is never run, and leaves its place", async () => {
    const tasks = engine({ maxRunning: 1, maxQueued: 1 });
    const { agent, began, finish } = gated();
    await start(tasks, agent, say("a"));
    await tasks.cancel((await start(tasks, agent, say("b"))).id, ann);
    await expect.poll(() => start(tasks, agent, say("c"))).toBeDefined();
    await finish("a");
    await finish("c");
    expect(began).toEqual(["a", "c"]);
  });

  test("one that waits for a person holds no slot", async () => {
    const tasks = engine({ maxRunning: 1 });
    const asking = backend((_, { ask }) => ask({ kind: "text", text: "Name?" }));
    await last(tasks, (await start(tasks, asking)).id, "question");
    const next = await start(
      tasks,
      backend(() => "done"),
    );
    expect((await last(tasks, next.id, "end")).outcome).toBe("completed");
  });
});

describe("a drain", () => {
  test("refuses new tasks, lets running ones finish, and leaves queued ones to the next node", async () => {
    const store = createMemoryStore();
    const { agent, began, finish } = gated();
    const tasks = engine({ store, maxRunning: 1, findAgent: () => agent });
    const running = await start(tasks, agent, say("a"));
    const queued = await start(tasks, agent, say("b"));
    const draining = tasks.drain(new AbortController().signal);
    expect(tasks.trouble?.code).toBe("shutdown");
    await expect(start(tasks, agent)).rejects.toMatchObject({ code: "shutdown" });

    await finish("a");
    await draining;
    expect(await stateOf(tasks, running)).toBe("completed");
    await tasks.close();
    expect(began).toEqual(["a"]);

    const next = engine({ store, findAgent: () => agent });
    await finish("b");
    expect((await last(next, queued.id, "end")).outcome).toBe("completed");
  });

  test("waits for a question that would die with the process, which can still be answered", async () => {
    const tasks = engine();
    const agent = backend(async (_, { ask }) => (await ask({ kind: "text", text: "Name?" })).text);
    const task = await start(tasks, agent);
    const { question } = await last(tasks, task.id, "question");
    const draining = tasks.drain(new AbortController().signal).then(() => stateOf(tasks, task));
    const answer = { kind: "text", text: "Ada" };
    await tasks.answer(task.id, ann, { questionId: question.id, answer, attended: true });
    expect(await draining).toBe("completed");
  });

  test("ends with its signal, and stops nothing", async () => {
    const tasks = engine();
    const task = await start(tasks, gated().agent);
    await tasks.drain(AbortSignal.timeout(30));
    expect(await stateOf(tasks, task)).toBe("working");
  });
});

describe("between nodes", () => {
  const pair = async (agents) => {
    const store = createMemoryStore();
    // A node hears of the others when it renews its lease.
    const informed = new Set();
    const { renewLease } = store;
    store.renewLease = async (node, ms) => {
      const alive = await renewLease(node, ms);
      if (alive.length === agents.length) informed.add(node);
      return alive;
    };
    const nodes = agents.map((agent) => engine({ store, leaseMs: 500, findAgent: () => agent }));
    await expect.poll(() => informed.size).toBe(agents.length);
    return nodes;
  };

  test("a turn runs on the node that has its conversation, after the turn before it", async () => {
    const here = gated();
    const there = gated();
    const [home, other] = await pair([here.agent, there.agent]);
    await start(home, here.agent, say("a", { conversationId: "c" }));
    const second = await start(other, there.agent, say("b", { conversationId: "c" }));
    await expect.poll(() => here.began).toEqual(["a"]);
    expect(await stateOf(other, second)).toBe("submitted");
    await here.finish("a");
    await here.finish("b");
    expect((await last(other, second.id, "end")).outcome).toBe("completed");
    expect(there.began).toEqual([]);
  });

  test("a caller with a session keeps its turn, and the agent is told that it has moved", async () => {
    const seen = [];
    const agentOn = (node) =>
      backend(async function* (_, { conversation: { state, hasMoved } }) {
        seen.push([node, state, hasMoved]);
        yield { type: "conversation", state: seen.length };
      });
    const agents = [agentOn("home"), agentOn("other")];
    const nodes = await pair(agents);
    const fields = { conversationId: "c", peer: { protocol: "p", capabilities: {}, session: {} } };
    for (const index of [0, 1, 1, 0])
      await until(nodes[index], (await start(nodes[index], agents[index], fields)).id, "end");
    expect(seen).toEqual([
      ["home", undefined, undefined],
      ["other", 1, true],
      ["other", 2, undefined],
      ["home", 3, true],
    ]);
  });

  test("a backend hears of a cancel that came while no node was running its task", async () => {
    const store = createMemoryStore();
    const told = [];
    const agent = backend(async function* (_, { signal }) {
      yield { type: "handle", handle: "remote-7" };
      yield "begun";
      await aborted(signal);
    });
    agent.port.resume = async function* (handle, _answer, { signal }) {
      told.push([handle, signal.reason?.code]);
      yield { type: "end", outcome: "cancelled" };
    };
    const first = engine({ store, findAgent: () => agent });
    const { id } = await start(first, agent);
    await until(first, id, "text");
    await first.close();
    await engine({ store, recover: false }).cancel(id, ann);

    engine({ store, findAgent: () => agent, leaseMs: 100 });
    await expect.poll(async () => (await store.get(id)).owner).toBeUndefined();
    expect(told).toEqual([["remote-7", "cancelled"]]);
  });
});

test("retention deletes a task that has ended, and never one that has not", async () => {
  const tasks = engine({ retentionMs: 50 });
  const { agent, finish } = gated();
  const open = await start(tasks, agent, say("a"));
  const ended = await start(tasks, agent, say("b"));
  await finish("b");
  await expect.poll(() => stateOf(tasks, ended).catch(({ code }) => code)).toBe("not_found");
  expect(await stateOf(tasks, open)).toBe("working");
});
