// What every store has to make of its first format. Each has a fixture with the contents of v1.json.
import { readFileSync } from "node:fs";
import { collectOutput } from "@proto/core";
import { resultTypes } from "@proto/core/internal";
import { TaskEngine } from "@proto/tasks";
import { expect, onTestFinished, test } from "vitest";

export const stored = JSON.parse(
  readFileSync(new URL("fixtures/v1.json", import.meta.url), "utf8"),
);
const ids = Object.fromEntries(stored.tasks.map(({ messageId, id }) => [messageId, id]));
const caller = { id: "caller" };

/** `openCopy` opens a store on a new copy of the fixture. */
export function versionOneCases(openCopy) {
  async function openStore() {
    const store = await openCopy();
    onTestFinished(() => store.close());
    return store;
  }

  async function openEngine(options) {
    const tasks = new TaskEngine({ store: await openCopy(), ...options });
    onTestFinished(() => tasks.close());
    return tasks;
  }

  test("it is read whole", async () => {
    const store = await openStore();
    expect(await store.list({ limit: 100 })).toEqual(stored.tasks);
    for (const task of stored.tasks) {
      const { id, caller, agent, state, conversationId } = task;
      expect(await store.events(id, 0, 100)).toEqual(stored.logs[id]);
      expect(await store.list({ caller, agent, state, conversationId, limit: 9 })).toEqual([task]);
      expect(await store.insert(task, expect.unreachable)).toEqual(task);
    }
    for (const [key, conversation] of stored.conversations)
      expect(await store.conversation(key)).toEqual(conversation);
    expect(await store.records("test").list()).toEqual(stored.records);
  });

  test("its logs are read by type, though it stored none", async () => {
    const tasks = await openEngine({ recover: false });
    const progress = ["status", "thought", "tool"];
    for (const [id, log] of Object.entries(stored.logs)) {
      const results = log.filter(({ type }) => resultTypes.includes(type));
      const latest = log.findLast(({ type }) => progress.includes(type));
      const query = { types: resultTypes, upTo: log.length };
      expect(await tasks.history(id, caller)).toEqual(log);
      expect(await Array.fromAsync(tasks.follow(id, caller, query))).toEqual(results);
      expect(await tasks.history(id, caller, { ...query, latest: [progress] })).toEqual(
        log.filter((event) => results.includes(event) || event === latest),
      );
    }
  });

  test("its conversations and records are written to", async () => {
    const store = await openStore();
    const [[key, { state }]] = stored.conversations;
    const amend = () =>
      store.amendConversation(key, { owner: "new", after: "1", revision: "2", change: "more" });
    expect(await amend()).toBe(false);
    await store.saveConversation(key, { owner: "new", revision: "1", state });
    expect(await amend()).toBe(true);
    expect(await store.conversation(key)).toMatchObject({ state, changes: ["more"] });
    expect(await store.records("test").add("plain", "another")).toBe(false);
    expect(await store.records("test").list()).toEqual(stored.records);
  });

  test("its tasks are deleted only by a gateway that serves their agent", async () => {
    const store = await openStore();
    const later = Number.MAX_SAFE_INTEGER;
    while (await store.prune(later));
    expect(await store.list({ limit: 100 })).toEqual(stored.tasks);

    while (await store.prune(later, { before: later, serves: (agent) => agent === "once" }));
    const kept = stored.tasks.filter(({ agent, owner }) => agent !== "once" || owner);
    expect(kept.length).toBeLessThan(stored.tasks.length);
    expect(await store.list({ limit: 100 })).toEqual(kept);
    expect(await store.records("test").list()).toEqual(stored.records);
  });

  test("its open tasks are recovered, each in its way", async () => {
    const calls = [];
    const end = { type: "end", outcome: "completed" };
    const port = {
      async *run({ id }) {
        calls.push(`run ${id}`);
        yield* [{ type: "text", text: "anew" }, end];
      },
      async *resume({ at }, answer, { signal }) {
        calls.push(`${signal.aborted ? "cancel" : "resume"} ${at}`);
        yield* [{ type: "text", text: `, then ${answer?.text ?? "more"}` }, end];
      },
    };
    const tasks = await openEngine({
      findAgent: (name) => ({ kind: "agent", name, port, idempotent: name === "again" }),
      questionTimeoutMs: Number.POSITIVE_INFINITY,
    });
    const results = {};
    const read = async (name) => {
      const log = await Array.fromAsync(tasks.follow(ids[name], caller));
      expect(log.slice(0, stored.logs[ids[name]].length)).toEqual(stored.logs[ids[name]]);
      const { text, ending } = collectOutput(log);
      results[name] = `${ending.error?.code ?? ending.outcome}: ${text}`;
    };
    await read("resumable");
    const { id, question } = await tasks.get(ids["resumable-asking"], caller);
    const answer = { kind: "text", text: "small" };
    await tasks.answer(id, caller, { questionId: question.id, answer, attended: true });
    for (const name of Object.keys(ids)) await read(name);

    expect(results).toMatchObject({
      working: "shutdown: so far",
      asking: "shutdown: ",
      queued: "completed: anew",
      rerunnable: "completed: anew",
      resumable: "completed: so far, then more",
      "resumable-asking": "completed: , then small",
      "resumable-answered": "completed: , then large",
      "resumable-cancelled": "cancelled: ",
    });
    expect(calls.sort()).toEqual([
      "cancel cancelled",
      "resume answered",
      "resume asking",
      "resume resumable",
      "run queued",
      "run rerunnable",
    ]);
  });
}
