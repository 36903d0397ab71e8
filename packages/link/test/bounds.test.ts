import { budget, weigh } from "@proto/core/internal";
import { encodeFrame } from "@proto/ipc";
import { expect, onTestFinished, test } from "vitest";
import { createMemoryStore, TaskEngine } from "../../tasks/src/index.js";
import { authenticate, closing, rawPeer, rpc, serve } from "./support.js";

const megabyte = "x".repeat(1_000_000);

function withHeap(mebibytes) {
  const { heapBytes } = budget();
  budget().resize(mebibytes * 1024 * 1024);
  onTestFinished(() => budget().resize(heapBytes));
}

async function peerOf({ port }, name) {
  const peer = await rawPeer({ port });
  await peer.call("proto.hello", { key: `KEY-${name}` });
  return peer;
}

test("a report reads none of the tools' output", async () => {
  const store = createMemoryStore();
  const { page } = store;
  let bytesRead = 0;
  store.page = async (...given) => {
    const result = await page(...given);
    bytesRead += weigh(result);
    return result;
  };
  const worker = {
    describe: () => ({ name: "worker" }),
    async *run() {
      yield { type: "tool", activity: { id: "t", output: [{ type: "text", text: megabyte }] } };
      yield* [
        { type: "text", text: "Done." },
        { type: "end", outcome: "completed" },
      ];
    },
  };
  const { path } = await serve({ tasks: closing(new TaskEngine({ store })), agents: { worker } });
  const peer = await rawPeer({ path });
  const { result } = await peer.call("airy_sys_agent_invoke", { agent_id: "worker", input: "go" });
  expect(result.output).toBe("Done.");
  expect(bytesRead).toBeLessThan(100_000);
});

test("requests past a caller's share are refused with a retry time, and others are served", async () => {
  withHeap(32);
  const methods = { hold: untilClosed, size: ({ text }) => text.length };
  const server = await serve({ authenticate, methods });
  const [ann, bob] = await Promise.all([peerOf(server, "ann"), peerOf(server, "bob")]);
  for (let count = 0; count < 4; count++) ann.send("hold", { text: megabyte });
  expect(await ann.next()).toMatchObject({
    id: 5,
    error: { data: { code: "rate_limited", retryAfterMs: 5000, dispatched: false } },
  });
  expect((await bob.call("size", { text: "x".repeat(500_000) })).result).toBe(500_000);
  ann.socket.resetAndDestroy();
  await expect.poll(() => budget().requests.used).toBe(0);
});

test("one caller's connections cannot take every place for an open request", async () => {
  const server = await serve({ authenticate, methods: { hold: untilClosed } });
  const [first, second, bob] = await Promise.all(
    ["ann", "ann", "bob"].map((name) => peerOf(server, name)),
  );
  const hold = encodeFrame({ type: 1, source: "raw", payload: rpc({ id: 0, method: "hold" }) });
  first.socket.write(Buffer.concat(Array(16_000).fill(hold)));
  expect((await first.call("ping")).result).toEqual({});
  second.socket.write(Buffer.concat(Array(8600).fill(hold)));
  second.send("ping");
  expect((await second.next()).error.data).toMatchObject({
    code: "rate_limited",
    retryAfterMs: 1000,
  });
  expect((await bob.call("ping")).result).toEqual({});
  for (const { socket } of [first, second]) socket.resetAndDestroy();
});

test.for([
  ["unread replies", (peer) => peer.send("large")],
  [
    "half-sent frames",
    (peer) => peer.socket.write(encodeFrame({ type: 1, payload: megabyte }).subarray(0, -1)),
  ],
])("%s are counted, and dropped when the room is needed", async ([, stall]) => {
  const server = await serve({ authenticate, methods: { large: () => megabyte.repeat(20) } });
  const ann = await peerOf(server, "ann");
  ann.socket.on("error", () => {}).pause();
  stall(ann);
  await expect.poll(() => budget().replies.heldBy({ caller: "ann" })).toBeGreaterThan(800_000);
  withHeap(4);
  await expect.poll(() => budget().replies.used).toBe(0);
  ann.socket.resume();
  expect(await ann.next()).toBeUndefined();
});

test("a list of sessions that could never fit is refused", async () => {
  const peer = await rawPeer({ path: (await serve()).path });
  for (let count = 0; count < 4; count++)
    await peer.call("airy_sys_session_create", { metadata: { megabyte } });
  withHeap(32);
  expect((await peer.call("airy_sys_session_list")).error.data.code).toBe("too_large");
});

function untilClosed(_params, { signal }) {
  return new Promise((resolve) => signal.addEventListener("abort", () => resolve(null)));
}
