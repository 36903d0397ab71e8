import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { parkedUntil } from "@proto/tasks";
import { storeContract } from "@proto/testing";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { openPostgresStore } from "../src/index.js";
import { counting, listing } from "../src/listing.js";
import { orphanClauses } from "../src/orphans.js";
import { query, startPostgres } from "./postgres.js";
import { fresh, insert, newSchema, open, step } from "./support.js";

let server;
let url;
beforeAll(async () => {
  server = await startPostgres();
  url = await server.createDatabase();
});
afterAll(() => server?.close());

/** Stores on one new schema, opened at the same moment. */
function openNodes(count, schema = newSchema()) {
  return Promise.all(Array.from({ length: count }, () => open(url, { schema })));
}
const range = (length) => Array.from({ length }, (_, n) => n);

describe("the contract", () => {
  for (const { name, run } of storeContract(() => openPostgresStore(url, { schema: newSchema() })))
    test(name, run);
});

test("a tally loses no change of any node, and is told who is alive", async () => {
  const stores = await openNodes(3);
  await stores[0].renewLease("here", 60_000);
  await stores[1].renewLease("gone", 0);
  const add = (store) =>
    store.tally("a\u0000", (value = 0) => ({ value: value + 1, keepMs: 1000 }));
  await Promise.all(range(30).map((n) => add(stores[n % 3])));
  const seen = [];
  await stores[2].tally("a\u0000", (...given) => void seen.push(...given));
  expect(seen).toEqual([30, { now: expect.closeTo(Date.now(), -4), alive: ["here"] }]);
});

describe("what is stored", () => {
  test("ids and keys of any characters and length come back as they were", async () => {
    const [store] = await openNodes(1);
    const odd = ['"\\,{NULL}', "\u0000", "\ud800", "\u{10ffff}", "%_", "NULL", ""];
    for (const id of odd) await insert(store, id);
    expect((await store.owned("node")).sort()).toEqual([...odd].sort());

    const noise = randomBytes(9000).toString("utf16le");
    const long = [`${noise}a`, `${noise}b`, `${"x".repeat(149)}${"🎉".repeat(40)}`];
    const records = store.records(noise);
    for (const [n, key] of long.entries()) {
      const fields = { caller: key, agent: key, messageId: key, conversationId: key };
      await insert(store, `${n}`, fields);
      expect(await insert(store, "again", fields)).toMatchObject({ id: `${n}`, ...fields });
      expect(await store.list({ ...fields, limit: 9 })).toHaveLength(1);
    }
    for (const key of [...long, ...odd]) await records.put(key, 2n ** 70n);
    for (const prefix of ["", noise, long[2].slice(0, 150), long[2].slice(0, 151), ...odd]) {
      const keys = [...long, ...odd].filter((key) => key.startsWith(prefix)).sort();
      expect(await records.list(prefix)).toEqual(keys.map((key) => [key, 2n ** 70n]));
    }
    await expect(insert(store, noise)).rejects.toMatchObject({ code: "too_large" });
  });

  test("a backup of format 1 opens, and is written to", async () => {
    const url = await server.createDatabase();
    await query(url, readFileSync(new URL("fixtures/version-1.sql", import.meta.url), "utf8"));
    const store = await open(url);
    const repeated = await insert(store, "new", { messageId: "m".repeat(300) });
    expect(repeated).toMatchObject({ id: "a", handle: 2n ** 70n });
    expect(await store.list({ conversationId: "c\u0000", limit: 9 })).toEqual([repeated]);
    await store.update("a", step);
    const log = await store.events("a", 0, 9);
    expect(log.map(({ text }) => text)).toEqual(["1", "\u0000\ud800🎉", "3"]);
    const key = { caller: "ann", agent: "coder", id: "c\u0000" };
    expect(await store.conversation(key)).toEqual({ state: { session: 1 }, owner: "node" });
    expect(await store.records("hooks").get("k\ud800")).toEqual([1]);
  });

  test("a write that cannot be made spoils no other of its batch", async () => {
    const [store] = await openNodes(1);
    const results = await Promise.allSettled([
      insert(store, "a"),
      insert(store, "b", { handle: JSON.parse('{"__proto__": 1}') }),
      insert(store, "c", { seq: 0.5 }),
      insert(store, "d"),
    ]);
    expect(results.map(({ value, reason }) => value?.id ?? reason.code)).toEqual([
      "a",
      "invalid_request",
      "internal",
      "d",
    ]);
    expect(await store.count({ limit: 10 })).toBe(2);
  });

  test("bounds past any column's range find nothing", async () => {
    const [store] = await openNodes(1);
    await insert(store, "a");
    expect(await store.events("a", 1e30, Number.POSITIVE_INFINITY)).toEqual([]);
    expect(await store.list({ updatedSince: 1e30, limit: 10 })).toEqual([]);
    expect(await store.count({ updatedSince: 0.5, limit: 1e30 })).toBe(1);
  });

  test("an event of 20 MB is read back", async () => {
    const [store] = await openNodes(1);
    const words = '"\\é'.repeat(3_500_000);
    await insert(store, "a");
    await store.update("a", (task) => step(task, words));
    expect((await store.events("a", 1, 1))[0].text === words).toBe(true);
  });
});

