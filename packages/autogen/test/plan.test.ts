import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { planTeam } from "../src/team/load.js";
import { assistant, component, roundRobin } from "./components.js";

const directory = mkdtempSync(join(tmpdir(), "autogen-plan-"));
afterAll(() => rmSync(directory, { recursive: true }));

function plan(content, settings = {}) {
  const bytes = Buffer.isBuffer(content) ? content : JSON.stringify(content);
  writeFileSync(join(directory, "team.json"), bytes);
  return planTeam({ file: "team.json", ...settings }, { directory });
}

test("a stored state is for one lineup, whatever its members are told", () => {
  const lineup = (members, kind?) => planTeam({ model: "m", members, kind }, {}).lineup;
  expect(lineup({ a: { instructions: "Be brief.", model: "n" } })).toBe(lineup({ a: {} }));
  const all = [
    lineup({ a: {} }),
    lineup({ a: {} }, "swarm"),
    lineup({ a: {}, b: {} }),
    lineup({ b: {}, a: {} }),
    lineup({ a: { human: true } }),
    lineup({ a: { agent: "x" } }),
    lineup({ a: { agent: "y" } }),
  ];
  expect(new Set(all).size).toBe(all.length);
});

const tool = component("autogen_core.tools.FunctionTool", { source_code: "def one(): return 1" });
const workbench = component("autogen_core.tools.StaticWorkbench", { tools: [tool] });
const executor = (provider) =>
  component("autogen_agentchat.agents.CodeExecutorAgent", {
    name: "runner",
    code_executor: component(`autogen_ext.code_executors.${provider}`, { work_dir: "elsewhere" }),
  });
const local = executor("local.LocalCommandLineCodeExecutor");

test.each([
  ["config.participants[0].config.tools[0]", assistant("a", { tools: [tool] })],
  ["workbench[0].config.tools[0]", assistant("a", { workbench: [workbench] })],
  ["config.participants[0].config.unheard_of.deep", assistant("a", { unheard_of: { deep: tool } })],
  ['"mine.Agent" is not allowed', component("mine.Agent")],
  ['"constructor" is not allowed', component("constructor")],
  ['["proto.Agent"] is not allowed', component(["proto.Agent"])],
  ['"proto_autogen.members.Executor" is not allowed', component("proto_autogen.members.Executor")],
  ["DockerCommandLineCodeExecutor", executor("docker.DockerCommandLineCodeExecutor")],
  ["code execution is off", local],
  ['expected "max_turns" to be a number', roundRobin([assistant("a")], { max_turns: "5" })],
  ["temperature: Invalid input", component("proto.Model", { model: "m", temperature: "0.5" })],
])("a file is refused with: %s", (problem, member) => {
  expect(() => plan(roundRobin([member]))).toThrow(problem);
});

test("a file has to hold a team", () => {
  for (const content of [assistant("a"), [], { participants: [] }])
    expect(() => plan(content)).toThrow("team.json: expected a team");
});

test("a user proxy and a code executor are replaced, and the file does not choose where code runs", () => {
  const human = component("autogen_agentchat.agents.UserProxyAgent", { name: "me" });
  const { team } = plan(roundRobin([human, local]), { codeExecution: { timeout: "5s" } });
  expect(team.config.participants).toMatchObject([
    { provider: "proto_autogen.members.Human" },
    {
      provider: "proto_autogen.members.Executor",
      config: { code_executor: { config: { timeout: 5, work_dir: "." } } },
    },
  ]);
});

test("a vendor's client becomes our model, and its key and address are dropped", () => {
  const model_client = component("autogen_ext.models.openai.OpenAIChatCompletionClient", {
    model: "gpt-4o",
    temperature: 0.5,
    api_key: "secret",
    base_url: "http://secret.invalid",
  });
  const { team, clients } = plan(roundRobin([assistant("a", { model_client })]), { model: "ours" });
  expect(clients).toEqual([{ model: "ours", speaker: "a", settings: { temperature: 0.5 } }]);
  expect(JSON.stringify(team)).not.toContain("secret");
});

test("every team is bounded, by the lower of its file and its config", () => {
  const { config } = plan(roundRobin([roundRobin([assistant("a")])], { max_turns: 50 })).team;
  expect([config.max_turns, config.participants[0].config.max_turns]).toEqual([50, 20]);
  const long = roundRobin([assistant("a")], { max_turns: 50 });
  expect(plan(long, { maxTurns: 3 }).team.config.max_turns).toBe(3);
});

test("a byte order mark is read past, and another encoding is named", () => {
  const team = roundRobin([assistant("a", { system_message: "Café" })]);
  const marked = `\uFEFF${JSON.stringify(team)}`;
  expect(plan(Buffer.from(marked))).toEqual(plan(team));
  expect(() => plan(Buffer.from(marked, "utf16le"))).toThrow("team.json: expected UTF-8");
});
