import { createContext, createMessage, ProtoError } from "@proto/core";
import { expect, test } from "vitest";
import { ProcessPool } from "./process-pool.js";

function open(max, converse = async function* () {}) {
  const stopped = [];
  const stop = async (child, { code }) => void stopped.push([child, code]);
  const pool = new ProcessPool({ name: "team", max, stop });
  const description = { name: "team" };
  return {
    pool,
    stopped,
    connection: pool.connection({ description, converse, async check() {} }),
  };
}

test("a turn waits for a place, says so, and the longest wait goes first", async () => {
  const { pool, connection } = open(1);
  const told = [];
  const spawned = [];
  const context = createContext({ progress: ({ message }) => told.push(message) });
  const start = (name) => pool.start(context, () => spawned.push(name) && name);
  const [, second, third] = [await start("a"), start("b"), start("c")];
  expect([spawned, connection.state]).toEqual([["a"], "connected"]);
  expect(told).toEqual(Array(2).fill('Waiting for one of the 1 processes of "team".'));
  pool.release("a");
  pool.release(await second);
  pool.release(await third);
  expect([spawned, connection.state]).toEqual([["a", "b", "c"], "idle"]);
});

test("a process that blocks a turn holds it up, though there is a place", async () => {
  const { pool } = open(8);
  const stop = new AbortController();
  await pool.start(createContext(), () => "a");
  const blocked = pool.start(
    createContext({ signal: stop.signal }),
    () => "b",
    (other) => other === "a",
  );
  expect(await pool.start(createContext(), () => "c")).toBe("c");
  stop.abort(new ProtoError("cancelled", "No."));
  await expect(blocked).rejects.toMatchObject({ code: "cancelled" });
});

test("closing stops what runs, and refuses those who wait", async () => {
  const { pool, stopped, connection } = open(1);
  await pool.start(createContext(), () => "a");
  const waiting = pool.start(createContext(), () => "b").catch(({ code }) => code);
  await connection.close();
  expect([stopped, await waiting, connection.state]).toEqual([
    [["a", "shutdown"]],
    "shutdown",
    "closed",
  ]);
});

test.each([
  [undefined, "completed", "idle"],
  ["cancelled", "cancelled", "idle"],
  ["backend_failed", "backend_failed", "idle"],
  ["unavailable", "unavailable", "failed"],
])("a turn that throws %s ends as %s, and leaves the agent %s", async (code, ending, state) => {
  const { connection } = open(1, async function* () {
    if (code) throw new ProtoError(code, "No.");
  });
  const events = connection.port.run(createMessage("hi"), createContext());
  const ended = await events.next().then(
    ({ value }) => value.outcome,
    (error) => error.code,
  );
  expect([ended, connection.state]).toEqual([ending, state]);
});

test("one caller cannot take every place, and its wait is queued work", async () => {
  const { pool } = open(8);
  let queued = 0;
  const ann = createContext({ caller: { id: "ann" }, queued: () => ++queued && (() => queued--) });
  const turns = [..."abcdefgh"].map((name) => pool.start(ann, () => name));
  await Promise.all(turns.slice(0, 6));
  expect(queued).toBe(2);
  expect(await pool.start(createContext({ caller: { id: "bob" } }), () => "i")).toBe("i");
  for (const name of "abi") pool.release(name);
  await Promise.all(turns);
  expect(queued).toBe(0);
});

test.each([
  ["at work put off their caller's next start", false, "started"],
  ["at the start put off everyone's", true, "unavailable"],
])("crashes %s", async (_, atStart, forOthers) => {
  const { pool } = open(8);
  const start = (id, name) => pool.start(createContext({ caller: { id } }), () => name);
  for (const child of await Promise.all([..."abcdef"].map((name) => start("ann", name)))) {
    pool.crashed(child, new ProtoError("unavailable", "It died."), { atStart });
    pool.release(child);
  }
  await expect(start("ann", "g")).rejects.toMatchObject({ retryAfterMs: expect.any(Number) });
  expect(await start("bob", "started").catch(({ code }) => code)).toBe(forOthers);
});
