import { createMessage, defineAgent, textOf } from "@proto/core";
import { listen } from "@proto/testing";
import { expect, onTestFinished, test } from "vitest";
import { open } from "./harness.js";

const configWith = (ann) => ({
  store: "memory",
  auth: { keys: { bob: { key: "bob" }, ...(ann && { ann }) } },
});

/** Ann and Bob each have a turn running, a stream that follows it, and a turn queued behind it. */
async function setUp() {
  const began = [];
  const gate = Promise.withResolvers();
  const agent = defineAgent({ name: "a" }, async (message) => {
    began.push(textOf(message.parts));
    await gate.promise;
  });
  const agents = { a: agent, b: agent };
  const gateway = await open(configWith({ key: "ann", allow: ["a", "b"] }), { agents });
  const { url, close } = await listen(gateway.node);
  onTestFinished(close);
  const workOf = async (id) => {
    const caller = { id };
    const start = (text) =>
      gateway.tasks.start({
        caller,
        conversationId: "c",
        message: createMessage(`${id} ${text}`),
        agent: gateway.backends("").get("a", caller),
      });
    const running = await start("first");
    const queued = await start("second");
    const headers = { authorization: `Bearer ${id}` };
    const response = await fetch(`${url}/console/api/tasks/${running.id}/stream`, { headers });
    return {
      stream: response.text().catch(() => "broken"),
      state: async () => (await gateway.tasks.get(queued.id, caller)).state,
    };
  };
  return { gateway, began, gate, ann: await workOf("ann"), bob: await workOf("bob") };
}

test.each([
  ["is removed", undefined],
  ["is replaced", { key: "new", allow: ["a", "b"] }],
  ["loses a backend", { key: "ann", allow: ["b"] }],
])("a key that %s loses its streams and its queued turns, and no other does", async (_, rights) => {
  const { gateway, began, gate, ann, bob } = await setUp();
  await gateway.reload(configWith(rights));
  expect(await ann.stream).toBe("broken");
  await expect.poll(ann.state).toBe("cancelled");
  gate.resolve();
  expect(await bob.stream).toContain('"completed"');
  await expect.poll(bob.state).toBe("completed");
  expect(began).toEqual(["ann first", "bob first", "bob second"]);
});

test("a key that only gains rights loses nothing", async () => {
  const { gateway, gate, ann } = await setUp();
  await gateway.reload(configWith({ key: "ann", allow: ["*"], approve: ["a"] }));
  gate.resolve();
  expect(await ann.stream).toContain('"completed"');
  await expect.poll(ann.state).toBe("completed");
});
