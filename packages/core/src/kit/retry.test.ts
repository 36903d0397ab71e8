import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ProtoError } from "../errors.js";
import { backoffMs, retry } from "./retry.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Retries work that always fails, and gives when it was tried and what was thrown at last. */
async function failing(error, options) {
  const startedAt = performance.now();
  const times = [];
  const work = async () => {
    times.push(performance.now() - startedAt);
    throw error;
  };
  const thrown = retry(work, options).catch((reason) => reason);
  await vi.runAllTimersAsync();
  return { times, thrown: await thrown };
}

const down = new ProtoError("unavailable", "Down.");
const busy = (retryAfterMs) => new ProtoError("rate_limited", "Busy.", { retryAfterMs });

test("delays double up to the most, and differ between clients", () => {
  for (const [failures, most] of [100, 200, 400, 500, 500].entries()) {
    const delays = Array.from({ length: 50 }, () => backoffMs(failures, { maxMs: 500 }));
    expect(Math.min(...delays)).toBeGreaterThanOrEqual(most * 0.75);
    expect(Math.max(...delays)).toBeLessThanOrEqual(most);
    expect(new Set(delays).size).toBeGreaterThan(1);
  }
});

test("the last try is made when the time is up, and its failure is thrown", async () => {
  const { times, thrown } = await failing(down, { timeoutMs: 60_000 });
  expect([times.at(-1), thrown]).toEqual([60_000, down]);
});

test("it stops after so many retries, and at once for a failure that will not pass", async () => {
  expect((await failing(down, { maxRetries: 2 })).times).toHaveLength(3);
  expect((await failing(new ProtoError("forbidden", "No."), {})).times).toEqual([0]);
});

test("a time to retry is kept to, unless it is longer than may be waited", async () => {
  expect((await failing(busy(7000), { maxRetries: 1 })).times).toEqual([0, 7000]);
  expect((await failing(busy(7000), { maxRetryAfterMs: 5000 })).times).toEqual([0]);
});

test("an abort ends the wait, with its reason", async () => {
  const stop = new AbortController();
  setTimeout(() => stop.abort("Enough."), 1000);
  const { times, thrown } = await failing(busy(7000), { signal: stop.signal });
  expect([times, thrown]).toEqual([[0], "Enough."]);
});
