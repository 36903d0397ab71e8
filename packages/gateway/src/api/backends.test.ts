import { ProtoError, Registry } from "@proto/core";
import { expect, onTestFinished, test } from "vitest";
import { createGateway } from "../index.js";

const keyOf = (id) => `${id}-0123456789abcdef0123`;
const writer = {
  async *generate({ turns }) {
    const { text } = turns.at(-1).parts[0];
    const source = { name: "writer", status: 429 };
    if (text === "fail") throw new ProtoError("rate_limited", "Slow down.", { source });
    yield { type: "text", text };
    if (text !== "cut") yield { type: "end", reason: "stop" };
  },
};

async function open() {
  const keys = { bob: { key: keyOf("bob") }, root: { key: keyOf("root"), admin: true } };
  const gateway = await createGateway({
    registry: new Registry([]),
    config: { store: "memory", auth: { keys }, agents: { author: { model: "writer" } } },
    models: { writer },
  });
  onTestFinished(gateway.close);
  return (path, body?, id = "bob") =>
    gateway.fetch(
      new Request(`http://localhost/console/api${path}`, {
        headers: { "x-api-key": keyOf(id) },
        ...(body && { method: "POST", body: JSON.stringify(body) }),
      }),
    );
}

/** Runs a turn of the agent, and gives its task and its log. */
async function turn(send, text) {
  const task = await (await send("/tasks", { agent: "author", text })).json();
  return { task, log: await (await send(`/tasks/${task.id}/stream`)).text() };
}

test("a model's failure names it and its status, also through an agent, and a cut reply is one", async () => {
  const send = await open();
  const generate = async (text) =>
    (await send("/backends/writer/generate", { turns: [{ role: "user", text }] })).text();
  const named = JSON.stringify('"writer" answered with HTTP 429: Slow down.');
  expect(await generate("fail")).toContain(named);
  expect((await turn(send, "fail")).log).toContain(named);
  expect(await generate("cut")).toMatch(/event: error\n.*stopped before finishing/);
  expect(await generate("whole")).not.toContain("error");
});

test("a conversation is kept for its own caller alone", async () => {
  const send = await open();
  const { task } = await turn(send, "Hello");
  const memory = async (id, caller) =>
    (await send(`/backends/author/conversations/${id}`, undefined, caller)).json();
  expect(await memory(task.conversationId, "bob")).toEqual({ memory: "kept" });
  expect(await memory(task.conversationId, "root")).toEqual({ memory: "lost" });
  expect(await memory("another", "bob")).toEqual({ memory: "lost" });
});
