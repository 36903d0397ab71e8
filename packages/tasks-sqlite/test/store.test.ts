import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { anonymous, collectOutput } from "@proto/core";
import { Script, scriptedData, storeContract } from "@proto/testing";
import { expect, test } from "vitest";
import { openSqliteStore } from "../src/index.js";
import { findOrphans } from "../src/leases.js";
import { listing } from "../src/listing.js";
import { newPath, open, query, start } from "./support.js";

for (const { name, run } of storeContract(() => openSqliteStore(newPath()))) test(name, run);

test("a task is read whole after a restart", async () => {
  const path = join(newPath(), "folder", "tasks.db");
  const before = open(path);
  const { id } = await start(before, new Script().agent, "data");
  const log = await Array.fromAsync(before.follow(id, anonymous));
  await before.close();

  const after = open(path);
  expect(await after.history(id, anonymous)).toEqual(log);
  expect(collectOutput(log).artifacts[0].parts[0].data).toEqual(scriptedData);
  await after.close();
});

test("once the store is closed, its file alone holds everything", async () => {
  const path = newPath();
  const copy = newPath();
  const store = openSqliteStore(path);
  await store.records("a").put("key", 1);
  await store.close();
  copyFileSync(path, copy);
  expect(query(copy, "SELECT key FROM records")).toEqual(["key"]);
});

test("a second connection to the file follows and cancels a task", async () => {
  const path = newPath();
  const owner = open(path);
  const other = open(path);
  const script = new Script();
  const { id } = await start(owner, script.agent, "hang");
  for await (const event of other.follow(id, anonymous)) {
    if (event.type === "text") await other.cancel(id, anonymous);
  }
  expect((await script.aborted).code).toBe("cancelled");
  await Promise.all([owner.close(), other.close()]);
});

test("what could not be read back is not written", async () => {
  const tasks = open(newPath());
  const parts = [{ type: "data", data: JSON.parse('{"__proto__": 1}') }];
  await expect(start(tasks, new Script().agent, parts)).rejects.toThrow("__proto__");
  expect((await tasks.list({}, anonymous)).tasks).toEqual([]);
  await tasks.close();
});

test("the search for orphans is of one range of an index, which ends before the parked tasks", async () => {
  const path = newPath();
  await openSqliteStore(path).close();
  const [detail] = query(path, `EXPLAIN QUERY PLAN ${findOrphans.replaceAll("?", "'~0'")}`, 3);
  expect(detail).toMatch(/^SEARCH tasks USING COVERING INDEX tasks_by_owner \(.*owner<\?\)/);
});

test.each([
  ["newest", "updated_at>? AND (updated_at,id)<(?,?)"],
  ["oldest", "(updated_at,id)>(?,?) AND updated_at<?"],
])(
  "a later page of a span of time, the %s first, is read from its cursor on",
  async (order, range) => {
    const path = newPath();
    await openSqliteStore(path).close();
    const span = { updatedSince: 1, updatedBefore: 9, after: { updatedAt: 5, id: "a" } };
    for (const filter of [
      {},
      { caller: "ann" },
      { agent: "one" },
      { caller: "ann", agent: "one" },
    ]) {
      const [sql] = listing({ ...filter, ...span, order, limit: 50 });
      const steps = query(path, `EXPLAIN QUERY PLAN ${sql.replaceAll("?", "5")}`, 3);
      const leading = [...Object.keys(filter), "state"].map((key) => `${key}=? AND `).join("");
      expect(steps.filter((step) => step.endsWith(`(${leading}${range})`))).toHaveLength(7);
    }
  },
);
