import {
  collectOutput,
  createContext,
  outputParts,
  ProtoError,
  renderEvent,
  textOf,
} from "@proto/core";
import { runTurn } from "@proto/testing";
import { describe, expect, test } from "vitest";
import { sdkAgent } from "./sdk-agent.js";
import { collect, connect, everyPart, links, userMessage, webhook } from "./support.js";

// Our client, against the official SDK's server.

const isFirstChunk = (event) => renderEvent(event) === "one ";
const lastHandle = (events) =>
  JSON.parse(JSON.stringify(events.findLast(({ type }) => type === "handle").handle));
const textIn = (events) => textOf(outputParts(collectOutput(events)));
const answering = (...texts) => {
  const asked = [];
  const ask = async (question) => ({ kind: "text", text: texts[asked.push(question.text) - 1] });
  return { asked, ask };
};

describe.for([
  ...links.map((link) => ({ ...link, how: "streams", streaming: true })),
  { binding: "jsonrpc", version: "1.0", how: "must be polled", streaming: false },
  { binding: "rest", version: "0.3", how: "must be polled", streaming: false },
])("an agent that $how, on $binding $version", ({ streaming, binding, version }) => {
  async function setUp(options = {}) {
    const agent = await sdkAgent({ streaming, binding, version, ...options });
    const connection = connect({ url: agent.url });
    return { agent, connection, port: connection.port };
  }

  test("is described by its card", async () => {
    const { port } = await setUp();
    expect(await port.describe()).toMatchObject({
      name: "peer",
      version: "1.2.3",
      skills: [{ id: "help" }],
    });
  });

  test("gives its output as it is produced, and each piece once", async () => {
    const { agent, port } = await setUp();
    const turn = await runTurn(port, "stream", {}, (e) => isFirstChunk(e) && agent.release());
    expect(turn.events.map(renderEvent).filter(Boolean)).toEqual(["one ", "two"]);
    expect(turn.events.flatMap((e) => (e.message ? textOf(e.message.parts) : []))).toEqual([
      "On it.",
    ]);
    expect(turn.ending.outcome).toBe("completed");
    expect(new Set(agent.methods)).toEqual(
      new Set(streaming ? ["SendStreamingMessage"] : ["SendMessage", "GetTask"]),
    );
  });

  test("may reply with a lone message", async () => {
    const turn = await runTurn((await setUp()).port, "hello");
    expect(turn).toMatchObject({ text: "Hi.", ending: { outcome: "completed", direct: true } });
  });

  test("may reject, with its reason", async () => {
    const { ending } = await runTurn((await setUp()).port, "reject");
    expect(ending).toMatchObject({ outcome: "rejected", error: { message: "Not my job." } });
  });

  test("gets each answer in the same task and context, under a new message id", async () => {
    const { agent, port } = await setUp();
    const { asked, ask } = answering("again", "again", "large");
    const turn = await runTurn(port, "ask", { ask });
    expect(asked).toEqual(["Which size?", "Are you sure?", "Are you sure?"]);
    expect([turn.text, turn.ending.outcome]).toEqual(["got large", "completed"]);
    const distinct = (key) => new Set(agent.received.map((message) => message[key])).size;
    expect(["taskId", "contextId", "messageId"].map(distinct)).toEqual([1, 1, 4]);
  });

  test("has its task cancelled when a question is declined, and is sent no answer", async () => {
    const { agent, port } = await setUp();
    expect((await runTurn(port, "ask")).ending.outcome).toBe("cancelled");
    expect([await agent.cancelled]).toEqual(agent.received.map(({ taskId }) => taskId));
  });

  test("has its task cancelled when the question cannot be put", async () => {
    const { agent, port } = await setUp();
    const turn = await runTurn(port, "ask", { ask: () => Promise.reject(new Error("No tty.")) });
    expect(turn.ending).toMatchObject({ outcome: "failed", error: { message: "No tty." } });
    expect(agent.methods).toContain("CancelTask");
  });

  test.for(["CANCELED", "COMPLETED"])("ends as cancelled though it says %s", async (onCancel) => {
    const { agent, port } = await setUp({ onCancel });
    const controller = new AbortController();
    const { signal } = controller;
    const turn = await runTurn(port, "stream", { signal }, (event) => {
      if (isFirstChunk(event)) controller.abort();
    });
    expect(turn.ending.outcome).toBe("cancelled");
    expect(await agent.cancelled).toBe(agent.received[0].taskId);
  });

  test("is told of a cancel that comes while its question is open", async () => {
    const { agent, port } = await setUp();
    const controller = new AbortController();
    const ask = () => new Promise(() => controller.abort());
    const turn = await runTurn(port, "ask", { signal: controller.signal, ask });
    expect(turn.ending.outcome).toBe("cancelled");
    expect(await agent.cancelled).toBe(agent.received[0].taskId);
  });

  test("gets a second turn in the same context, as a new task", async () => {
    const { agent, port } = await setUp();
    const { state } = await runTurn(port, "first", { conversation: { id: "a" } });
    await runTurn(port, "second", { conversation: { id: "a", state } });
    await runTurn(port, "other", { conversation: { id: "b" } });
    const [first, second, other] = agent.received;
    expect(second.contextId).toBe(first.contextId);
    expect(second.taskId).not.toBe(first.taskId);
    expect(other.contextId).not.toBe(first.contextId);
  });

  test("gets every kind of part, and gives it back", async () => {
    const { agent, connection } = await setUp();
    // The SDK's own copy of the proto of 0.3 has no field for a file's name.
    const hasNames = version === "1.0" || binding === "jsonrpc";
    const parts = everyPart.map((part) => (hasNames ? part : { ...part, filename: undefined }));
    const message = userMessage("", { parts: [{ text: "echo" }, ...parts] });
    const { task } = await connection.request("SendMessage", { message });
    expect(agent.received[0].parts).toEqual(message.parts);
    expect(task.artifacts[0].parts).toEqual(message.parts);
  });

  test("has its tasks read, listed and cancelled, and its extended card fetched", async () => {
    const { request, port } = (await setUp()).connection;
    const { id } = (await request("SendMessage", { message: userMessage("ask") })).task;
    expect((await request("GetTask", { id, historyLength: 1 })).history).toHaveLength(1);
    const listing = request("ListTasks", { pageSize: 5 });
    if (version === "0.3") await expect(listing).rejects.toMatchObject({ code: "unsupported" });
    else expect((await listing).tasks).toMatchObject([{ id }]);
    expect((await request("CancelTask", { id })).status.state).toBe("TASK_STATE_CANCELED");
    await expect(request("GetTask", { id: "no" })).rejects.toMatchObject({ code: "not_found" });
    expect(await request("GetExtendedAgentCard")).toMatchObject({
      description: "A peer, in full.",
      supportedInterfaces: expect.arrayContaining([
        expect.objectContaining({ protocolVersion: version }),
      ]),
    });
    const peer = { protocol: "a2a", settings: { extendedCard: true } };
    expect((await port.describe(createContext({ peer }))).description).toBe("A peer, in full.");
  });

  test("has its webhooks set, read, listed and deleted", async () => {
    const { request } = (await setUp()).connection;
    const taskId = (await request("SendMessage", { message: userMessage("ask") })).task.id;
    const ids = { taskId, id: "hook" };
    const authentication = { scheme: "Bearer", credentials: "secret" };
    const config = { ...ids, url: (await webhook()).url, token: "t", authentication };
    const listed = async () =>
      (await request("ListTaskPushNotificationConfigs", { taskId })).configs;
    expect(await request("CreateTaskPushNotificationConfig", config)).toMatchObject(config);
    expect(await request("GetTaskPushNotificationConfig", ids)).toMatchObject(config);
    expect(await listed()).toMatchObject([config]);
    await request("DeleteTaskPushNotificationConfig", ids);
    expect((await listed()) ?? []).toEqual([]);
  });

  test("is left running by a shutdown, and taken up from the handle", async () => {
    const { agent, port } = await setUp();
    const controller = new AbortController();
    const left = await runTurn(port, "stream", { signal: controller.signal }, (event) => {
      if (isFirstChunk(event)) controller.abort(new ProtoError("shutdown", "Stopping."));
    });
    expect(left.ending.error.code).toBe("shutdown");
    agent.release();
    const next = connect({ url: agent.url }).port;
    const events = await collect(next.resume(lastHandle(left.events), undefined, createContext()));
    expect(textIn([...left.events, ...events])).toBe("one two");
    expect(events.at(-1).outcome).toBe("completed");
    expect(agent.methods).not.toContain("CancelTask");
    expect(agent.received).toHaveLength(1);
  });

  test("gets the answer to a question that another process put", async () => {
    const { agent, port } = await setUp();
    const controller = new AbortController();
    const ask = () => new Promise(() => controller.abort(new ProtoError("shutdown", "Stopping.")));
    const left = await runTurn(port, "ask", { signal: controller.signal, ask });
    const answer = { kind: "text", text: "large" };
    const resume = () =>
      connect({ url: agent.url }).port.resume(lastHandle(left.events), answer, createContext());
    expect(textIn(await collect(resume()))).toBe("got large");
    // As after a second crash: the answer has been given, and is not given again.
    expect(textIn(await collect(resume()))).toBe("got large");
    expect(agent.received).toHaveLength(2);
  });
});

