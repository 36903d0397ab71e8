import { randomUUID } from "node:crypto";
import { setImmediate as settle } from "node:timers/promises";
import { defaultLimits, defineAgent, ProtoError } from "@proto/core";
import { createMemoryStore, TaskEngine } from "@proto/tasks";
import { Script } from "@proto/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  all,
  answered,
  callerOf,
  expectValid,
  named,
  say,
  serve,
  spec,
  webhook,
} from "./support.js";

const threadOn = async (server) => `/threads/${(await server.post("/threads")).thread_id}`;
const engine = (options) => {
  const tasks = new TaskEngine(options);
  onTestFinished(() => tasks.close());
  return tasks;
};

test("all 30 operations answer as the OpenAPI file says", async () => {
  const server = await serve();
  const { get, post, ok, call, stream } = server;
  const [agent] = await post("/agents/search");
  expect(await get(`/agents/${agent.agent_id}`)).toEqual(agent);
  const { specs } = await get(`/agents/${agent.agent_id}/descriptor`);
  const thread = await threadOn(server);
  expect((await post(`${thread}/copy`)).thread_id).not.toBe(thread.slice(9));

  for (const runs of ["/runs", `${thread}/runs`]) {
    const creation = say("ask choice", { agent_id: agent.agent_id, metadata: { n: 1 } });
    expectValid(specs.input, creation.input);
    const run = `${runs}/${(await post(runs, creation)).run_id}`;
    const { interrupt } = (await get(`${run}/wait`)).output;
    expectValid(specs.interrupts[1].interrupt_payload, interrupt);
    expect(await get(run)).toMatchObject({ status: "interrupted", creation });
    expect((await post(run, { answer: "Large" })).status).toBe("pending");
    const { values } = (await all(stream(`${run}/stream`))).at(-1);
    expectValid(specs.output, values);
    expect(values).toEqual({ text: "answer: l" });
    expect((await post(`${runs}/wait`, say("echo hi"))).output.messages).toEqual([
      { role: "assistant", content: "hi" },
    ]);
    const { run_id } = (await all(stream(`${runs}/stream`, say("ask text")))).at(-1);
    await post(`${runs}/${run_id}/cancel?wait=true`);
    expect((await get(`${runs}/${run_id}/wait`)).output).toMatchObject({ errcode: 499 });
    await ok("DELETE", `${runs}/${run_id}`);
    expect((await call("GET", `${runs}/${run_id}`)).status).toBe(404);
  }
  expect(await post("/runs/search")).toHaveLength(2);
  expect(await post("/runs/search", { metadata: { n: 1 }, status: "success" })).toHaveLength(1);
  expect(await get(`${thread}/runs?offset=1`)).toHaveLength(1);
  const said = (await get(thread)).messages.map(({ content }) => content);
  expect(said).toEqual(["ask choice", "answer: l", "echo hi", "hi"]);
  const [latest, first] = await get(`${thread}/history`);
  expect(await get(`${thread}/history?before=${latest.checkpoint.checkpoint_id}`)).toEqual([first]);
  await ok("PATCH", thread, { metadata: { a: 1 } });
  expect(await post("/threads/search", { metadata: { a: 1 }, status: "idle" })).toHaveLength(1);
  await ok("DELETE", thread);

  const ids = Object.values(spec.paths).flatMap((path) =>
    Object.values(path).flatMap((one) => one.operationId ?? []),
  );
  expect(ids).toHaveLength(30);
  expect([...answered].sort()).toEqual(ids.sort());
});

test("a toolset is an agent, a backend that is down is still listed, and ids come from names", async () => {
  const down = { ...new Script().agent, describe: () => Promise.reject(new Error("down")) };
  const { post, call } = await serve({ agents: { down }, tools: { kit: new Script().toolset } });
  const agents = await post("/agents/search");
  expect(agents.map(({ metadata }) => metadata.ref.name)).toEqual(["down", "kit"]);
  const other = await serve({ agents: { kit: down } });
  const [{ agent_id }] = await other.post("/agents/search", { name: "kit" });
  const input = { tool: "echo", arguments: { text: "hi" } };
  expect((await post("/runs/wait", { agent_id, input })).output.values.text).toBe("hi");
  expect(await call("POST", "/runs", { input })).toEqual({
    status: 422,
    body: expect.stringContaining("agent_id"),
  });
});

