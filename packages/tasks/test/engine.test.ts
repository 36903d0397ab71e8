import { collectOutput, createMessage, ProtoError } from "@proto/core";
import { describe, expect, test } from "vitest";
import { createMemoryStore } from "../src/index.js";
import { aborted, ann, backend, engine, last, permission, start, until } from "./harness.js";

const asking = (question, fields = {}) =>
  backend(async (_, { ask }) => JSON.stringify(await ask(question)), fields);
const yes = (questionId, attended = true) => ({
  questionId,
  answer: { kind: "option", optionId: "yes" },
  attended,
});

describe("a run", () => {
  test("is stored before it is acknowledged or dispatched", async () => {
    const store = createMemoryStore();
    const commit = Promise.withResolvers();
    const steps = [];
    const tasks = engine({
      store: { ...store, insert: (...call) => commit.promise.then(() => store.insert(...call)) },
    });
    const started = start(
      tasks,
      backend(() => `${steps.push("dispatched")}`),
    ).finally(() => steps.push("acknowledged"));
    await new Promise(setImmediate);
    expect(steps).toEqual([]);
    commit.resolve();
    expect((await last(tasks, (await started).id, "end")).outcome).toBe("completed");
    expect(steps.sort()).toEqual(["acknowledged", "dispatched"]);
  });

  test("is refused, and not dispatched, while the store is down", async () => {
    const down = () => Promise.reject(new ProtoError("unavailable", "Disk full."));
    const tasks = engine({ store: { ...createMemoryStore(), insert: down } });
    let calls = 0;
    await expect(
      start(
        tasks,
        backend(() => `${calls++}`),
      ),
    ).rejects.toThrow("Disk full.");
    await tasks.close();
    expect(calls).toBe(0);
  });

  test("fails, rather than leave a hole in its output, when a write is lost", async () => {
    const store = createMemoryStore();
    let failures = 1;
    const update = (...args) =>
      failures-- > 0 ? Promise.reject(new Error("I/O error")) : store.update(...args);
    const tasks = engine({ store: { ...store, update } });
    const { id } = await start(
      tasks,
      backend(() => "lost"),
    );
    expect(await last(tasks, id, "end")).toMatchObject({
      outcome: "failed",
      error: { message: "I/O error" },
    });
  });

  test("has a log without gaps, in which deltas are batched", async () => {
    const tasks = engine();
    const { id } = await start(
      tasks,
      backend(async function* () {
        for (let n = 0; n < 5000; n++) yield "x";
      }),
    );
    const events = await until(tasks, id, "end");
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
    expect(collectOutput(events).text).toBe("x".repeat(5000));
    expect(events.length).toBeLessThan(1000);
    expect(await until(tasks, id, "end", events.length)).toEqual([]);
  });

  test.each([
    [
      "throws",
      async function* () {
        throw new Error("Boom.");
      },
      "Boom.",
    ],
    [
      "stops without an ending",
      async function* () {
        yield { type: "text", text: "half" };
      },
      "without finishing",
    ],
  ])("fails when its agent %s", async (_, run, message) => {
    const tasks = engine();
    const { id } = await start(tasks, { kind: "agent", name: "a", port: { run } });
    expect((await last(tasks, id, "end")).error.message).toContain(message);
    expect((await tasks.get(id, ann)).state).toBe("failed");
  });

  test.each([undefined, "c"])(
    "is the same task for a repeated message id (conversation %s)",
    async (conversationId) => {
      const tasks = engine();
      let calls = 0;
      const agent = backend(() => `${++calls}`);
      const message = createMessage("go");
      const both = await Promise.all(
        [1, 2].map(() => start(tasks, agent, { message, conversationId })),
      );
      expect(both[1].id).toBe(both[0].id);
      await until(tasks, both[0].id, "end");
      expect((await start(tasks, agent, { message, conversationId })).state).toBe("completed");
      expect(calls).toBe(1);
    },
  );

  test("ends as cancelled whatever its agent says last", async () => {
    const tasks = engine();
    const reason = Promise.withResolvers();
    const { id } = await start(
      tasks,
      backend(async function* (_, { signal }) {
        yield "working";
        reason.resolve(signal.aborted ? signal.reason : await aborted(signal));
        yield "done after all";
      }),
    );
    await until(tasks, id, "text");
    expect((await tasks.cancel(id, ann)).state).toBe("cancelled");
    expect((await reason.promise).code).toBe("cancelled");
    expect((await tasks.history(id, ann)).map(({ type }) => type)).toEqual([
      "message",
      "text",
      "end",
    ]);
  });

  test("goes on when a follower leaves", async () => {
    const tasks = engine();
    const gate = Promise.withResolvers();
    const { id } = await start(
      tasks,
      backend(() => gate.promise),
    );
    const leave = new AbortController();
    for await (const _ of tasks.follow(id, ann, { signal: leave.signal })) leave.abort();
    gate.resolve("done");
    expect((await last(tasks, id, "end")).outcome).toBe("completed");
  });
});