describe("three nodes", () => {
  test("each write to a task sees the one before", async () => {
    const nodes = await openNodes(3);
    const ids = range(10).map(String);
    for (const id of ids) await insert(nodes[0], id);
    await Promise.all(
      nodes.flatMap((node, n) =>
        range(20).flatMap(() => (n ? ids : ids.toReversed()).map((id) => node.update(id, step))),
      ),
    );
    for (const id of ids) {
      const log = await nodes[1].events(id, 0, 100);
      expect(log.map(({ seq }) => seq - 1)).toEqual(range(61));
    }
  });

  test("turns of a conversation form one line, and a message that all get is one task", async () => {
    const nodes = await openNodes(3);
    const turn = (node, id, conversationId, messageId) =>
      node.insert({ caller: "ann", agent: "coder", messageId, conversationId }, ({ last }) =>
        fresh(id, { conversationId: conversationId ?? id, messageId, previous: last?.id }),
      );
    const turns = await Promise.all(
      range(90).map((n) => turn(nodes[n % 3], `${n}`, `c${n % 5}`, `${n}`)),
    );
    const links = turns.map(({ conversationId, previous }) => `${conversationId} ${previous}`);
    expect(new Set(links).size).toBe(90);

    const repeats = await Promise.all(
      range(90).map((n) => turn(nodes[n % 3], `r${n}`, undefined, `m${n % 10}`)),
    );
    expect(new Set(repeats.map(({ id }) => id)).size).toBe(10);
    expect(await nodes[0].count({ limit: 1000 })).toBe(100);
  });

  test("a task that is locked holds up no other", async () => {
    const schema = newSchema();
    const store = await open(url, { schema, timeoutMs: 1000 });
    await Promise.all([insert(store, "a"), insert(store, "b")]);
    const holder = new pg.Client(url);
    await holder.connect();
    onTestFinished(() => holder.end());
    await holder.query(`BEGIN; SELECT FROM ${schema}.tasks WHERE id = 'a' FOR UPDATE`);
    const [a, b] = await Promise.allSettled([store.update("a", step), store.update("b", step)]);
    expect([a.reason?.code, b.value?.seq]).toEqual(["unavailable", 2]);
  });

  const take = (node, name, taken) => async (task) => {
    taken.push([name, task.id]);
    await node.update(task.id, (task) => ({ task: { ...task, owner: name }, events: [] }));
    return true;
  };

  test("they share a dead node's tasks, each of which is offered once", async () => {
    const nodes = await openNodes(3);
    await Promise.all(range(600).map((n) => insert(nodes[0], `${n}`)));
    await Promise.all(nodes.map((node, n) => node.renewLease(`n${n}`, 60_000)));
    const taken = [];
    await Promise.all(nodes.map((node, n) => node.offerOrphans(take(node, `n${n}`, taken))));
    expect(new Set(taken.map(([, id]) => id)).size).toBe(600);
    expect(range(3).map((n) => taken.filter(([name]) => name === `n${n}`).length)).toEqual([
      200, 200, 200,
    ]);
  });

  test("an offer to a node that stops in the middle of it goes to another", async () => {
    const [frozen, other] = await openNodes(2);
    await insert(other, "a");
    await new Promise((offered) => frozen.offerOrphans(() => new Promise(offered)));
    const taken = [];
    await other.offerOrphans(take(other, "other", taken));
    expect(taken).toEqual([]);
    const offer = () => other.offerOrphans(take(other, "other", taken)).then(() => taken);
    await expect.poll(offer, { interval: 200 }).toEqual([["other", "a"]]);
  });
});

