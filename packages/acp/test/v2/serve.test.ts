import { defineAgent, renderAnswer } from "@proto/core";
import { budget } from "@proto/core/internal";
import { TaskEngine } from "@proto/tasks";
import { Script } from "@proto/testing";
import { expect, onTestFinished, test } from "vitest";
import { idle, info, officialClient, selected, serve, state, text } from "./support.js";

const never = () => new Promise(() => {});
const agentOf = (run) => defineAgent({ name: "a" }, run);
const names = (updates) => updates.map((update) => update.state ?? update.sessionUpdate);

async function start(options?, agent?) {
  const script = new Script();
  return { script, ...(await officialClient(serve(agent ?? script.agent), options)) };
}

/** A client that is no SDK, and so can send what an SDK would not. */
function rawClient(served = serve(new Script().agent)) {
  let lastId = 0;
  const call = (method, params?, id = ++lastId) => {
    const from = served.written.length;
    served.write({ id, method, params });
    return served.until(() => served.written.slice(from).find((f) => f.id === id && !f.method));
  };
  return {
    ...served,
    call,
    initialize: (v = 2) => call("initialize", { protocolVersion: v, info }),
  };
}

test("a prompt is answered at once, echoed, and followed by its states", async () => {
  const { script, initialized, prompt, said, updates, until, idles } = await start();
  expect(initialized).toMatchObject({
    protocolVersion: 2,
    info: { name: "a" },
    capabilities: { session: { prompt: { image: {} }, delete: {} } },
  });
  const { messageId } = await prompt("stream");
  await until(() => said() === "one ");
  script.release();
  await until(() => idles().length);
  const reply = { sessionUpdate: "agent_message_chunk", messageId: `${messageId}/1` };
  expect(updates()).toEqual([
    { sessionUpdate: "user_message", messageId, content: [text("stream")] },
    state("running"),
    { ...reply, content: text("one ") },
    { ...reply, content: text("two") },
    idle("end_turn"),
  ]);
});

test("a thought or a tool call begins a new message", async () => {
  const agent = agentOf(async function* () {
    yield* [{ type: "thought", text: "a" }, "b"];
    yield { type: "tool", activity: { id: "t", status: "completed" } };
    yield "d";
  });
  const { turn, updates } = await start({}, agent);
  await turn("go");
  const ids = updates().flatMap(({ messageId }) => messageId?.split("/")[1] ?? []);
  expect(ids).toEqual(["1", "2", "3"]);
});

test("a failure after the prompt was taken is an idle state, and one before is its reply", async () => {
  const { turn, prompt, updates } = await start();
  expect(await turn("fail")).toMatchObject(idle("error", { error: { code: -32603 } }));
  const before = updates().length;
  const unknown = { sessionId: "nowhere" };
  await expect(prompt("hi", unknown)).rejects.toMatchObject({ code: -32002, data: unknown });
  await expect(prompt("hi", { prompt: "hi" })).rejects.toMatchObject({ code: -32602 });
  expect(updates()).toHaveLength(before);
});

test.each([
  ["session/request_permission", "permission", selected("go"), "go"],
  ["session/request_permission", "permission", { outcome: { outcome: "_go", optionId: "go" } }, ""],
  ["elicitation/create", "text", { action: "accept", content: { answer: "Ada" } }, "Ada"],
])("%s blocks the turn until it is answered", async (method, kind, reply, answer) => {
  const offered = [{ id: "go", label: "Go", effect: "allow_once" }];
  const agent = agentOf(async function* (_, { ask }) {
    const more = kind === "permission" && { options: offered };
    yield renderAnswer(await ask({ kind, text: "May I?", ...more }));
  });
  let asked;
  const handler = ({ params }) => {
    asked = params;
    return reply;
  };
  const capabilities = { elicitation: { form: {} } };
  const { turn, said, updates } = await start(
    { capabilities, handlers: { [method]: handler } },
    agent,
  );
  await turn("go");
  expect(asked.title ?? asked.message).toBe("May I?");
  expect(said()).toBe(answer);
  expect(names(updates()).slice(1, 4)).toEqual(["running", "requires_action", "running"]);
});

