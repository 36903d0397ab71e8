import { copyFileSync } from "node:fs";
import { taskStates } from "@proto/core";
import { expect, test } from "vitest";
import { openSqliteStore } from "../src/index.js";
import { newPath, query } from "./support.js";
import { stored, versionOneCases } from "./version-1-cases.js";

function copy() {
  const path = newPath();
  copyFileSync(new URL("fixtures/v1.db", import.meta.url), path);
  return path;
}

test("it holds every state and every type of event", () => {
  expect(query(copy(), "PRAGMA user_version")).toEqual([1]);
  expect(new Set(stored.tasks.map(({ state }) => state))).toEqual(new Set(taskStates));
  const types = Object.values(stored.logs).flatMap((log) => log.map(({ type }) => type));
  expect([...new Set(types)].sort().join(" ")).toBe(
    "answer artifact end message native question restart status text thought tool warning",
  );
});

// This fails if a released step is edited, where a new one should have been added.
test("it gets the schema of a new file", async () => {
  const old = copy();
  const fresh = newPath();
  for (const path of [old, fresh]) await openSqliteStore(path).close();
  const sql = "SELECT sql FROM sqlite_schema ORDER BY name";
  expect(query(old, sql)).toEqual(query(fresh, sql));
});

versionOneCases(() => openSqliteStore(copy()));
