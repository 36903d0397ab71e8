import {
  createContext,
  createMessage,
  defineAgent,
  ProtoError,
  readAnswer,
  renderEvent,
} from "@proto/core";
import { runTurn } from "@proto/testing";
import { expect, test, vi } from "vitest";
import { foreign } from "./foreign.js";
import { all, connect, deferred, serve } from "./support.js";

const string = { type: "string" };
const shape = (properties, required = []) => ({ type: "object", properties, required });
const open = async (specs, agent, config = {}, intercept = undefined) => {
  const server = await foreign({ input: string, ...specs }, agent, intercept);
  return { ...server, port: connect({ url: server.url, ...config }).port };
};
const pydantic = {
  ...shape({
    messages: { anyOf: [{ type: "array", items: { $ref: "#/$defs/M" } }, { type: "null" }] },
  }),
  $defs: { M: shape({ type: string, content: string }, ["type"]) },
};
const trip = shape({ from: string, to: string }, ["from", "to"]);

test.for([
  [string, "hi", "hi"],
  [shape({ topic: string, n: { type: "integer" } }), "hi", { topic: "hi" }],
  [shape({ tone: string, query: string }), "hi", { query: "hi" }],
  [shape({ messages: { type: "array" } }), "hi", { messages: [{ role: "user", content: "hi" }] }],
  [pydantic, "hi", { messages: [{ type: "human", content: "hi" }] }],
  [trip, '{"from":"A","to":"B"}', { from: "A", to: "B" }],
  [trip, [{ type: "data", data: { from: "A", to: "B" } }], { from: "A", to: "B" }],
  [shape({ a: string, b: string }), "hi", { b: "hi" }, { inputField: "b" }],
])(
  "a message takes the shape of the agent's input: %#",
  async ([input, given, expected, config]) => {
    const { port, sent } = await open({ input }, () => "done", config);
    expect((await runTurn(port, given)).text).toBe("done");
    expect(sent(/^create/).map((body) => body.input)).toEqual([expected]);
    expect(sent(/stream|thread/)).toEqual([]);
  },
);

test("text that has no place is refused with the schema, and a file is degraded with a warning", async () => {
  const { port, sent } = await open({ input: trip }, () => "done");
  expect((await runTurn(port, "hi")).ending.error.message).toContain('"required":["from","to"]');
  expect(sent(/^create/)).toEqual([]);
  const warn = vi.fn();
  await runTurn((await open({}, () => "done")).port, [{ type: "file", bytes: "AA==" }], { warn });
  expect(warn.mock.calls).toMatchObject([[{ feature: "file" }]]);
});

const history = ["human", "ai", "human", "ai"].map((type, index) => ({
  type,
  content: `${index}`,
}));

test.for([
  [{ poem: "hi" }, "hi"],
  [{ messages: history }, "3"],
  [{ answer: "hi", score: 1 }, "hi", { answer: "hi", score: 1 }],
  [{ a: "x", b: "y" }, "y", { a: "x", b: "y" }, { outputField: "b" }],
  [[1, 2], "", [1, 2]],
])("an output is read as text and data: %j", async ([values, text, data, config]) => {
  const turn = await runTurn((await open({}, () => values, config)).port, "go");
  expect([turn.text, turn.parts.find(({ type }) => type === "data")?.data]).toEqual([text, data]);
});

test("values are the whole so far, may be taken back, and need no end to their stream", async () => {
  const seen = deferred();
  const { port } = await open(
    { capabilities: { streaming: { values: true } } },
    async (_, { emit }) => {
      await emit({ text: "one" });
      await emit({ text: "one two" });
      await seen.promise;
      return { text: "three" };
    },
  );
  const turn = await runTurn(
    port,
    "go",
    {},
    (event) => renderEvent(event) === " two" && seen.resolve(),
  );
  expect([turn.events.map(renderEvent).filter(Boolean), turn.text]).toEqual([
    ["one", " two", "three"],
    "three",
  ]);
});

test.for([
  ["another reply", { text: "Bye" }, "Bye"],
  ["no reply", { count: 2 }, ""],
])("a result with %s in place of what was streamed is a restart", async ([, values, text]) => {
  const seen = deferred();
  const { port } = await open(
    { capabilities: { streaming: { values: true } } },
    async (_, { emit }) => {
      await emit({ text: "Hel" });
      await seen.promise;
      return values;
    },
  );
  const turn = await runTurn(port, "go", {}, (event) => renderEvent(event) && seen.resolve());
  expect([turn.events.filter(({ type }) => type === "restart").length, turn.text]).toEqual([
    1,
    text,
  ]);
});