test("a cancel ends a silent turn, its tool calls and the prompts held behind it", async () => {
  const agent = agentOf(async function* ({ text }, { signal }) {
    if (text === "tool") yield { type: "tool", activity: { id: "t", status: "running" } };
    if (text !== "hi") await new Promise((resolve) => signal.addEventListener("abort", resolve));
  });
  const { prompt, turn, cancel, until, idles, updates } = await start({}, agent);
  await prompt("silent");
  const held = expect(prompt("hi")).rejects.toMatchObject({ code: -32800 });
  await cancel();
  await held;
  expect(await until(() => idles()[0])).toEqual(idle("cancelled"));

  const busy = turn("tool");
  await until(() => updates().at(-1).toolCallId);
  await cancel();
  await busy;
  expect(updates().slice(-2)).toMatchObject([{ status: "cancelled" }, idle("cancelled")]);
  expect(await turn("hi")).toEqual(idle("end_turn"));
});

test("a cancel during a permission request withdraws it", async () => {
  let withdrawn;
  const handlers = {
    "session/request_permission": ({ signal }) => {
      withdrawn = new Promise((resolve) => signal.addEventListener("abort", resolve));
      void client.cancel();
      return never();
    },
  };
  const client = await start({ handlers });
  expect(await client.turn("ask permission")).toEqual(idle("cancelled"));
  await withdrawn;
  expect(await client.turn("hi")).toEqual(idle("end_turn"));
});

test("a prompt is held while a turn runs, and can be withdrawn until then", async () => {
  const { script, prompt, request, until, idles, updates, said } = await start();
  await prompt("stream");
  const withdrawal = new AbortController();
  const cancellationSignal = withdrawal.signal;
  const withdrawn = request("session/prompt", { prompt: [text("no")] }, { cancellationSignal });
  const held = prompt("yes");
  await until(said);
  withdrawal.abort();
  await expect(withdrawn).rejects.toMatchObject({ code: -32800 });
  script.release();
  await held;
  await until(() => idles()[1]);
  const turns = updates().flatMap((u) => u.stopReason ?? u.content?.[0]?.text ?? []);
  expect(turns).toEqual(["stream", "end_turn", "yes", "end_turn"]);
});

test("held prompts count against the caller's memory until they leave", async () => {
  const { heapBytes, requests } = budget();
  budget().resize(8_000_000);
  onTestFinished(() => budget().resize(heapBytes));
  const { prompt, cancel } = await start();
  await prompt("hang");
  const used = requests.used;
  const large = "x".repeat(400_000);
  const held = prompt(large).catch(({ code }) => code);
  await expect(prompt(large)).rejects.toMatchObject({ data: { retryAfterMs: 5000 } });
  await cancel();
  expect([await held, requests.used]).toEqual([-32800, used]);
});

test("a retry runs nothing again, on this connection or another", async () => {
  let runs = 0;
  const agent = agentOf(async function* () {
    yield `run ${++runs}`;
  });
  const tasks = new TaskEngine();
  const first = await officialClient(serve(agent, { tasks }));
  const key = { idempotencyKey: "k", sessionId: first.session.sessionId };
  const [reply, early] = await Promise.all([first.prompt("go", key), first.prompt("go", key)]);
  await first.until(() => first.idles().length);
  expect([early, await first.prompt("go", key)]).toEqual([reply, reply]);

  const second = await officialClient(serve(agent, { tasks }));
  await second.request("session/resume", { sessionId: key.sessionId, cwd: "/" });
  expect(await second.prompt("go", key)).toEqual(reply);
  await second.until(() => second.idles()[1]);
  // The same messages again, each cleared first, leave a client that has them as it was.
  expect(second.updates().slice(1)).toEqual(first.updates());
  expect(first.updates()[2]).toMatchObject({ sessionUpdate: "agent_message", content: [] });
  expect(runs).toBe(1);

  for (const idempotencyKey of ["", "k".repeat(256), 7])
    await expect(first.prompt("go", { idempotencyKey })).rejects.toMatchObject({ code: -32602 });
  await tasks.close();
});

