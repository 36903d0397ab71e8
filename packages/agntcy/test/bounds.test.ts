import { budget, weigh } from "@proto/core/internal";
import { createMemoryStore, TaskEngine } from "@proto/tasks";
import { expect, onTestFinished, test } from "vitest";
import { all, say, serve } from "./support.js";

const megabyte = "x".repeat(1_000_000);

/** An agent that gives a large tool result, and then says as many megabytes as it is told. */
const talker = {
  describe: () => ({ name: "talker" }),
  async *run({ parts: [{ text }] }) {
    yield { type: "tool", activity: { id: "t", output: [{ type: "text", text: megabyte }] } };
    yield { type: "text", text: "Hello." };
    for (let left = Number(text); left > 0; left--) yield { type: "text", text: megabyte };
    yield { type: "end", outcome: "completed" };
  },
};

async function serveTalker() {
  const store = createMemoryStore();
  const { page } = store;
  const read = { bytes: 0 };
  store.page = async (...given) => {
    const result = await page(...given);
    read.bytes += weigh(result);
    return result;
  };
  const tasks = new TaskEngine({ store });
  onTestFinished(() => tasks.close());
  return { ...(await serve({ tasks, agents: { talker } })), read };
}

function withHeap(mebibytes) {
  const { heapBytes } = budget();
  budget().resize(mebibytes * 1024 * 1024);
  onTestFinished(() => budget().resize(heapBytes));
}

test("a result, a stream of values and a thread read none of the tools' output", async () => {
  const { post, get, stream, read } = await serveTalker();
  const path = `/threads/${(await post("/threads")).thread_id}`;
  const { run, output } = await post(`${path}/runs/wait`, say("0"));
  expect(output.values.text).toBe("Hello.");
  expect((await get(`${path}/runs/${run.run_id}/wait`)).output).toEqual(output);
  expect((await all(stream(`${path}/runs/stream`, say("0")))).at(-1).values.text).toBe("Hello.");
  expect((await get(path)).messages).toHaveLength(4);
  expect(await get(`${path}/runs`)).toHaveLength(2);
  expect(read.bytes).toBeLessThan(100_000);
});

test("a large result is whole, and one that could never fit is refused", async () => {
  const { post, call, stream } = await serveTalker();
  withHeap(32);
  expect((await post("/runs/wait", say("2"))).output.values.text).toHaveLength(2_000_006);
  expect((await all(stream("/runs/stream", say("2")))).at(-1).values.text).toHaveLength(2_000_006);
  expect((await call("POST", "/runs/wait", say("4"))).status).toBe(413);
  const events = await all(stream("/runs/stream", say("4")));
  expect(events.at(-1)).toMatchObject({ type: "error", errcode: 413 });
});

test("a page that could never fit is refused, and a smaller one is given", async () => {
  const { post, call } = await serveTalker();
  for (let count = 0; count < 4; count++) {
    await post("/threads", { metadata: { megabyte } });
    await post("/runs", say("0", { metadata: { megabyte } }));
  }
  withHeap(32);
  for (const path of ["/threads/search", "/runs/search"]) {
    expect((await call("POST", path, {})).status).toBe(413);
    expect(await post(path, { limit: 2, offset: 2 })).toHaveLength(2);
  }
  await expect.poll(() => budget().requests.used).toBe(0);
});