test("a restart crosses our own server, though the new reply extends the old", async () => {
  const { url, script } = await serve();
  const release = (event) => renderEvent(event) && script.release();
  const { events } = await runTurn(connect({ url }).port, "restart", {}, release);
  expect(events.slice(1, -1).map((event) => renderEvent(event) || event.type)).toEqual([
    "Hel",
    "restart",
    "Hello",
  ]);
});

const asking = (resume_payload, times = 1, intercept = undefined) =>
  open(
    { interrupts: [{ interrupt_type: "check", interrupt_payload: {}, resume_payload }] },
    async (_, { interrupt }) => {
      for (let n = 0; n < times; n++)
        await interrupt({ interrupt_type: "check", question: "Send?", n });
      return "done";
    },
    {},
    intercept,
  );
const approval = shape({ approved: { type: "boolean" }, reason: string }, ["approved"]);

test.for([
  [string, "text", "yes", "yes"],
  [{ enum: [0.5, 1.5] }, "choice", "1.5", 1.5],
  [shape({ to: string }), "form", '{"to":"B"}', { interrupt_type: "check", to: "B" }],
  [approval, "permission", "allow", { interrupt_type: "check", approved: true }],
  [approval, "permission", undefined, { interrupt_type: "check", approved: false }],
])(
  "an interrupt is a question of the kind that its schema takes: %#",
  async ([schema, kind, reply, payload]) => {
    const { port, sent } = await asking(schema);
    const ask = vi.fn(async (question) =>
      reply ? readAnswer(question, createMessage(reply)) : { kind: "declined" },
    );
    expect((await runTurn(port, "go", { ask })).text).toBe("done");
    expect(ask.mock.calls).toMatchObject([[{ kind, text: 'Send?\n{"n":0}' }]]);
    expect(sent(/^resume/)).toEqual([payload]);
  },
);

test.for([
  ["before it arrived is sent again", false, [true, true, false]],
  ["after it arrived does not settle the next interrupt", true, [true, false]],
])("an answer that meets a 502 %s", async ([, hasArrived, approvals]) => {
  let failures = 1;
  const { port, sent } = await asking(approval, 2, (id, response, act) => {
    if (!id.startsWith("resume") || failures-- <= 0) return false;
    if (hasArrived) act();
    return response.writeHead(502).end();
  });
  const ask = vi
    .fn()
    .mockResolvedValueOnce({ kind: "option", optionId: "allow" })
    .mockResolvedValue({ kind: "declined" });
  expect((await runTurn(port, "go", { ask })).text).toBe("done");
  expect(sent(/^resume/).map(({ approved }) => approved)).toEqual(approvals);
  expect(ask).toHaveBeenCalledTimes(2);
});

test("a caller that cannot be asked fails the turn, and is not asked again", async () => {
  const { port, sent } = await asking(string);
  const ask = vi.fn().mockRejectedValue(new ProtoError("timeout", "Nobody answered."));
  expect((await runTurn(port, "go", { ask })).ending.error.message).toBe("Nobody answered.");
  expect([ask.mock.calls.length, sent(/^cancel/).length]).toEqual([1, 1]);
});

test("a question that cannot be declined cancels the run", async () => {
  const { port, sent } = await asking(string);
  expect((await runTurn(port, "go")).ending.outcome).toBe("cancelled");
  expect([sent(/^resume/).length, sent(/^cancel/).length]).toEqual([0, 1]);
});

test("an answer that was already given does not settle the next interrupt after a restart", async () => {
  const { port, sent } = await asking(approval, 2);
  const allow = { kind: "option", optionId: "allow" };
  const stop = new AbortController();
  const ask = vi
    .fn()
    .mockResolvedValueOnce(allow)
    .mockImplementation(async () => {
      stop.abort(new ProtoError("shutdown", "Stopping."));
      throw stop.signal.reason;
    });
  const { events } = await runTurn(port, "go", { ask, signal: stop.signal });
  const { handle } = events.find((event) => event.handle?.asked);
  await all(port.resume(handle, allow, createContext()));
  expect([sent(/^resume/).map(({ approved }) => approved), sent(/^cancel/)]).toEqual([
    [true, false],
    [],
  ]);
});

test.for([true, false])(
  "a conversation whose history is gone goes on with a warning; threads: %s",
  async (threads) => {
    const server = await open({ capabilities: { threads } }, () => "done");
    const warn = vi.fn();
    const { state } = await runTurn(server.port, "a", { warn, conversation: { id: "c" } });
    server.threads.clear();
    expect((await runTurn(server.port, "b", { warn, conversation: { id: "c", state } })).text).toBe(
      "done",
    );
    expect(warn.mock.calls).toMatchObject([[{ feature: "conversation" }]]);
    expect(server.sent(/^create_thread$/)).toHaveLength(threads ? 2 : 0);
  },
);

