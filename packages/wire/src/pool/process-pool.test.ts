import { createContext, ProtoError } from "@proto/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { ProcessPool } from "./process-pool.js";

function open(max) {
  const stopped = [];
  const stop = async (child, reason) => void stopped.push([child, reason?.code]);
  return { pool: new ProcessPool({ name: "team", max, stop }), stopped };
}

test("a turn waits for a place, says so, and the longest wait goes first", async () => {
  const { pool } = open(1);
  const told = [];
  const spawned = [];
  const context = createContext({ progress: ({ message }) => told.push(message) });
  const start = (name) => pool.start(context, () => spawned.push(name) && name);
  await start("a");
  const second = start("b");
  const third = start("c");
  expect([spawned, pool.state]).toEqual([["a"], "connected"]);
  expect(told).toEqual(Array(2).fill('Waiting for one of the 1 processes of "team".'));
  await pool.remove("a");
  await pool.remove(await second);
  await pool.remove(await third);
  expect([spawned, pool.state]).toEqual([["a", "b", "c"], "idle"]);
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
  const { pool, stopped } = open(1);
  await pool.start(createContext(), () => "a");
  const waiting = pool.start(createContext(), () => "b").catch(({ code }) => code);
  await pool.close();
  expect([stopped, await waiting]).toEqual([[["a", "shutdown"]], "shutdown"]);
});

test("one caller cannot take every place, and its wait is queued work", async () => {
  const { pool } = open(8);
  let queued = 0;
  const ann = createContext({ caller: { id: "ann" }, queued: () => ++queued && (() => queued--) });
  const turns = [..."abcdefgh"].map((name) => pool.start(ann, () => name));
  await Promise.all(turns.slice(0, 6));
  expect(queued).toBe(2);
  expect(await pool.start(createContext({ caller: { id: "bob" } }), () => "i")).toBe("i");
  for (const name of "abi") await pool.remove(name);
  await Promise.all(turns);
  expect(queued).toBe(0);
});

const as = (id, more) => createContext({ caller: { id }, ...more });
const death = new ProtoError("unavailable", "It died.");

test.each([
  ["at work put off their caller's next start", false, "started"],
  ["at the start put off everyone's", true, "unavailable"],
])("crashes %s", async (_, atStart, forOthers) => {
  const { pool } = open(8);
  let now = performance.now();
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const start = (id, name) => pool.start(as(id), () => name);
  for (const name of "abcdef") {
    // Past the back-off so far.
    now += 5000;
    pool.crashed(await start("ann", name), death, { atStart });
    await pool.remove(name);
  }
  expect(pool.state).toBe("failed");
  await expect(start("ann", "g")).rejects.toMatchObject({ retryAfterMs: expect.any(Number) });
  expect(await start("bob", "started").catch(({ code }) => code)).toBe(forOthers);
});

test("processes that were started together and fail together hold back only their caller", async () => {
  const { pool } = open(8);
  const start = (id, name) => pool.start(as(id), () => name);
  for (const child of await Promise.all([..."abcdef"].map((name) => start("ann", name)))) {
    pool.crashed(child, death, { atStart: true });
    await pool.remove(child);
  }
  await expect(start("ann", "g")).rejects.toMatchObject({ retryAfterMs: expect.any(Number) });
  expect(await start("bob", "started")).toBe("started");
});

/** A pool whose members are named by their keys. */
function keyed(options) {
  const stopped = [];
  const stop = async (member) => void stopped.push(member);
  const pool = new ProcessPool({ name: "team", max: 2, stop, ...options });
  onTestFinished(() => pool.close());
  const use = async (key, caller = "ann") => {
    const lease = await pool.reserve({ key }, as(caller));
    await lease.open(() => key);
    return lease;
  };
  return { pool, stopped, use };
}

test("calls with one key share a member, with no promise to wait for", () => {
  let isReady = false;
  const { pool } = keyed({ isReady: () => isReady });
  const start = vi.fn(() => "member");
  const members = ["ann", "bob"].map((id) => pool.reserve({ key: "a" }, as(id)).open(start));
  expect(members).toEqual(["member", "member"]);
  expect(start).toHaveBeenCalledOnce();
  expect(pool.state).toBe("connecting");
  isReady = true;
  expect(pool.state).toBe("connected");
});

test("a member is stopped when it has been idle for long, unless it holds state", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const { stopped, use } = keyed({ idleMs: 1000, holdsState: (member) => member === "kept" });
  (await use("kept")).release();
  (await use("a")).release();
  const again = await use("a");
  await vi.advanceTimersByTimeAsync(5000);
  again.release();
  await vi.advanceTimersByTimeAsync(999);
  expect(stopped).toEqual([]);
  await vi.advanceTimersByTimeAsync(1);
  expect(stopped).toEqual(["a"]);
});

test("the longest idle makes room, and state is lost last, by the caller with most", async () => {
  const { stopped, use } = keyed({ max: 5, holdsState: (member) => member.startsWith("kept") });
  (await use("kept by bob", "bob")).release();
  for (const key of ["kept 1", "kept 2", "a", "b", "a"]) (await use(key)).release();
  for (const key of "xyz") await use(key, key);
  expect(stopped).toEqual(["b", "a", "kept 1"]);
});

test("a place is held until its member has gone, and the wait for it is queued work", async () => {
  const gone = Promise.withResolvers();
  const { pool, use } = keyed({ max: 1, stop: () => gone.promise });
  (await use("a")).release();
  const queued = vi.fn();
  const start = vi.fn(() => "b");
  const opening = pool.reserve({ key: "b" }, as("ann", { queued })).open(start);
  await new Promise(setImmediate);
  expect(pool.peek("a")).toBeUndefined();
  expect(queued).toHaveBeenCalledOnce();
  expect(start).not.toHaveBeenCalled();
  gone.resolve();
  expect(await opening).toBe("b");
});

