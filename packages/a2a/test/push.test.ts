import { silentLogger } from "@proto/core";
import { TaskEngine } from "@proto/tasks";
import { expect, onTestFinished, test } from "vitest";
import { chunkOf, resultOf, stateOf } from "./sdk-caller.js";
import { as, byToken, rpc, serve, userMessage, webhook } from "./support.js";

const say = async (url, text, hook, fields?, headers?) => {
  const configuration = { taskPushNotificationConfig: hook && { url: hook.url } };
  return rpc(url, "SendMessage", { message: userMessage(text, fields), configuration }, headers);
};
const shown = ({ body }) =>
  chunkOf(body) ?? `${Object.keys(body)} ${stateOf(body.task ?? body.statusUpdate)}`;
const whole = ["task WORKING", "hi", "", "statusUpdate COMPLETED"];

function engine() {
  const tasks = new TaskEngine();
  onTestFinished(() => tasks.close());
  return { tasks, pending: () => tasks.records("a2a/pending").list() };
}

test("a webhook hears each event in order, once, though its message is sent again", async () => {
  const { tasks, pending } = engine();
  const { url } = await serve({ tasks });
  const hook = await webhook();
  await Promise.all([1, 2].map(() => say(url, "echo hi", hook, { messageId: "m" })));
  await expect.poll(pending).toEqual([]);
  expect(hook.heard.map(shown)).toEqual(whole);
  expect(hook.heard[0].headers["content-type"]).toBe("application/a2a+json");
});

test("a notification is tried again until it is taken, and the rest wait behind it", async () => {
  const { url } = await serve();
  const hook = await webhook((count) => [503, 200, 429][count] ?? 204);
  await say(url, "echo hi", hook);
  await expect
    .poll(() => hook.heard.map(shown))
    .toEqual([whole[0], whole[0], "hi", ...whole.slice(1)]);
});

test.for([307, 400])("a %i is final, and the webhook later gets the whole task", async (status) => {
  const warnings = [];
  const logger = { ...silentLogger, warn: (_fields, message) => warnings.push(message) };
  const { url } = await serve({ logger });
  const hook = await webhook((count) => (count ? 200 : status));
  await say(url, "echo hi", hook);
  await expect.poll(() => hook.heard.map(shown)).toEqual(["task WORKING", "task COMPLETED"]);
  expect(resultOf(hook.heard[1].body.task)).toBe("hi");
  expect(warnings).toEqual([expect.stringContaining(`HTTP ${status}`)]);
});

test("the next server goes on from the first event that was not taken", async () => {
  const { tasks } = engine();
  let isDown = true;
  const hook = await webhook((count) => (count > 0 && isDown ? 503 : 200));
  const first = await serve({ tasks });
  await say(first.url, "echo hi", hook);
  await expect.poll(() => hook.heard.length).toBeGreaterThan(1);
  await first.handler.close();
  isDown = false;
  await serve({ tasks });
  const taken = () => hook.heard.filter(({ status }) => status === 200).map(shown);
  await expect.poll(taken).toEqual(whole);
});

test("a webhook that comes after the ending is told of it", async () => {
  const { url } = await serve();
  const hook = await webhook();
  const taskId = (await say(url, "echo hi")).result.task.id;
  await rpc(url, "CreateTaskPushNotificationConfig", { taskId, url: hook.url });
  await expect.poll(() => hook.heard.map(shown)).toEqual(["task COMPLETED"]);
});

test("a private address is refused by default, before there is a task", async () => {
  const { url, script } = await serve({ push: undefined });
  const hook = await webhook();
  expect((await say(url, "echo hi", hook)).error).toMatchObject({
    code: -32602,
    message: expect.stringContaining("push.allow"),
  });
  expect([script.received, hook.heard]).toEqual([[], []]);
});

test("a task's webhooks are few, come in pages, and are their maker's alone", async () => {
  const { url } = await serve({ authenticate: byToken });
  const hook = await webhook();
  const taskId = (await say(url, "ask text", undefined, {}, as("ada"))).result.task.id;
  const call = (method, params, who = "ada") => rpc(url, method, { taskId, ...params }, as(who));
  const create = (id, who?) => call("CreateTaskPushNotificationConfig", { id, url: hook.url }, who);
  const list = async (params, who?) =>
    (await call("ListTaskPushNotificationConfigs", params, who)).result;
  const replies = await Promise.all([..."abcdefghijk"].map((id) => create(id)));
  expect(replies.flatMap(({ error }) => error?.message ?? [])).toEqual([
    expect.stringContaining("at most 10"),
  ]);
  const first = await list({ pageSize: 6 });
  const second = await list({ pageSize: 6, pageToken: first.nextPageToken });
  expect([first.configs.length, second.configs.length, second.nextPageToken]).toEqual([6, 4, ""]);
  expect((await create("x", "bo")).error.code).toBe(-32001);
  expect((await list({}, "root")).configs).toEqual([]);
  for (const _twice of [1, 2])
    expect((await call("DeleteTaskPushNotificationConfig", { id: "a" })).result).toEqual({});
});
