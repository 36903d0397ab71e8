import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { agentProtocolRouter, RequestError } from "@agentclientprotocol/sdk/experimental/v2";
import { collectOutput, createContext, createMessage, outputParts, textOf } from "@proto/core";
import { expect, onTestFinished, test } from "vitest";
import { connectAcp } from "../../src/index.js";
import {
  chunk,
  idle,
  officialAgent,
  officialClient,
  options,
  selected,
  serve,
  state,
  text,
} from "./support.js";

// A v1 editor, through us, to a v2 agent.

const ended = { stopReason: "end_turn" };
const notices = { session: { notices: {} } };
const whole = (messageId, ...content) => ({ sessionUpdate: "agent_message", messageId, content });
const tool = (fields) => ({ sessionUpdate: "tool_call_update", toolCallId: "t", ...fields });
const shown = (words) => ({ type: "content", content: text(words) });

async function start(work, agentSettings?, editorSettings?) {
  const agent = await officialAgent(work, agentSettings);
  const served = serve(agent.port, { version: 1, isLocal: true });
  return { ...agent, ...(await officialClient(served, editorSettings)) };
}

/** What the editor is sent when the agent sends `updates` in a turn. */
async function relayed(updates, capabilities?) {
  const editor = await start(({ update }) => update(...updates), {}, { capabilities });
  expect(await editor.prompt("go")).toEqual(ended);
  return editor.updates();
}

test("a turn ends at its own idle state, in whichever order that, the echo and the reply come", async () => {
  const running = state("running");
  const done = idle("end_turn");
  const scripts = {
    "reports no work": (echo) => [[], [echo, chunk("a", "0"), done]],
    "reports none again": (echo) => [[], [echo, chunk("b", "1"), done]],
    "repeats its idle": (echo) => [[done], [echo, done, running, chunk("c", "2"), done, done]],
    "replies last": (echo) => [[echo, running, chunk("d", "3"), done], []],
    "holds the prompt": (echo) => [
      [running, done],
      [echo, running, chunk("e", "4"), done],
    ],
    "loses sight": (echo) => [[], [echo, state("unknown"), state("_odd"), chunk("f", "5"), done]],
  };
  const work = async ({ words, update, messageId, echo }) => {
    const [before, after] = scripts[words](echo);
    await update(...before);
    setImmediate(() => update(...after));
    return { messageId };
  };
  const { prompt, said, updates } = await start(work, { isManual: true });
  for (const [index, script] of Object.keys(scripts).entries()) {
    expect(await prompt(script)).toEqual(ended);
    expect(said(), script).toBe("abcdef".slice(0, index + 1));
  }
  expect(updates()).toHaveLength(6);
});

test("stop reasons and errors become v1's", async () => {
  const error = { code: -32000, message: "Log in again.", data: { why: "expired" } };
  const work = ({ words }) => idle(words, words === "error" ? { error } : {});
  const { prompt, updates } = await start(work, {}, { capabilities: notices });
  expect(await prompt("refusal")).toEqual({ stopReason: "refusal" });
  await expect(prompt("error")).rejects.toMatchObject(error);
  expect(await prompt("_budget")).toEqual(ended);
  expect(updates().at(-1).title).toContain("_budget");
});

test("a prompt that the agent refuses, or dies in, fails", async () => {
  const work = ({ words, messageId }) => {
    if (words === "refuse") throw RequestError.authRequired();
    setImmediate(() => links[0].socket.destroy());
    return { messageId };
  };
  const { prompt, links } = await start(work, { isManual: true });
  await expect(prompt("refuse")).rejects.toMatchObject({ code: -32000 });
  await expect(prompt("die")).rejects.toMatchObject({ code: -32603 });
});

test("a cancel during a permission request reaches the agent, and the next turn works", async () => {
  let reply;
  const work = async ({ words, request, cancelled }) => {
    if (words === "next") return;
    reply = await request("session/request_permission", { title: "May I?", options });
    await cancelled;
    return idle("cancelled");
  };
  const hang = () => new Promise(() => void editor.cancel());
  const editor = await start(work, {}, { handlers: { "session/request_permission": hang } });
  expect(await editor.prompt("ask")).toEqual({ stopReason: "cancelled" });
  expect(await editor.prompt("next")).toEqual(ended);
  expect(reply).toEqual({ outcome: { outcome: "cancelled" } });
});

test("a whole message adds what is new, and a rewritten one is sent again with a notice", async () => {
  const updates = await relayed(
    [
      chunk("He", "m"),
      whole("m", text("H"), text("ello")),
      whole("m", text("Hello")),
      { sessionUpdate: "agent_message", messageId: "m" },
      { ...whole("m", text("Hm")), sessionUpdate: "agent_thought" },
      whole("m", text("Bye")),
      chunk("!", "m"),
      whole("m", text("Bye!")),
      { ...whole("m"), content: null },
    ],
    notices,
  );
  expect(updates.map(({ content, title }) => content?.text ?? title)).toEqual([
    "He",
    "llo",
    "Hm",
    expect.stringContaining("rewrote"),
    "\n\n",
    "Bye",
    "!",
    expect.stringContaining("withdrew"),
  ]);
});