test("a caller sees only its own, even an operator, and nobody is served without a key", async () => {
  const server = await serve();
  const thread = await threadOn(server);
  const { run_id } = (await server.post("/runs/wait", say("ask text"))).run;
  await server.post(`${thread}/runs/wait`, say("count"));
  for (const key of ["bob", "root"]) {
    const other = callerOf(server.url, key);
    const run = `/runs/${run_id}`;
    for (const request of [
      `GET ${run}`,
      `POST ${run}`,
      `POST ${run}/cancel`,
      `GET ${run}/stream`,
      `DELETE ${thread}`,
      `POST ${thread}/runs`,
    ])
      expect((await other.call(...request.split(" "))).status, request).toBe(404);
    expect([await other.post("/runs/search"), await other.post("/threads/search")]).toEqual([
      [],
      [],
    ]);
    const same = await other.post(`${thread}/runs/wait`, say("count", { if_not_exists: "create" }));
    expect(same.output.values.text).toBe("turn 1");
  }
  expect((await callerOf(server.url, "").call("POST", "/runs", "{not json")).status).toBe(401);
});

test("bad input, and what has no counterpart, is refused before any work", async () => {
  const server = await serve({ limits: { ...defaultLimits, messageBytes: 1000 } });
  const thread = await threadOn(server);
  const { run_id } = (await server.post(`${thread}/runs/wait`, say("ask choice"))).run;
  const run = `${thread}/runs/${run_id}`;
  const interrupting = (more) => say("x", { multitask_strategy: "interrupt", ...more });
  for (const [request, body, status, reason] of [
    ["POST /runs", "{", 422, "not valid JSON"],
    ["POST /runs", "[]", 422, "expected object"],
    ["POST /runs", '{"__proto__":1}', 422, "__proto__"],
    ["POST /runs", say("x".repeat(1000)), 413, "messageBytes"],
    ["POST /runs", say("x", { stream_mode: "all" }), 422, "stream_mode"],
    ["POST /runs", say("x", { after_seconds: 5 }), 422, "after_seconds"],
    ["POST /runs", say("x", { agent_id: randomUUID() }), 404, "Nothing is served"],
    ["POST /runs", say("x", { webhook: "file:///x" }), 422, "http or https"],
    [`POST ${thread}/runs`, interrupting({ agent_id: "nobody" }), 404, "nobody"],
    [`POST ${thread}/runs`, say("x", { multitask_strategy: "rollback" }), 422, "rolled back"],
    [`POST ${thread}/runs`, say("x", { multitask_strategy: "enqueue" }), 409, run_id],
    [`POST /threads/${randomUUID()}/runs`, say("x"), 404, "no thread"],
    ["POST /threads/x/runs", say("x", { if_not_exists: "create" }), 422, "UUID"],
    ["POST /threads", { thread_id: thread.slice(9) }, 409, "exists"],
    ["POST /threads/search", { values: { a: 1 } }, 422, "values"],
    [`PATCH ${thread}`, { values: {} }, 422, "cannot be changed"],
    [`POST ${thread}/copy`, {}, 422, "cannot be copied"],
    [`GET ${thread}/runs?limit=many`, undefined, 422, "limit"],
    [`POST ${run}/cancel?action=rollback`, {}, 422, "rolled back"],
    [`POST ${run}`, { answer: "Huge" }, 422, "Which size?"],
    [`POST ${run}`, { answer: "l", question_id: "old" }, 409, "no longer open"],
    [`GET /runs/${run_id}`, undefined, 404, "no run"],
    ["GET /runs/%00", undefined, 404, "no run"],
    ["PUT /runs", {}, 405, "POST"],
  ]) {
    const reply = await server.call(...request.split(" "), body);
    expect(reply, request).toEqual({ status, body: expect.stringContaining(reason) });
  }
  expect((await server.get(run)).status).toBe("interrupted");
  expect(server.script.received).toHaveLength(1);
});

