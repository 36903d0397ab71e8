import { createMessage } from "@proto/core";
import { budget, weigh } from "@proto/core/internal";
import { createMemoryStore, TaskEngine } from "@proto/tasks";
import { expect, onTestFinished, test } from "vitest";
import { keys } from "../src/conventions.js";
import { passTime, rpc, serve, userMessage } from "./support.js";

const large = (n) => `${n} `.padEnd(50_000, "x");
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const status = (text) => ({ type: "status", message: createMessage(text) });
const artifact = (id, text) => ({
  type: "artifact",
  artifact: { id, parts: [{ type: "text", text }] },
});

const scripts = {
  small: [{ type: "text", text: "Hello." }],
  statuses: times(60, (n) => status(large(n))),
  silent: [status(large(1)), status(large(2)), ...times(30, () => ({ type: "status" }))],
  replaced: times(60, (n) => artifact("same", large(n))),
  many: times(60, (n) => artifact(`${n}`, large(n))),
  wide: [...times(25, (n) => artifact(`${n}`, large(n))), { type: "text", text: "—" }],
  lastWord: [{ type: "end", outcome: "completed", message: createMessage("x".repeat(2_100_000)) }],
};

/** A server that can hold 2 MB in one piece. */
async function setUp() {
  const store = createMemoryStore();
  const { heapBytes } = budget();
  budget().resize(20_000_000);
  onTestFinished(() => budget().resize(heapBytes));
  const read = { bytes: 0 };
  const { page } = store;
  store.page = async (...given) => {
    const result = await page(...given);
    read.bytes += weigh(result);
    return result;
  };
  const tasks = new TaskEngine({ store });
  onTestFinished(() => tasks.close());
  const scripted = {
    describe: () => ({ name: "scripted" }),
    async *run({ parts: [{ text }] }) {
      yield* scripts[text];
      yield { type: "end", outcome: "completed" };
    },
  };
  const { url } = await serve({ tasks, agents: { scripted } });
  const send = (text) =>
    rpc(url, "SendMessage", { message: userMessage(text), configuration: { historyLength: 0 } });
  const list = async (params) => (await rpc(url, "ListTasks", params)).result.tasks;
  return { url, read, send, list };
}

const numbersOf = ({ history }) => history.map(({ parts }) => Number.parseInt(parts[0].text, 10));
const lossesOf = ({ metadata }) => (metadata?.[keys.warnings] ?? []).map(({ feature }) => feature);

test("a list's row reads only the messages that it shows", async () => {
  const { read, send, list } = await setUp();
  await send("statuses");
  read.bytes = 0;
  const [row] = await list({ historyLength: 2 });
  expect([numbersOf(row), lossesOf(row)]).toEqual([[58, 59], []]);
  expect(read.bytes).toBeLessThan(110_000);
});

test("a row has its last messages, though updates without one came after them", async () => {
  const { send, list } = await setUp();
  await send("silent");
  const [row] = await list({ historyLength: 2 });
  expect([numbersOf(row), lossesOf(row)]).toEqual([[1, 2], []]);
});

test("no task is too large for its page, and its row says what was left out", async () => {
  const { read, send, list } = await setUp();
  const names = ["small", "statuses", "many", "lastWord"];
  for (const name of names) {
    await send(name);
    passTime();
  }
  const rows = (await list({ includeArtifacts: true })).reverse();
  expect(rows.map(({ status }) => status.state)).toEqual(names.map(() => "TASK_STATE_COMPLETED"));
  expect(rows.map(lossesOf)).toEqual([[], ["history"], ["artifacts"], ["artifacts"]]);
  expect(rows[0].artifacts[0].parts).toEqual([{ text: "Hello." }]);
  expect(numbersOf(rows[1])).toEqual([56, 57, 58, 59]);

  read.bytes = 0;
  await list({ contextId: rows[1].contextId });
  expect(read.bytes).toBeLessThan(300_000);
});

test("a task's history is cut to what fits beside its result", async () => {
  const { url, send } = await setUp();
  const { id } = (await send("statuses")).result.task;
  const { result: last } = await rpc(url, "GetTask", { id, historyLength: 1 });
  expect([numbersOf(last), lossesOf(last)]).toEqual([[59], []]);
  const { result: most } = await rpc(url, "GetTask", { id });
  expect([numbersOf(most), lossesOf(most)]).toEqual([times(39, (n) => 21 + n), ["history"]]);
});

test("an artifact counts once, however often it was replaced", async () => {
  const { send } = await setUp();
  const { artifacts } = (await send("replaced")).result.task;
  expect(artifacts.map(({ parts }) => parts)).toEqual([[{ text: large(59) }]]);
});

test("a result is refused if one two-byte character makes it too large", async () => {
  const { send } = await setUp();
  expect((await send("wide")).error.message).toMatch(/can hold at once/);
});
