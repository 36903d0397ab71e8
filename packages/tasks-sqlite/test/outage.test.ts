import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { anonymous, collectOutput } from "@proto/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { openSqliteStore } from "../src/index.js";
import { openDatabase } from "../src/open.js";
import { child, newPath, open, query, start } from "./support.js";

// A limit on pages holds for one connection, so the test needs the store's own.
vi.mock("../src/open.js", async (original) => {
  const real = await original();
  return { ...real, lockWaitMs: 300, openDatabase: vi.fn(real.openDatabase) };
});

const outages = {
  full() {
    const connection = openDatabase.mock.results.at(-1).value;
    connection.exec("PRAGMA max_page_count = 1");
    return () => connection.exec("PRAGMA max_page_count = 1000000");
  },
  locked(path) {
    const other = new DatabaseSync(path);
    other.exec("BEGIN IMMEDIATE");
    return () => other.close();
  },
};

/** Too large for any room that is left in a page. */
const large = (letter) => letter.repeat(20_000);

test.each(["full", "locked"])(
  "a store that is %s refuses new work, loses none that is running, and recovers",
  async (kind) => {
    const path = newPath();
    const tasks = open(path);
    const struck = Promise.withResolvers();
    const spoken = Promise.withResolvers();
    const run = vi.fn(async function* () {
      yield { type: "text", text: "before " };
      await struck.promise;
      for (const letter of "abc") {
        yield { type: "text", text: large(letter) };
        await sleep(30);
      }
      spoken.resolve();
      yield { type: "end", outcome: "completed" };
    });
    const { id } = await start(tasks, { run }, "running");
    const followed = Array.fromAsync(tasks.follow(id, anonymous));
    await expect.poll(async () => (await tasks.get(id, anonymous)).seq).toBe(2);

    const end = outages[kind](path);
    struck.resolve();
    await expect(start(tasks, { run }, large("x"))).rejects.toMatchObject({
      code: "unavailable",
      message: expect.stringContaining(kind),
    });
    await spoken.promise;
    expect((await tasks.list({}, anonymous)).tasks).toMatchObject([{ state: "working", seq: 2 }]);
    expect(run).toHaveBeenCalledOnce();

    end();
    const log = await followed;
    expect(collectOutput(log)).toMatchObject({
      text: `before ${[..."abc"].map(large).join("")}`,
      ending: { outcome: "completed" },
    });
    expect(await tasks.history(id, anonymous)).toEqual(log);
    await start(tasks, { run }, large("y"));
    expect(await tasks.count({}, anonymous)).toBe(2);
    expect(query(path, "PRAGMA integrity_check")).toEqual(["ok"]);
  },
);

test("a write waits for a lock without stopping the process", async () => {
  const path = newPath();
  const store = openSqliteStore(path);
  onTestFinished(() => store.close());
  const records = store.records("a");
  const unlock = outages.locked(path);
  const writing = records.put("key", 1);
  // The lock is let go by a timer of this same process, which a blocked thread would never run.
  await sleep(10);
  expect(await records.get("key")).toBeUndefined();
  unlock();
  await writing;
  expect(await records.get("key")).toBe(1);
});

test("when the system refuses to let the file grow, just what was acknowledged is kept", async () => {
  const path = newPath();
  const limited = child({ maxFileBytes: 512 * 1024 });
  await limited.call("open", path);
  const kept = [];
  const refusals = [];
  for (let index = 10; index < 50; index++) {
    await limited.call("put", `${index}`, large("x")).then(
      () => kept.push(`${index}`),
      (error) => refusals.push(error.message),
    );
  }
  expect(kept.length).toBeGreaterThan(0);
  expect([...new Set(refusals)]).toEqual([expect.stringMatching(/store failed: .*full/)]);
  expect(await limited.call("keys")).toEqual(kept);
  await limited.kill();

  const store = openSqliteStore(path);
  expect(await store.records("test").list()).toEqual(kept.map((key) => [key, large("x")]));
  await store.records("test").put("more", large("x"));
  await store.close();
  expect(query(path, "PRAGMA integrity_check")).toEqual(["ok"]);
});
