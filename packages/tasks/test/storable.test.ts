import { expect, test } from "vitest";
import { ann, backend, engine, start, until } from "./harness.js";

const withProto = JSON.parse('{"__proto__": 1}');
const circular = {};
circular.self = circular;
const artifact = (parts) => ({ type: "artifact", artifact: { id: "a", parts } });

async function logOf(agent) {
  const tasks = engine();
  const { id } = await start(tasks, agent);
  await until(tasks, id, "end");
  return (await tasks.history(id, ann)).slice(1);
}

const failure = (words) => [
  { outcome: "failed", error: { code: "backend_failed", message: expect.stringContaining(words) } },
];

test.each([
  ["a bare string", "hello", "expected object, received string"],
  ["nothing", undefined, "expected object"],
  ["an event of the engine's own", { type: "answer" }, "type:"],
  ["text that is a number", { type: "text", text: 1 }, "text:"],
  ["an artifact without parts", artifact(), "artifact.parts:"],
  ["a __proto__ key", artifact([{ type: "data", data: withProto }]), "__proto__"],
  ["a circular handle", { type: "handle", handle: circular }, "circular"],
  ["an unknown outcome", { type: "end", outcome: "done" }, "outcome:"],
])("an agent that yields %s fails, and that is all that is stored", async (_name, event, words) => {
  const agent = backend(() => "");
  agent.port.run = async function* () {
    yield event;
  };
  expect(await logOf(agent)).toMatchObject(failure(words));
});

test.each([
  ["a question", ({ ask }) => ask({ kind: "choice", text: "Which?" })],
  ["a warning", ({ warn }) => warn("Careful.")],
])("so does one that gives %s of the wrong shape", async (what, act) => {
  expect(await logOf(backend((_, context) => act(context)))).toMatchObject(failure(what));
});

test("a function that returns nothing completes with no text", async () => {
  expect(await logOf(backend(async () => {}))).toMatchObject([{ outcome: "completed" }]);
});
