import { once } from "node:events";
import { createMessage, defineAgent } from "@proto/core";
import { TaskEngine } from "@proto/tasks";
import { runTurn } from "@proto/testing";
import { expect, onTestFinished, test } from "vitest";
import {
  agentMessage,
  collect,
  connect,
  gate,
  rpc,
  rpcStream,
  serve,
  userMessage,
  wireAgent,
} from "./support.js";

// What survives when A2A is at both ends.

const ids = { taskId: "t", contextId: "c" };
const part = { text: "out", mediaType: "text/markdown", metadata: { k: 1 }, xPart: 1 };
const artifact = { artifactId: "a", parts: [part, { data: null }], xArtifact: 1 };
const closing = { parts: [part], metadata: { k: 2 }, xMessage: 1 };
const status = {
  state: "TASK_STATE_COMPLETED",
  message: agentMessage("", closing),
  xStatus: 1,
};
const task = { id: "t", contextId: "c", metadata: { k: 3 }, xTask: 1 };
const working = { state: "TASK_STATE_WORKING" };

async function relay(reply, card?) {
  const backend = await wireAgent(reply, card);
  const server = await serve({ agents: { scripted: connect({ url: backend.url }).port } });
  return { ...server, calls: backend.calls };
}

const stream = (url, params, headers?) =>
  collect(rpcStream(url, "SendStreamingMessage", params, headers));

