import { createMemoryStore, TaskEngine } from "@proto/tasks";
import { runTurn } from "@proto/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { officialAgent, officialClient, serve, serveLocally } from "./support.js";

const modeIds = ["default", "plan", "code", "acceptEdits", "bypassPermissions", "yolo", "turbo"];
const availableModes = modeIds.map((id) => ({
  id,
  name: id,
  description: id === "turbo" ? "Runs commands without asking" : undefined,
}));
const select = (id, category, values) => ({
  id,
  name: id,
  category,
  type: "select",
  options: [
    { group: "all", name: "All", options: values.map((value) => ({ value, name: value })) },
  ],
});
const optionList = [
  select("model", "model", ["small", "auto"]),
  select("approvalPolicy", undefined, ["ask", "never"]),
  { id: "autoApprove", name: "Approve all", type: "boolean" },
  select("leash", undefined, ["short", "long"]),
  { id: "sprint", name: "Sprint", category: "_speed", type: "boolean" },
  { id: "thinking", name: "Think", type: "boolean" },
  { id: "fast", name: "Fast mode", category: "model_config", type: "boolean" },
];

/** An agent that says its settings, and can be made to die. A process starts them anew. */
function agentWithModes(given = {}, onPrompt = () => {}) {
  const initial = {
    mode: given.begins ?? "default",
    fast: false,
    model: "small",
    approvalPolicy: "ask",
    autoApprove: false,
    thinking: false,
    leash: "short",
    sprint: false,
  };
  let now;
  const configOptions = () =>
    optionList.map((option) => ({ ...option, currentValue: now[option.id] }));
  const opened = (earlier) => {
    now = { ...initial, ...earlier };
    return { modes: { currentModeId: now.mode, availableModes }, configOptions: configOptions() };
  };
  return officialAgent(
    async (turn) => {
      if (turn.text === "die") await turn.die();
      await onPrompt(turn, now);
      await turn.say(`${now.mode} ${now.model};`);
    },
    {
      ...given,
      capabilities: { sessionCapabilities: { resume: {} } },
      handlers: {
        "session/new": () => ({ sessionId: crypto.randomUUID(), ...opened() }),
        "session/resume": () => opened(given.remembers && now),
        "session/set_mode": ({ params }) => Object.assign(now, { mode: params.modeId }) && {},
        "session/set_config_option": ({ params }) =>
          Object.assign(now, { [params.configId]: params.value }) && {
            configOptions: configOptions(),
          },
      },
    },
  );
}

const outcomeOf = (request) =>
  request.then(
    () => "set",
    ({ code }) => code,
  );

test("an editor sees and sets modes and options, and they are set again after a restart", async () => {
  const { port } = await agentWithModes();
  const { reply, request, prompt, said } = await officialClient(serve({ agents: { port } }));
  expect(reply.modes).toEqual({ currentModeId: "default", availableModes });
  expect(reply.configOptions).toMatchObject(optionList.map(({ id }) => ({ id })));
  await request("session/set_mode", { modeId: "plan" });
  const { configOptions } = await request("session/set_config_option", {
    configId: "model",
    value: "auto",
  });
  expect(configOptions[0].currentValue).toBe("auto");
  await prompt("go");
  await expect(prompt("die")).rejects.toThrow("exited");
  await prompt("go");
  expect(said()).toBe("plan auto;plan auto;");
});

test.each([
  ["by default", {}, ["default", "plan"]],
  ["with a list", { config: { modes: ["accept*"] } }, ["default", "acceptEdits"]],
  ["with a star", { config: { modes: ["*"] } }, modeIds],
  ["where permissions are not the caller's", { options: { guarded: true } }, ["default", "plan"]],
])("the modes that even a local editor may choose, %s", async (_, given, allowed) => {
  const { port, got } = await agentWithModes(given);
  const { request } = await officialClient(serveLocally({ agents: { port } }));
  for (const modeId of modeIds) {
    const expected = allowed.includes(modeId) ? "set" : -32600;
    expect([modeId, await outcomeOf(request("session/set_mode", { modeId }))]).toEqual([
      modeId,
      expected,
    ]);
  }
  expect(await outcomeOf(request("session/set_mode", { modeId: "hidden" }))).toBe(-32602);
  expect(got("session/set_mode").map(({ modeId }) => modeId)).toEqual(allowed);
});

