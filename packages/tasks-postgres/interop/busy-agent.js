import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const stepMs = 100;

/**
 * An agent whose message is a number of milliseconds. It acts for that long and says nothing, and notes
 * each effect in the file `ledger`. With a `handle` it can be resumed, unless that is `null`.
 */
export function busyAgent(name, ledger, handle) {
  async function* work(until, signal) {
    while (Date.now() < until) {
      appendFileSync(ledger, `${JSON.stringify({ name, pid: process.pid, at: Date.now() })}\n`);
      await sleep(stepMs, undefined, { signal });
    }
    yield { type: "end", outcome: "completed" };
  }
  return {
    describe: () => ({ name }),
    async *run({ parts: [{ text }] }, { signal }) {
      const until = Date.now() + Number(text);
      if (handle !== undefined) yield { type: "handle", handle: handle && { until } };
      yield* work(until, signal);
    },
    resume: ({ until }, _answer, { signal }) => work(until, signal),
  };
}
