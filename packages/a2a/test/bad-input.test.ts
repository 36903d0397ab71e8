import { defaultLimits, ProtoError } from "@proto/core";
import { Script } from "@proto/testing";
import { expect, test } from "vitest";
import { post, rpc, serve, userMessage } from "./support.js";

const call = (method, params) => JSON.stringify({ jsonrpc: "2.0", id: 7, method, params });
const send = (fields, more = {}) =>
  call("SendMessage", { message: userMessage("echo hi", fields), ...more });
const deep = `${"[".repeat(300)}${"]".repeat(300)}`;

test.for([
  ["malformed JSON", '{"jsonrpc":', -32700, /JSON/],
  ["an empty body", "", -32700, /JSON/],
  ["a batch", `[${send({})}]`, -32600, /Batches/],
  ["no id", '{"jsonrpc":"2.0","method":"GetTask"}', -32600, /"id"/],
  ["an unknown method", call("Dance"), -32601, /Dance/],
  ["a method named as a property of every object", call("constructor"), -32601, /constructor/],
  ["a __proto__ key", send({ x: "P" }).replace('"P"', '{"__proto__":{}}'), -32600, /__proto__/],
  ["deep nesting", send({ x: "P" }).replace('"P"', deep), -32600, /jsonDepth/],
  ["an oversized body", send({ x: "x".repeat(5000) }), -32600, /messageBytes/],
  ["no params", call("SendMessage"), -32602, /message/],
  ["no parts", send({ parts: [] }), -32602, /message\.parts/],
  ["a part of two kinds", send({ parts: [{ text: "a", data: 1 }] }), -32602, /parts\.0/],
  ["a file that is not base64", send({ parts: [{ raw: "a b" }] }), -32602, /base64/],
  ["a file that is cut short", send({ parts: [{ raw: "AAECA" }] }), -32602, /base64/],
  ["a role of 0.3", send({ role: "user" }), -32602, /ROLE_USER/],
  ["a page too large", call("ListTasks", { pageSize: 101 }), -32602, /pageSize/],
  ["a made-up page token", call("ListTasks", { pageToken: "x" }), -32602, /cursor/],
  [
    "a made-up page token for a state",
    call("ListTasks", { pageToken: "x", status: "TASK_STATE_WORKING" }),
    -32602,
    /cursor/,
  ],
  ["a message to an unknown task", send({ taskId: "nope" }), -32001, /nope/],
  ...["GetTask", "CancelTask", "SubscribeToTask"].map((method) => [
    `${method} of an unknown task`,
    call(method, { id: "nope" }),
    -32001,
    /nope/,
  ]),
  [
    "a webhook that is no URL",
    call("CreateTaskPushNotificationConfig", { taskId: "t", url: "file:///x" }),
    -32602,
    /http/,
  ],
  [
    "a token that is no header",
    call("CreateTaskPushNotificationConfig", {
      taskId: "t",
      url: "http://127.0.0.1",
      token: "a\r\nb: c",
    }),
    -32602,
    /token/,
  ],
  [
    "a webhook of an unknown task",
    call("GetTaskPushNotificationConfig", { taskId: "nope" }),
    -32001,
    /nope/,
  ],
  ["the extended card", call("GetExtendedAgentCard"), -32004, /extended/],
])("%s is refused, and the server goes on", async ([, body, code, message]) => {
  const { url, script } = await serve({ limits: { ...defaultLimits, messageBytes: 4096 } });
  const reply = await (await post(url, body)).json();
  expect(reply).toMatchObject({
    jsonrpc: "2.0",
    error: { code, message: expect.stringMatching(message) },
  });
  expect(script.received).toEqual([]);
  expect((await (await post(url, send({}))).json()).result.task.artifacts).toHaveLength(1);
});

test.for([
  ["SendMessage", ""],
  ["SendMessage", "2.0"],
])("%s under the version %j is told which version to send", async ([method, version]) => {
  const { url } = await serve();
  const { error } = await rpc(url, method, {}, { "a2a-version": version });
  expect(error).toMatchObject({
    code: -32009,
    message: expect.stringContaining("A2A-Version: 1.0"),
    data: [{ reason: "VERSION_NOT_SUPPORTED", domain: "a2a-protocol.org" }],
  });
});

test("an unknown agent is a 404, and a wrong method a 405", async () => {
  const { origin, url } = await serve();
  expect((await post(`${origin}/nobody`, send({}))).status).toBe(404);
  const reply = await fetch(url);
  expect([reply.status, reply.headers.get("allow")]).toEqual([405, "POST"]);
});

test("an answer that names another context, or a closed question, leaves the question open", async () => {
  const { url } = await serve();
  const say = (text, fields?) => rpc(url, "SendMessage", { message: userMessage(text, fields) });
  const { id: taskId } = (await say("ask text")).result.task;
  expect((await say("Bo", { taskId, contextId: "other" })).error.code).toBe(-32602);
  const metadata = { "proto/questionId": "earlier" };
  expect((await say("Bo", { taskId, metadata })).error.code).toBe(-32004);
  const { task } = (await say("Ada", { taskId })).result;
  expect(task.artifacts[0].parts).toEqual([{ text: "answer: Ada" }]);
});

test("a task is hidden from other callers, and at other agents", async () => {
  const { agent } = new Script();
  const { url, origin } = await serve({
    agents: { scripted: agent, other: agent },
    authenticate(request) {
      const id = request.header("x-user");
      if (!id) throw new ProtoError("unauthenticated", "Who are you?");
      return { id };
    },
  });
  const ada = { "x-user": "ada" };
  const bo = { "x-user": "bo" };
  expect((await post(url, send({}))).status).toBe(401);
  const { id } = (await rpc(url, "SendMessage", { message: userMessage("echo") }, ada)).result.task;
  expect((await rpc(url, "GetTask", { id }, ada)).result.id).toBe(id);
  expect((await rpc(url, "GetTask", { id }, bo)).error.code).toBe(-32001);
  expect((await rpc(url, "ListTasks", {}, bo)).result.tasks).toEqual([]);
  expect((await rpc(`${origin}/other`, "GetTask", { id }, ada)).error.code).toBe(-32001);
});

test("a file of 20 MB is taken", async () => {
  const { url, script } = await serve();
  const raw = Buffer.alloc(20_000_000, 7).toString("base64");
  const message = userMessage("", { parts: [{ text: "echo" }, { raw }] });
  await rpc(url, "SendMessage", { message, configuration: { historyLength: 0 } });
  expect(script.received[0].parts[1].bytes === raw).toBe(true);
});
