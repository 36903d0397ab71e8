import { anonymous } from "@proto/core";
import { Script } from "@proto/testing";
import { expect, test } from "vitest";
import { openSqliteStore } from "../src/index.js";
import { insertFinished, newPath, open, query, start } from "./support.js";

const rows = (path, table) => query(path, `SELECT count(*) FROM ${table}`)[0];

async function withBacklog(tasks) {
  const path = newPath();
  const store = openSqliteStore(path);
  await insertFinished(store, "long", { events: 10_000, updatedAt: 0 });
  await Promise.all(
    Array.from({ length: tasks }, (_, index) => insertFinished(store, `t${index}`)),
  );
  return { path, store };
}

test("no batch is large, even for one long log, and a restart leaves no events behind", async () => {
  const { path, store: first } = await withBacklog(500);
  await first.close();
  for (let hasMore = true; hasMore; ) {
    const tasks = rows(path, "tasks");
    const events = rows(path, "events");
    const store = openSqliteStore(path);
    hasMore = await store.prune(Date.now());
    const left = await store.events("long", 0, 10_000);
    expect(left.at(-1)?.seq ?? 0).toBe(left.length);
    expect(await store.get("long")).toBeUndefined();
    await store.close();
    expect(tasks - rows(path, "tasks")).toBeLessThanOrEqual(100);
    expect(events - rows(path, "events")).toBeLessThanOrEqual(2000);
  }
  expect(["tasks", "events", "expired_logs"].map((table) => rows(path, table))).toEqual([0, 0, 0]);
});

test("a task runs from start to end while a backlog is being pruned", async () => {
  const { path, store } = await withBacklog(2000);
  await store.close();
  const tasks = open(path, { retentionMs: 3_600_000 });
  const { id } = await start(tasks, new Script().agent, "data");
  const log = await Array.fromAsync(tasks.follow(id, anonymous));
  expect(await tasks.count({}, anonymous)).toBeGreaterThan(100);
  await expect.poll(() => rows(path, "events"), { timeout: 25_000 }).toBe(log.length);
  expect(await tasks.history(id, anonymous)).toEqual(log);
});