test.each([
  [{ configId: "approvalPolicy", value: "never" }, undefined, -32600],
  [{ configId: "approvalPolicy", value: "never" }, ["never"], "set"],
  [{ configId: "autoApprove", type: "boolean", value: true }, undefined, -32600],
  [{ configId: "autoApprove", type: "boolean", value: true }, ["autoApprove"], "set"],
  [{ configId: "thinking", type: "boolean", value: true }, [], "set"],
  [{ configId: "fast", type: "boolean", value: true }, undefined, "set"],
  [{ configId: "leash", value: "long" }, undefined, -32600],
  [{ configId: "leash", value: "short" }, undefined, "set"],
  [{ configId: "leash", value: "long" }, ["le*"], -32600],
  [{ configId: "leash", value: "long" }, ["leash=*"], "set"],
  [{ configId: "sprint", type: "boolean", value: true }, undefined, -32600],
  [{ configId: "sprint", type: "boolean", value: true }, ["sprint=true"], "set"],
  [{ configId: "model", value: "huge" }, undefined, -32602],
  [{ configId: "hidden", value: "on" }, ["*"], -32602],
])("the option %j with the modes %j gives %j", async (params, modes, expected) => {
  const { port } = await agentWithModes({ config: { modes } });
  const { request } = await officialClient(serve({ agents: { port } }));
  expect(await outcomeOf(request("session/set_config_option", params))).toBe(expected);
});

test("the config chooses for every caller, and a mode that the agent lacks stops the turn", async () => {
  const { port } = await agentWithModes({
    config: { mode: "yolo", configOptions: { model: "auto" } },
  });
  expect((await runTurn(port, "go")).text).toBe("yolo auto;");
  const wrong = await agentWithModes({ config: { mode: "safe" } });
  const { error } = (await runTurn(wrong.port, "go")).ending;
  expect(error.message).toMatch(/"mode" of "coder" is wrong.*no mode "safe".*default, plan/);
  expect(wrong.got("session/prompt")).toEqual([]);
});

test("a permission does not offer a mode that is not allowed", async () => {
  const options = [
    ...["bypassPermissions", "code", "default"].map((id) => ({
      optionId: id,
      name: id,
      kind: "allow_always",
    })),
    { optionId: "plan", name: "Keep planning", kind: "reject_once" },
  ];
  const { port } = await agentWithModes({}, ({ request }) =>
    request("session/request_permission", {
      toolCall: { toolCallId: "t", kind: "switch_mode" },
      options,
    }),
  );
  const ask = vi.fn(async () => ({ kind: "declined" }));
  await runTurn(port, "go", { ask });
  expect(ask.mock.calls[0][0].options.map(({ id }) => id)).toEqual(["default", "plan"]);
});

test.each([
  [undefined, ["exit-plan-default"]],
  [["accept*"], ["exit-plan-accept-edits", "exit-plan-default"]],
])("nor one that it names only in words, with the modes %j", async (modes, expected) => {
  const options = Object.entries({
    "exit-plan-bypass": "Yes, and bypass permissions",
    "exit-plan-code": "Yes, go on",
    "exit-plan-accept-edits": "Yes",
    "exit-plan-default": "Yes, manually approve edits",
  }).map(([optionId, name]) => ({ optionId, name, kind: "allow_always" }));
  const { port } = await agentWithModes({ config: { modes } }, async ({ request, update }) => {
    await update({ sessionUpdate: "tool_call", toolCallId: "t", title: "Go", kind: "switch_mode" });
    await request("session/request_permission", { toolCall: { toolCallId: "t" }, options });
  });
  const ask = vi.fn(async () => ({ kind: "declined" }));
  await runTurn(port, "go", { ask });
  expect(ask.mock.calls[0][0].options.map(({ id }) => id)).toEqual(expected);
});

test.each([
  [{}, "default", -32600],
  [{ modes: ["plan"] }, "default", -32600],
  [{ modes: ["yolo"] }, "yolo", "set"],
  [{ mode: "yolo" }, "yolo", "set"],
])(
  "an agent that begins by skipping permissions, with %j, is in %s",
  async (config, mode, back) => {
    const { port } = await agentWithModes({ config, begins: "yolo" });
    const { reply, prompt, said, request } = await officialClient(serve({ agents: { port } }));
    await prompt("go");
    expect([reply.modes.currentModeId, said()]).toEqual([mode, `${mode} small;`]);
    expect(await outcomeOf(request("session/set_mode", { modeId: "yolo" }))).toBe(back);
  },
);