test("a session is listed, closed, replayed in order with its ids, and deleted", async () => {
  const { turn, request, agent, session, updates, written } = await start();
  await turn("echo one");
  await turn("echo two");
  const ids = (list) => [...new Set(list.flatMap(({ messageId }) => messageId ?? []))];
  const live = updates();
  expect((await agent.request("session/list", {})).sessions).toMatchObject([session]);
  await request("session/close");

  await request("session/resume", { cwd: "/", replayFrom: { type: "start" } });
  const replayed = updates().slice(live.length);
  expect(ids(replayed)).toEqual(ids(live));
  // Each message is emptied first, or a client that still has it would show it twice.
  const exchange = ["user_message", "user_message_chunk", "agent_message", "agent_message_chunk"];
  expect(names(replayed)).toEqual([...exchange, ...exchange, "replay_complete", "idle"]);
  expect(written.at(-1)).toHaveProperty("result");

  await request("session/resume", { cwd: "/" });
  expect(updates().slice(live.length + replayed.length)).toEqual([state("idle")]);
  const fromCursor = request("session/resume", { cwd: "/", replayFrom: { type: "_cursor" } });
  await expect(fromCursor).rejects.toMatchObject({ code: -32602 });

  await request("session/delete");
  expect((await agent.request("session/list", {})).sessions).toEqual([]);
  await expect(request("session/resume", { cwd: "/" })).rejects.toMatchObject({ code: -32002 });
});

test("closing a busy session reports the cancel before the reply", async () => {
  const { prompt, request, written } = await start();
  await prompt("stream");
  await request("session/close");
  expect(written.slice(-2)).toMatchObject([
    { params: { update: idle("cancelled") } },
    { result: {} },
  ]);
});

test("a v1 client is served in v1", async () => {
  const served = serve(new Script().agent, { version: 1 });
  const { initialized, prompt } = await officialClient(served);
  expect(initialized.protocolVersion).toBe(1);
  expect(await prompt("hi")).toEqual({ stopReason: "end_turn" });
});

test("the version is the highest that fits, and nothing is served before it is agreed", async () => {
  const { call, initialize } = rawClient();
  expect((await call("session/new", { cwd: "/" })).error.code).toBe(-32600);
  expect((await initialize("2")).error.code).toBe(-32602);
  const data = { requested: 0, supported: [1, 2] };
  expect((await initialize(0)).error).toMatchObject({ code: -32022, data });
  expect((await initialize(65535)).result.protocolVersion).toBe(2);
  expect((await initialize(1)).error).toMatchObject({ code: -32022, data: { supported: [2] } });
});

test("every request gets one answer, and no notification any", async () => {
  const { call, initialize, write, input, written, until, updates, service } = rawClient();
  await initialize();
  const { sessionId } = (await call("session/new", { cwd: "/" })).result;
  for (const method of ["_custom", "nonsense", "session/cancel", "$/cancel_request"])
    for (const params of [undefined, { sessionId: "nowhere" }]) write({ method, params });
  const v1Only = ["session/load", "session/set_mode", "authenticate", "logout"];
  for (const method of ["_custom", "nonsense", ...v1Only])
    expect((await call(method, { sessionId })).error.code).toBe(-32601);
  const setting = { sessionId, configId: "mode", type: "id", value: "x" };
  expect((await call("session/set_config_option", setting)).error.code).toBe(-32602);
  expect((await call("session/prompt")).error.code).toBe(-32602);
  expect((await call("session/close", { sessionId: "nowhere" })).result).toEqual({});
  expect(written).toHaveLength(11);

  input.write('nonsense\n[]\n{"id":77,"method":"session/list"}\n');
  await until(() => written[13]);
  const errors = written.slice(11).map(({ id, error }) => `${id} ${error.code}`);
  expect(errors).toEqual(["null -32700", "null -32600", "77 -32600"]);

  // A prompt's id is free as soon as it is answered, though its turn goes on.
  const prompt = { sessionId, prompt: [text("stream")] };
  await call("session/prompt", prompt, 50);
  expect((await call("session/prompt", { ...prompt, sessionId: "x" }, 50)).error.code).toBe(-32002);

  input.end();
  await service.done;
  expect(updates().at(-1)).toEqual(idle("cancelled"));
});
