import { collectOutput } from "@proto/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { aborted, ann, backend, engine, last, start, until } from "./harness.js";

const silence = { stuckMs: 60, abandonMs: 120, retries: 2 };
/** The clock of silence moves by a fifth of the lease. */
const watching = (options = {}) => engine({ leaseMs: 100, ...options });
const typesOf = (events) => events.map(({ type }) => type).filter((type) => type !== "text");

/** From here on, an engine's clock moves only by `pass`. */
function stopClock() {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
}
const pass = async (ms) => void (await vi.advanceTimersByTimeAsync(ms));

function mute(speaksAt = Number.POSITIVE_INFINITY) {
  const signals = [];
  const respond = async function* (_, { signal }) {
    if (signals.push(signal) < speaksAt) await aborted(signal);
    else yield `try ${signals.length}`;
  };
  return { signals, respond };
}

test("a silent backend gets a warning, then fails, and is never called again", async () => {
  const logger = { warn: vi.fn(), error: vi.fn() };
  const tasks = watching({ logger });
  const { signals, respond } = mute();
  const { id } = await start(tasks, backend(respond, { silence }));
  const events = await until(tasks, id, "end");
  expect(typesOf(events)).toEqual(["message", "warning", "end"]);
  expect(events.at(-1)).toMatchObject({ outcome: "failed", error: { code: "timeout" } });
  expect(signals.map(({ reason }) => reason.code)).toEqual(["timeout"]);
  expect(logger.warn.mock.calls).toEqual([[{ silent: 1 }, expect.stringContaining(id)]]);
});

test("a tool that never reports its end does not stop the clock for good", async () => {
  const tasks = watching();
  const port = {
    describe: () => ({ name: "a" }),
    async *run(_message, { signal }) {
      yield { type: "tool", activity: { id: "t", title: "Build", status: "running" } };
      await aborted(signal);
    },
  };
  const { id } = await start(tasks, { kind: "agent", name: "a", port, silence });
  expect((await last(tasks, id, "end")).error.code).toBe("timeout");
});

test("an idempotent one is sent the turn again", async () => {
  const tasks = watching();
  const agent = backend(mute(3).respond, { silence, idempotent: true });
  const events = await until(tasks, (await start(tasks, agent)).id, "end");
  expect(typesOf(events)).toEqual(["message", "restart", "restart", "end"]);
  expect(collectOutput(events)).toMatchObject({ text: "try 3", ending: { outcome: "completed" } });
});

test("but only as often as it has retries", async () => {
  const tasks = watching();
  const { signals, respond } = mute();
  const { id } = await start(tasks, backend(respond, { silence, idempotent: true }));
  expect((await last(tasks, id, "end")).error.code).toBe("timeout");
  // At a shutdown, a remote agent's task would be left running.
  expect(signals.map(({ reason }) => reason.code)).toEqual(["timeout", "timeout", "timeout"]);
});

test("the time before a backend was called is not its silence", async () => {
  stopClock();
  const tasks = engine();
  const { signals, respond } = mute();
  vi.advanceTimersByTime(1999);
  await start(tasks, backend(respond, { silence: { abandonMs: 2000 } }));
  await expect.poll(() => signals).toHaveLength(1);
  vi.advanceTimersByTime(1);
  expect(signals[0].aborted).toBe(false);
  vi.advanceTimersByTime(2000);
  expect(signals[0].aborted).toBe(true);
});

test.each([
  [
    "a running tool",
    silence,
    async function* () {
      yield { type: "tool", activity: { id: "t", title: "Build", status: "running" } };
      await pass(300);
    },
  ],
  [
    "progress",
    silence,
    async (_, { progress }) => {
      for (let done = 0; done < 30; done++) {
        await pass(10);
        progress({ done });
      }
    },
  ],
  ["an agent that is not watched", false, () => pass(300)],
])("%s is no silence", async (_, silence, respond) => {
  stopClock();
  const tasks = watching();
  const events = await until(tasks, (await start(tasks, backend(respond, { silence }))).id, "end");
  expect(typesOf(events)).not.toContain("warning");
  expect(events.at(-1).outcome).toBe("completed");
});

test("an open question stops the clock, which runs again once it is answered", async () => {
  stopClock();
  const tasks = watching();
  const respond = async (_, { ask, signal }) => {
    await ask({ kind: "text", text: "Name?" });
    await Promise.all([aborted(signal), pass(300)]);
  };
  const { id } = await start(tasks, backend(respond, { silence }));
  const { question } = await last(tasks, id, "question");
  await pass(300);
  const answer = { kind: "text", text: "Ada" };
  await tasks.answer(id, ann, { questionId: question.id, answer, attended: true });
  const events = await until(tasks, id, "end");
  expect(typesOf(events)).toEqual(["message", "question", "answer", "warning", "end"]);
});
