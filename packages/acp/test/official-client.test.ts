import { createMessage, defineAgent, renderAnswer } from "@proto/core";
import { restartNotice } from "@proto/core/internal";
import { Script, scriptedImage } from "@proto/testing";
import { expect, test } from "vitest";
import { officialClient, serve } from "./support.js";

const ended = { stopReason: "end_turn" };
const cancelled = { stopReason: "cancelled" };
const forms = { elicitation: { form: {} } };
const never = () => new Promise(() => {});

async function start(options, agent?) {
  const script = new Script();
  const served = serve({ agents: { a: agent ? defineAgent({ name: "a" }, agent) : script.agent } });
  return { script, served, ...(await officialClient(served, options)) };
}

test("text arrives as it is produced", async () => {
  const { script, prompt, said } = await start({});
  const turn = prompt("stream");
  await expect.poll(said).toBe("one ");
  script.release();
  expect(await turn).toEqual(ended);
  expect(said()).toBe("one two");
});

const artifact = (text, append?) => ({
  type: "artifact",
  artifact: { id: "a", parts: [{ type: "text", text }] },
  append,
});

test.each([
  [
    "an artifact that is replaced by the same is given once",
    [artifact("ha"), artifact("ha", true), artifact("haha")],
    "haha",
  ],
  [
    "of an artifact that is replaced by more, only the rest is given",
    [artifact("ha"), artifact("haha")],
    "haha",
  ],
  [
    "an artifact that is replaced by another comes after a plain break",
    [artifact("draft"), artifact("final")],
    "draft\n\nAn earlier piece of output was replaced. Its new version follows.\n\nfinal",
  ],
  [
    "a run that begins again does so after a plain break",
    ["Hel", { type: "restart" }, "Hello"],
    `Hel\n\n${restartNotice}\n\nHello`,
  ],
])("%s", async (_name, events, expected) => {
  const { prompt, said } = await start({}, async function* () {
    yield* events;
  });
  await prompt("go");
  expect(said()).toBe(expected);
});

test("thoughts, tool calls and files become their updates", async () => {
  const { prompt, updates } = await start({}, async function* () {
    yield { type: "thought", text: "Hm." };
    yield { type: "tool", activity: { id: "t", kind: "lookup", status: "running", input: [1] } };
    const output = [{ type: "data", data: { n: 1 } }];
    yield { type: "tool", activity: { id: "t", status: "completed", output } };
    const parts = [
      { type: "file", mediaType: "image/png", bytes: scriptedImage },
      { type: "file", name: "a b.txt", bytes: btoa("hi") },
      { type: "file", uri: "file:///c.pdf" },
    ];
    yield { type: "artifact", artifact: { id: "f", parts } };
  });
  await prompt("go");
  expect(updates).toMatchObject([
    { sessionUpdate: "agent_thought_chunk", content: { text: "Hm." } },
    { sessionUpdate: "tool_call", title: "t", kind: "other", status: "in_progress", rawInput: [1] },
    { sessionUpdate: "tool_call_update", content: [{ content: { text: '{"n":1}' } }] },
    { content: { type: "image", data: scriptedImage } },
    { content: { type: "resource", resource: { uri: "attachment:a%20b.txt", text: "hi" } } },
    { content: { type: "resource_link", uri: "file:///c.pdf" } },
  ]);
});

test.each([
  ["go", "go"],
  ["skip", "skip"],
  ["never offered", "The question was declined."],
])("a permission shows all its options, and takes %s", async (optionId, answer) => {
  let offered;
  const permit = ({ params }) => {
    offered = params.options;
    return { outcome: { outcome: "selected", optionId } };
  };
  const { prompt, said } = await start({ handlers: { "session/request_permission": permit } });
  expect(await prompt("ask permission")).toEqual(ended);
  expect(offered).toEqual([
    { optionId: "go", name: "Go ahead", kind: "allow_once" },
    { optionId: "halt", name: "Stop everything", kind: "reject_once" },
    { optionId: "skip", name: "Skip this file", kind: "reject_once" },
  ]);
  expect(said()).toBe(`answer: ${answer}`);
});

test("a client that fails a permission request has refused it", async () => {
  const { prompt, said } = await start({});
  await prompt("ask permission");
  expect(said()).toBe("answer: The question was declined.");
});

