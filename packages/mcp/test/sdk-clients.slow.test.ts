import { Script, scriptedImage } from "@proto/testing";
import { describe, expect, test } from "vitest";
import { hosts, textOf } from "./hosts.js";
import { connect, serve } from "./support.js";

const pairs = Object.keys(hosts).flatMap((host) => ["stdio", "http"].map((way) => [host, way]));
const accept = (content) => ({ action: "accept", content });

describe.each(pairs)("the official client %s, over %s", (host, transport) => {
  async function start({ elicit, tools, ...options } = {}) {
    const script = new Script();
    const { config } = await serve[transport]({
      tools: { kit: script.toolset, ...tools },
      agents: { helper: script.agent },
      ...options,
    });
    return { script, ...(await hosts[host](config, { elicit })) };
  }

  test("lists tools and agents, and calls them", async () => {
    const { client, call } = await start();
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["helper", "kit__echo"]));
    expect(textOf(await call("kit__echo", { text: "a\u2028代理" }))).toBe("a\u2028代理");
    expect((await call("kit__file")).content).toEqual([
      { type: "image", mimeType: "image/png", data: scriptedImage },
    ]);
    expect(await call("kit__fail")).toMatchObject({ isError: true });
    await expect(call("kit__missing")).rejects.toMatchObject({ code: -32602 });

    const { contextId } = (await call("helper", { message: "count" })).structuredContent;
    expect(textOf(await call("helper", { message: "count", contextId }))).toBe("turn 2");
  });

  test.each([
    ["kit__stream", {}, "two"],
    ["helper", { message: "stream" }, "one two"],
  ])("sees the progress of %s while it runs", async (name, args, expected) => {
    const { script, call } = await start();
    const onprogress = ({ message }) => message === "one " && script.release();
    expect(textOf(await call(name, args, { onprogress }))).toBe(expected);
  });

  test("answers and declines questions", async () => {
    const asked = [];
    const replies = [
      accept({ answer: "l" }),
      accept({ city: "Oslo" }),
      accept({ answer: "go" }),
      { action: "decline" },
      accept({ answer: "not an option" }),
    ];
    const { call } = await start({ elicit: (params) => replies[asked.push(params) - 1] });
    expect(textOf(await call("kit__ask", { kind: "choice" }))).toBe("answer: l");
    expect(asked[0].message).toBe("Which size?");
    expect(asked[0].requestedSchema.properties.answer.oneOf).toEqual([
      { const: "s", title: "Small" },
      { const: "l", title: "Large" },
    ]);
    expect(textOf(await call("kit__ask", { kind: "form" }))).toBe('answer: {"city":"Oslo"}');
    expect(textOf(await call("helper", { message: "ask permission" }))).toBe("answer: go");
    expect(textOf(await call("kit__ask", { kind: "text" }))).toMatch(/declined/);
    expect(textOf(await call("kit__ask", { kind: "permission" }))).toMatch(/declined/);
  });

  test("without elicitation, answers an agent under the task's id", async () => {
    const { call } = await start();
    const { structuredContent: asking } = await call("helper", { message: "ask choice" });
    expect(asking.question.text).toBe("Which size?");
    const { taskId, contextId } = asking;
    const { structuredContent } = await call("helper", { taskId, message: "large" });
    expect(structuredContent).toEqual({ taskId, contextId, state: "completed", text: "answer: l" });
  });

  // Three minutes against a client's default of 60 s, scaled down.
  test("sees an agent finish that takes three times its time-out", async () => {
    const timeout = 600;
    const { script, call } = await start({ waitMs: timeout / 6 });
    let { structuredContent: task } = await call("helper", { message: "stream" }, { timeout });
    expect(task.state).toBe("working");
    // Each call waits for a sixth of the time-out.
    for (let calls = 0; task.state === "working"; calls++) {
      if (calls === 18) script.release();
      task = (await call("helper", { taskId: task.taskId }, { timeout })).structuredContent;
    }
    expect(task).toMatchObject({ state: "completed", text: "one two" });
  });

  test.each([
    ["kit__hang", {}],
    ["helper", { message: "hang" }],
  ])("cancels %s", async (name, args) => {
    const { script, call } = await start();
    const controller = new AbortController();
    const options = { signal: controller.signal, onprogress: () => controller.abort() };
    await expect(call(name, args, options)).rejects.toThrow();
    expect((await script.aborted).code).toBe("cancelled");
    expect(textOf(await call("kit__echo", { text: "next" }))).toBe("next");
  });

  test("gets an error when a backend dies, and its next call is served", async () => {
    const far = await serve.stdio({ tools: { far: new Script().toolset }, name: "far" });
    const { call } = await start({ tools: { far: connect(far.config, { name: "far" }).port } });
    await expect(call("far__hang", {}, { onprogress: far.kill })).rejects.toMatchObject({
      code: -32603,
      message: expect.stringContaining('"far" exited'),
    });
    expect(textOf(await call("far__echo", { text: "back" }))).toBe("back");
  });
});
