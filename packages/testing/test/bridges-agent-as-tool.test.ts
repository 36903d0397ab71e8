import { agentAsTool, createContext, defineAgent } from "@proto/core";
import { TaskEngine } from "@proto/tasks";
import { expect, onTestFinished, test, vi } from "vitest";
import { Script } from "../src/scripted.js";

function setUp(fields = {}) {
  const tasks = new TaskEngine();
  const script = new Script();
  onTestFinished(() => tasks.close());
  const toolset = agentAsTool({ kind: "agent", name: "a", port: script.agent, ...fields }, tasks);
  const call = async (args, context = {}) => {
    const result = await toolset.callTool({ name: "a", arguments: args }, createContext(context));
    return { ...result.structured, isError: result.isError, text: result.parts.at(-1)?.text };
  };
  /** A call whose deadline comes with its first progress. */
  const callBriefly = (args) => {
    const deadline = new AbortController();
    return call(args, { deadline: deadline.signal, progress: () => deadline.abort() });
  };
  return { toolset, script, call, callBriefly };
}

test("is one tool, named and described after the agent", async () => {
  const { toolset } = setUp();
  expect(await toolset.listTools(createContext())).toMatchObject([
    { name: "a", description: "Follows a test's script." },
  ]);
  await expect(toolset.callTool({ name: "b" }, createContext())).rejects.toMatchObject({
    code: "not_found",
  });
});

test("a contextId continues the conversation, and empty arguments count as absent", async () => {
  const { call } = setUp();
  const { contextId } = await call({ message: "count", taskId: "", contextId: null });
  expect(await call({ message: "count", contextId })).toMatchObject({
    text: "turn 2",
    state: "completed",
  });
  expect((await call({ message: "count" })).text).toBe("turn 1");
});

test.each([
  [{}, "Give a message"],
  [{ message: 1 }, "expected string"],
  [{ cancel: true }, "Give the taskId"],
  [{ taskId: "x" }, "no task x"],
  [{ message: "fail" }, "It broke."],
])("%j is an error that a model can read", async (args, text) => {
  expect(await setUp().call(args)).toMatchObject({
    isError: true,
    text: expect.stringContaining(text),
  });
});

test("returns at the deadline, and the taskId waits again", async () => {
  const { call, callBriefly, script } = setUp();
  const { taskId, state } = await callBriefly({ message: "stream" });
  expect(state).toBe("working");
  script.release();
  expect(await call({ taskId })).toMatchObject({ state: "completed", text: "one two" });
  expect((await call({ taskId, message: "more" })).text).toContain("asks nothing");
});

test("cancel stops the agent, whatever it says last, and only for the task's caller", async () => {
  const { call, callBriefly, script } = setUp();
  const { taskId } = await callBriefly({ message: "hang" });
  expect((await call({ taskId, cancel: true }, { caller: { id: "other" } })).isError).toBe(true);
  expect((await call({ taskId, cancel: true })).state).toBe("cancelled");
  expect((await script.aborted).code).toBe("cancelled");
});

test("a host that cannot ask gets the question as a result, and answers under the taskId", async () => {
  const { call } = setUp();
  const { taskId, question } = await call({ message: "ask choice" });
  expect(question.kind).toBe("choice");
  expect((await call({ taskId, message: "huge" })).isError).toBe(true);
  expect((await call({ taskId, message: "Large" })).text).toBe("answer: l");
});

test("a permission is answered by a person, and by arguments only if approvals allow it", async () => {
  const message = "ask permission";
  const strict = setUp();
  const ask = async () => ({ kind: "option", optionId: "skip" });
  expect((await strict.call({ message }, { ask })).text).toBe("answer: skip");
  const { taskId, text } = await strict.call({ message });
  expect(text).toContain(`Task ${taskId} is waiting for an operator`);
  expect((await strict.call({ taskId, message: "go" })).text).toContain("Only an operator");

  const lax = setUp({ approvals: "caller" });
  const open = await lax.call({ message });
  expect((await lax.call({ taskId: open.taskId, message: "go" })).text).toBe("answer: go");
});

test("passes the agent's warnings on", async () => {
  const warn = vi.fn();
  const warning = { feature: "files", message: "Left out." };
  const port = defineAgent({ name: "a" }, (_message, context) => context.warn(warning) ?? "");
  await setUp({ port }).call({ message: "hi" }, { warn });
  expect(warn.mock.calls).toEqual([[warning]]);
});

test("data reaches the agent as data, and its own comes back in the structured result", async () => {
  const port = defineAgent({ name: "a" }, async function* ({ parts }) {
    yield { type: "artifact", artifact: { id: "same", parts } };
  });
  const { call } = setUp({ port });
  const data = { order: [7] };
  expect(await call({ message: "hi", data })).toMatchObject({
    data: [data],
    text: '{"order":[7]}',
  });
  expect((await call({ data })).data).toEqual([data]);
  expect(await call({ message: "hi", data: {} })).toMatchObject({ data: undefined, text: "hi" });
  expect(await call({ message: "hi", data: "7" })).toMatchObject({ isError: true });
});
