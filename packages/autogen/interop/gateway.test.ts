// The built CLI between official SDKs: an MCP client calls a team that has an A2A agent in it.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { listen } from "@proto/testing";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { legacyClient, mcpCaller } from "../../../apps/cli/test/clients/mcp.js";
import {
  directory,
  freshPath,
  isRunning,
  listening,
  peer,
  proto,
  run,
  serve,
  start,
} from "../../../apps/cli/test/processes.js";
import { fenced, python } from "./support.js";

let [gateway, upstream, config] = [];
/** What the model says next, and what it was last sent. */
const model = { reply: "", heard: [] };

beforeAll(async () => {
  upstream = await listen(async (request, response) => {
    model.heard = (await json(request)).messages;
    const choices = [{ index: 0, delta: { content: model.reply }, finish_reason: "stop" }];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
  });
  const remote = await listening(start(peer("a2a-agent")));
  const members = {
    planner: { agent: "remote" },
    coder: { model: "gpt" },
    runner: { executor: true },
    reviewer: { human: true },
  };
  config = {
    models: { gpt: { protocol: "openai", url: `${upstream.url}/v1`, model: "scripted" } },
    agents: {
      team: { protocol: "autogen", python, members, maxTurns: 4, codeExecution: true },
      remote: { protocol: "a2a", url: remote.url },
    },
  };
  gateway = await serve(directory({ "proto.json": config }), { env: { SECRET: "the gateway's" } });
});
afterAll(() => upstream.close());

/** One call of the team. Permissions get `verdict`. */
async function call(text, { verdict = "allow", era = "legacy", ...options } = {}) {
  const caller = await mcpCaller(era)({ url: gateway.url, name: "team" });
  onTestFinished(() => caller.close());
  const questions = [];
  const onQuestion = (question) => {
    questions.push(question);
    if (question.includes("run this code")) return verdict;
    return question.includes("Which size?") ? "large" : "Fine by me";
  };
  return { ...(await caller.turn(text, { onOutput() {}, onQuestion, ...options })), questions };
}

const writes = (file, value) => `import os\nopen(${JSON.stringify(file)}, "w").write(${value})`;
const written = async (file) => {
  await expect.poll(() => existsSync(file) && readFileSync(file, "utf8"), patient).toBeTruthy();
  return readFileSync(file, "utf8");
};
const patient = { timeout: 60_000 };
const sidecar = () => Number(execFileSync("pgrep", ["-P", `${gateway.child.pid}`]));

test.each(["legacy", "modern"])(
  "a %s client answers the member, approves code and answers as the human",
  async (era) => {
    const code = 'import os, sys\nprint(6 * 7, os.environ.get("SECRET"), repr(sys.stdin.read()))';
    model.reply = fenced(code);
    const { outcome, text, questions } = await call("ask", { era });
    expect(text).toContain(
      `planner:\nanswer: large\n\ncoder:\n${model.reply}\n\nrunner:\n42 None ''\n\n\nreviewer:\nFine by me`,
    );
    expect(questions).toEqual(
      ["Which size?", code, "as reviewer"].map((part) => expect.stringContaining(part)),
    );
    expect(outcome).toBe("completed");
  },
);

test("refused code is not run, though the same code is once approved", async () => {
  const file = freshPath();
  model.reply = fenced(writes(file, '"ran"'));
  expect((await call("hello", { verdict: "reject" })).text).toContain("was not approved");
  expect(existsSync(file)).toBe(false);
  await call("hello");
  expect(readFileSync(file, "utf8")).toBe("ran");
});

test("a cancel reaches the A2A member, and ends the sidecar", async () => {
  const file = freshPath();
  const cancel = new AbortController();
  let pid;
  const onOutput = (text) => {
    if (!text?.includes("waiting")) return;
    pid = sidecar();
    cancel.abort();
  };
  await call(`hang ${file}`, { signal: cancel.signal, onOutput });
  await expect.poll(() => existsSync(file)).toBe(true);
  await expect.poll(() => isRunning(pid)).toBe(false);
  const tasks = await run(["tasks", "list", "--state", "cancelled", "--url", gateway.url]);
  expect(tasks.stdout).toContain("team");
});

test("a cancel ends code that is running", async () => {
  const file = freshPath();
  const cancel = new AbortController();
  model.reply = fenced(`${writes(file, "str(os.getpid())")}\nimport time\ntime.sleep(50)`);
  const ended = call("hello", { signal: cancel.signal });
  const pid = Number(await written(file));
  cancel.abort();
  await ended;
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test("a killed sidecar fails its turn, cancels the member's work, and spoils no later turn", async () => {
  const file = freshPath();
  const onOutput = (text) => text?.includes("waiting") && process.kill(sidecar(), "SIGKILL");
  expect(await call(`hang ${file}`, { onOutput })).toMatchObject({
    outcome: "failed",
    text: expect.stringContaining('The process of "team" was killed by SIGKILL.'),
  });
  await expect.poll(() => existsSync(file)).toBe(true);
  model.reply = "TERMINATE";
  expect((await call("hello")).outcome).toBe("completed");
});

test("a new gateway restores a team's history, and a remote member's conversation", async () => {
  const one = (member) => ({ protocol: "autogen", python, members: { member }, maxTurns: 1 });
  const agents = { ...config.agents, local: one({ model: "gpt" }), far: one({ agent: "remote" }) };
  const cwd = directory({ "proto.json": { ...config, agents } });
  model.reply = "Noted";
  async function inNewGateway(message, earlier = {}) {
    const { url, stop } = await serve(cwd);
    const client = await legacyClient(`${url}/mcp`);
    const say = (name, message) => {
      const { contextId } = earlier[name]?.structuredContent ?? {};
      return client.callTool({ name, arguments: { message, contextId } });
    };
    const results = { local: await say("local", message), far: await say("far", "count") };
    await client.close();
    await stop("SIGKILL");
    return results;
  }
  const { far } = await inNewGateway("Second", await inNewGateway("First"));
  expect(model.heard.slice(1).map(({ content }) => content)).toEqual(["First", "Noted", "Second"]);
  expect(far.content[0].text).toContain("member:\nturn 2");
});

test("running code does not outlive a gateway that is killed", async () => {
  const file = freshPath();
  const team = { protocol: "autogen", python, members: { runner: { executor: true } } };
  const agents = { team: { ...team, codeExecution: { directory: "work" }, permissions: "allow" } };
  const code = fenced(`${writes(file, "str(os.getpid())")}\nimport time\ntime.sleep(50)`);
  const cli = proto(["call", "team", code], { cwd: directory({ "proto.json": { agents } }) });
  const pid = Number(await written(file));
  await cli.stop("SIGKILL");
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test("a file that AutoGen saved runs, with its user proxy and its executor asking", async () => {
  const dump = fileURLToPath(new URL("dump_team.py", import.meta.url));
  const team = { protocol: "autogen", python, file: "team.json", codeExecution: true };
  const cwd = directory({
    "team.json": execFileSync(python, [dump], { encoding: "utf8" }),
    "proto.json": { agents: { team } },
  });
  const { stdout, stderr } = await run(["call", "team", "Go"], { cwd, input: "allow\nAPPROVE\n" });
  expect(stderr).toContain("Let runner run this code");
  expect(stdout).toBe(
    `coder:\nVoilà:\n${fenced("print(6 * 7)")}\n\nrunner:\n42\n\n\nme:\nAPPROVE\n`,
  );
});
