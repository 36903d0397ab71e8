import { once } from "node:events";
import { createContext, createMessage, defaultLimits } from "@proto/core";
import { budget, weigh } from "@proto/core/internal";
import { createMemoryStore, TaskEngine } from "@proto/tasks";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { connectI2i, headerOf, parseBottle, serveI2i } from "../src/index.js";
import { host, typed } from "./support.js";

const megabyte = "x".repeat(1_000_000);

/** An agent that gives a large tool result, and then says as many megabytes as it is told. */
const scripted = {
  describe: () => ({ name: "scripted" }),
  async *run({ parts: [{ text }] }) {
    yield { type: "tool", activity: { id: "t", output: [{ type: "text", text: megabyte }] } };
    for (let left = Number(text); left > 0; left--) yield { type: "text", text: megabyte };
    yield { type: "end", outcome: "completed" };
  },
};

async function served(options = {}) {
  const store = createMemoryStore();
  const { page } = store;
  const read = { bytes: 0, byTask: new Map() };
  store.page = async (...given) => {
    const result = await page(...given);
    const [id] = given;
    read.bytes += weigh(result);
    read.byTask.set(id, (read.byTask.get(id) ?? 0) + weigh(result));
    return result;
  };
  const tasks = new TaskEngine({ store });
  const { url, close } = await host(serveI2i({ tasks, agents: { scripted }, ...options }));
  onTestFinished(() => close().then(() => tasks.close()));
  const post = async (body) => {
    const response = await fetch(url, { method: "POST", body });
    return { status: response.status, ...parseBottle(await response.text()) };
  };
  return { url, post, read, tasks };
}

function withHeap(mebibytes) {
  const { heapBytes } = budget();
  budget().resize(mebibytes * 1024 * 1024);
  onTestFinished(() => budget().resize(heapBytes));
}

test("a result reads none of the tools' output, and one that could never fit is refused", async () => {
  const { post, read } = await served();
  expect(await post(typed("0"))).toMatchObject({ status: 200, act: "INFORM" });
  expect(read.bytes).toBeLessThan(100_000);
  withHeap(32);
  expect((await post(typed("2"))).body).toHaveLength(2_000_000);
  const refusal = await post(typed("4"));
  expect([refusal.status, headerOf(refusal, "Error-Code")]).toEqual([413, "too_large"]);
});

test("a streamed result holds none of the versions that were replaced", async () => {
  const drafter = {
    describe: () => ({ name: "drafter" }),
    async *run() {
      for (let version = 1; version <= 8; version++) {
        const parts = [{ type: "text", text: `${version}${megabyte}` }];
        yield { type: "artifact", artifact: { id: "draft", parts } };
      }
      yield { type: "end", outcome: "completed" };
    },
  };
  const { post } = await served({ agents: { scripted: drafter } });
  const request = typed("go", { Stream: "yes" });
  await post(request);
  withHeap(32);
  const { status, body } = await post(request);
  expect([status, body[0], body.length]).toEqual([200, "8", 1_000_001]);
});

test.for(["http", "ws"])(
  "over %s, a slow reader holds up the stream, and loses nothing",
  async (scheme) => {
    const { url, read, tasks } = await served();
    const connection = connectI2i(
      { url: url.replace("http", scheme), to: "agent:scripted" },
      { limits: { ...defaultLimits, messageBytes: 64_000_000 } },
    );
    onTestFinished(() => connection.close());
    let length = 0;
    for await (const event of connection.port.run(createMessage("60"), createContext())) {
      if (event.type !== "text") continue;
      if (length === 0) {
        await expect.poll(() => tasks.count({ state: "completed" }, { id: "anonymous" })).toBe(1);
        // In the time that another reader takes for as much, this one's could have been sent too.
        const other = await fetch(url, {
          method: "POST",
          headers: { accept: "text/event-stream" },
          body: typed("30", { Stream: "yes" }),
        });
        await other.body.pipeTo(new WritableStream());
        // Linux's socket buffers can grow to 36 MiB.
        const [bytes] = read.byTask.values();
        expect(bytes).toBeLessThan(55_000_000);
      }
      length += event.text.length;
    }
    expect(length).toBe(60_000_000);
  },
);

test("bottles past a caller's share of a WebSocket are refused by name, with a retry time", async () => {
  withHeap(32);
  const { promise, resolve } = Promise.withResolvers();
  const { url } = await served({ receivers: [{ names: ["slow"], receive: () => promise }] });
  const socket = new WebSocket(url.replace("http", "ws"));
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  for (const id of ["a", "b", "c", "d"])
    socket.send(typed(megabyte, { To: "agent:slow", "Message-Id": id }));
  const refusal = parseBottle(`${(await once(socket, "message"))[0]}`);
  expect([refusal.replyTo, headerOf(refusal, "Retry-After")]).toEqual(["d", "5"]);
  resolve();
  await expect.poll(() => budget().requests.used).toBe(0);
});
