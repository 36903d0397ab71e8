// Legal A2A loads that hold more than the heap does.
import { connect as connectHttp2 } from "node:http2";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { describeMethod, encode } from "../../../../packages/a2a/src/grpc/protobuf.js";
import { sdkCaller } from "../../../../packages/a2a/test/sdk-caller.js";
import { closedPort } from "../processes.js";
import { headersOf, megabytes, startGateway, userMessage } from "./adapters-support.js";

const completed = "TASK_STATE_COMPLETED";
/** One character outside Latin-1 makes it twice as large in memory. */
const large = `size € ${megabytes(30)}`;

test("600 tool results of 1 MB are got, listed and read, also after a restart", async () => {
  let gateway = await startGateway();
  const { task } = await gateway.rpc("SendMessage", { message: userMessage("tools 600") });
  expect(task.status.state).toBe(completed);

  for (const isRestarted of [false, true]) {
    if (isRestarted) gateway = await gateway.restart();
    for (const historyLength of [0, undefined]) {
      const got = await gateway.rpc("GetTask", { id: task.id, historyLength });
      expect(got.artifacts[0].parts).toEqual([{ text: "Done." }]);
      const { tasks } = await gateway.rpc("ListTasks", { historyLength, includeArtifacts: true });
      expect(tasks.map(({ id, artifacts }) => [id, artifacts])).toEqual([[task.id, got.artifacts]]);
    }
    const url = `${gateway.url}/console/api/tasks/${task.id}/events`;
    let bytes = 0;
    let tail = "";
    for await (const chunk of (await fetch(url, { headers: headersOf("ann") })).body) {
      bytes += chunk.length;
      tail = (tail + Buffer.from(chunk.subarray(-200))).slice(-200);
    }
    expect(bytes).toBeGreaterThan(600_000_000);
    expect(tail).toMatch(/"outcome":"completed".*\]\}$/);
    await gateway.expectAlive();
  }
});

/** Each sends a request as Ann, and reads no more of the reply than the system does for it. */
const leaveUnread = {
  jsonrpc({ url }, method, params) {
    const { port, host } = new URL(url);
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const headers = { ...headersOf("ann"), host, "content-length": body.length };
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    const socket = connect(Number(port), "127.0.0.1").on("error", () => {});
    onTestFinished(() => void socket.destroy());
    socket.pause().write(`POST /a2a/bulk/ HTTP/1.1\r\n${lines.join("")}\r\n${body}`);
  },
  grpc({ grpcPort }, method, params) {
    const session = connectHttp2(`http://127.0.0.1:${grpcPort}`).on("error", () => {});
    onTestFinished(() => session.destroy());
    const { path, input } = describeMethod("1.0", method);
    const message = encode(input, params, { jsonDepth: 8 });
    const headers = { ":method": "POST", ":path": path, "content-type": "application/grpc" };
    const stream = session.request({ ...headersOf("ann"), ...headers }).on("error", () => {});
    stream.end(Buffer.concat([Buffer.from([0, 0, 0, 0, message.length]), message]));
  },
};

test.for([
  ["jsonrpc", "GetTask"],
  ["jsonrpc", "SubscribeToTask"],
  ["grpc", "GetTask"],
])(
  "53 unread replies of 20 MB, to %s %s, leave room for another caller",
  async ([binding, method]) => {
    const gateway = await startGateway();
    const start = async (caller) => {
      const params = { message: userMessage("say 20 ask"), configuration: { historyLength: 0 } };
      return (await gateway.rpc("SendMessage", params, caller)).task.id;
    };
    const ann = await start("ann");
    const bob = await start("bob");
    for (let count = 0; count < 53; count++)
      leaveUnread[binding](gateway, method, { id: ann, tenant: "bulk" });
    await sleep(3000);

    const { artifacts } = await gateway.rpc("GetTask", { id: bob }, "bob");
    expect(artifacts[0].parts[0].text).toHaveLength(20_000_000);
    await sleep(12_000);
    await gateway.expectAlive();
    expect(gateway.peakMiB()).toBeLessThan(1024);
  },
);

test.for([
  ["at once, with their history", { returnImmediately: true, hasHistory: true }],
  ["at once, with a webhook that is down", { returnImmediately: true, hasWebhook: true }],
  ["when they have run", {}],
])("15 messages of 30 MB queue behind a busy turn, and are answered %s", async ([, options]) => {
  const gateway = await startGateway(512);
  const { returnImmediately, hasWebhook, hasHistory } = options;
  const taskPushNotificationConfig = hasWebhook ? { url: await closedPort() } : undefined;
  const send = (text, configuration, caller) =>
    gateway.rpcUntilTaken(
      "SendMessage",
      { message: userMessage(text, "talk"), configuration },
      caller,
    );
  const { task: busy } = await send("hang", { returnImmediately: true });
  const configuration = {
    returnImmediately,
    historyLength: hasHistory ? 1 : 0,
    taskPushNotificationConfig,
  };
  const sending = Promise.all(Array.from({ length: 15 }, () => send(large, configuration)));
  await (returnImmediately ? sending : sleep(5000));
  expect((await send("size", {}, "bob")).task.status.state).toBe(completed);

  await gateway.rpc("CancelTask", { id: busy.id });
  for (const { task } of await sending) {
    const read = () => gateway.rpcUntilTaken("GetTask", { id: task.id, historyLength: 0 });
    await expect
      .poll(async () => (await read()).status.state, { timeout: 60_000, interval: 200 })
      .toBe(completed);
    expect((await read()).artifacts[0].parts).toEqual([{ text: `${large.length}` }]);
  }
  await gateway.expectAlive();
});

test("15 gRPC messages of 30 MB behind a busy turn stay with their sender until there is room", async () => {
  const gateway = await startGateway(512);
  const client = await sdkCaller(`${gateway.url}/a2a/bulk/`, {
    binding: "grpc",
    headers: { authorization: headersOf("ann").authorization },
  });
  const turn = { contextId: "talk" };
  const busy = await client.send("hang", turn, { returnImmediately: true });
  const sending = Promise.allSettled(
    Array.from({ length: 15 }, () => client.send(large, turn, { historyLength: 0 })),
  );
  await sleep(15_000);
  await client.cancel(busy.id);
  const results = await sending;
  const outcomes = results.map(({ value, reason }) => value?.status.state ?? reason.message);
  expect(outcomes).toContain(completed);
  for (const outcome of outcomes) expect(outcome).toMatch(/COMPLETED|Try again in 5 s/);
  await gateway.expectAlive();
});