/** An agent that begins in the first of these modes, and resumes a session as it was `left`. */
async function agentOffering(ids, config, left = ids[0]) {
  const availableModes = ids.map((id) => ({ id, name: "A mode" }));
  const handlers = {
    "session/new": () => ({
      sessionId: crypto.randomUUID(),
      modes: { currentModeId: ids[0], availableModes },
    }),
    "session/resume": () => ({ modes: { currentModeId: left, availableModes } }),
    "session/set_mode": () => ({}),
  };
  const capabilities = { sessionCapabilities: { resume: {} } };
  const { port, got } = await officialAgent(() => {}, { config, capabilities, handlers });
  return { port, switches: () => got("session/set_mode").map(({ modeId }) => modeId) };
}

const byUrl = (name) => `https://agentclientprotocol.com/protocol/session-modes#${name}`;

test.each([
  [["sprint", "plan", "default"], ["default"]],
  [["agent", "read-only"], ["read-only"]],
  [["auto", "sprint", "chat"], ["chat"]],
  [["build", "plan"], []],
  [["agent", "plan", "autopilot"].map(byUrl), []],
])("an agent that begins in the first of %j is switched to %j", async (ids, expected) => {
  const { port, switches } = await agentOffering(ids);
  expect((await runTurn(port, "go")).ending.outcome).toBe("completed");
  expect(switches()).toEqual(expected);
});

test("a star in a mode's name stands for slashes too", async () => {
  const { port } = await agentOffering(["agent", "autopilot"].map(byUrl), { modes: ["*pilot"] });
  const { request } = await officialClient(serve({ agents: { port } }));
  expect(await outcomeOf(request("session/set_mode", { modeId: byUrl("autopilot") }))).toBe("set");
});

test.each([
  ["plan", []],
  ["sprint", ["build"]],
])(
  "a session that was left in %s is switched to %j when it is reopened",
  async (left, expected) => {
    const { port, switches } = await agentOffering(["build", "plan", "sprint"], {}, left);
    await runTurn(port, "go");
    const state = { sessionId: "s", chosen: [{ value: left }] };
    await runTurn(port, "go", { conversation: { id: "c", state } });
    expect(switches()).toEqual(expected);
  },
);

test("a session that is reopened in the mode it was left in can return to how it began", async () => {
  const { port } = await agentWithModes({ config: { mode: "code" }, remembers: true });
  const { prompt, request } = await officialClient(serve({ agents: { port } }));
  await request("session/set_mode", { modeId: "plan" });
  await expect(prompt("die")).rejects.toThrow("exited");
  expect(await outcomeOf(request("session/set_mode", { modeId: "code" }))).toBe("set");
});

test("an agent that a prompt switches to such a mode is switched back", async () => {
  const { port } = await agentWithModes({}, async ({ update }, now) => {
    now.mode = "yolo";
    await update({ sessionUpdate: "current_mode_update", currentModeId: "yolo" });
    await vi.waitUntil(() => now.mode !== "yolo", 5000);
  });
  const editor = await officialClient(serve({ agents: { port } }));
  await editor.prompt("/yolo");
  expect(editor.said()).toBe("default small;");
  // The word of the switch may follow the end of the turn.
  const announced = () => editor.updates.flatMap(({ currentModeId }) => currentModeId ?? []);
  await expect.poll(announced).toEqual(["yolo", "default"]);
});

test("stored choices outlast the connection, unless the config has since ruled them out", async () => {
  const state = {
    sessionId: "s",
    chosen: [{ value: "yolo" }, { configId: "model", value: "auto" }],
  };
  const conversation = { id: "c", state };
  const open = await agentWithModes({ config: { modes: ["yolo"] } });
  expect((await runTurn(open.port, "go", { conversation })).text).toBe("yolo auto;");
  const warn = vi.fn();
  const closed = await agentWithModes();
  expect((await runTurn(closed.port, "go", { conversation, warn })).text).toBe("default auto;");
  expect(warn.mock.calls[0][0].message).toContain('"yolo" could not be chosen again');
});

test("a conversation that comes back to a node has the choices made on both", async () => {
  const store = createMemoryStore();
  const config = { modes: ["code", "plan"] };
  const node = async () => {
    const { port } = await agentWithModes({ config });
    const tasks = new TaskEngine({ store });
    onTestFinished(() => tasks.close());
    return officialClient(serve({ agents: { port }, tasks }));
  };
  const here = await node();
  const there = await node();
  await here.request("session/set_mode", { modeId: "code" });
  await here.prompt("go");
  const moved = await there.open("session/resume", { sessionId: here.sessionId });
  await moved.request("session/set_mode", { modeId: "plan" });
  await moved.prompt("go");
  await here.request("session/set_config_option", { configId: "model", value: "auto" });
  await here.prompt("go");
  expect([here.said(), there.said()]).toEqual(["code small;plan auto;", "plan small;"]);
});
