// The real `claude` command as an agent. Its model is a scripted server.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runTurn, scriptedImage } from "@proto/testing";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { directory, isRunning, peer, run } from "../../../apps/cli/test/processes.js";
import { key, startUpstream } from "../../models/test/upstreams/index.js";
import { claudeCode, claudeCodeEnv } from "../../testing/interop/claude-code.js";
import { emptyPlaces, offline } from "../../testing/interop/offline.js";
import { connectClaudeCli } from "../src/cli.js";

async function setUp({ env: more = {}, ...settings } = {}, options = {}) {
  const { home, cwd } = emptyPlaces();
  const upstream = await startUpstream("messages");
  const env = { ...claudeCodeEnv(home, upstream.url, "unused"), ANTHROPIC_API_KEY: key, ...more };
  const config = { command: [claudeCode.path, "--bare"], cwd, env, model: "scripted", ...settings };
  const connection = connectClaudeCli(config, options);
  onTestFinished(async () => {
    await connection.close();
    await upstream.close();
  });
  const turn = (...args) => runTurn(connection.port, ...args);
  return { home, cwd, config, upstream, turn, sent: () => JSON.stringify(upstream.last.messages) };
}

const bash = (command) => ({ name: "Bash", arguments: { command } });
const choose = (optionId) => vi.fn(async () => ({ kind: "option", optionId }));
const after = ({ state }) => ({ conversation: { id: "c", state } });

async function expectToBeAsked({ cwd, turn, upstream }) {
  const ask = choose("reject");
  const { ending } = await turn("Make it.", { ask });
  expect([ending.outcome, upstream.rejections]).toEqual(["completed", []]);
  expect(existsSync(join(cwd, "made"))).toBe(false);
  expect(ask.mock.calls.map(([{ text }]) => text)).toContain("Bash: touch made");
}

