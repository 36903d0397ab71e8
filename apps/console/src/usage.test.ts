import { expect, test } from "vitest";
import { dollars } from "./amounts.js";
import { costOf, everyDay, firstDayOf, ticksUpTo, totalOf } from "./usage.js";

const row = (key, more = {}) => ({
  key,
  calls: 1,
  inputTokens: 2,
  outputTokens: 3,
  cost: 0,
  ...more,
});
const now = Date.parse("2030-03-02T23:59:00Z");

test.each([
  [0, "$0.00"],
  [0.0004, "$0.0004"],
  [0.013549, "$0.0135"],
  [1e-12, "$0.000000000001"],
  [0.5, "$0.50"],
  [1234.567, "$1,234.57"],
])("%s dollars read as %s", (amount, text) => expect(dollars(amount)).toBe(text));

test("a period ends today, and has its empty days", () => {
  const firsts = ["7d", undefined, "90d", "month"].map((period) => firstDayOf(period, now));
  expect(firsts).toEqual(["2030-02-24", "2030-02-01", "2029-12-03", "2030-03-01"]);
  const calls = (rows) => everyDay(rows, "2030-02-28", now).map((day) => day.calls);
  expect(calls([row("2030-03-01")])).toEqual([0, 1, 0]);
  expect(calls([row("2030-03-03")])).toEqual([0, 0, 0, 1]);
});

test("a total of unknown and free calls is unknown, and not zero", () => {
  const unpriced = row("a", { cost: null, unpricedCalls: 1 });
  expect(costOf(totalOf([unpriced, row("b")]))).toBe("Unknown");
  expect(totalOf([unpriced, row("b", { cost: 2 })])).toMatchObject({ cost: 2, unpricedCalls: 1 });
});

test("an axis has a few round steps, which reach the largest value", () => {
  expect(ticksUpTo(7)).toEqual([0, 2, 4, 6, 8]);
  expect(ticksUpTo(2_100_000)).toEqual([0, 1e6, 2e6, 3e6]);
  expect(ticksUpTo(0.00035).map(dollars).at(-1)).toBe("$0.0004");
});
