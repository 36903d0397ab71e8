import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { versionOneCases } from "../../tasks-sqlite/test/version-1-cases.js";
import { openPostgresStore } from "../src/index.js";
import { query, startPostgres } from "./postgres.js";

let server;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server?.close());

async function copy() {
  const url = await server.createDatabase();
  await query(url, readFileSync(new URL("fixtures/version-1-tasks.sql", import.meta.url), "utf8"));
  return url;
}

// This fails if a released step is edited, where a new one should have been added.
test("it gets the schema of a new database", async () => {
  const old = await copy();
  const fresh = await server.createDatabase();
  expect(await query(old, "TABLE proto.proto_store_version")).toEqual([{ version: 1 }]);
  for (const url of [old, fresh]) await (await openPostgresStore(url)).close();
  const sql = `SELECT concat_ws(' ', table_name, column_name, data_type, is_nullable, collation_name)
               FROM information_schema.columns WHERE table_schema = 'proto'
               UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'proto' ORDER BY 1`;
  expect(await query(old, sql)).toEqual(await query(fresh, sql));
});

versionOneCases(async () => openPostgresStore(await copy()));
