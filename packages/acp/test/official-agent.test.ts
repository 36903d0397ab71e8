import { RequestError } from "@agentclientprotocol/sdk";
import { agentAsModel, createContext } from "@proto/core";
import { TaskEngine } from "@proto/tasks";
import { runTurn, scriptedImage } from "@proto/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { officialAgent } from "./support.js";

const never = () => new Promise(() => {});
const options = [
  { optionId: "ever", name: "Never", kind: "reject_always" },
  { optionId: "halt", name: "Halt", kind: "reject_once" },
  { optionId: "skip", name: "Skip", kind: "reject_once" },
  { optionId: "go", name: "Go", kind: "allow_once" },
  { optionId: "all", name: "Always", kind: "allow_always" },
];
const permission = { toolCall: { toolCallId: "t" }, options };
const diff = { type: "diff", path: "/a.txt", oldText: "old\n", newText: "new\n" };
const conversation = { id: "c" };
const sayId = ({ say, sessionId }) => say(sessionId);

/** Runs a turn, and cancels it at its first text. */
function cancelAtText(port, text) {
  const stop = new AbortController();
  const context = { signal: stop.signal, conversation };
  return runTurn(port, text, context, ({ type }) => type === "text" && stop.abort());
}

test("text, thoughts and tool calls arrive as they are produced", async () => {
  const seen = Promise.withResolvers();
  const { port } = await officialAgent(async ({ say, update }) => {
    await say("one ");
    await seen.promise;
    await update({ sessionUpdate: "agent_thought_chunk", content: { type: "text", text: "Hm." } });
    await update({ sessionUpdate: "tool_call", toolCallId: "t", title: "Run", kind: "execute" });
    await update({ sessionUpdate: "tool_call_update", toolCallId: "t", status: "in_progress" });
  });
  const { events } = await runTurn(port, "go", {}, ({ type }) => type === "text" && seen.resolve());
  expect(events.slice(1)).toMatchObject([
    { type: "text", text: "one " },
    { type: "thought", text: "Hm." },
    { type: "tool", activity: { id: "t", title: "Run", kind: "execute" } },
    { type: "tool", activity: { id: "t", status: "running" } },
    { type: "end", outcome: "completed" },
  ]);
});

test.each([
  ...options.map(({ optionId }) => [{ kind: "option", optionId }, optionId]),
  [{ kind: "declined" }, "halt"],
])("a permission has its diff and all its options, and %j selects %s", async (answer, selected) => {
  const { port } = await officialAgent(async ({ update, request, say }) => {
    await update({ sessionUpdate: "tool_call", toolCallId: "t", title: "Edit", content: [diff] });
    await say((await request("session/request_permission", permission)).outcome.optionId);
  });
  const ask = vi.fn(async () => answer);
  expect((await runTurn(port, "go", { ask })).text).toBe(selected);
  expect(ask.mock.calls[0][0]).toMatchObject({
    kind: "permission",
    text: "Edit",
    options: options.map(({ optionId, name, kind }) => ({
      id: optionId,
      label: name,
      effect: kind,
    })),
    action: { output: [{ text: expect.stringContaining("-old\n+new") }] },
  });
});

test.each([
  [{ kind: "form", values: { city: "Oslo" } }, { action: "accept", content: { city: "Oslo" } }, 0],
  [{ kind: "declined" }, { action: "decline" }, 0],
  [
    { kind: "form", values: { city: { name: "Oslo" }, zip: null, tags: ["a"] } },
    { action: "accept", content: { city: '{"name":"Oslo"}', tags: ["a"] } },
    1,
  ],
])("an elicitation is a form, answered by %j", async (answer, reply, warnings) => {
  const schema = { type: "object", properties: { city: { type: "string" } } };
  const { port } = await officialAgent(async ({ request, say }) => {
    const form = { mode: "form", message: "Where?", requestedSchema: schema };
    await say(JSON.stringify(await request("elicitation/create", form)));
  });
  const ask = vi.fn(async () => answer);
  const warn = vi.fn();
  expect(JSON.parse((await runTurn(port, "go", { ask, warn })).text)).toEqual(reply);
  expect(ask.mock.calls[0][0]).toEqual({ kind: "form", text: "Where?", schema });
  expect(warn).toHaveBeenCalledTimes(warnings);
});

test("a cancel reaches the agent and ends as cancelled, whatever it says last", async () => {
  const { port, got } = await officialAgent(async ({ say, cancelled }) => {
    await say("waiting");
    await cancelled;
    await say("done");
  });
  const { ending, text } = await cancelAtText(port, "go");
  expect([ending.outcome, text]).toEqual(["cancelled", "waiting"]);
  expect(got("session/cancel")).toEqual([{ sessionId: "s1" }]);
});

