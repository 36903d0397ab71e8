import { expect, test } from "vitest";
import { ReplySize } from "./reply-size.js";
import { weigh } from "./weigh.js";

test("a string with a two-byte character weighs twice as much", () => {
  expect(weigh("é".padEnd(1000, "x"))).toBe(1002);
  expect(weigh("—".padStart(1000, "x"))).toBe(2002);
});

test("a reply's size is that of its JSON", () => {
  const text = String.fromCharCode(...Array(256).keys());
  const size = new ReplySize();
  size.add(text);
  expect(size.bytes).toBe(JSON.stringify(text).length);
});

test("one two-byte piece doubles a reply, for as long as it is in it", () => {
  const size = new ReplySize();
  size.add("x".repeat(998));
  size.add("—", "piece");
  size.add("—", "piece");
  expect(size.bytes).toBe(2 * 1006);
  size.replace("-", "piece");
  expect(size.bytes).toBe(1003);
});
