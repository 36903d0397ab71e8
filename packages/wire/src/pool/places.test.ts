import { expect, test } from "vitest";
import { Places } from "./places.js";

const { signal } = new AbortController();

test("a party cannot keep every place by joining those that others began", () => {
  const places = new Places(8);
  for (const key of "abc") places.tryTake(key, "bob");
  for (const key of "abcdef") places.tryTake(key, "ann");
  places.tryTake("g", "bob");
  expect([..."agh"].map((key) => Boolean(places.tryTake(key, "ann")))).toEqual([
    true,
    false,
    false,
  ]);
  expect(places.tryTake("h", "cyd")).toBeDefined();
});

test("parties that wait take turns, and those for one key go in together", async () => {
  const places = new Places(1);
  const order = [];
  const first = places.tryTake("first", "ann");
  const waits = ["ann a", "ann b", "ann c", "bob d", "cyd a"].map(async (call) => {
    const [party, key] = call.split(" ");
    const release = await places.wait(key, party, signal);
    order.push(call);
    release();
  });
  first();
  await Promise.all(waits);
  expect(order).toEqual(["ann a", "cyd a", "bob d", "ann b", "ann c"]);
});
