import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { holdConnection } from "./connections.js";

test("of six that ask for a connection at once, three get one", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "Date"] });
  // Within one millisecond, the last to ask draws the earliest turn.
  let drawn = 1;
  vi.spyOn(Math, "random").mockImplementation(() => (drawn /= 2));
  onTestFinished(() => void vi.useRealTimers().restoreAllMocks());
  const asking = Promise.allSettled(Array.from({ length: 6 }, holdConnection));
  // The wait for replies ends once they have been passed on, however long a busy machine takes.
  for (let turns = 0; turns < 20; turns++) await nextTurn();
  vi.runAllTimers();
  const held = (await asking).filter(({ status }) => status === "fulfilled");
  for (const { value: release } of held) release();
  expect(held).toHaveLength(3);
});