test.each([
  ["text", { action: "accept", content: { answer: "Ada" } }, "Ada"],
  ["choice", { action: "accept", content: { answer: "l" } }, "l"],
  ["form", { action: "accept", content: { city: "Oslo" } }, '{"city":"Oslo"}'],
  ["form", { action: "decline" }, "The question was declined."],
])("a %s question is an elicitation: %j", async (kind, reply, answer) => {
  const handlers = { "elicitation/create": () => reply };
  const { prompt, said } = await start({ capabilities: forms, handlers });
  await prompt(`ask ${kind}`);
  expect(said()).toBe(`answer: ${answer}`);
});

test("without elicitation, the next prompt answers", async () => {
  const { prompt, said } = await start({});
  expect(await prompt("ask form")).toEqual(ended);
  await prompt("Oslo");
  expect(said()).toMatch(/^Where to\?.*That does not answer the question/s);
  await prompt('{"city":"Oslo"}');
  expect(said()).toMatch(/answer: {"city":"Oslo"}$/);
});

test.each([
  [{ type: "object" }, false],
  [{ type: "string", format: "uuid" }, false],
  [{ type: "string", oneOf: [{ const: "a" }] }, false],
  [{ type: "array", items: { type: "number", enum: [1] } }, false],
  [{ type: "array", items: { anyOf: [{ type: "string" }] } }, false],
  [{ type: "integer", minimum: 0.5 }, false],
  [{ type: "string", format: "email", maxLength: 9 }, true],
  [{ type: "array", items: { type: "string", enum: ["a"] } }, true],
  [{ type: "array", items: { anyOf: [{ const: "a", title: "A" }] } }, true],
  [{ type: "boolean", default: true }, true],
])("a form with the field %j is an elicitation: %s", async (field, fits) => {
  const schema = { type: "object", properties: { field } };
  const handlers = { "elicitation/create": () => ({ action: "accept", content: {} }) };
  const { prompt, said } = await start({ capabilities: forms, handlers }, async (_, { ask }) =>
    renderAnswer(await ask({ kind: "form", text: "Fill it in.", schema })),
  );
  await prompt("go");
  expect(said()).toMatch(fits ? /^{}$/ : /^Fill it in/);
});

test("a cancel stops the work and ends as cancelled, whatever the agent says", async () => {
  const { script, prompt, cancel, said } = await start({});
  const turn = prompt("hang");
  await expect.poll(said).toBe("waiting");
  await cancel();
  expect(await turn).toEqual(cancelled);
  expect((await script.aborted).code).toBe("cancelled");
});

test.each([
  ["answers it as cancelled", () => ({ outcome: { outcome: "cancelled" } })],
  ["leaves it open", never],
])("after a cancel during a permission, where the client %s, a prompt works", async (_, reply) => {
  const permit = () => session.cancel().then(reply);
  const session = await start({ handlers: { "session/request_permission": permit } });
  expect(await session.prompt("ask permission")).toEqual(cancelled);
  expect(await session.prompt("echo again")).toEqual(ended);
  expect(session.said()).toBe("again");
});

test("a cancel between turns does not touch the next", async () => {
  const { prompt, cancel } = await start({});
  const [, turn] = await Promise.all([cancel(), prompt("echo hi")]);
  expect(turn).toEqual(ended);
});

test("each session is a conversation", async () => {
  const { prompt, open, said } = await start({});
  await prompt("count");
  await (await open()).prompt("count");
  await prompt("count");
  expect(said()).toBe("turn 1turn 1turn 2");
});

test("a failure is an error, and the session goes on", async () => {
  const { prompt } = await start({});
  await expect(prompt("fail")).rejects.toMatchObject({
    code: -32603,
    message: expect.stringContaining("It broke."),
  });
  expect(await prompt("echo hi")).toEqual(ended);
});

test("a rejection is a refusal, with its words", async () => {
  const { prompt, said } = await start({}, async function* () {
    yield { type: "end", outcome: "rejected", message: createMessage("No.") };
  });
  expect(await prompt("go")).toEqual({ stopReason: "refusal" });
  expect(said()).toBe("No.");
});

test.each([
  [{ session: { notices: {} } }, ["notice", "agent_message_chunk"]],
  [{}, ["agent_message_chunk"]],
])("with the capabilities %j, a warning and a reply are %j", async (capabilities, variants) => {
  const { prompt, updates } = await start({ capabilities }, (_, { warn }) => {
    warn({ feature: "x", message: "Careful." });
    return "Done.";
  });
  await prompt("go");
  expect(updates.map(({ sessionUpdate }) => sessionUpdate)).toEqual(variants);
});

test("a client that leaves stops its work", async () => {
  const { script, served, prompt, said } = await start({});
  prompt("hang").catch(() => {});
  await expect.poll(said).toBe("waiting");
  served.input.end();
  await served.service.done;
  expect((await script.aborted).code).toBe("cancelled");
});
