// Tasks whose logs are larger than a reply may be.
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { directory } from "../processes.js";
import { headersOf, keyOf, megabytes, userMessage } from "./adapters-support.js";
import { serveCapped } from "./capped.js";

async function setUp(heapMiB) {
  const config = {
    agents: { talker: { module: fileURLToPath(new URL("talker.js", import.meta.url)) } },
    auth: { keys: { ann: { key: keyOf("ann") } } },
  };
  const gateway = await serveCapped(directory({ "proto.json": config }), heapMiB);
  const rpc = async (method, params) => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const request = { method: "POST", headers: headersOf("ann"), body };
    return (await fetch(`${gateway.url}/a2a/talker/`, request)).json();
  };
  const send = (text, historyLength?) =>
    rpc("SendMessage", { message: userMessage(text), configuration: { historyLength } });
  return { gateway, rpc, send };
}

const numberOf = ({ parts }) => Number.parseInt(parts[0].text, 10);

test("135 MB of replaced artifacts or of status messages fail no reply and no list", async () => {
  const { gateway, rpc, send } = await setUp(1024);
  expect((await send("replace 135", 0)).result.task.artifacts.map(numberOf)).toEqual([134]);
  const { id } = (await send("status 135", 0)).result.task;
  for (const historyLength of [1, undefined]) {
    const { tasks } = (await rpc("ListTasks", { historyLength })).result;
    expect(tasks).toHaveLength(2);
    expect(numberOf(tasks[0].history.at(-1))).toBe(134);
    expect(numberOf((await rpc("GetTask", { id, historyLength })).result.history.at(-1))).toBe(134);
  }
  await gateway.expectAlive();
});

test("a two-byte message of 32 MB gets as large a reply", async () => {
  const { send } = await setUp(1024);
  const { task } = (await send(`say 33 wide —${megabytes(32)}`)).result;
  expect(task.artifacts[0].parts[0].text).toHaveLength(33_000_000);
});

test("two-byte results near the limit are given, several at a time, and larger ones refused", async () => {
  const { gateway, send } = await setUp(256);
  for (const { result } of await Promise.all([1, 2, 3].map(() => send("say 13 wide"))))
    expect(result.task.artifacts[0].parts[0].text).toHaveLength(13_000_000);
  expect((await send("say 24 wide")).error.message).toMatch(/can hold at once/);
  await gateway.expectAlive();
});