test("a permission takes an operator, unless the agent says otherwise", async () => {
  const tasks = engine();
  const { post, call, stream } = await serve({ tasks });
  const { run, output } = await post("/runs/wait", say("ask permission"));
  expect([run.status, output.interrupt.interrupt_type]).toEqual(["pending", "operator"]);
  expect((await call("POST", `/runs/${run.run_id}`, { answer: "go" })).status).toBe(403);
  const events = stream(`/runs/${run.run_id}/stream`);
  expect((await events.next()).value.values.notice).toContain("waiting for an operator");
  const reply = {
    questionId: output.interrupt.question_id,
    answer: { kind: "option", optionId: "go" },
    attended: true,
  };
  await tasks.answer(run.run_id, { id: "root", admin: true }, reply);
  expect((await all(events)).at(-1)).toMatchObject({
    status: "success",
    values: { text: "answer: go" },
  });
});

test("a timeout and a refusal keep their meaning", async () => {
  const odd = defineAgent({ name: "odd" }, async function* ({ text }) {
    if (text === "slow") throw new ProtoError("timeout", "Too slow.");
    yield { type: "end", outcome: "rejected" };
  });
  const { post, get } = await serve({ agents: { odd } });
  const { run, output } = await post("/runs/wait", { input: "slow" });
  expect([(await get(`/runs/${run.run_id}`)).status, output.errcode]).toEqual(["timeout", 504]);
  expect((await post("/runs/wait", say("no"))).output["proto/outcome"]).toBe("rejected");
});

describe("a thread", () => {
  test("rejects, enqueues or interrupts while a run is under way", async () => {
    const server = await serve();
    const runs = `${await threadOn(server)}/runs`;
    const replies = await Promise.all([1, 2].map(() => server.call("POST", runs, say("hang"))));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
    const queued = await server.post(runs, say("echo never", { multitask_strategy: "enqueue" }));
    expect(queued.status).toBe("pending");
    const { output } = await server.post(
      `${runs}/wait`,
      say("count", { multitask_strategy: "interrupt" }),
    );
    expect(output.values.text).toBe("turn 1");
    expect(server.script.received.map(({ text }) => text)).toEqual(["hang", "count"]);
  });

  test("that is deleted and made again has no history", async () => {
    const server = await serve();
    const thread = await threadOn(server);
    const count = async () =>
      (await server.post(`${thread}/runs/wait`, say("count", { if_not_exists: "create" }))).output
        .values.text;
    expect([await count(), await count()]).toEqual(["turn 1", "turn 2"]);
    await server.ok("DELETE", thread);
    expect(await count()).toBe("turn 1");
    expect(await server.get(`${thread}/runs`)).toHaveLength(1);
  });

  test("is the same on every node of a store", async () => {
    const store = createMemoryStore();
    const a = await serve({ tasks: engine({ store }) });
    const b = await serve({ tasks: engine({ store }) });
    const runs = `${await threadOn(b)}/runs`;
    const { run } = await a.post(`${runs}/wait`, say("ask form"));
    await b.post(`${runs}/${run.run_id}`, { city: "Oslo" });
    expect((await b.get(`${runs}/${run.run_id}/wait`)).output.values.text).toBe(
      'answer: {"city":"Oslo"}',
    );
  });
});