test.for(["rest", "grpc"])("an agent that dies fails the turn, on %s", async (binding) => {
  const agent = await sdkAgent({ binding });
  const connection = connect({ url: agent.url, reconnectTimeout: "200ms" });
  const turn = await runTurn(
    connection.port,
    "stream",
    {},
    (e) => isFirstChunk(e) && agent.close(),
  );
  expect(turn.ending).toMatchObject({ outcome: "failed", error: { code: "unavailable" } });
  expect(connection.state).toBe("failed");
});

test.for(links)("a task is subscribed to on $binding $version", async (link) => {
  const agent = await sdkAgent(link);
  const { request, stream } = connect({ url: agent.url });
  const params = { message: userMessage("stream"), configuration: { returnImmediately: true } };
  const { id } = (await request("SendMessage", params)).task;
  const frames = await collect(stream("SubscribeToTask", { id }), () => agent.release());
  expect(frames[0].task.id).toBe(id);
  expect(frames.at(-1).statusUpdate.status.state).toBe("TASK_STATE_COMPLETED");
});

test("a stream that is cut is subscribed to again, and repeats nothing", async () => {
  const agent = await sdkAgent();
  const { port } = connect({ url: agent.url });
  const running = runTurn(port, "stream", {}, (event) => isFirstChunk(event) && agent.cut());
  await expect.poll(() => agent.methods).toContain("SubscribeToTask");
  agent.release();
  const turn = await running;
  expect(turn.events.map(renderEvent).filter(Boolean)).toEqual(["one ", "two"]);
  expect(turn.ending.outcome).toBe("completed");
});

test("a handle whose task the agent has lost fails at once", async () => {
  const agent = await sdkAgent();
  const events = connect({ url: agent.url }).port.resume(
    { taskId: "gone" },
    undefined,
    createContext(),
  );
  await expect(collect(events)).rejects.toMatchObject({ code: "unavailable" });
  expect(agent.methods).toEqual(["GetTask"]);
});
