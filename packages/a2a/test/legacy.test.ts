import { defineAgent } from "@proto/core";
import { runTurn, Script } from "@proto/testing";
import Ajv from "ajv";
import { expect, test } from "vitest";
import schema from "../schemas/a2a-0.3.0.schema.json" with { type: "json" };
import {
  as,
  byToken,
  collect,
  connect,
  everyPart,
  fetchCard,
  links,
  rpc,
  rpcStream,
  serve,
  userMessage,
  webhook,
  wireAgent,
} from "./support.js";

// A2A 0.3 on the wire, held to its own schema.

const ajv = new Ajv({ strict: false }).addSchema(schema, "a2a");

function valid(type, value) {
  const validate = ajv.getSchema(`a2a#/definitions/${type}`);
  expect(validate(value) ? [] : [value, validate.errors]).toEqual([]);
  return value;
}

const old = { "a2a-version": "" };
const said = (text, fields = {}) => ({
  kind: "message",
  messageId: crypto.randomUUID(),
  role: "user",
  parts: [{ kind: "text", text }],
  ...fields,
});
const oldCard = { supportedInterfaces: undefined, url: "/rpc", protocolVersion: "0.3.0" };

test("every reply, event, card and notification of ours is valid", async () => {
  const script = new Script();
  const native = { a2a: { capabilities: { extendedAgentCard: true } } };
  const scripted = { ...script.agent, describe: () => ({ name: "scripted", native }) };
  const { url } = await serve({ agents: { scripted }, authenticate: byToken });
  const headers = { ...old, ...as("ada") };
  const hook = await webhook();
  const call = async (type, method, params) =>
    valid(`${type}SuccessResponse`, await rpc(url, method, params, headers)).result;
  const stream = async (method, params, onEvent?) =>
    (await collect(rpcStream(url, method, params, headers), onEvent)).map(
      (result) =>
        valid("SendStreamingMessageSuccessResponse", { jsonrpc: "2.0", id: 1, result }).result,
    );

  expect(valid("AgentCard", await fetchCard(url, headers)).security).toEqual([{ bearer: [] }]);
  await call("GetAuthenticatedExtendedCard", "agent/getAuthenticatedExtendedCard");
  for (const text of ["echo hi", "file", "data", "fail", "ask form", "ask permission"]) {
    await call("SendMessage", "message/send", { message: said(text) });
    const events = await stream("message/stream", { message: said(text) });
    expect(events.filter(({ final }) => final)).toEqual([events.at(-1)]);
  }

  const configuration = { blocking: false, pushNotificationConfig: { url: hook.url } };
  const { id, status } = await call("SendMessage", "message/send", {
    message: said("hang"),
    configuration,
  });
  expect(status.state).toBe("working");
  await call("GetTask", "tasks/get", { id });
  const push = "tasks/pushNotificationConfig";
  const pushNotificationConfig = { url: hook.url, authentication: { schemes: ["Basic"] } };
  await call("SetTaskPushNotificationConfig", `${push}/set`, {
    taskId: id,
    pushNotificationConfig,
  });
  await call("GetTaskPushNotificationConfig", `${push}/get`, { id });
  expect(await call("ListTaskPushNotificationConfig", `${push}/list`, { id })).toHaveLength(2);
  await call("DeleteTaskPushNotificationConfig", `${push}/delete`, {
    id,
    pushNotificationConfigId: id,
  });
  const cancel = ({ kind }) => kind === "task" && call("CancelTask", "tasks/cancel", { id });
  expect((await stream("tasks/resubscribe", { id }, cancel)).at(-1).status.state).toBe("canceled");
  await expect
    .poll(() => hook.heard.map(({ body }) => valid("Task", body).status.state))
    .toEqual(["working", "canceled"]);
  valid("JSONRPCErrorResponse", await rpc(url, "tasks/get", { id: "nope" }, headers));
});

test("a caller's mistake is named in the terms of its own version", async () => {
  const { url } = await serve();
  const { error } = await rpc(url, "message/send", { message: userMessage("hi") }, old);
  expect(error).toMatchObject({ code: -32602, message: expect.stringContaining('"user"') });
});

test("a strict agent that does not stream is polled, and its data streamed to the caller", async () => {
  const task = (state, fields?) => ({
    kind: "task",
    id: "t",
    contextId: "c",
    status: { state },
    ...fields,
  });
  const artifacts = [{ artifactId: "a", parts: [{ kind: "data", data: { n: 7 } }] }];
  const replies = [task("submitted"), task("working"), task("completed", { artifacts })];
  const agent = await wireAgent(() => replies.shift(), { ...oldCard, capabilities: {} });
  const { url } = await serve({ agents: { scripted: connect({ url: agent.url }).port } });
  const message = userMessage("", { parts: [...everyPart, { data: null }] });
  const frames = await collect(rpcStream(url, "SendStreamingMessage", { message }));
  expect(frames.at(-2).artifactUpdate.artifact.parts).toEqual([{ data: { n: 7 } }]);
  expect(frames.at(-1).statusUpdate.status.state).toBe("TASK_STATE_COMPLETED");
  expect(agent.calls.map(({ method }) => method)).toEqual([
    "message/send",
    "tasks/get",
    "tasks/get",
  ]);
  for (const { method, params } of agent.calls)
    valid("A2ARequest", { jsonrpc: "2.0", id: 1, method, params });
  expect(agent.calls[0].params.configuration.blocking).toBe(false);
});

test("an agent is told to wait, where 1.0 would leave that unsaid", async () => {
  const agent = await wireAgent(() => said("Hi.", { role: "agent" }), oldCard);
  await connect({ url: agent.url }).request("SendMessage", { message: userMessage("go") });
  expect(agent.calls[0].params.configuration).toEqual({ blocking: true });
});

test("a subscription that does not begin with the task is given up for polling", async () => {
  const task = (state, text) => ({
    kind: "task",
    id: "t",
    contextId: "c",
    status: { state },
    artifacts: [{ artifactId: "a", parts: [{ kind: "text", text }] }],
  });
  const ending = {
    kind: "status-update",
    taskId: "t",
    status: { state: "completed" },
    final: true,
  };
  const replies = [[task("working", "a")], task("working", "a"), [ending], task("completed", "ab")];
  const agent = await wireAgent(() => replies.shift(), oldCard);
  expect((await runTurn(connect({ url: agent.url }).port, "go")).text).toBe("ab");
});

test.for(links)("what 0.3 has no field for comes through $binding $version", async (link) => {
  let received;
  const scripted = defineAgent({ name: "mirror" }, async function* (message) {
    received = message;
    yield { type: "artifact", artifact: { id: "all", parts: message.parts } };
  });
  const { request } = connect({ url: (await serve({ agents: { scripted } })).url, ...link });
  const parts = [
    ...everyPart,
    ...[null, 0, "text", [1, { a: 2 }], { value: 1 }, {}].map((data) => ({ data })),
    { text: "# Title", filename: "a.md", mediaType: "text/markdown", metadata: { k: 1 } },
    { data: { "a/b": [2n ** 63n, "9223372036854775808"] }, mediaType: "application/json" },
    { text: "" },
    { raw: "" },
  ];
  const message = userMessage("", { parts, referenceTaskIds: ["earlier"] });
  expect((await request("SendMessage", { message })).task.artifacts[0].parts).toEqual(parts);
  expect(received.native.a2a.referenceTaskIds).toEqual(["earlier"]);
});
