import { expect, onTestFinished, test, vi } from "vitest";
import { FairTable } from "./fair-table.js";

const keysOf = (table) => [...table.entries()].map(([key]) => key);

test("a flood displaces its own least recently used entries, by size", () => {
  const table = new FairTable({ what: "texts", capacity: 64, sizeOf: (text) => text.length });
  table.add("small", "bob", "b");
  for (const key of ["1", "2"]) table.add(key, "ann", "a".repeat(23));
  table.get("1", "ann");
  table.add("3", "ann", "a".repeat(23));
  expect(keysOf(table)).toEqual(["small", "1", "3"]);
  expect(table.get("small", "ann")).toBeUndefined();
});

test("what could never fit is refused, and displaces nothing", () => {
  const table = new FairTable({ what: "texts", capacity: 4, sizeOf: (text) => text.length });
  table.add("kept", "bob", "b");
  expect(() => table.add("huge", "ann", "aaaaa")).toThrow("no room");
  expect(keysOf(table)).toEqual(["kept"]);
});

test("one owner cannot fill it with busy entries", () => {
  const table = new FairTable({ what: "sessions", capacity: 8, isBusy: () => true });
  for (let n = 0; n < 6; n++) table.add(`${n}`, "ann", n);
  expect(() => table.add("more", "ann", 0)).toThrow("its share");
  table.add("other", "bob", 0);
  expect(keysOf(table)).toHaveLength(7);
});

test("idle entries of others do not count against an owner whose own are busy", () => {
  const table = new FairTable({ what: "sessions", capacity: 8, isBusy: (isBusy) => isBusy });
  for (let n = 0; n < 8; n++) table.add(`idle ${n}`, `owner ${n}`, false);
  for (let n = 0; n < 6; n++) table.add(`busy ${n}`, "ann", true);
  expect(keysOf(table).filter((key) => key.startsWith("busy"))).toHaveLength(6);
});

test("idle entries expire, whatever the wall clock does", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const drop = vi.fn();
  const table = new FairTable({ what: "sessions", capacity: 8, idleMs: 1000, drop });
  table.add("a", "ann", 1);
  vi.setSystemTime(Date.now() + 86_400_000);
  vi.advanceTimersByTime(900);
  expect(drop).not.toHaveBeenCalled();
  vi.advanceTimersByTime(100);
  expect([drop.mock.calls.length, keysOf(table)]).toEqual([1, []]);
});