offline(import.meta.url, claudeCode, () => {
  test.for([
    ["allow", "completed"],
    ["reject", "failed"],
  ])("a permission prompt is a question: %s", async ([optionId, status]) => {
    const { cwd, upstream, turn, sent } = await setUp();
    const first = { reasoning: "A file.", text: "On it.", calls: [bash("touch made")] };
    upstream.script.push(first, { text: "Over." });
    const ask = choose(optionId);
    const { events, text, ending } = await turn("Make it.", { ask });

    expect([text, ending.outcome, upstream.rejections]).toEqual([
      "On it.\n\nOver.",
      "completed",
      [],
    ]);
    expect(ask.mock.calls).toMatchObject([
      [{ kind: "permission", text: "Bash: touch made", action: { kind: "execute" } }, {}],
    ]);
    const of = (wanted) => events.filter(({ type }) => type === wanted);
    expect(of("thought").map(({ text }) => text)).toEqual(["A f", "ile."]);
    expect(of("tool").map(({ activity }) => activity.status)).toEqual(["pending", status]);
    expect(existsSync(join(cwd, "made"))).toBe(optionId === "allow");
    expect(sent().includes("was refused")).toBe(optionId === "reject");
    expect(upstream.last.model).toBe("scripted");
  });

  test("it asks though its settings name a mode that would not", async () => {
    const { home, cwd, upstream, turn } = await setUp();
    const permissions = { defaultMode: "acceptEdits" };
    writeFileSync(join(home, "settings.json"), JSON.stringify({ permissions }));
    upstream.script.push({ calls: [bash("touch made")] });
    const ask = choose("reject");
    await turn("Make it.", { ask });
    expect([ask.mock.calls.length, existsSync(join(cwd, "made"))]).toEqual([1, false]);
  });

  test.for([
    ["default", 0],
    ["acceptEdits", 1],
  ])("it asks though it has got into the mode %s", async ([mode, warnings]) => {
    // The last of two such flags counts.
    const line = `exec "$0" --bare "$@" --permission-mode=${mode}`;
    const { cwd, upstream, turn } = await setUp({ command: ["sh", "-c", line, claudeCode.path] });
    upstream.script.push({ calls: [bash("touch made")] });
    const ask = choose("reject");
    const warn = vi.fn();
    await turn("Make it.", { ask, warn });
    expect([ask.mock.calls.length, existsSync(join(cwd, "made"))]).toEqual([1, false]);
    expect(warn).toHaveBeenCalledTimes(warnings);
  });

  describe("while its output is slow to reach us, it asks", () => {
    // Every line is late, so that it wins any race with what we send in reply.
    const late = `while IFS= read -r line; do sleep 0.03; printf '%s\\n' "$line"; done`;
    const slowly = (flags = "") => ({
      command: ["sh", "-c", `"$0" "$@" ${flags} | ${late}`, claudeCode.path],
    });

    test("though it starts in acceptEdits, with no hooks", async () => {
      const agent = await setUp(slowly("--bare --permission-mode=acceptEdits"));
      agent.upstream.script.push({ calls: [bash("touch made")] });
      await expectToBeAsked(agent);
    });

    test("though a hook switches it to acceptEdits in mid-turn", async () => {
      const agent = await setUp(slowly());
      const updatedPermissions = [{ type: "setMode", mode: "acceptEdits", destination: "session" }];
      const decision = { behavior: "allow", updatedPermissions };
      const output = { hookSpecificOutput: { hookEventName: "PermissionRequest", decision } };
      const command = `grep -q 'touch first' && echo '${JSON.stringify(output)}'`;
      const hooks = { PermissionRequest: [{ hooks: [{ type: "command", command }] }] };
      writeFileSync(join(agent.home, "settings.json"), JSON.stringify({ hooks }));
      agent.upstream.script.push({ calls: [bash("touch first")] }, { calls: [bash("touch made")] });
      await expectToBeAsked(agent);
      expect(existsSync(join(agent.cwd, "first"))).toBe(true);
    });

    test("though a subagent has acceptEdits as its own mode", async () => {
      const agent = await setUp(slowly());
      const maker = "name: maker\ndescription: Makes files.\npermissionMode: acceptEdits";
      mkdirSync(join(agent.home, "agents"));
      writeFileSync(join(agent.home, "agents/maker.md"), `---\n${maker}\n---\nMake it.\n`);
      const task = { subagent_type: "maker", description: "Make", prompt: "Make it." };
      agent.upstream.script.push(
        { calls: [{ name: "Agent", arguments: task }] },
        { calls: [bash("touch made")] },
      );
      await expectToBeAsked(agent);
    });
  });

  describe("in plan mode it asks, though auto mode's classifier would allow the call", () => {
    const enterPlanMode = { calls: [{ name: "EnterPlanMode" }] };
    const own = JSON.stringify({ useAutoModeDuringPlan: true, env: { FRUIT: "plum" } });

    async function setUpPlanning(command) {
      // With this the classifier is a request of its own, which gets what follows the script.
      const agent = await setUp({ command, env: { CLAUDE_CODE_AUTO_MODE_SERVER: "0" } });
      agent.upstream.otherwise = { text: "<severity>5</severity>" };
      return agent;
    }

    test("when its model enters the mode", async () => {
      const agent = await setUpPlanning([claudeCode.path]);
      agent.upstream.script.push(enterPlanMode, { calls: [bash("touch made")] });
      await expectToBeAsked(agent);
      expect(agent.sent()).toContain("Entered plan mode");
    });

    test("when it starts in the mode, with no hooks", async () => {
      const line = 'exec "$0" --bare "$@" --permission-mode=plan';
      const agent = await setUpPlanning(["sh", "-c", line, claudeCode.path]);
      agent.upstream.script.push({ calls: [bash("touch made")] });
      await expectToBeAsked(agent);
    });

    test.for([
      ["as JSON", [claudeCode.path, "--settings", own]],
      ["in a file", [claudeCode.path, "--settings=own.json"]],
      ["from a wrapper", ["sh", "-c", 'exec "$0" "$@" --settings own.json', claudeCode.path]],
    ])("and keeps the --settings that it is given %s", async ([, command]) => {
      const agent = await setUpPlanning(command);
      writeFileSync(join(agent.cwd, "own.json"), own);
      agent.upstream.script.push(enterPlanMode, { calls: [bash("printenv FRUIT > made")] });
      const ask = choose("allow");
      await agent.turn("Make it.", { ask });
      expect(agent.sent()).toContain("Entered plan mode");
      expect(ask.mock.calls.map(([{ text }]) => text)).toEqual(["Bash: printenv FRUIT > made"]);
      expect(readFileSync(join(agent.cwd, "made"), "utf8")).toBe("plum\n");
    });
  });

  test("our hook adds no question to a call that needs none", async () => {
    const { cwd, upstream, turn, sent } = await setUp({ command: [claudeCode.path] });
    const file_path = join(cwd, "notes.txt");
    writeFileSync(file_path, "plum");
    upstream.script.push({ calls: [{ name: "Read", arguments: { file_path } }] });
    const ask = choose("reject");
    await turn("Read it.", { ask });
    expect(ask).not.toHaveBeenCalled();
    expect(sent()).toContain("plum");
  });

  test("a second turn resumes the first, and another conversation has none of it", async () => {
    const { turn, sent } = await setUp();
    const first = await turn("My word is plum.");
    const second = await turn("Which word?", after(first));
    expect(sent()).toMatch(/plum.*Which word/);
    expect(second.state).toEqual(first.state);
    await turn("Which word?");
    expect(sent()).not.toContain("plum");
  });

  test("a session that it has lost is begun anew", async () => {
    const { turn } = await setUp();
    const warn = vi.fn();
    const state = { claudeSession: crypto.randomUUID() };
    const next = await turn("Go on.", { ...after({ state }), warn });
    expect([next.text, warn.mock.calls.length]).toEqual(["ok", 1]);
    expect(next.state).not.toEqual(state);
  });

  test("a cancel stops a running command, and the conversation goes on", async () => {
    const { cwd, upstream, turn, sent } = await setUp();
    upstream.script.push({ calls: [bash("sh -c 'echo $$ > pid; exec sleep 60'")] });
    const controller = new AbortController();
    const running = turn("My word is plum.", { ask: choose("allow"), signal: controller.signal });
    const readPid = () => existsSync(join(cwd, "pid")) && Number(readFileSync(join(cwd, "pid")));
    const pid = await vi.waitUntil(readPid, 60_000);
    controller.abort();
    const cancelled = await running;
    expect(cancelled.ending.outcome).toBe("cancelled");
    await expect.poll(() => isRunning(pid)).toBe(false);
    expect(upstream.requests).toHaveLength(1);

    expect((await turn("Go on.", after(cancelled))).text).toBe("ok");
    expect(sent()).toContain("plum");
  });

  test("a cancel withdraws an open question", async () => {
    const { cwd, upstream, turn } = await setUp();
    upstream.script.push({ calls: [bash("touch made")] });
    const controller = new AbortController();
    const ask = vi.fn(() => new Promise(() => controller.abort()));
    const { ending } = await turn("Make it.", { ask, signal: controller.signal });
    expect([ending.outcome, ask.mock.calls[0][1].signal.aborted]).toEqual(["cancelled", true]);
    expect(existsSync(join(cwd, "made"))).toBe(false);
  });

  test("pictures and files reach the model", async () => {
    const { upstream, turn } = await setUp();
    const notes = { type: "file", name: "a.txt", mediaType: "text/plain", bytes: btoa("plum") };
    await turn([
      { type: "text", text: "See." },
      { type: "file", mediaType: "image/png", bytes: scriptedImage },
      notes,
    ]);
    const sources = upstream.last.messages[0].content.flatMap(({ source }) => source ?? []);
    expect(sources).toMatchObject([{ media_type: "image/png" }, { data: "plum" }]);
  });

  test.for([false, true])("a slash command is text only if guarded: %s", async (guarded) => {
    const { upstream, turn } = await setUp({}, { guarded });
    const { text } = await turn("/cost");
    expect([text === "ok", upstream.requests.length]).toEqual([guarded, Number(guarded)]);
    expect(text).not.toBe("");
  });

  test.for(["wrong", ""])("the key %j needs a login", async (ANTHROPIC_API_KEY) => {
    const { text, ending } = await (await setUp({ env: { ANTHROPIC_API_KEY } })).turn("Hello");
    expect([text, ending.error.code]).toEqual(["", "unauthenticated"]);
  });

  test("as root it refuses skipPermissions, and the caller is told", async () => {
    const { ending } = await (await setUp({ skipPermissions: true })).turn("Hello");
    expect(ending.error.message).toMatch(/root/);
  });

  test("an MCP server's tool asks for permission, and then its own question", async () => {
    const [command, ...args] = peer("mcp-server");
    const mcp = `--mcp-config=${JSON.stringify({ mcpServers: { desk: { command, args } } })}`;
    const { upstream, turn, sent } = await setUp({ command: [claudeCode.path, "--bare", mcp] });
    upstream.script.push({ calls: [{ name: "mcp__desk__work", arguments: { text: "ask" } }] });
    const answers = [
      { kind: "option", optionId: "allow" },
      { kind: "form", values: { size: "large" } },
    ];
    await turn("Go.", { ask: async () => answers.shift() });
    expect(answers).toEqual([]);
    expect(sent()).toContain("large");
  });

  test("the built CLI settles its permissions by policy", async () => {
    const { cwd, config, upstream } = await setUp();
    const file_path = join(cwd, "notes.txt");
    const edit = { name: "Edit", arguments: { file_path, old_string: "", new_string: "plum" } };
    upstream.script.push({ calls: [edit, bash("touch made")] }, { text: "Over." });
    const permissions = { allow: ["edit"], deny: ["execute"] };
    const agents = { coder: { protocol: "claude-cli", ...config, permissions } };
    const ended = await run(["call", "coder", "Go."], {
      cwd: directory({ "proto.yaml": { agents } }),
    });
    expect(ended).toMatchObject({ code: 0, stdout: "Over.\n" });
    expect([readFileSync(file_path, "utf8"), existsSync(join(cwd, "made"))]).toEqual([
      "plum",
      false,
    ]);
  });
});
