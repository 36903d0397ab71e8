import { agentAsTool, collectOutput, createContext, readResult } from "@proto/core";
import { budget, ResultEvents } from "@proto/core/internal";
import { expect, onTestFinished, test } from "vitest";
import { ann, backend, engine, start, until } from "./harness.js";

const large = (n) => `${n} `.padEnd(100_000, "x");
const artifact = (id, text, append?) => ({
  type: "artifact",
  artifact: { id, parts: [{ type: "text", text }] },
  append,
});

/** A finished task that gave `events`, in a process that can hold 1 MB in one piece. */
async function finished(events) {
  const tasks = engine();
  const agent = backend(async function* () {
    yield* events;
  });
  const { id } = await start(tasks, agent);
  await until(tasks, id, "end");
  const { heapBytes } = budget();
  budget().resize(10_000_000);
  onTestFinished(() => budget().resize(heapBytes));
  return { tasks, agent, id };
}

test("a result is limited by what is left of the output, not by what was replaced", async () => {
  const versions = Array.from({ length: 30 }, (_, n) => artifact("same", large(n)));
  const { tasks, agent, id } = await finished(versions);
  await expect(tasks.history(id, ann)).rejects.toMatchObject({ code: "too_large" });
  expect(collectOutput(await readResult(tasks, id, ann)).artifacts).toEqual([
    versions[29].artifact,
  ]);
  const context = createContext({ caller: ann });
  const { parts } = await agentAsTool(agent, tasks).callTool(
    { name: "a", arguments: { taskId: id } },
    context,
  );
  expect(parts).toEqual(versions[29].artifact.parts);
});

test("a result is refused if one two-byte character makes it too large", async () => {
  const pieces = Array.from({ length: 6 }, (_, n) => artifact("same", large(n), true));
  const plain = await finished(pieces);
  expect(await readResult(plain.tasks, plain.id, ann)).toHaveLength(7);
  const { tasks, id } = await finished([...pieces, { type: "text", text: "—" }]);
  await expect(readResult(tasks, id, ann)).rejects.toMatchObject({ code: "too_large" });
});

test("what is kept for a result gives the same output as the whole log", () => {
  const log = [
    { type: "text", text: "void" },
    artifact("gone", "1"),
    { type: "restart" },
    artifact("a", "2"),
    { type: "text", text: "3" },
    artifact("b", "4", true),
    artifact("a", "5", true),
    artifact("a", "6"),
    artifact("b", "7", true),
    { type: "text", text: "8" },
    { type: "end", outcome: "completed" },
  ];
  const result = new ResultEvents();
  for (const [index, event] of log.entries()) {
    result.add(event);
    expect(collectOutput(result.events)).toEqual(collectOutput(log.slice(0, index + 1)));
  }
  expect(result.events).toHaveLength(6);
});

test.for([
  [{ count: 2 }, 2],
  [{ bytes: 550_000 }, 5],
  [{ count: 8, bytes: 350_000 }, 3],
  [{ bytes: 1000 }, 0],
  [{ count: 50 }, 20],
])("a fold of the recent events %o is given %i, in order", async ([bounds, count]) => {
  const pairs = Array.from({ length: 20 }, (_, n) => [
    artifact(`${n}`, large(n)),
    { type: "status" },
  ]);
  const { tasks, id } = await finished(pairs.flat());
  const given = [];
  const cuts = [];
  const fold = {
    add: (event) => given.push(event.artifact?.id ?? event.type),
    cut: (_, seq) => cuts.push(seq),
    keptBytes: () => 0,
  };
  const recent = [{ types: ["artifact"], ...bounds }];
  await tasks.fold(id, ann, { types: ["message", "end"], recent }, fold);
  const ids = pairs.slice(20 - count).map(([{ artifact }]) => artifact.id);
  expect(given).toEqual(["message", ...ids, "end"]);
  expect(cuts).toEqual(count < 20 ? [2 * (20 - count)] : []);
});
