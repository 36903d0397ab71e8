import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { Budget } from "./budget.js";
import { Shares } from "./shares.js";

function fill(pool, party) {
  const taken = [];
  for (let one = pool.tryTake(party); one; one = pool.tryTake(party)) taken.push(one);
  return taken;
}

test.each([
  [1, 1],
  [3, 3],
  [4, 3],
  [8, 6],
  [10_000, 7500],
])("of %i places, one caller gets %i", (capacity, expected) => {
  expect(fill(new Shares(capacity), { caller: "ann" })).toHaveLength(expected);
});

test("a flood leaves room for its caller at another backend, and for another caller at its own", () => {
  const pool = new Shares(1000);
  fill(pool, { caller: "ann", backend: "hung" });
  expect(pool.hasRoom({ caller: "ann", backend: "well" })).toBe(true);
  expect(pool.hasRoom({ caller: "bob", backend: "hung" })).toBe(true);
});

test("neither a backend with many callers nor a caller with many backends fills it", () => {
  const crowded = new Shares(1000);
  const spread = new Shares(1000);
  for (let n = 0; n < 100; n++) {
    fill(crowded, { caller: `${n}`, backend: "hung" });
    fill(spread, { caller: "ann", backend: `${n}` });
  }
  expect([crowded.used, spread.used]).toEqual([900, 900]);
});

test("waiting parties take turns, each in its own order, and one that leaves takes nothing", async () => {
  const pool = new Shares(1);
  const release = pool.force({ caller: "first" });
  const order = [];
  const left = new AbortController();
  const waits = ["a1", "a2", "a3", "gone", "b1", "b2"].map((name) =>
    pool.take({ caller: name[0] }, 1, name === "gone" ? left.signal : undefined).then(
      (next) => {
        order.push(name);
        next();
      },
      () => {},
    ),
  );
  left.abort();
  release();
  await Promise.all(waits);
  expect(order).toEqual(["a1", "b1", "a2", "b2", "a3"]);
  expect([pool.used, pool.hasWaiters]).toEqual([0, false]);
});

test("whatever is asked for, it never holds more than its capacity, and ends empty", async () => {
  const ask = fc.record({ caller: fc.constantFrom("a", "b", "c"), amount: fc.nat(49) });
  const property = fc.asyncProperty(fc.array(ask, { maxLength: 40 }), async (asks) => {
    const pool = new Shares(100);
    const each = asks.map(async ({ caller, amount }) => {
      const release = await pool.take({ caller }, amount + 1, undefined);
      expect(pool.used).toBeLessThanOrEqual(100);
      await null;
      release();
      release();
    });
    await Promise.all(each);
    expect(pool.used).toBe(0);
  });
  await fc.assert(property, { seed: 1 });
});

test("a request that finds no bytes is refused with a time, and a small one never waits", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { requests } = new Budget(8_000_000);
  const ann = { caller: "ann" };
  await requests.takeOrRefuse(ann, 30_000_000);
  const refused = requests.takeOrRefuse(ann, 400_000).catch((error) => error);
  await requests.takeOrRefuse(ann, 1000);
  await requests.takeOrRefuse({ caller: "bob" }, 100_000);
  await vi.advanceTimersByTimeAsync(10_000);
  expect(await refused).toMatchObject({ code: "rate_limited", retryAfterMs: 5000 });
});