test("a cancel answers an open permission as cancelled, and the next turn works", async () => {
  let reply;
  const { port } = await officialAgent(async (turn) => {
    if (turn.text === "again") return sayId(turn);
    reply = await turn.request("session/request_permission", permission);
    return "cancelled";
  });
  const stop = new AbortController();
  const ask = () => never(stop.abort());
  const { ending } = await runTurn(port, "go", { ask, signal: stop.signal, conversation });
  expect(ending.outcome).toBe("cancelled");
  expect(reply).toEqual({ outcome: { outcome: "cancelled" } });
  expect((await runTurn(port, "again", { conversation })).text).toBe("s1");
});

test.each([
  ["is slow to cancel keeps", true, "s1"],
  ["ignores a cancel loses", false, "s2"],
])("an agent that %s its session", async (_, stops, session) => {
  const stopped = Promise.withResolvers();
  const { port } = await officialAgent(async (turn) => {
    await sayId(turn);
    if (turn.text === "hang") await stopped.promise;
  });
  await runTurn(port, "start", { conversation });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const timerSet = () => vi.waitUntil(vi.getTimerCount, { timeout: 10_000, interval: 5 });
  const first = cancelAtText(port, "hang");
  await timerSet().then(vi.runOnlyPendingTimers);
  expect((await first).ending.outcome).toBe("cancelled");

  const warn = vi.fn();
  const second = runTurn(port, "again", { conversation, warn });
  await new Promise(setImmediate).then(stops ? stopped.resolve : vi.runOnlyPendingTimers);
  expect((await second).text).toBe(session);
  expect(warn).toHaveBeenCalledTimes(stops ? 0 : 1);
});

test("each conversation has its own session", async () => {
  const { port } = await officialAgent(sayId);
  const texts = [];
  for (const id of ["a", "b", "a"])
    texts.push((await runTurn(port, "go", { conversation: { id } })).text);
  expect(texts).toEqual(["s1", "s2", "s1"]);
});

test.each([
  [{ close: {} }, [{ sessionId: "s1" }]],
  [{}, []],
])(
  "with the capabilities %j, a lone run's session is closed",
  async (sessionCapabilities, closed) => {
    const handlers = { "session/close": () => ({}) };
    const { port, got } = await officialAgent(sayId, {
      capabilities: { sessionCapabilities },
      handlers,
    });
    await runTurn(port, "go");
    await runTurn(port, "go", { conversation });
    expect(got("session/close")).toEqual(closed);
  },
);

test("the conversation idle longest is closed, and resumed by its next turn", async () => {
  const { port, got } = await officialAgent(sayId, {
    capabilities: { sessionCapabilities: { close: {}, resume: {} } },
    handlers: { "session/close": () => ({}), "session/resume": () => ({}) },
  });
  const turn = (id) => runTurn(port, "go", { conversation: { id: String(id) } });
  for (let id = 1; id <= 32; id++) await turn(id);
  await turn(1);
  await turn(33);
  expect((await turn(2)).text).toBe("s2");
  expect(got("session/close")[0]).toEqual({ sessionId: "s2" });
  expect(got("session/resume")).toMatchObject([{ sessionId: "s2" }]);
});

test.each([
  ["session/resume", { sessionCapabilities: { resume: {} } }],
  ["session/load", { loadSession: true }],
])("%s continues a stored session, unless its id went to another", async (method, capabilities) => {
  const { port, got } = await officialAgent(sayId, {
    capabilities,
    handlers: { [method]: () => ({}) },
  });
  const continued = async (sessionId) =>
    (await runTurn(port, "go", { conversation: { id: sessionId, state: { sessionId } } })).text;
  expect((await runTurn(port, "go")).text).toBe("s1");
  expect(await continued("s1")).toBe("s2");
  expect(await continued("old")).toBe("old");
  expect(got(method)).toMatchObject([{ sessionId: "old" }]);
});

test("a session is reopened from what is stored when its conversation had a turn elsewhere", async () => {
  const { port, got } = await officialAgent(sayId, {
    capabilities: { sessionCapabilities: { resume: {}, close: {} } },
    handlers: { "session/resume": () => ({}), "session/close": () => ({}) },
  });
  const turn = async (sessionId, hasMoved?) =>
    (await runTurn(port, "go", { conversation: { id: "c", state: { sessionId }, hasMoved } })).text;
  const ids = (method) => got(method).map(({ sessionId }) => sessionId);
  expect([await turn(undefined), await turn("s1"), ids("session/close")]).toEqual(["s1", "s1", []]);
  expect([await turn("s1", true), await turn("far", true), await turn("far")]).toEqual([
    "s1",
    "far",
    "far",
  ]);
  expect([ids("session/close"), ids("session/resume")]).toEqual([
    ["s1", "s1"],
    ["s1", "far"],
  ]);
});

