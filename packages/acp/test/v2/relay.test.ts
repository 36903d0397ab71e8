import { expect, test } from "vitest";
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

// A v2 editor, through us, to an agent of either version.

const _meta = { "example/trace": 1 };
const tool = (fields) => ({ sessionUpdate: "tool_call_update", toolCallId: "t", ...fields });

async function start(work, agentSettings?, editorSettings?) {
  const agent = await officialAgent(work, agentSettings);
  const served = serve(agent.port, { isLocal: true });
  return { ...agent, ...(await officialClient(served, editorSettings)) };
}

test("a v1 agent's updates and questions become v2's", async () => {
  const entries = [{ content: "Edit", priority: "high", status: "pending" }];
  const diff = { type: "diff", path: "/a", oldText: "a\n", newText: "b\n" };
  const replies = [];
  const work = async ({ update, request }) => {
    await update(
      { sessionUpdate: "plan", entries },
      tool({ sessionUpdate: "tool_call", title: "Edit", kind: "edit", content: [diff] }),
      tool({ status: "in_progress", locations: null, rawOutput: null }),
      {
        sessionUpdate: "available_commands_update",
        availableCommands: [{ name: "n", description: "d", input: { hint: "h" } }],
      },
    );
    const toolCall = { toolCallId: "t" };
    replies.push(await request("session/request_permission", { toolCall, options, _meta }));
    const form = { mode: "form", message: "Go on?", requestedSchema: {} };
    replies.push(await request("elicitation/create", form));
    return "max_tokens";
  };
  let asked;
  const handlers = {
    "session/request_permission": ({ params }) => {
      asked = params;
      return selected("no");
    },
    "elicitation/create": () => ({ action: "accept", content: {} }),
  };
  const editor = { handlers, capabilities: { elicitation: { form: {} } } };
  const { turn, updates } = await start(work, { version: 1, config: { version: 1 } }, editor);

  expect(await turn("go")).toEqual(idle("max_tokens"));
  const patch = "diff --git /a /a\n--- /a\n+++ /a\n@@ -1,1 +1,1 @@\n-a\n+b\n";
  const v2Diff = {
    type: "diff",
    changes: [{ operation: "modify", path: "/a", fileType: "text" }],
    patch: { format: "git_patch", text: patch },
  };
  const command = {
    type: "command",
    name: "n",
    description: "d",
    input: { type: "text", hint: "h" },
  };
  expect(updates().slice(2, 6)).toEqual([
    { sessionUpdate: "plan_update", plan: { type: "items", planId: "plan", entries } },
    tool({ title: "Edit", kind: "edit", content: [v2Diff] }),
    tool({ status: "in_progress" }),
    { sessionUpdate: "available_commands_update", availableCommands: [command] },
  ]);
  const subject = { type: "tool_call", toolCall: { toolCallId: "t", kind: "edit" } };
  expect(asked).toMatchObject({ title: "Edit", subject, options, _meta });
  expect(replies).toEqual([selected("no"), { action: "accept", content: {} }]);
});

test("a v1 agent's logins and modes are offered in v2's terms", async () => {
  const availableModes = ["ask", "plan"].map((id) => ({ id, name: id }));
  const fast = (currentValue) => ({ id: "fast", name: "Fast", type: "boolean", currentValue });
  const handlers = {
    authenticate: () => ({}),
    "session/new": () => ({
      sessionId: "s",
      modes: { currentModeId: "ask", availableModes },
      configOptions: [fast(false)],
    }),
    "session/set_mode": () => ({}),
    "session/set_config_option": ({ params }) => ({ configOptions: [fast(params.value)] }),
  };
  const initialized = { authMethods: [{ id: "key", name: "Key" }] };
  const work = ({ update }) =>
    update({ sessionUpdate: "current_mode_update", currentModeId: "ask" });
  const opening = { mcpServers: [{ type: "stdio", name: "s", command: "/bin/s" }] };
  const settings = { version: 1, config: { version: 1 }, handlers, initialized };
  const editor = await start(work, settings, { opening });
  const { agent, request, got, turn, updates } = editor;
  const values = ({ configOptions }) => configOptions.map((o) => `${o.configId}=${o.currentValue}`);
  const set = (setting) => request("session/set_config_option", setting).then(values);

  expect(editor.initialized.authMethods).toEqual([{ type: "agent", methodId: "key", name: "Key" }]);
  await agent.request("auth/login", { methodId: "key" });
  expect(got("authenticate")).toEqual([{ methodId: "key" }]);
  expect(got("session/new")[0].mcpServers).toEqual([
    { name: "s", command: "/bin/s", args: [], env: [] },
  ]);
  expect(values(editor.session)).toEqual(["mode=ask", "fast=false"]);
  expect(await set({ configId: "mode", type: "id", value: "plan" })).toEqual([
    "mode=plan",
    "fast=false",
  ]);
  expect(got("session/set_mode")).toEqual([{ sessionId: "s", modeId: "plan" }]);
  expect(await set({ configId: "fast", type: "boolean", value: true })).toEqual([
    "mode=plan",
    "fast=true",
  ]);
  await turn("go");
  expect(values(updates().at(-2))).toEqual(["mode=ask", "fast=true"]);
});

test("what only v2 can say reaches a v2 editor as the agent said it", async () => {
  const diff = { type: "diff", changes: [{ operation: "move", oldPath: "/a", path: "/b" }] };
  const sent = [
    { ...chunk("draft", "m"), _meta, future: 1 },
    { sessionUpdate: "agent_message", messageId: "m", content: [text("final")] },
    { ...chunk("", "m"), content: { type: "_hologram", depth: 3 } },
    { sessionUpdate: "agent_message", messageId: "m", content: null },
    tool({ status: "paused", kind: "_custom", content: [{ type: "terminal", terminalId: "x" }] }),
    { sessionUpdate: "terminal_update", terminalId: "x", command: "ls" },
    { sessionUpdate: "terminal_output_chunk", terminalId: "x", data: "AAE=" },
    tool({ sessionUpdate: "tool_call_content_chunk", content: diff }),
    tool({ title: null, rawInput: null, status: "cancelled" }),
    state("unknown"),
    state("running"),
    { sessionUpdate: "plan_update", plan: { type: "markdown", planId: "p", content: "# Plan" } },
    { sessionUpdate: "plan_removed", planId: "p" },
    { sessionUpdate: "notice", severity: "info", title: "Note" },
    { sessionUpdate: "compaction_update", compactionId: "c" },
    { sessionUpdate: "_custom", value: 1 },
  ];
  const question = {
    title: "Run it?",
    description: "To see.",
    subject: { type: "command", command: "ls", cwd: "/" },
    options: [...options, { optionId: "hour", name: "For an hour", kind: "_allow_awhile" }],
    _meta,
  };
  const ending = idle("_budget", { _meta });
  let [asked, reply] = [];
  const work = async ({ update, request }) => {
    await update(...sent);
    reply = await request("session/request_permission", question);
    return ending;
  };
  const permit = ({ params }) => {
    asked = params;
    return selected("hour");
  };
  const { turn, updates } = await start(
    work,
    {},
    { handlers: { "session/request_permission": permit } },
  );

  await turn("go", { idempotencyKey: "k" });
  expect(updates().slice(2)).toEqual([...sent, state("requires_action"), state("running"), ending]);
  expect(asked).toMatchObject(question);
  expect(reply).toEqual(selected("hour"));
});