describe("a task", () => {
  test("is its caller's and its operators', and to others does not exist", async () => {
    const tasks = engine();
    const { id } = await start(tasks, asking(permission));
    const { question } = await last(tasks, id, "question");
    const bob = { id: "bob", approve: ["other"] };
    const attempts = [
      tasks.get(id, bob),
      tasks.history(id, bob),
      tasks.follow(id, bob).next(),
      tasks.cancel(id, bob),
      tasks.answer(id, bob, yes(question.id)),
    ];
    for (const { reason } of await Promise.allSettled(attempts))
      expect(reason.code).toBe("not_found");
    expect((await tasks.list({}, bob)).tasks).toEqual([]);
    expect((await tasks.list({}, { id: "root", admin: true })).tasks).toMatchObject([
      { id, state: "input-required" },
    ]);
  });

  test("is listed once across pages", async () => {
    const tasks = engine();
    const ids = [];
    for (let n = 0; n < 5; n++)
      ids.push(
        (
          await start(
            tasks,
            backend(() => "ok"),
          )
        ).id,
      );
    for (const id of ids) await until(tasks, id, "end");
    const first = await tasks.list({ limit: 3 }, ann);
    const second = await tasks.list({ limit: 3, cursor: first.next }, ann);
    expect([...first.tasks, ...second.tasks].map(({ id }) => id).sort()).toEqual(ids.sort());
    expect(second.next).toBeUndefined();
    await expect(tasks.list({ cursor: "nonsense" }, ann)).rejects.toMatchObject({
      code: "invalid_request",
    });
  });
});

describe("a conversation", () => {
  test("runs its turns in order, and is never shared between callers", async () => {
    const tasks = engine();
    const seen = [];
    const agent = backend(async function* (_, { conversation, caller }) {
      seen.push([caller.id, conversation.state, conversation.id]);
      await new Promise(setImmediate);
      yield { type: "conversation", state: (conversation.state ?? 0) + 1 };
    });
    const turns = await Promise.all(
      [ann, ann, { id: "bob" }].map((caller) =>
        start(tasks, agent, { conversationId: "c", caller }),
      ),
    );
    await until(tasks, turns[1].id, "end");
    const [first, second, bobs] = seen.sort();
    expect([first[1], second[1], bobs[1]]).toEqual([undefined, 1, undefined]);
    expect(second[2]).toBe(first[2]);
    expect(bobs[2]).not.toBe(first[2]);
  });

  test("refuses a new turn behind an open question, naming the task", async () => {
    const tasks = engine();
    const { id, conversationId } = await start(tasks, asking(permission));
    await until(tasks, id, "question");
    await expect(start(tasks, asking(permission), { conversationId })).rejects.toThrow(id);
  });
});

describe("a question", () => {
  test("takes one fitting answer, once", async () => {
    const tasks = engine();
    const { id } = await start(tasks, asking(permission));
    const { question } = await last(tasks, id, "question");
    await expect(tasks.answer(id, ann, yes("stale"))).rejects.toMatchObject({ code: "conflict" });
    const unfit = { ...yes(question.id), answer: { kind: "option", optionId: "maybe" } };
    await expect(tasks.answer(id, ann, unfit)).rejects.toMatchObject({ code: "invalid_request" });
    const both = await Promise.allSettled(
      [1, 2].map(() => tasks.answer(id, ann, yes(question.id))),
    );
    expect(both.map(({ status }) => status)).toEqual(["fulfilled", "rejected"]);
    expect(collectOutput(await until(tasks, id, "end")).text).toContain('"optionId":"yes"');
  });

  test.each([
    [undefined, true, true, true],
    [undefined, false, true, false],
    [undefined, true, false, false],
    ["caller", false, false, true],
    ["operator", true, true, false],
  ])(
    "with approvals %s, begun attended: %s, answered attended: %s, is the caller's: %s",
    async (approvals, begun, answered, mayAnswer) => {
      const tasks = engine();
      const { id } = await start(tasks, asking(permission, { approvals }), { attended: begun });
      const { question } = await last(tasks, id, "question");
      const own = tasks.answer(id, ann, yes(question.id, answered));
      if (!mayAnswer) await expect(own).rejects.toMatchObject({ code: "forbidden" });
      await (mayAnswer
        ? own
        : tasks.answer(id, { id: "op", approve: ["a"] }, yes(question.id, false)));
      expect((await last(tasks, id, "answer")).by).toBe(mayAnswer ? "ann" : "op");
    },
  );

  test("is declined when its time is up", async () => {
    const tasks = engine({ questionTimeoutMs: 10 });
    const { id } = await start(tasks, asking(permission));
    expect(collectOutput(await until(tasks, id, "end")).text).toBe('{"kind":"declined"}');
  });

  test("waits while another is open, and can be withdrawn", async () => {
    const tasks = engine();
    const withdraw = new AbortController();
    const agent = backend(async (_, { ask }) => {
      const both = [ask({ kind: "text", text: "First?" }, withdraw), ask(permission)];
      return (await Promise.allSettled(both)).map(({ status }) => status).join();
    });
    const { id } = await start(tasks, agent);
    const first = await last(tasks, id, "question");
    expect((await tasks.get(id, ann)).question.text).toBe("First?");
    withdraw.abort();
    await tasks.answer(id, ann, yes((await last(tasks, id, "question", first.seq)).question.id));
    expect(collectOutput(await until(tasks, id, "end")).text).toBe("rejected,fulfilled");
  });
});