test("an agent that dies fails the turn, withdraws its question, and is started again", async () => {
  const asked = Promise.withResolvers();
  const { port } = await officialAgent(async (turn) => {
    if (turn.text === "again") return sayId(turn);
    turn.request("session/request_permission", permission).catch(() => {});
    await asked.promise.then(turn.die);
  });
  const ask = (_question, { signal }) => never(asked.resolve(signal));
  const { ending, state } = await runTurn(port, "go", { ask, conversation });
  expect(ending).toMatchObject({ outcome: "failed", error: { code: "unavailable" } });
  expect((await asked.promise).aborted).toBe(true);

  const warn = vi.fn();
  const next = await runTurn(port, "again", { conversation: { ...conversation, state }, warn });
  expect(next.text).toBe("s2");
  expect(warn.mock.calls[0][0].message).toContain("history is lost");
});

test.each([
  ["session/prompt", () => Promise.reject(new Error("It broke.")), "backend_failed", "It broke."],
  ["initialize", () => ({ protocolVersion: 7 }), "backend_failed", "version 7"],
  [
    "session/new",
    () => Promise.reject(RequestError.authRequired()),
    "unauthenticated",
    '"coder" needs a login',
  ],
])("a failing %s is explained", async (method, handler, code, words) => {
  const { port } = await officialAgent(sayId, { handlers: { [method]: handler } });
  const { error } = (await runTurn(port, "go")).ending;
  expect(error).toMatchObject({ code, message: expect.stringContaining(words) });
});

test("a service that we did not advertise is not found", async () => {
  const { port } = await officialAgent(({ request, say }) =>
    request("fs/read_text_file", { path: "/a" }).catch(({ code }) => say(String(code))),
  );
  expect((await runTurn(port, "go")).text).toBe("-32601");
});

test.each([
  [{ image: true, embeddedContext: true }, ["image", "resource"], 0],
  [{}, ["text", "text"], 2],
])("an agent that takes %j gets files as %j", async (promptCapabilities, types, warnings) => {
  const { port, got } = await officialAgent(sayId, { capabilities: { promptCapabilities } });
  const warn = vi.fn();
  const image = { type: "file", mediaType: "image/png", bytes: scriptedImage };
  await runTurn(port, [image, { type: "file", name: "a.txt", bytes: btoa("hi") }], { warn });
  expect(got("session/prompt")[0].prompt.map(({ type }) => type)).toEqual(types);
  expect(warn).toHaveBeenCalledTimes(warnings);
});

test.each([
  ["can reopen its sessions is stopped", { loadSession: true }, 0],
  ["cannot is kept", {}, 1],
])("an idle agent that %s", async (_, capabilities, expected) => {
  const handlers = { "session/load": () => ({}) };
  const config = { idleTimeout: "20ms" };
  const [tested, clock] = await Promise.all([
    officialAgent(sayId, { capabilities, handlers, config }),
    officialAgent(sayId, { config }),
  ]);
  await runTurn(tested.port, "go", { conversation });
  // One without a session is always stopped, and so shows that the time has passed.
  await runTurn(clock.port, "go");
  await expect.poll(clock.running).toBe(0);
  await expect.poll(tested.running).toBe(expected);
  expect((await runTurn(tested.port, "go", { conversation })).text).toBe("s1");
});

test("a chat caller is told that a permission takes an operator, and nothing is approved meanwhile", async () => {
  const { port } = await officialAgent(async ({ request, say }) => {
    await say((await request("session/request_permission", permission)).outcome.optionId);
  });
  const tasks = new TaskEngine();
  onTestFinished(() => tasks.close());
  const model = agentAsModel({ kind: "agent", name: "coder", port }, tasks);
  const turns = [{ role: "user", parts: [{ type: "text", text: "go" }] }];
  const reply = model.generate({ turns }, createContext());
  expect((await reply.next()).value.text).toContain("waiting for an operator");

  const operator = { id: "root", admin: true };
  const [{ id, question }] = (await tasks.list({ state: "input-required" }, operator)).tasks;
  const answer = { kind: "option", optionId: "skip" };
  await tasks.answer(id, operator, { questionId: question.id, answer, attended: true });
  expect((await reply.next()).value.text).toBe("skip");
});
