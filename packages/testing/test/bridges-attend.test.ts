import { getEventListeners } from "node:events";
import {
  anonymous,
  attend,
  createContext,
  createMessage,
  defineAgent,
  ProtoError,
  renderEvent,
} from "@proto/core";
import { TaskEngine } from "@proto/tasks";
import { expect, onTestFinished, test, vi } from "vitest";
import { Script, scriptedQuestions } from "../src/scripted.js";

const ada = { kind: "text", text: "Ada" };

async function start(text, fields = {}) {
  const tasks = new TaskEngine();
  const script = new Script();
  onTestFinished(() => tasks.close());
  const agent = { kind: "agent", name: "a", port: script.agent, ...fields };
  const { id } = await tasks.start({
    agent,
    message: createMessage(text),
    caller: anonymous,
    attended: true,
  });
  const task = () => tasks.get(id, anonymous);
  const read = async (context, options?, onEvent?) => {
    let said = "";
    for await (const event of attend(tasks, id, createContext(context), options)) {
      said += renderEvent(event);
      await onEvent?.(event);
    }
    return said;
  };
  const asked = () => expect.poll(task).toMatchObject({ state: "input-required" });
  return { tasks, script, id, task, read, asked };
}

test("puts a question to the context once, and leaves no listener behind", async () => {
  const { read } = await start("ask text");
  const context = { ask: vi.fn(async () => ada), signal: new AbortController().signal };
  expect([await read(context), await read(context)]).toEqual(["answer: Ada", "answer: Ada"]);
  expect(context.ask).toHaveBeenCalledTimes(1);
  expect(getEventListeners(context.signal, "abort")).toEqual([]);
});

test.each([0, 1, 2, 3])(
  "finds an open question that output has followed, after event %i",
  async (after) => {
    const port = defineAgent({ name: "a" }, async (_message, context) => {
      const answer = context.ask(scriptedQuestions.text);
      await new Promise(setImmediate);
      context.progress({ message: "Still waiting." });
      return (await answer).text;
    });
    const { read, task } = await start("", { port });
    await expect.poll(task).toMatchObject({ seq: 3 });
    expect(await read({}, { after })).toBe("");
    expect(await read({ ask: async () => ada }, { after })).toBe("Ada");
  },
);

test("withdraws a question that someone else answers", async () => {
  const { read, tasks, id } = await start("ask text");
  let withdrawn;
  const ask = (question, { signal }) => {
    withdrawn = signal;
    void tasks.answer(id, anonymous, { questionId: question.id, answer: ada, attended: true });
    return new Promise(() => {});
  };
  const onEvent = ({ type }) => expect(withdrawn?.aborted ?? false).toBe(type !== "message");
  expect(await read({ ask }, {}, onEvent)).toBe("answer: Ada");
});

test("yields an operator's question, and stays until the operator answers", async () => {
  const { read, tasks, id } = await start("ask permission", { approvals: "operator" });
  const ask = vi.fn();
  const answer = { kind: "option", optionId: "go" };
  const operate = ({ question }) =>
    question && tasks.answer(id, { id: "root", admin: true }, { questionId: question.id, answer });
  expect(await read({ ask }, {}, operate)).toBe("answer: go");
  expect(ask).not.toHaveBeenCalled();
});

test("an answer that does not fit fails the call, and leaves the question open", async () => {
  const { read, asked } = await start("ask choice");
  await expect(read({ ask: async () => ada })).rejects.toMatchObject({ code: "invalid_request" });
  await asked();
});

test.each([
  ["signal", "cancelled", "cancelled", "cancelled"],
  ["signal", "shutdown", "shutdown", "working"],
  ["deadline", "timeout", "waiting", "working"],
])("a %s that aborts as %s gives %j, and a task that is %s", async (field, code, result, state) => {
  const { read, task } = await start("hang");
  const controller = new AbortController();
  const abort = ({ type }) => type === "text" && controller.abort(new ProtoError(code, "Stop."));
  expect(await read({ [field]: controller.signal }, {}, abort).catch((error) => error.code)).toBe(
    result,
  );
  expect((await task()).state).toBe(state);
});