test("a wait that is cut is made again, and the run is not", async () => {
  let cuts = 1;
  const cut = (id, response) => id.startsWith("wait") && cuts-- > 0 && response.destroy();
  const { port, sent } = await open({}, () => "done", {}, cut);
  expect((await runTurn(port, "go")).text).toBe("done");
  expect([sent(/^create/).length, sent(/^wait/).length]).toEqual([1, 2]);
});

test("waits that a proxy keeps cutting are no outage while the server answers", async () => {
  const finish = deferred();
  let cuts = 0;
  const cut = (id, response) => {
    if (!id.startsWith("wait")) return false;
    return cuts++ < 3 ? response.writeHead(504).end() : finish.resolve("done");
  };
  const { port } = await open({}, () => finish.promise, { reconnectTimeout: "1ms" }, cut);
  expect((await runTurn(port, "go")).text).toBe("done");
});

test("a server that stays away for longer than reconnectTimeout fails the turn", async () => {
  const down = (id, response) => /^(wait|get_state)/.test(id) && response.writeHead(502).end();
  const { port } = await open({}, () => "done", { reconnectTimeout: "50ms" }, down);
  expect((await runTurn(port, "go")).ending.error).toEqual({
    code: "unavailable",
    message: expect.stringContaining("went away"),
  });
});

test("a thread that could not be made is no work, so a route may try another agent", async () => {
  const down = (id, response) => id === "create_thread" && response.writeHead(502).end();
  const { port } = await open({ capabilities: { threads: true } }, () => "done", {}, down);
  const turn = all(port.run(createMessage("go"), createContext({ conversation: { id: "c" } })));
  await expect(turn).rejects.toMatchObject({ code: "unavailable", dispatched: false });
});

test("a cancel while the run is being made still reaches it", async () => {
  const stop = new AbortController();
  const cancel = (id) => id.startsWith("create") && stop.abort();
  const { port, sent } = await open({}, () => new Promise(() => {}), {}, cancel);
  expect((await runTurn(port, "go", { signal: stop.signal })).ending.outcome).toBe("cancelled");
  expect(sent(/^cancel/)).toHaveLength(1);
});

test.for([
  [422, '"Too long."', "invalid_request", "Too long."],
  [401, "", "backend_failed", "refused the credentials"],
  [200, "<html>", "backend_failed", "does not follow Agent Connect"],
  [200, "{}", "backend_failed", "run_id"],
])("a reply of %j is a clear failure", async ([status, body, code, reason]) => {
  const refuse = (id, response) => id.startsWith("create") && response.writeHead(status).end(body);
  const { ending } = await runTurn((await open({}, () => "", {}, refuse)).port, "go");
  expect(ending.error).toEqual({ code, message: expect.stringContaining(reason) });
});

test("through our server, an agent keeps its own schemas, input, config, output and error", async () => {
  const output = shape({ km: { type: "integer" } });
  const { port, sent } = await open({ input: trip, output }, ({ to }) => {
    if (to === "Moon") throw new Error("Too far.");
    return { km: 3 };
  });
  const { get, post } = await serve({ agents: { trip: port } });
  expect((await get("/agents/trip/descriptor")).specs).toMatchObject({ input: trip, output });
  const creation = {
    input: { from: "A", to: "B" },
    config: { configurable: { fast: true } },
    novel: 1,
  };
  expect((await post("/runs/wait", creation)).output).toEqual({
    type: "result",
    values: { km: 3 },
  });
  expect(sent(/^create/)).toMatchObject([creation]);
  const failed = await post("/runs/wait", { input: { from: "A", to: "Moon" } });
  expect(failed.output).toMatchObject({ errcode: 7, description: "Too far." });
});

test("thoughts, tools and warnings cross from our own server, which has several agents", async () => {
  const events = [
    { type: "thought", text: "Hm." },
    { type: "tool", activity: { id: "1", title: "read", status: "completed" } },
  ];
  const busy = defineAgent({ name: "busy" }, async function* (_message, { warn }) {
    warn({ feature: "x", message: "Lost." });
    yield* events;
  });
  const { url } = await serve({ agents: { busy, other: busy } });
  expect((await runTurn(connect({ url }).port, "go")).ending.error.message).toContain(
    "busy, other",
  );
  const warn = vi.fn();
  const turn = await runTurn(connect({ url, agent: "busy" }).port, "go", { warn });
  expect(turn.events.slice(1, -1)).toEqual(events);
  expect(warn.mock.calls).toEqual([[{ feature: "x", message: "Lost." }]]);
});