test("unknown fields survive in a request and its stream", async () => {
  const { url, calls } = await relay(() => [
    { task: { ...task, status: working } },
    { artifactUpdate: { ...ids, artifact, lastChunk: true, metadata: { a: 1 }, xUpdate: 1 } },
    { statusUpdate: { ...ids, status, metadata: { b: 1 }, xUpdate: 2 } },
  ]);
  const said = { parts: [part], metadata: { k: 4 }, extensions: ["urn:x"], xMessage: 2 };
  const rest = {
    configuration: { acceptedOutputModes: ["text/plain"], xConfiguration: 1 },
    metadata: { k: 5 },
    xRequest: 1,
  };
  const traceparent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
  const headers = { "a2a-extensions": "urn:x", traceparent };
  const frames = await stream(url, { message: userMessage("", said), ...rest }, headers);

  expect(calls).toMatchObject([{ params: { message: said, ...rest }, headers }]);
  expect(frames[0].task).toMatchObject({ metadata: { k: 3 }, xTask: 1 });
  expect(frames.slice(-2)).toMatchObject([
    { artifactUpdate: { artifact, lastChunk: true, metadata: { a: 1 }, xUpdate: 1 } },
    { statusUpdate: { status, metadata: { b: 1 }, xUpdate: 2 } },
  ]);
  expect(JSON.stringify(frames)).not.toMatch(/"\$|"(taskId|id)":"t"|"contextId":"c"/);
});

test("unknown fields survive in a whole task, and in a lone message", async () => {
  const replies = [
    { task: { ...task, status, artifacts: [artifact] } },
    { message: status.message },
  ];
  const expected = [{ task: { xTask: 1, status, artifacts: [artifact] } }, replies[1]];
  const { url } = await relay(() => replies.shift(), { capabilities: {} });
  const send = async () => (await rpc(url, "SendMessage", { message: userMessage("hi") })).result;
  expect([await send(), await send()]).toMatchObject(expected);
});

test("a question keeps its state and fields, and its answer keeps its own", async () => {
  const asking = { ...status, state: "TASK_STATE_AUTH_REQUIRED" };
  const { url, calls } = await relay(({ params }) => {
    if (!params.message) return { ...task, status: asking };
    return [{ task: { ...task, status: params.message.taskId ? status : asking } }];
  });
  const asked = (await rpc(url, "SendMessage", { message: userMessage("hi") })).result.task;
  expect(asked.status).toMatchObject(asking);
  const count = async (status) => (await rpc(url, "ListTasks", { status })).result.totalSize;
  expect([await count(asking.state), await count("TASK_STATE_INPUT_REQUIRED")]).toEqual([1, 0]);
  const answer = { parts: [part], metadata: { k: 6 }, xMessage: 3 };
  const message = userMessage("", { ...answer, taskId: asked.id });
  await rpc(url, "SendMessage", { message, xRequest: 2 });
  expect(calls.findLast(({ method }) => method !== "GetTask").params).toMatchObject({
    message: { ...answer, ...ids },
    xRequest: 2,
  });
});

test("a card keeps unknown fields, and drops the backend's addresses and signatures", async () => {
  const capabilities = { pushNotifications: true, extensions: [{ uri: "urn:x" }] };
  const { url, origin } = await relay(() => {}, { capabilities, signatures: [{}], xCard: 1 });
  const address = `${url}.well-known/agent-card.json`;
  const reply = await fetch(address);
  const card = await reply.json();
  expect(card).toMatchObject({
    xCard: 1,
    capabilities: { ...capabilities, streaming: true },
    url: `${origin}/scripted`,
    skills: [{ id: "help", tags: ["help"] }],
  });
  expect(card).not.toHaveProperty("signatures");
  const headers = { "if-none-match": reply.headers.get("etag") };
  expect((await fetch(address, { headers })).status).toBe(304);
});

test("a backend's refusal of the message reaches the caller as it was", async () => {
  const error = { code: -32005, message: "No images.", data: [{ reason: "X" }] };
  const { url } = await relay((_call, response) => {
    response.end(JSON.stringify({ jsonrpc: "2.0", id: 1, error }));
  });
  expect((await rpc(url, "SendMessage", { message: userMessage("hi") })).error).toEqual(error);
});

test("thoughts, tools, progress and warnings cross as what they are", async () => {
  const events = [
    { type: "thought", text: "Hm." },
    { type: "tool", activity: { id: "1", title: "Read", status: "running", input: { a: 1 } } },
    { type: "status", message: { parts: [{ type: "text", text: "Half way." }] } },
    { type: "text", text: "Done." },
  ];
  const warning = { feature: "audio", message: "The audio was left out." };
  const scripted = defineAgent({ name: "busy" }, async function* (_message, context) {
    context.warn(warning);
    for (const event of events)
      yield event.message ? { ...event, message: createMessage(event.message.parts) } : event;
  });
  const { url } = await serve({ agents: { scripted } });
  const warnings = [];
  const turn = await runTurn(connect({ url }).port, "go", { warn: (one) => warnings.push(one) });
  const said = turn.events.filter((event) => event.text || event.activity || event.message);
  expect(said).toMatchObject(events);
  expect(warnings).toEqual([warning]);
});

/** Our server in front of our server, in front of `agent`. */
async function twoHops(agent, farOptions = {}) {
  const far = await serve({ ...farOptions, agents: { scripted: agent } });
  return serve({ agents: { scripted: connect({ url: far.url }).port } });
}

test.for([true, false])(
  "a cancel crosses two hops to an agent that has said nothing (returnImmediately %s)",
  async (returnImmediately) => {
    let signal;
    const { url } = await twoHops(
      defineAgent({ name: "silent" }, async (_message, context) => {
        ({ signal } = context);
        await once(signal, "abort");
      }),
    );
    const params = { message: userMessage("hi"), configuration: { returnImmediately } };
    const sending = rpc(url, "SendMessage", params);
    await expect.poll(() => signal).toBeDefined();
    const [{ id }] = (await rpc(url, "ListTasks", {})).result.tasks;
    await rpc(url, "CancelTask", { id });
    expect((await sending).result.task.id).toBe(id);
    await expect.poll(() => signal.reason?.code).toBe("cancelled");
  },
);

test("a lone message crosses two hops as one", async () => {
  const tasks = new TaskEngine();
  onTestFinished(() => tasks.close());
  // The agent replies only when its server has begun to wait for it.
  let followed = gate();
  const follow = tasks.follow.bind(tasks);
  tasks.follow = (...given) => {
    followed.open();
    return follow(...given);
  };
  const brief = defineAgent({ name: "brief" }, async function* () {
    await followed.opened;
    followed = gate();
    yield { type: "end", outcome: "completed", direct: true, message: createMessage("Hi.") };
  });
  const { url } = await twoHops(brief, { tasks });
  const lone = { message: { parts: [{ text: "Hi." }] } };
  expect((await rpc(url, "SendMessage", { message: userMessage("hi") })).result).toMatchObject(
    lone,
  );
  expect(await stream(url, { message: userMessage("hi") })).toMatchObject([lone]);
});
