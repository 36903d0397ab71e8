// A client without a session keeps its child, and with it the server's state, wherever that is safe.
import { EventEmitter } from "node:events";
import { ProtoError } from "@proto/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { sdk2Modern } from "./hosts.js";
import { mock, saying, served } from "./mocked.js";
import { servers } from "./sdk-servers.js";
import { connect } from "./support.js";

const texts = ["a", "b", "c"];
const ask = async ({ text }) => ({ kind: "form", values: { said: text } });

/** Returns a way to move the monotonic clock on. */
function clock() {
  const realNow = performance.now.bind(performance);
  let aheadMs = 0;
  const spy = vi.spyOn(performance, "now").mockImplementation(() => realNow() + aheadMs);
  onTestFinished(() => spy.mockRestore());
  return (ms) => (aheadMs += ms);
}

/** A context whose call is cancelled at its first progress. */
function leaving() {
  const stop = new AbortController();
  const progress = () => stop.abort(new ProtoError("cancelled", "Stop."));
  return { ask, signal: stop.signal, progress };
}

test("parallel calls of a tool that asks nothing share a child, with their log lines", async () => {
  const { join } = await served();
  const { client, say, heard } = await join({ host: sdk2Modern, elicit: () => saying("yes") });
  const pids = await Promise.all(texts.map(() => say("pid")));
  const _meta = { "io.modelcontextprotocol/logLevel": "info" };
  await say("log", { text: "unheard" });
  await Promise.all([
    say("pid", { begins: "open", until: "logged" }),
    client.callTool({
      name: "log",
      arguments: { text: "line", until: "open", ends: "logged" },
      _meta,
    }),
  ]);
  expect(new Set(pids).size).toBe(1);
  expect(heard("message")).toMatchObject([{ data: "line" }]);
});

test("a question among overlapping calls is refused, and then they no longer overlap", async () => {
  const { say } = mock();
  await say("askIf", {}, { ask });
  const together = () =>
    Promise.all(texts.map((text) => say("askIf", { text, begins: text, until: texts }, { ask })));
  expect((await together())[0]).toContain("any of several calls");
  expect(await together()).toEqual(texts);
});

test("a question is put while a long call is open", async () => {
  const skip = clock();
  const { say } = mock();
  await say("pid", {}, { ask });
  say("pid", { until: "never" }, { ask }).catch(() => {});
  const queued = () => skip(2000) && (() => {});
  expect(await say("ask", { text: "own" }, { ask, queued })).toBe("own");
});

test("the reply to a cancelled call clears its child of doubt", async () => {
  const { say, started } = mock();
  await say("askIf", {}, { ask });
  const steps = { text: "", pausesUntil: "cancel 1", ends: "replied" };
  await expect(say("steps", steps, leaving())).rejects.toThrow("Stop.");
  await say("echo", { text: "", until: "replied" }, { ask });
  expect(await say("askIf", { text: "own" }, { ask })).toBe("own");
  expect(started()).toHaveLength(1);
});

test("a question is put after a cancelled call that the server never replies to", async () => {
  const skip = clock();
  const { config } = await servers["1.x over stdio"](new EventEmitter());
  const { say } = connect(config);
  await expect(say("hang", {}, leaving())).rejects.toThrow("Stop.");
  skip(2000);
  const small = async () => ({ kind: "option", optionId: "s" });
  expect(await say("ask", { message: "Size?" }, { ask: small })).toBe("accept s");
});

test("a question that is left unanswered does not keep later calls from the first child", async () => {
  const skip = clock();
  const { say } = mock();
  const pid = await say("pid", {}, { ask });
  const asked = Promise.withResolvers();
  const answer = Promise.withResolvers();
  const left = say("ask", { text: "old" }, { ask: () => asked.resolve() ?? answer.promise });
  await asked.promise;
  skip(30_000);
  expect(await say("pid", {}, { ask })).toBe(pid);
  expect(await say("ask", { text: "new" }, { ask })).toBe("new");
  answer.resolve(await ask({ text: "late" }));
  expect(await left).toBe("late");
});