test("an abandoned member makes room before its caller's older ones", async () => {
  const { stopped, use } = keyed({ isAbandoned: (member) => member === "left" });
  for (const key of ["old", "left", "new"]) (await use(key)).release();
  expect(stopped).toEqual(["left"]);
});

test("a member that is held counts against its caller, who can be refused in place of waiting", async () => {
  const { pool, use } = keyed({ max: 1, refusesWhenFull: true });
  (await use("a")).release();
  const release = pool.hold("a", "ann");
  await expect(use("b")).rejects.toMatchObject({ code: "rate_limited" });
  release();
  await use("b");
  expect(pool.members()).toEqual(["b"]);
});

test("a member that is renamed is found by its new key alone", async () => {
  const { pool, use } = keyed();
  (await use("spare")).release();
  pool.rename("spare", "own", "bob");
  expect([pool.peek("spare"), pool.peek("own")]).toEqual([undefined, "spare"]);
});

test("hangs can hold back one key alone, however long its members ran", async () => {
  const { pool, use } = keyed({ backsOffByKey: true });
  let now = performance.now();
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  for (let count = 0; count < 6; count++) {
    now += 60_000;
    (await use("a")).release();
    now += 20_000;
    pool.crashed("a", death, { hasHung: true });
    await pool.remove("a");
  }
  await expect(use("a")).rejects.toMatchObject({ retryAfterMs: expect.any(Number) });
  await use("b");
  expect(pool.reserve({ key: "a", skipsBackoff: true }, as("ann")).open(() => "a")).toBe("a");
});

test("a missing login holds back a start in the background, and no caller's own", async () => {
  const { pool, use } = keyed();
  const noLogin = new ProtoError("unauthenticated", "Log in.");
  for (let count = 0; count < 6; count++) {
    (await use("a")).release();
    pool.crashed("a", noLogin, { atStart: true });
    await pool.remove("a");
  }
  await expect(pool.reserve({ key: "a", isBackground: true }, as("ann"))).rejects.toMatchObject({
    code: "unauthenticated",
    retryAfterMs: expect.any(Number),
  });
  expect(pool.reserve({ key: "a" }, as("ann")).open(() => "a")).toBe("a");
});

test("a full pool stops one member for each key that waits, all at once", async () => {
  const gone = Promise.withResolvers();
  const stop = vi.fn(() => gone.promise);
  const { pool, use } = keyed({ max: 8, stop });
  onTestFinished(gone.resolve);
  for (const key of "abcdefgh") (await use(key)).release();
  const waiting = [..."xxyz"].map((key) => use(key, "bob"));
  await new Promise(setImmediate);
  expect(stop.mock.calls.map(([member]) => member)).toEqual([..."abc"]);
  gone.resolve();
  await Promise.all(waiting);
  expect(pool.members()).toEqual([..."defghxyz"]);
});

test("no room is made for a call that has given up waiting", async () => {
  const gone = Promise.withResolvers();
  const { pool, use } = keyed({ stop: () => gone.promise });
  for (const key of "ab") (await use(key)).release();
  const patience = new AbortController();
  const lease = pool.reserve({ key: "x" }, as("bob", { signal: patience.signal }));
  const opening = lease.open(() => "x");
  patience.abort(new ProtoError("cancelled", "No."));
  await opening.catch(lease.release);
  const next = use("y", "bob");
  await new Promise(setImmediate);
  gone.resolve();
  await next;
  expect(pool.members()).toEqual(["b", "y"]);
});

test("idle members can count against a share, which keeps places free for others", async () => {
  const holdsState = (member) => member === "a";
  const { pool, stopped, use } = keyed({ max: 8, sharesIdle: true, holdsState });
  for (const key of "abcdefgh") (await use(key)).release();
  expect(stopped).toEqual(["b", "c"]);
  const lease = pool.reserve({ key: "spare" }, as("bob"));
  expect(lease.open(() => "spare")).toBe("spare");
  lease.release();
  pool.rename("spare", "i", "ann");
  expect(pool.members()).toEqual([..."aefgh", "spare"]);
});

test("a member that is renamed in a call is idle only once that call has ended", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const { pool, stopped, use } = keyed({ idleMs: 1000 });
  const long = await use("a");
  pool.rename("a", "own", "ann");
  (await use("own")).release();
  for (const key of "bc") (await use(key)).release();
  await vi.advanceTimersByTimeAsync(5000);
  expect(stopped).toEqual(["b", "c"]);
  long.release();
  await vi.advanceTimersByTimeAsync(1000);
  expect(stopped).toEqual(["b", "c", "a"]);
});

test("a member that is renamed in a call goes on counting against its caller", async () => {
  const { pool, use } = keyed({ max: 1, refusesWhenFull: true });
  const long = await use("a");
  pool.rename("a", "own", "ann");
  expect(() => pool.reserve({ key: "a" }, as("ann"))).toThrow("has its share");
  long.release();
  await use("b");
});

test("a crash is forgotten when another member has served a call since", async () => {
  const { pool, use } = keyed();
  const healthy = await use("a");
  const doomed = await use("b");
  pool.crashed("b", death);
  await pool.remove("b");
  doomed.release();
  healthy.release();
  await pool.remove("a");
  expect(pool.state).toBe("idle");

  const last = await use("c");
  pool.crashed("c", death);
  last.release();
  await pool.remove("c");
  expect(pool.state).toBe("failed");
  pool.recovered(as("ann"));
  expect(pool.state).toBe("idle");
});