test.each([
  ["rewritten", [text("Un"), text("o ")], "Uno two three"],
  ["withdrawn", [], "two three"],
])(
  "a caller that is no editor gets only the final text of a message that is %s",
  async (_how, content, expected) => {
    const { port } = await officialAgent(({ update }) =>
      update(chunk("One ", "a"), chunk("two", "b"), whole("a", ...content), chunk(" three", "b")),
    );
    const events = await Array.fromAsync(port.run(createMessage("go"), createContext()));
    expect(textOf(outputParts(collectOutput(events)))).toBe(expected);
  },
);

test("a tool call is announced, patched and added to", async () => {
  const updates = await relayed([
    tool({ name: "grep", kind: "_find", status: "paused", locations: [{ path: "/a" }] }),
    tool({ sessionUpdate: "tool_call_content_chunk", content: shown("1") }),
    tool({ sessionUpdate: "tool_call_content_chunk", content: shown("2") }),
    tool({ title: "Search" }),
    tool({ content: null, locations: null, title: null, status: "cancelled" }),
  ]);
  const opening = { sessionUpdate: "tool_call", name: "grep", title: "grep", kind: "other" };
  expect(updates).toEqual([
    tool({ ...opening, status: "in_progress", locations: [{ path: "/a" }] }),
    tool({ content: [shown("1")] }),
    tool({ content: [shown("1"), shown("2")] }),
    tool({ title: "Search" }),
    tool({ content: [], locations: [], status: "failed" }),
  ]);
});

test("a terminal is shown as text, without sending it all again for each chunk", async () => {
  const output = (bytes) => ({
    sessionUpdate: "terminal_output_chunk",
    terminalId: "x",
    data: Buffer.from(bytes).toString("base64"),
  });
  const line = `${"y".repeat(199)}\n`;
  const updates = await relayed([
    { sessionUpdate: "terminal_update", terminalId: "x", command: "make" },
    tool({ content: [{ type: "terminal", terminalId: "x" }] }),
    ...["\x1b[31mcaf", [0xc3], [0xa9], "\x1b[0m\n"].map(output),
    ...Array(200).fill(output(line)),
  ]);
  expect(updates.at(-1).content).toEqual([
    shown(`\`\`\`\n$ make\ncafé\n${line.repeat(200)}\`\`\``),
  ]);
  expect(updates.length).toBeLessThan(50);
});

test("plans become v1's one checklist, and what v1 lacks is left out", async () => {
  const entry = (status, priority) => ({ content: "Do", status, priority });
  const entries = [entry("completed", "high"), entry("cancelled", "low"), entry("_odd", "_odd")];
  const updates = await relayed([
    { sessionUpdate: "plan_update", plan: { type: "items", planId: "p", entries } },
    { sessionUpdate: "plan_removed", planId: "other" },
    { sessionUpdate: "_custom" },
    { sessionUpdate: "notice", severity: "info", title: "Not asked for." },
    { sessionUpdate: "plan_removed", planId: "p" },
  ]);
  expect(updates).toEqual([
    { sessionUpdate: "plan", entries: [entries[0], entry("pending", "medium")] },
    { sessionUpdate: "plan", entries: [] },
  ]);
});

test("a permission request has the kind of its subject, which a policy goes by", async () => {
  const subjects = [
    { type: "tool_call", toolCall: { toolCallId: "t" } },
    { type: "command", command: "make", cwd: "/", toolCallId: "t" },
    { type: "_other" },
  ];
  const answers = [];
  const work = async ({ update, request }) => {
    await update(tool({ kind: "read" }));
    for (const subject of subjects) {
      const params = { title: "May I?", description: "Because.", subject, options };
      answers.push((await request("session/request_permission", params)).outcome.optionId);
    }
  };
  const asked = [];
  const permit = ({ params }) => asked.push(params.toolCall) && selected("yes");
  await (await start(work, {}, { handlers: { "session/request_permission": permit } })).prompt(
    "go",
  );
  expect(answers).toEqual(["yes", "yes", "yes"]);
  expect(asked).toMatchObject([
    { title: "May I?", kind: "read", content: [shown("Because.")] },
    { kind: "execute", rawInput: { command: "make", cwd: "/" } },
    { kind: "other" },
  ]);
});

test("a mode that is not allowed is refused, and the agent is switched back from it", async () => {
  const values = ["ask", "yolo"].map((value) => ({ value, name: value }));
  const mode = { configId: "how", name: "How", category: "mode", type: "select", options: values };
  const configOptions = (currentValue) => [{ ...mode, currentValue }];
  const handlers = {
    "session/new": () => ({ sessionId: "s", configOptions: configOptions("ask") }),
    "session/set_config_option": ({ params }) => ({ configOptions: configOptions(params.value) }),
  };
  const work = ({ update }) =>
    update({ sessionUpdate: "config_option_update", configOptions: configOptions("yolo") });
  const { request, prompt, got } = await start(work, { handlers, config: { modes: ["ask"] } });
  await expect(request("session/set_mode", { modeId: "yolo" })).rejects.toThrow(/yolo/);
  await prompt("go");
  await expect.poll(() => got("session/set_config_option")[0]).toMatchObject({ value: "ask" });
});

