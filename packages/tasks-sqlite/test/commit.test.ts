import { expect, onTestFinished, test, vi } from "vitest";
import { Database } from "../src/database.js";
import { openSqliteStore } from "../src/index.js";
import { insertFinished, newPath, query } from "./support.js";

function openStore(path) {
  const store = openSqliteStore(path);
  onTestFinished(() => store.close());
  return store;
}

const adding =
  (text, fields = {}) =>
  (task) => ({
    task: { ...task, seq: task.seq + 1 },
    events: [{ type: "text", text, seq: task.seq + 1, at: 0, ...fields }],
  });

/** Closing commits at once, so this stands for a process that writes while ours is not running. */
function writeElsewhere(path, id, text) {
  const other = openSqliteStore(path);
  void other.update(id, adding(text));
  void other.close();
}

const texts = (events) => events.map(({ text }) => text);

test("a write that fails half done leaves nothing, and the others in its commit are made once", async () => {
  const path = newPath();
  const store = openStore(path);
  await Promise.all(["a", "b"].map((id) => insertFinished(store, id, { events: 1 })));
  const changed = vi.fn();
  store.watch({ changed, wanted: () => [] });
  // The task's row is written before its event is refused.
  const broken = adding("lost", { seq: 1 });
  const results = await Promise.allSettled([
    store.update("a", adding("before")),
    store.update("b", broken),
    store.update("a", () => {
      throw new Error("Refused.");
    }),
    store.update("a", adding("after")),
    store.update("a", broken),
  ]);
  expect(results.map(({ value, reason }) => value?.seq ?? reason.message)).toEqual([
    2,
    expect.stringContaining("UNIQUE"),
    "Refused.",
    3,
    expect.stringContaining("UNIQUE"),
  ]);
  expect(texts(await store.events("a", 1, 9))).toEqual(["before", "after"]);
  expect((await store.get("b")).seq).toBe(1);
  expect(changed.mock.calls).toEqual([["a", 3, undefined]]);
  expect(query(path, "SELECT seq FROM tasks ORDER BY id")).toEqual([3, 1]);
  expect(query(path, "SELECT task_id || seq FROM events ORDER BY 1")).toEqual([
    "a1",
    "a2",
    "a3",
    "b1",
  ]);
});

test("a commit is read back as the file has it, and stands for the file no longer than its turn", async () => {
  const path = newPath();
  const store = openStore(path);
  await insertFinished(store, "a", { events: 3 });
  const read = () =>
    Promise.all([store.get("a"), ...[0, 1, 3, 4].map((after) => store.events("a", after, 2))]);
  const fromCommit = await read();
  await new Promise(setImmediate);
  expect(fromCommit).toEqual(await read());

  writeElsewhere(path, "a", "theirs");
  expect((await store.get("a")).seq).toBe(4);
  expect(texts(await store.events("a", 3, 9))).toEqual(["theirs"]);
});

test("a watcher can read what it is told of, though another process wrote just after our commit", async () => {
  const path = newPath();
  const store = openStore(path);
  await insertFinished(store, "a", { events: 1 });
  const reads = [];
  const changed = (id, seq) =>
    reads.push(Promise.all([seq, store.get(id), store.events(id, 2, 9)]));
  store.watch({ changed, wanted: () => [] });
  writeElsewhere(path, "a", "earlier");

  const { run } = Database.prototype;
  const spy = vi.spyOn(Database.prototype, "run").mockImplementation(function (sql, ...values) {
    const result = run.call(this, sql, ...values);
    if (sql !== "COMMIT") return result;
    spy.mockRestore();
    writeElsewhere(path, "a", "later");
    return result;
  });
  onTestFinished(() => spy.mockRestore());
  await store.update("a", adding("ours"));
  const [seq, task, events] = await reads.at(-1);
  expect([seq, task.seq, texts(events)]).toEqual([4, 4, ["ours", "later"]]);
});

test.each([
  ["its log", async (store) => (await store.events("a", 0, 9)).length],
  ["a listing", async (store) => (await store.list({ limit: 9 }))[0].seq],
])("a task is never read as older than %s has shown it", async (_name, shown) => {
  const path = newPath();
  const store = openStore(path);
  await insertFinished(store, "a", { events: 1 });
  await store.update("a", adding("ours"));
  writeElsewhere(path, "a", "theirs");
  expect([await shown(store), (await store.get("a")).seq]).toEqual([3, 3]);
});
