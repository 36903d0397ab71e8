import { DatabaseSync } from "@photostructure/sqlite";
import { callLogContract } from "@proto/testing";
import { expect, onTestFinished, test } from "vitest";
import { listingRows, summing } from "../src/calls.js";
import { openSqliteStore } from "../src/index.js";
import { newPath } from "./support.js";

for (const { name, run } of callLogContract(() => openSqliteStore(newPath()))) test(name, run);

async function planner() {
  const path = newPath();
  await openSqliteStore(path).close();
  const database = new DatabaseSync(path);
  onTestFinished(() => database.close());
  return ([sql, ...values]) =>
    database
      .prepare(`EXPLAIN QUERY PLAN ${sql}`)
      .all(...values)
      .map(({ detail }) => detail);
}

test("a page is read by an index that has every one of its filters", async () => {
  const planOf = await planner();
  for (const caller of [undefined, "ann"])
    for (const tool of [undefined, "read"])
      for (const backend of [undefined, "files"]) {
        const plan = planOf(
          listingRows(
            { caller, tool, backend, outcomes: ["ok"] },
            { from: 1, before: 2, limit: 9 },
          ),
        );
        const leading = `${caller ? "caller=? AND " : ""}${tool ? "tool=? AND " : ""}`;
        const steps = plan.join("\n");
        expect(steps).toContain(`(${leading}backend=? AND outcome=? AND time>? AND time<?)`);
        expect(steps).toContain("SEARCH page USING INTEGER PRIMARY KEY (rowid=?)");
        if (!backend) expect(steps).toContain(`(${leading}backend>?)`);
        expect(steps).not.toMatch(/SCAN (calls|page)/);
        // The index gives each series in order, and without its rows.
        const series = plan.findIndex((step) => step.includes("time>?"));
        expect(plan[series]).toContain("COVERING INDEX");
        expect(plan[series + 1]).not.toContain("TEMP B-TREE");
      }
});

test("a total reads only the days that it covers, and no call", async () => {
  const planOf = await planner();
  for (const by of ["caller", "backend", "day"])
    for (const caller of [undefined, "ann"])
      expect(planOf(summing({ by, caller, fromDay: 1 }))[0]).toBe(
        "SEARCH call_totals USING PRIMARY KEY (kind=? AND owner=? AND day>?)",
      );
});

test("a total by caller for one backend looks up one row for each caller and day", async () => {
  const planOf = await planner();
  expect(planOf(summing({ by: "caller", backend: "gpt", fromDay: 1 })).slice(0, 2)).toEqual([
    "SEARCH call_totals USING PRIMARY KEY (kind=? AND owner=? AND day>?)",
    "SEARCH own USING PRIMARY KEY (kind=? AND owner=? AND day=? AND key=?)",
  ]);
});
