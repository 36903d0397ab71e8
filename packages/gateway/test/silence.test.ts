import { anonymous, createContext, defineToolset } from "@proto/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { open } from "./harness.js";
import { lab, never, on, store } from "./lab.js";

const minute = 60_000;

function fakeTimers() {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
}

/** What has become of a call so far. */
function watch(call) {
  const watched = { outcome: "open" };
  call.catch(({ code }) => (watched.outcome = code));
  return watched;
}

test("by default, ten minutes with no sign of life fail a tool's call and a model's", async () => {
  const contexts = [];
  const hang = (context) => contexts.push(context) && never(context.signal);
  const m = {
    async *generate(_request, context) {
      yield { type: "text", text: "Well" };
      await hang(context);
    },
  };
  const t = defineToolset({ work: { call: (_input, context) => hang(context) } });
  const backends = (await open({ store }, { models: { m }, tools: { t } })).backends("");
  const portOf = (name) => backends.get(name, anonymous).port;
  fakeTimers();
  const calls = [
    watch(portOf("t").callTool({ name: "work" }, createContext())),
    watch(Array.fromAsync(portOf("m").generate({ turns: [] }, createContext()))),
  ];
  const outcomesAfter = async (minutes) => {
    await vi.advanceTimersByTimeAsync(minutes * minute);
    return calls.map(({ outcome }) => outcome);
  };
  await outcomesAfter(9);
  for (const context of contexts) context.progress({});
  expect(await outcomesAfter(9.9)).toEqual(["open", "open"]);
  expect(await outcomesAfter(0.3)).toEqual(["timeout", "timeout"]);
  expect(contexts.map(({ signal }) => signal.aborted)).toEqual([true, true]);
});

test.each([
  [{ silence: { fail: "1m" } }, "timeout"],
  [{ silence: false }, "open"],
  [{ limits: { timeout: "2h" } }, "open"],
])("with %j, a call that is silent for an hour is %s", async (settings, outcome) => {
  const { gateway } = await lab({ tools: { t: on(settings) } }, (_, { signal }) => never(signal));
  const { port } = gateway.backends("").get("t", anonymous);
  fakeTimers();
  const stop = new AbortController();
  const call = watch(port.callTool({ name: "work" }, createContext({ signal: stop.signal })));
  await vi.advanceTimersByTimeAsync(60 * minute);
  expect(call.outcome).toBe(outcome);
  stop.abort();
});