const rowsRead = (plan) =>
  (plan["Relation Name"]
    ? (plan["Actual Rows"] + (plan["Rows Removed by Filter"] ?? 0)) * plan["Actual Loops"]
    : 0) + (plan.Plans ?? []).reduce((sum, child) => sum + rowsRead(child), 0);

test("a list reads no more than its page from 200,000 tasks, whatever its filter", async () => {
  const schema = newSchema();
  await openNodes(1, schema);
  // The newest tenth is all another caller's and agent's, which misleads a planner that has a choice.
  await query(
    url,
    `INSERT INTO ${schema}.tasks
     SELECT n, CASE WHEN n > 180000 THEN 'bob' ELSE 'ann' END, CASE WHEN n > 180000 THEN 'other' ELSE 'coder' END,
            n / 3, n, (ARRAY['completed', 'completed', 'completed', 'failed', 'working'])[n % 5 + 1], n, n, 1, NULL, '{}'
     FROM generate_series(1, 200000) AS n;
     ANALYZE ${schema}.tasks`,
  );
  const filters = [{}, { caller: "ann" }, { caller: "none" }, { agent: "coder" }];
  filters.push({ caller: "ann", agent: "coder" }, { caller: "bob", agent: "coder" });
  filters.push({ conversationId: "77" }, { conversationId: "77", caller: "ann", agent: "coder" });
  const bounds = [{}, { state: "failed" }, { updatedSince: 9 }];
  const after = { updatedAt: 90_000, id: "90000" };
  const span = { updatedSince: 9, updatedBefore: 170_000 };
  bounds.push(
    { after },
    { ...span, after },
    { order: "oldest" },
    { ...span, after, order: "oldest" },
  );
  for (const one of filters.flatMap((filter) => bounds.map((more) => ({ ...filter, ...more })))) {
    for (const build of [listing, counting]) {
      const [sql, ...values] = build(schema, { ...one, limit: 50 });
      const [row] = await query(url, `EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ${sql}`, values);
      const [{ Plan: plan }] = row["QUERY PLAN"];
      expect(rowsRead(plan), JSON.stringify(one)).toBeLessThan(60);
      // Entries of an index that are passed over are not counted as rows.
      const blocks = plan["Shared Hit Blocks"] + plan["Shared Read Blocks"];
      expect(blocks, JSON.stringify(one)).toBeLessThan(100);
    }
  }
});

test("the search for orphans reads none of 100,000 parked tasks that are not due", async () => {
  const schema = newSchema();
  const [store] = await openNodes(1, schema);
  await insert(store, "due", { owner: parkedUntil(0) });
  await insert(store, "left", { owner: "gone" });
  await query(
    url,
    `INSERT INTO ${schema}.tasks
     SELECT n, 'ann', 'coder', n, n, 'input-required', n, n, 1, '~' || lpad(($1::bigint + n)::text, 16, '0'), '{}'
     FROM generate_series(1, 100000) AS n`,
    [Date.now() + 3_600_000],
  );
  await query(url, `ANALYZE ${schema}.tasks`);
  const sql = `EXPLAIN (ANALYZE, FORMAT JSON) SELECT id ${orphanClauses(schema).orphans}`;
  const [row] = await query(url, sql, [parkedUntil(Date.now())]);
  const [{ Plan }] = row["QUERY PLAN"];
  expect(Plan["Actual Rows"]).toBe(2);
  expect(rowsRead(Plan)).toBeLessThan(10);
});