describe("a caller that leaves", () => {
  test.for(["wait", "stream"])("a %s that it began cancels the run", async (way) => {
    const { send, script } = await serve();
    const leave = new AbortController();
    send("POST", `/runs/${way}`, say("hang"), leave).catch(() => {});
    await expect.poll(() => script.received.length).toBe(1);
    leave.abort();
    expect((await script.aborted).code).toBe("cancelled");
  });

  test("does not with on_disconnect: continue, or if it only joined", async () => {
    const { stream, post, get, script } = await serve();
    const ids = [(await post("/runs", say("stream"))).run_id];
    for await (const _ of stream(`/runs/${ids[0]}/stream`)) break;
    for await (const { run_id } of stream(
      "/runs/stream",
      say("stream", { on_disconnect: "continue" }),
    )) {
      ids.push(run_id);
      break;
    }
    await post("/runs/search");
    script.release();
    for (const id of ids)
      expect((await get(`/runs/${id}/wait`)).output.values.text).toBe("one two");
  });

  test("is not what a server that closes sees", async () => {
    const tasks = engine();
    const { stream, close } = await serve({ tasks });
    const events = stream("/runs/stream", say("hang"));
    const { run_id } = (await events.next()).value;
    await close();
    await expect(all(events)).rejects.toThrow();
    expect((await tasks.get(run_id, { id: "alice" })).state).toBe("working");
  });
});

describe("a stream", () => {
  test("of many pieces costs a multiple of its length, and not the square", async () => {
    const long = defineAgent({ name: "long" }, async function* () {
      // Artifacts of different ids are never merged in the log.
      for (let id = 0; id < 1000; id++) {
        yield {
          type: "artifact",
          artifact: { id: `${id}`, parts: [{ type: "text", text: "x".repeat(99) }] },
        };
        await settle();
      }
    });
    const events = await all((await serve({ agents: { long } })).stream("/runs/stream", say("")));
    expect(events.at(-1).values.text).toHaveLength(99_999);
    expect(JSON.stringify(events).length).toBeLessThan(40 * JSON.stringify(events.at(-1)).length);
  });

  test("sends a small piece after a large one without waiting for more", async () => {
    const { agent } = new Script();
    const slow = defineAgent({ name: "slow" }, async function* (_message, context) {
      yield "x".repeat(1000);
      yield { type: "status" };
      yield* agent.run({ parts: [{ type: "text", text: "hang" }] }, context);
    });
    const { stream } = await serve({ agents: { slow } });
    let text = "";
    for await (const { values } of stream("/runs/stream", say(""))) {
      text = values.text;
      if (text.length > 1000) break;
    }
    expect(text).toMatch(/xwaiting$/);
  });

  test("of custom updates has each piece once", async () => {
    const { stream, get } = await serve();
    const { specs } = await get("/agents/scripted/descriptor");
    const events = await all(stream("/runs/stream", say("echo hi", { stream_mode: "custom" })));
    for (const { update } of events) expectValid(specs.custom_streaming_update, update);
    expect(events).toMatchObject([
      { status: "pending", update: { type: "text", text: "hi" } },
      { status: "success", update: { type: "end" } },
    ]);
  });
});

describe("a webhook", () => {
  const push = { allow: ["127.0.0.1"], public: false };

  test("hears each change of status in order, and is tried again", async () => {
    const { post } = await serve({ push });
    const hook = await webhook(503);
    const { run } = await post("/runs/wait", say("ask text", { webhook: hook.url }));
    await post(`/runs/${run.run_id}`, { answer: "Ada" });
    await expect.poll(hook.statuses).toEqual(["interrupted", "interrupted", "pending", "success"]);
    for (const body of hook.heard) expectValid(named("RunStateless"), body);
  });

  test("on loopback is refused unless it is listed", async () => {
    const { call, script } = await serve();
    const hook = await webhook();
    const reply = await call("POST", "/runs", say("echo hi", { webhook: hook.url }));
    expect(reply).toEqual({ status: 422, body: expect.stringContaining("push.allow") });
    expect([script.received, hook.heard]).toEqual([[], []]);
  });

  test("is told by the next server what it missed", async () => {
    const tasks = engine();
    const hook = await webhook();
    const first = await serve({ push, tasks });
    await first.post("/runs", say("stream", { webhook: hook.url }));
    await first.close();
    first.script.release();
    await (await serve({ push, tasks })).server.start();
    await expect.poll(hook.statuses).toEqual(["success"]);
    await expect.poll(() => tasks.records("agntcy/pending").list()).toEqual([]);
  });
});
