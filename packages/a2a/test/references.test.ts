import { expect, test } from "vitest";
import {
  agentMessage,
  as,
  byToken,
  connect,
  rpc,
  serve,
  userMessage,
  wireAgent,
} from "./support.js";

/** Two backends that number their tasks alike, and whose replies refer to what the request did. */
async function setUp() {
  const backend = () => {
    let count = 0;
    return wireAgent(({ params }) => {
      const referenceTaskIds = [...(params.message.referenceTaskIds ?? []), "unheard-of"];
      const status = {
        state: "TASK_STATE_COMPLETED",
        message: agentMessage("Done.", { referenceTaskIds }),
      };
      return [{ task: { id: `theirs-${++count}`, contextId: "c", status } }];
    });
  };
  const one = await backend();
  const two = await backend();
  const agents = { one: connect({ url: one.url }).port, two: connect({ url: two.url }).port };
  const { origin } = await serve({ agents, authenticate: byToken });
  const send = async (who, fields?, agent = "one") =>
    (
      await rpc(
        `${origin}/${agent}`,
        "SendMessage",
        { message: userMessage("go", fields) },
        as(who),
      )
    ).result.task;
  return { send, sent: () => one.calls.at(-1).params.message };
}

test("a reference goes under the backend's id, and comes back under ours", async () => {
  const { send, sent } = await setUp();
  const referenceTaskIds = [(await send("ada")).id];
  const task = await send("ada", { referenceTaskIds });
  expect(sent().referenceTaskIds).toEqual(["theirs-1"]);
  expect(task.history).toMatchObject([{ referenceTaskIds }, { referenceTaskIds }]);
  expect(JSON.stringify([task, sent()])).not.toMatch(/"\$|unheard-of/);
  expect(JSON.stringify(task)).not.toContain("theirs-");
});

test("no reference reaches another caller's task, or a namesake on another backend", async () => {
  const { send, sent } = await setUp();
  const adas = (await send("ada")).id;
  const elsewhere = (await send("bo", {}, "two")).id;
  const $references = { x: { taskId: "theirs-1" } };
  for (const [who, id] of [
    ["bo", adas],
    ["root", adas],
    ["bo", "theirs-1"],
    ["bo", elsewhere],
    ["bo", "x"],
  ]) {
    const task = await send(who, { referenceTaskIds: [id], $references });
    expect(sent()).not.toHaveProperty("referenceTaskIds");
    expect(task.metadata["proto/warnings"][0].message).toContain(id);
  }
});
