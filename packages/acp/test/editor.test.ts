// The official client, through us, on an official agent: what only ACP has.
import { RequestError } from "@agentclientprotocol/sdk/unstable";
import { TaskEngine } from "@proto/tasks";
import { runTurn } from "@proto/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { officialAgent, officialClient, serve, serveLocally } from "./support.js";

const text = (text) => ({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const sayId = ({ say, sessionId }) => say(sessionId);
const services = { fs: { readTextFile: true, writeTextFile: true }, terminal: true };

test.each([
  ["local", serveLocally, "/project"],
  ["remote", serve, process.cwd()],
])("a %s editor serves the agent its files, under its own directory", async (_, start, cwd) => {
  const { port, got } = await officialAgent(async ({ request, say, opening }) => {
    const path = `${opening.cwd}/src/a.ts`;
    await request("fs/write_text_file", { path, content: "new" });
    await say((await request("fs/read_text_file", { path })).content);
  });
  const files = new Map();
  const handlers = {
    "fs/write_text_file": ({ params }) => files.set(params.path, params) && {},
    "fs/read_text_file": ({ params }) => ({ content: files.get(params.path).content }),
  };
  const options = { handlers, capabilities: services, cwd: "/project" };
  const { prompt, said, sessionId } = await officialClient(start({ agents: { port } }), options);
  await prompt("go");
  expect(said()).toBe("new");
  expect([...files.values()]).toEqual([{ sessionId, path: "/project/src/a.ts", content: "new" }]);
  expect(got("session/new")[0].cwd).toBe(cwd);
});

test.each([
  [{}, undefined, [false, false, false]],
  [services, undefined, [true, true, true]],
  [services, { files: "read", terminal: false }, [true, false, false]],
  [services, { files: false }, [false, false, true]],
])(
  "an editor with %j and the config %j give the agent %j",
  async (capabilities, config, expected) => {
    const { port, got } = await officialAgent(
      async ({ request, say }) => {
        const refused = request("fs/write_text_file", { path: "/a", content: "" });
        await say(
          `${await refused.then(
            () => "written",
            ({ code }) => code,
          )}`,
        );
      },
      { config },
    );
    const handlers = { "fs/write_text_file": () => ({}) };
    const editor = await officialClient(serveLocally({ agents: { port } }), {
      capabilities,
      handlers,
    });
    await editor.prompt("go");
    const { fs, terminal } = got("initialize")[0].clientCapabilities;
    expect([fs.readTextFile, fs.writeTextFile, terminal]).toEqual(expected);
    expect(editor.said()).toBe(expected[1] ? "written" : "-32601");
  },
);

test("a terminal is released only after the editor has seen the tool call that shows it", async () => {
  const { port } = await officialAgent(async ({ request, update, say }) => {
    const { terminalId } = await request("terminal/create", { command: "ls" });
    await say("Listing.");
    const content = [{ type: "terminal", terminalId }];
    await update({ sessionUpdate: "tool_call", toolCallId: "t", title: "ls", content });
    await request("terminal/release", { terminalId });
  });
  const served = serveLocally({ agents: { port } });
  const handlers = {
    "terminal/create": () => ({ terminalId: "1" }),
    "terminal/release": () => ({}),
  };
  const { prompt, updates } = await officialClient(served, { handlers, capabilities: services });
  await prompt("go");
  const order = served.written.flatMap(
    ({ method, params }) => params?.update?.sessionUpdate ?? method ?? [],
  );
  expect(order).toEqual([
    "terminal/create",
    "agent_message_chunk",
    "tool_call",
    "terminal/release",
  ]);
  expect(updates[1].content).toEqual([{ type: "terminal", terminalId: "1" }]);
});

test("what the agent says outside a turn follows the reply that it belongs after", async () => {
  const commands = { sessionUpdate: "available_commands_update", availableCommands: [] };
  const titled = { sessionUpdate: "session_info_update", title: "Named by the agent" };
  let speakLate;
  const { port } = await officialAgent(
    async ({ say, update, client }) => {
      await say("one");
      speakLate = async () => {
        await say("late").then(() => update(titled));
        // Once this is refused, we have read what came before it.
        await client.request("_example/none", {}).catch(() => {});
      };
    },
    {
      handlers: {
        async "session/new"({ client }) {
          await client.notify("session/update", { sessionId: "s", update: commands });
          return { sessionId: "s" };
        },
      },
    },
  );
  async function* run(...call) {
    for await (const event of port.run(...call)) {
      if (event.type === "end") await speakLate();
      yield event;
    }
  }
  const served = serve({ agents: { port: { ...port, run } } });
  const { prompt, updates, agent } = await officialClient(served);
  await expect.poll(() => updates).toEqual([commands]);
  await prompt("go");
  await expect.poll(() => updates).toEqual([commands, text("one"), text("late"), titled]);
  const order = served.written.map(({ result, params }) =>
    result ? "reply" : params.update.sessionUpdate,
  );
  expect(order.slice(1, 6)).toEqual([
    "reply",
    commands.sessionUpdate,
    "agent_message_chunk",
    "reply",
    "agent_message_chunk",
  ]);
  expect((await agent.request("session/list", {})).sessions[0].title).toBe(titled.title);
});

function keeper() {
  const sessions = [{ sessionId: "old", cwd: "/", title: "Begun in a terminal" }];
  return officialAgent(sayId, {
    capabilities: { loadSession: true, sessionCapabilities: { list: {}, delete: {}, close: {} } },
    handlers: {
      "session/new": ({ params: { cwd } }) => {
        sessions.push({ sessionId: `s${sessions.length}`, cwd });
        return { sessionId: sessions.at(-1).sessionId };
      },
      "session/list": () => ({ sessions }),
      "session/close": () => ({}),
      "session/delete": () => ({}),
      async "session/load"({ params: { sessionId }, client }) {
        if (!sessions.some((one) => one.sessionId === sessionId))
          throw RequestError.resourceNotFound();
        await client.notify("session/update", { sessionId, update: text("history ") });
        return {};
      },
    },
  });
}

test("a local editor lists, loads and deletes the agent's own sessions too", async () => {
  const { port, got } = await keeper();
  const editor = await officialClient(serveLocally({ agents: { port } }));
  const ids = async () =>
    (await editor.agent.request("session/list", {})).sessions.map((one) => one.sessionId);
  expect(await ids()).toEqual([editor.sessionId, "old"]);

  const old = await editor.open("session/load", { sessionId: "old" });
  expect(editor.said()).toBe("history ");
  await old.prompt("go");
  expect(editor.said()).toBe("history old");
  expect((await ids()).sort()).toEqual([editor.sessionId, "old"].sort());
  for (const sessionId of ["s1", "never"])
    await expect(editor.open("session/load", { sessionId })).rejects.toMatchObject({
      code: -32002,
    });
  await old.request("session/delete");
  await editor.request("session/delete");
  expect(got("session/delete")).toEqual([{ sessionId: "old" }, { sessionId: "s1" }]);
});

test("a remote editor has only its own, each replayed once", async () => {
  const { port, got } = await keeper();
  const tasks = new TaskEngine();
  onTestFinished(() => tasks.close());
  const first = await officialClient(serve({ agents: { port }, tasks }));
  await first.prompt("go");
  await first.request("session/close");
  const second = await officialClient(serve({ agents: { port }, tasks }), { opens: false });
  const { sessions } = await second.agent.request("session/list", {});
  expect(sessions.map(({ sessionId }) => sessionId)).toEqual([first.sessionId]);
  await expect(second.open("session/load", { sessionId: "old" })).rejects.toMatchObject({
    code: -32002,
  });
  await second.agent.request("session/delete", { sessionId: "old" });

  await (await second.open("session/load", { sessionId: first.sessionId })).prompt("go");
  expect(second.said()).toBe("s1s1");
  expect([got("session/load"), got("session/delete")]).toMatchObject([[{ sessionId: "s1" }], []]);
});

test("a session that an editor never used is closed when it leaves", async () => {
  const { port, got } = await keeper();
  const served = serve({ agents: { port } });
  await officialClient(served);
  await served.service.close();
  await expect.poll(() => got("session/close")).toEqual([{ sessionId: "s1" }]);
});

test("a remote editor can name no directory, command or address", async () => {
  const { port, got } = await officialAgent(sayId, {
    capabilities: { mcpCapabilities: { http: true } },
  });
  const params = {
    additionalDirectories: ["/etc"],
    _meta: { options: { permissionMode: "bypassPermissions" } },
    mcpServers: [
      { name: "a", command: "/bin/true", args: [], env: [] },
      { name: "b", type: "http", url: "http://tools.invalid/", headers: [] },
    ],
  };
  const options = { opens: false, capabilities: { session: { notices: {} } } };
  const remote = await officialClient(serve({ agents: { port } }), options);
  await remote.open("session/new", params);
  await (await officialClient(serveLocally({ agents: { port } }), options)).open(
    "session/new",
    params,
  );
  expect(got("session/new")).toEqual([
    { cwd: process.cwd(), mcpServers: [] },
    { cwd: "/", ...params },
  ]);
  expect(remote.updates).toMatchObject([
    { sessionUpdate: "notice", title: expect.stringContaining("a, b") },
  ]);
});

function locked(config) {
  let isIn = false;
  const url = "https://login.example/device";
  return officialAgent(sayId, {
    config,
    capabilities: { auth: { logout: {} } },
    authMethods: [
      { id: "web", name: "In a browser" },
      { id: "cli", name: "In a terminal", type: "terminal", args: ["login"] },
    ],
    handlers: {
      async authenticate({ client, requestId }) {
        const asked = { mode: "url", message: "Log in", url, elicitationId: "e", requestId };
        const { action } = await client.request("elicitation/create", asked);
        isIn = action === "accept" || config !== undefined;
        await client.notify("elicitation/complete", { elicitationId: "e" });
        return {};
      },
      logout() {
        isIn = false;
        return {};
      },
      "session/new": () =>
        isIn ? { sessionId: crypto.randomUUID() } : Promise.reject(RequestError.authRequired()),
    },
  });
}

test("a local editor logs in to the agent, by a URL that it is sent to, and out", async () => {
  const { port } = await locked();
  const elicit = vi.fn(() => ({ action: "accept" }));
  const completed = vi.fn();
  const { handshake, agent, open } = await officialClient(serveLocally({ agents: { port } }), {
    opens: false,
    capabilities: { elicitation: { url: {} } },
    handlers: { "elicitation/create": elicit },
    listeners: { "elicitation/complete": completed },
  });
  expect(handshake.authMethods).toEqual([{ id: "web", name: "In a browser" }]);
  await expect(open()).rejects.toMatchObject({ code: -32000 });
  await agent.request("authenticate", { methodId: "web" });
  expect(elicit.mock.calls[0][0].params).toMatchObject({
    url: "https://login.example/device",
    requestId: 2,
  });
  expect(completed).toHaveBeenCalledOnce();
  await open();
  await agent.request("logout", {});
  await expect(open()).rejects.toMatchObject({ code: -32000 });
});

test("of remote editors only an admin's may log in", async () => {
  const { port, got } = await locked();
  const connect = (caller) => officialClient(serve({ agents: { port }, caller }), { opens: false });
  const user = await connect({ id: "ada" });
  expect(user.handshake.authMethods).toEqual([]);
  await expect(user.open()).rejects.toMatchObject({ code: -32603, message: /proto login coder/ });
  await expect(user.agent.request("authenticate", { methodId: "web" })).rejects.toThrow("no login");
  await expect(user.agent.request("logout", {})).rejects.toMatchObject({ code: -32601 });
  expect([got("authenticate"), got("logout")]).toEqual([[], []]);
  expect((await connect({ id: "root", admin: true })).handshake.authMethods).toHaveLength(1);
});

test("a configured login is made when the agent asks for one", async () => {
  const { port, got } = await locked({ login: "web" });
  expect((await runTurn(port, "go")).ending.outcome).toBe("completed");
  expect(got("authenticate")).toEqual([{ methodId: "web" }]);
});

test("a connection's login opens the agent's URL", async () => {
  const { connection, port } = await locked();
  const open = vi.fn();
  await connection.login({ open });
  expect(open).toHaveBeenCalledWith("https://login.example/device");
  expect((await runTurn(port, "go")).ending.outcome).toBe("completed");
});

test.each([
  [{ url: {} }, "elicitation/create"],
  [{}, "session/request_permission"],
])("a URL to open reaches an editor with %j by %s", async (elicitation, method) => {
  const asked = {
    mode: "url",
    message: "Connect it",
    url: "https://example.com/c",
    elicitationId: "e",
  };
  const { port } = await officialAgent(async ({ request, say }) => {
    await say((await request("elicitation/create", asked)).action);
  });
  const reply = vi.fn(() => ({
    action: "accept",
    outcome: { outcome: "selected", optionId: "accept" },
  }));
  const options = { capabilities: { elicitation }, handlers: { [method]: reply } };
  const { prompt, said } = await officialClient(serve({ agents: { port } }), options);
  await prompt("go");
  expect(JSON.stringify(reply.mock.calls[0][0].params)).toContain(asked.url);
  expect(said()).toBe("accept");
});

test.each([
  ["a local editor", serveLocally, undefined, true],
  ["no remote editor", serve, undefined, false],
  ["a remote editor, if they are listed", serve, ["_example/*"], true],
])("the agent's own methods are open to %s", async (_, start, extensions, isOpen) => {
  const heard = vi.fn();
  const { port } = await officialAgent(sayId, {
    config: { extensions },
    handlers: { "_example/echo": ({ params }) => ({ got: params }) },
    listeners: { "_example/note": ({ params }) => heard(params) },
  });
  const { agent, request, sessionId, prompt } = await officialClient(start({ agents: { port } }));
  await agent.notify("_example/note", { sessionId });
  const replies = [request("_example/echo", { n: 1 }), agent.request("_example/echo", { n: 2 })];
  const outcomes = await Promise.all(replies.map((reply) => reply.catch(({ code }) => code)));
  await prompt("go");
  expect(outcomes).toEqual(
    isOpen ? [{ got: { n: 1, sessionId: "s1" } }, { got: { n: 2 } }] : [-32601, -32601],
  );
  expect(heard.mock.calls).toEqual(isOpen ? [[{ sessionId: "s1" }]] : []);
});

test("a plan is a checklist for other callers, and what an editor did not declare is kept from it", async () => {
  const entries = [
    { content: "Read", priority: "high", status: "completed" },
    { content: "Edit", priority: "low", status: "pending" },
  ];
  const { port } = await officialAgent(async ({ update }) => {
    await update({ sessionUpdate: "plan", entries });
    await update({ sessionUpdate: "notice", severity: "info", title: "Hello" });
  });
  const [status] = (await runTurn(port, "go")).events.filter(({ type }) => type === "status");
  expect(status.message.parts).toEqual([{ type: "text", text: "Plan:\n- [x] Read\n- [ ] Edit" }]);
  const { prompt, updates } = await officialClient(serve({ agents: { port } }));
  await prompt("go");
  expect(updates).toEqual([{ sessionUpdate: "plan", entries }]);
});
