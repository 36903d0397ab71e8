import { modelAsAgent } from "@proto/core";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { createMemoryStore } from "../src/index.js";
import { applyEdits, copyOf, editsBetween } from "../src/state-edits.js";
import { engine, start, until } from "./harness.js";

test("the edits between two states make the one of the other, also once stored", () => {
  const key = fc.constantFrom("a", "b", "length", "0", "constructor");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 0, 1, "", "x", true),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(key, tie("value"), { noNullPrototype: true }),
    ),
  }));
  const holds = fc.property(value, value, (before, after) => {
    const edits = JSON.parse(JSON.stringify(editsBetween(before, after)));
    expect(applyEdits(copyOf(before), edits)).toEqual(after);
  });
  fc.assert(holds, { seed: 1, numRuns: 500 });
});

test("a model agent's turn writes what is new in it, and the model still gets all", async () => {
  const store = createMemoryStore();
  const writes = ["saveConversation", "amendConversation"].map((name) => vi.spyOn(store, name));
  const tasks = engine({ store });
  let turnsGiven;
  const model = {
    async *generate({ turns }) {
      turnsGiven = turns.length;
      yield { type: "text", text: "x".repeat(3000) };
      yield { type: "end", reason: "stop" };
    },
  };
  const agent = { kind: "agent", name: "a", port: modelAsAgent({ name: "a", model }) };
  for (let turn = 0; turn < 100; turn++)
    await until(tasks, (await start(tasks, agent, { conversationId: "c" })).id, "end");
  expect(turnsGiven).toBe(199);
  const written = JSON.stringify(writes.map(({ mock }) => mock.calls));
  expect(written.length).toBeLessThan(100 * 2 * 3000);
});
