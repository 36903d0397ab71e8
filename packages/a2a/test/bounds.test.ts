import { once } from "node:events";
import { connect as connectHttp2 } from "node:http2";
import { anonymous, createContext, createMessage, defaultLimits, ProtoError } from "@proto/core";
import { budget, weigh } from "@proto/core/internal";
import { createMemoryStore, TaskEngine } from "@proto/tasks";
import { expect, onTestFinished, test } from "vitest";
import { describeMethod, encode } from "../src/grpc/protobuf.js";
import { toWireMessage } from "../src/to-wire.js";
import { resultOf, sdkCaller } from "./sdk-caller.js";
import { as, byToken, collect, connect, gate, links, rpc, serve, userMessage } from "./support.js";

const megabyte = "x".repeat(1_000_000);

function withHeap(mebibytes) {
  const { heapBytes } = budget();
  budget().resize(mebibytes * 1024 * 1024);
  onTestFinished(() => budget().resize(heapBytes));
}

const agentOf = (run) => ({ describe: () => ({ name: "scripted" }), run });

/** A gRPC call by hand, whose reply is not read. */
function rawCall(address, method, params, { caller = "ann", times = 1 } = {}) {
  const session = connectHttp2(address.replace("grpc", "http"));
  onTestFinished(() => session.destroy());
  const { path, input } = describeMethod("1.0", method);
  const message = encode(input, params, defaultLimits);
  const prefix = Buffer.alloc(5);
  prefix.writeUInt32BE(message.length, 1);
  const headers = { ":method": "POST", ":path": path, "content-type": "application/grpc" };
  const stream = session.request({ ...headers, ...as(caller) }).on("error", () => {});
  for (let sent = 0; sent < times; sent++) stream.write(Buffer.concat([prefix, message]));
  return stream.end();
}

test("a list's rows and a task's status cost nothing of what they do not show", async () => {
  const store = createMemoryStore();
  let bytesRead = 0;
  for (const method of ["page", "events"]) {
    const read = store[method];
    store[method] = async (...given) => {
      const result = await read(...given);
      bytesRead += weigh(result);
      return result;
    };
  }
  const tasks = new TaskEngine({ store });
  onTestFinished(() => tasks.close());
  const port = agentOf(async function* () {
    yield { type: "tool", activity: { id: "t", output: [{ type: "text", text: megabyte }] } };
    yield { type: "text", text: megabyte };
    yield { type: "end", outcome: "completed" };
  });
  const { url } = await serve({ tasks, agents: { scripted: port } });
  const agent = { kind: "agent", name: "scripted", port };
  for (let count = 0; count < 50; count++) {
    const { id } = await tasks.start({ agent, message: createMessage("go"), caller: anonymous });
    await collect(tasks.follow(id, anonymous, { types: ["end"] }));
  }

  bytesRead = 0;
  const { result } = await rpc(url, "ListTasks", { historyLength: 0 });
  expect(result.tasks.map(({ status }) => status.state)).toEqual(
    Array(50).fill("TASK_STATE_COMPLETED"),
  );
  await rpc(url, "ListTasks", {});
  expect(bytesRead).toBeLessThan(100_000);
  const task = await rpc(url, "GetTask", { id: result.tasks[0].id });
  expect(resultOf(task.result)).toHaveLength(megabyte.length);
  expect(bytesRead).toBeLessThan(1_100_000);
});

test("gRPC messages past a caller's share stay with their sender, and others are served", async () => {
  withHeap(32);
  const { opened, open } = gate();
  const scripted = agentOf(async function* ({ parts: [{ text }] }) {
    if (text.length > 100_000) await opened;
    yield { type: "end", outcome: "completed" };
  });
  const tasks = new TaskEngine();
  onTestFinished(() => tasks.close());
  const { url } = await serve({ tasks, agents: { scripted }, authenticate: byToken });
  const client = (id) => sdkCaller(url, { binding: "grpc", headers: as(id) });
  const [ann, bob] = await Promise.all([client("ann"), client("bob")]);
  const sent = Array.from({ length: 6 }, () => ann.send(megabyte, {}, { historyLength: 0 }));
  await expect.poll(() => budget().requests.hasWaiters).toBe(true);
  expect((await bob.send("x".repeat(50_000))).status.state).toBe("TASK_STATE_COMPLETED");
  expect(await tasks.count({}, { id: "ann" })).toBeLessThanOrEqual(3);
  open();
  for (const task of await Promise.all(sent))
    expect(task.status.state).toBe("TASK_STATE_COMPLETED");
  await expect.poll(() => budget().requests.used).toBe(0);
});

test("a gRPC message is refused if it would grow too much, or is not the only one", async () => {
  withHeap(32);
  const { grpc, script } = await serve();
  const dense = userMessage("", { parts: [{ data: Array(40_000).fill(null) }] });
  const [refusal] = await once(rawCall(grpc, "SendMessage", { message: dense }), "response");
  expect(decodeURI(refusal["grpc-message"])).toMatch(/^Decoding the message takes more/);
  const twice = rawCall(grpc, "SendMessage", { message: userMessage("echo") }, { times: 2 });
  expect(decodeURI((await once(twice, "response"))[0]["grpc-message"])).toMatch(/one message/);
  expect(script.received).toEqual([]);
});

test("an unread gRPC reply is counted, and dropped when the room is needed", async () => {
  const { url, grpc } = await serve({ authenticate: byToken });
  const ann = await sdkCaller(url, { headers: as("ann") });
  const { id } = await ann.send(`echo ${megabyte}`);
  const unread = rawCall(grpc, "GetTask", { id });
  await once(unread, "response");
  expect(budget().replies.heldBy({ caller: "ann" })).toBeGreaterThan(1_000_000);
  withHeap(4);
  await expect.poll(() => unread.closed).toBe(true);
  expect(budget().replies.used).toBe(0);
});

test.for(links)("a refusal's retry time reaches our client: $binding $version", async (link) => {
  const authenticate = ({ method }) => {
    if (method === "GET") return anonymous;
    throw new ProtoError("rate_limited", "Later.", { retryAfterMs: 7000 });
  };
  const { url } = await serve({ authenticate });
  const events = connect({ url, ...link }).port.run(createMessage("echo"), createContext());
  await expect(collect(events)).rejects.toMatchObject({ code: "rate_limited", retryAfterMs: 7000 });
});

test("a call whose arguments were not JSON does not become one without any", () => {
  const call = {
    type: "tool-call",
    id: "1",
    name: "delete_rows",
    arguments: {},
    unparsed: '{"where',
  };
  const { parts } = toWireMessage(createMessage([call]), "ROLE_USER", {}, () => {});
  expect(parts).toEqual([{ data: { tool: "delete_rows", arguments: '{"where' } }]);
});