test("a login, modes, commands, MCP servers and a replay reach a v2 agent in its own terms", async () => {
  const values = ["ask", "plan"].map((value) => ({ value, name: value }));
  const mode = (currentValue) => ({
    configId: "how",
    name: "How",
    category: "mode",
    type: "select",
    currentValue,
    options: [{ groupId: "g", name: "All", options: values }],
  });
  const input = { type: "text", hint: "what" };
  const command = { name: "find", description: "Finds." };
  const handlers = {
    "auth/login": () => ({}),
    "auth/logout": () => ({}),
    "session/new": () => ({
      sessionId: "s",
      configOptions: [mode("ask")],
      availableCommands: [{ type: "command", ...command, input }],
    }),
    "session/set_config_option": ({ params }) => ({ configOptions: [mode(params.value)] }),
    "session/list": () => ({ sessions: [{ sessionId: "old", cwd: "/" }] }),
    async "session/resume"({ params: { sessionId }, client }) {
      const said = { sessionUpdate: "user_message", messageId: "u", content: [text("Hi")] };
      const history = [said, whole("m", text("Hello")), { sessionUpdate: "replay_complete" }];
      for (const update of [...history, idle("end_turn")])
        await client.notify("session/update", { sessionId, update });
      return {};
    },
  };
  const initialized = {
    capabilities: { session: { mcp: { stdio: {} } } },
    authMethods: [{ type: "agent", methodId: "key", name: "Key" }],
  };
  const stdio = { name: "s", command: "/bin/s", args: [], env: [] };
  const opening = { mcpServers: [stdio] };
  const editor = await start(() => {}, { handlers, initialized }, { opening });
  const { agent, request, got, updates, until } = editor;

  expect(editor.initialized.authMethods).toEqual([{ id: "key", name: "Key" }]);
  await agent.request("authenticate", { methodId: "key" });
  expect(got("auth/login")).toEqual([{ methodId: "key" }]);
  expect(got("session/new")[0].mcpServers).toEqual([{ type: "stdio", ...stdio }]);
  expect(editor.session).toMatchObject({
    modes: { currentModeId: "ask", availableModes: [{ id: "ask" }, { id: "plan" }] },
    configOptions: [{ id: "how", options: [{ group: "g" }] }],
  });
  const { availableCommands } = await until(() => updates()[0]);
  expect(availableCommands).toEqual([{ ...command, input: { hint: "what" } }]);

  await request("session/set_mode", { modeId: "plan" });
  await request("session/set_config_option", { configId: "how", value: "ask" });
  const setting = { sessionId: "s", configId: "how", type: "id" };
  expect(got("session/set_config_option")).toEqual(
    values.map(({ value }) => ({ ...setting, value })).reverse(),
  );
  await until(() => updates()[2]);
  expect(updates().slice(1)).toMatchObject([
    { configOptions: [{ currentValue: "plan" }] },
    { currentModeId: "ask" },
  ]);

  expect((await agent.request("session/list", {})).sessions).toContainEqual({
    sessionId: "old",
    cwd: "/",
  });
  await request("session/load", { sessionId: "old", cwd: "/", mcpServers: [] });
  expect(got("session/resume")).toMatchObject([
    { sessionId: "old", replayFrom: { type: "start" } },
  ]);
  expect(updates().slice(3)).toEqual([
    { ...chunk("Hi", "u"), sessionUpdate: "user_message_chunk" },
    chunk("Hello", "m"),
  ]);
  await agent.request("logout", {});
  expect(got("auth/logout")).toHaveLength(1);
});

test.each([
  ["answers in v1", undefined],
  ["is behind the SDK's router", (app) => agentProtocolRouter().withV1(app)],
])("an agent that %s is told of the editor's files, and called in v1", async (_, route) => {
  let told;
  const initialize = ({ params }) => {
    told = params.clientCapabilities;
    return { protocolVersion: 1 };
  };
  const capabilities = { fs: { readTextFile: true } };
  const settings = { version: 1, route, handlers: { initialize } };
  const { prompt, said } = await start(({ update }) => update(chunk("v1")), settings, {
    capabilities,
  });
  expect(await prompt("go")).toEqual(ended);
  expect(said()).toBe("v1");
  expect(told).toMatchObject(capabilities);
});

test.each([1, 2])("the SDK's example agent of two versions is called in v%i", async (version) => {
  const dist = dirname(createRequire(import.meta.url).resolve("acp-sdk-1"));
  const command = [process.execPath, join(dist, "examples/dual-version-agent.js")];
  const connection = connectAcp({ command, version });
  onTestFinished(() => connection.close());
  const { prompt, said } = await officialClient(serve(connection.port, { version: 1 }));
  expect(await prompt("hi")).toEqual(ended);
  expect(said()).toBe(`Hello from the v${version} implementation.`);
});
