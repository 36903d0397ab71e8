import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createContext } from "../context.js";
import { ProtoError } from "../errors.js";
import { sleep } from "../timers.js";
import { followRemote } from "./follow-remote.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const down = new ProtoError("unavailable", "Down.");
const text = { type: "text", text: "Hi" };
const end = { type: "end", outcome: "completed" };

async function* hang({ signal }) {
  yield text;
  await sleep(2 ** 30, signal);
}

/** Follows a task until no timer is left. `abort` is a code, and when to abort with it. */
async function follow(fields, { abort, leavesAfter = Number.POSITIVE_INFINITY } = {}) {
  const task = {
    name: "far",
    start: vi.fn(async () => {}),
    cancel: vi.fn(async () => {}),
    ...fields,
  };
  const stop = new AbortController();
  if (abort) setTimeout(() => stop.abort(new ProtoError(abort[0], "Stop.")), abort[1]);
  const warn = vi.fn();
  const startedAt = performance.now();
  const result = { task, warn, events: [] };
  const reading = (async () => {
    for await (const event of followRemote(task, createContext({ signal: stop.signal, warn })))
      if (result.events.push(event) >= leavesAfter) break;
  })()
    .catch((error) => Object.assign(result, { error }))
    .finally(() => Object.assign(result, { tookMs: performance.now() - startedAt }));
  await vi.runAllTimersAsync();
  await reading;
  return result;
}

function awayFor(ms) {
  const backAt = performance.now() + ms;
  return async function* () {
    if (performance.now() < backAt) throw down;
    yield end;
  };
}

test("by default it outlasts an outage of 110 seconds, and neither starts again nor cancels", async () => {
  const { events, task } = await follow({ follow: awayFor(110_000) });
  expect(events).toEqual([end]);
  expect([task.start.mock.calls.length, task.cancel.mock.calls.length]).toEqual([1, 0]);
});

test("a longer one fails it as dispatched, and a cancel that cannot be sent is warned of", async () => {
  const cancel = () => Promise.reject(down);
  const { error, tookMs, warn } = await follow({ follow: awayFor(130_000), cancel });
  expect(error).toMatchObject({ code: "unavailable", dispatched: true, message: /went away/ });
  expect(tookMs).toBe(120_000);
  expect(warn.mock.calls).toMatchObject([[{ feature: "cancellation" }]]);
});

test("a backend that answers is not away, however often a proxy cuts its quiet stream", async () => {
  let cuts = 0;
  async function* quiet({ reached }) {
    reached();
    await sleep(60_000);
    if (++cuts < 10) throw down;
    yield end;
  }
  expect((await follow({ follow: quiet })).events).toEqual([end]);
});

test("a start that fails is not dispatched by that, and leaves nothing to cancel", async () => {
  const { error, task } = await follow({ start: () => Promise.reject(down), follow: hang });
  expect([error, task.cancel.mock.calls.length]).toEqual([down, 0]);
});

test.each([
  ["a cancel", { abort: ["cancelled", 10] }, 1],
  ["a timeout", { abort: ["timeout", 10] }, 1],
  ["a reader that leaves", { leavesAfter: 1 }, 1],
  ["a shutdown", { abort: ["shutdown", 10] }, 0],
])("whether the task is cancelled by %s", async (_name, how, cancels) => {
  const { task, error } = await follow({ follow: hang }, how);
  expect([task.cancel.mock.calls.length, error?.code]).toEqual([cancels, how.abort?.[0]]);
});

test("a cancel waits for the task's id, and its caller does not", async () => {
  const start = (signal) => sleep(30_000, signal);
  const { task, tookMs } = await follow({ start, follow: hang }, { abort: ["cancelled", 10] });
  expect([task.cancel.mock.calls.length, tookMs]).toEqual([1, 2010]);
});

test("a task that was cancelled while nobody followed it is told on resuming", async () => {
  const task = { name: "far", follow: vi.fn(hang), cancel: vi.fn(async () => {}) };
  const signal = AbortSignal.abort(new ProtoError("cancelled", "Stop."));
  await expect(followRemote(task, createContext({ signal })).next()).rejects.toBe(signal.reason);
  expect([task.follow.mock.calls.length, task.cancel.mock.calls.length]).toEqual([0, 1]);
});

test("the handle is given after the start, and after each event", async () => {
  let after = 0;
  async function* counting() {
    after++;
    yield* [text, end];
  }
  expect((await follow({ follow: counting, handle: () => after })).events).toEqual([
    { type: "handle", handle: 0 },
    text,
    { type: "handle", handle: 1, isProgress: true },
    end,
  ]);
});

test.each([
  [60_000, undefined],
  [10, "unavailable"],
])("streams that bring nothing and last %i ms end with the error %s", async (lastsMs, code) => {
  let cuts = 0;
  async function* quiet({ opened }) {
    opened();
    await sleep(lastsMs);
    if (++cuts === 100) yield end;
  }
  expect((await follow({ follow: quiet })).error?.code).toBe(code);
});

test("a handle of the adapter's own still follows its event after a shutdown", async () => {
  const handle = { type: "handle", handle: 1 };
  const stop = new AbortController();
  async function* own() {
    yield text;
    stop.abort(new ProtoError("shutdown", "Stop."));
    yield* [handle, text];
  }
  const task = { name: "far", follow: own, cancel: async () => {} };
  const events = followRemote(task, createContext({ signal: stop.signal }));
  expect([(await events.next()).value, (await events.next()).value]).toEqual([text, handle]);
  await expect(events.next()).rejects.toBe(stop.signal.reason);
});

test("a cancel is warned of if the work was sent and its id never came", async () => {
  const start = () => sleep(100).then(() => Promise.reject(down.afterDispatch()));
  const { warn } = await follow({ start, follow: hang }, { abort: ["cancelled", 10] });
  expect(warn.mock.calls).toMatchObject([[{ feature: "cancellation" }]]);
});

test("a request or a cancel that a proxy swallows is sent again", async () => {
  const swallowedOnce = () => vi.fn(async () => {}).mockReturnValueOnce(new Promise(() => {}));
  const read = swallowedOnce();
  async function* reading({ request }) {
    await request(read);
    yield end;
  }
  expect((await follow({ follow: reading })).events).toEqual([end]);
  expect(read.mock.calls.map(([signal]) => signal.reason?.code)).toEqual(["timeout", undefined]);

  const cancel = swallowedOnce();
  const { warn } = await follow({ follow: hang, cancel }, { abort: ["cancelled", 10] });
  expect([cancel.mock.calls.length, warn.mock.calls.length]).toEqual([2, 0]);
});

test("a cancel that meets only a proxy's 404 page is warned of", async () => {
  const page = new ProtoError("not_found", "No.", { isErrorPage: true });
  const cancel = () => Promise.reject(page);
  const { warn } = await follow({ follow: hang, cancel }, { abort: ["cancelled", 10] });
  expect(warn.mock.calls).toMatchObject([[{ feature: "cancellation" }]]);
});
