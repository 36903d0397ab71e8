import { expect, test } from "vitest";
import { Seats } from "../src/client/seats.js";

const { signal } = new AbortController();

test("a party cannot keep every place by joining those that others began", async () => {
  const seats = new Seats(8);
  for (const key of "abc") await seats.take(key, "bob", signal);
  for (const key of "abcdef") await seats.take(key, "ann", signal);
  await seats.take("g", "bob", signal);
  expect([..."agh"].map((key) => seats.hasRoom(key, "ann"))).toEqual([true, false, false]);
  expect(seats.hasRoom("h", "cyd")).toBe(true);
});

test("parties that wait take turns, and those for one key go in together", async () => {
  const seats = new Seats(1);
  const order = [];
  const first = await seats.take("first", "ann", signal);
  const waits = ["ann a", "ann b", "ann c", "bob d", "cyd a"].map(async (wish) => {
    const [party, key] = wish.split(" ");
    const release = await seats.take(key, party, signal);
    order.push(wish);
    release();
  });
  first();
  await Promise.all(waits);
  expect(order).toEqual(["ann a", "cyd a", "bob d", "ann b", "ann c"]);
});
