// The real Codex, through the built gateway, on Messages with signed thinking.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { localize } from "../../../apps/cli/test/docs.js";
import { peer } from "../../../apps/cli/test/processes.js";
import { fromNpm } from "../../testing/interop/install.js";
import { emptyPlaces, offline, runForLines } from "../../testing/interop/offline.js";
import { recipeBlock, serveRecipe } from "./support.js";

const target = `${process.arch === "arm64" ? "aarch64" : "x86_64"}-unknown-linux-musl`;
const binary = `@openai/codex-linux-${process.arch}/vendor/${target}/bin/codex`;
const codex = fromNpm("@openai/codex", "0.177.3", binary);

const [command, ...args] = peer("mcp-server");

/** The recipe's settings, with ours before and after them. */
const configOf = (model, url) => `
check_for_update_on_startup = false
analytics.enabled = false
${localize(recipeBlock("toml"), { "gpt-5.5": model, "http://127.0.0.1:7700": url })}
request_max_retries = 0
stream_max_retries = 0

[mcp_servers.desk]
command = ${JSON.stringify(command)}
args = ${JSON.stringify(args)}
required = true
default_tools_approval_mode = "approve"
`;

/** The model makes each of `calls` in a turn of its own. Gives the text of each result that it gets. */
async function session(model, calls, sandbox = "read-only") {
  const { home, cwd } = emptyPlaces();
  const { url, apiKey, messages: upstream } = await serveRecipe();
  // The second thought is a redacted one. The upstream refuses a turn that lacks either.
  upstream.script.push(...calls.map((call) => ({ reasoning: ["Next.", ""], calls: [call] })));
  upstream.otherwise = { reasoning: "Enough.", text: "All done." };
  writeFileSync(join(home, "config.toml"), configOf(model, url));
  const env = { PATH: "/usr/bin:/bin", HOME: home, CODEX_HOME: home, PROTO_API_KEY: apiKey };
  const flags = ["exec", "--json", "--skip-git-repo-check", "--sandbox", sandbox];
  const lines = await runForLines([codex.path, ...flags], { cwd, env, input: "Get to work." });

  expect(upstream.rejections).toEqual([]);
  expect(upstream.requests).toHaveLength(calls.length + 1);
  expect(lines.slice(-2)).toMatchObject([
    { item: { type: "agent_message", text: "All done." } },
    { type: "turn.completed", usage: { output_tokens: 20 * (calls.length + 1) } },
  ]);
  const blocks = upstream.last.messages.flatMap(({ content }) => content);
  const all = (wanted) => blocks.filter(({ type }) => type === wanted);
  expect(all("thinking")).toHaveLength(calls.length);
  return { cwd, results: all("tool_result").map(({ content }) => JSON.stringify(content)) };
}

const call = (name, given) => ({ name, arguments: given });
const holding = (...texts) => texts.map((text) => expect.stringContaining(text));
const sum = { cmd: "expr 6000 + 42" };
const measure = call("mcp__desk__work", { text: "plum" });

// Codex chooses its tools by the model's name.
offline(import.meta.url, codex, () => {
  test("for a name that it does not know: a shell call, and a namespaced MCP tool", async () => {
    const { results } = await session("sonnet", [call("exec_command", sum), measure]);
    expect(results).toEqual(holding("6042", "plum"));
  });

  test("for gpt-5.5: the custom tool apply_patch, and a tool that it has to search for", async () => {
    const input = '*** Begin Patch\n*** Add File: notes.txt\n+"plum" \\ 李\n*** End Patch\n';
    const calls = [
      call("apply_patch", { input }),
      call("tool_search", { query: "desk work" }),
      measure,
    ];
    const { cwd, results } = await session("gpt-5.5", calls, "workspace-write");
    expect(readFileSync(join(cwd, "notes.txt"), "utf8")).toBe('"plum" \\ 李\n');
    expect(results).toEqual(holding("notes.txt", "work", "plum"));
  });

  test("for gpt-6-sol: a script that calls its tools", async () => {
    const input = `text((await tools.exec_command(${JSON.stringify(sum)})).output)`;
    const { results } = await session("gpt-6-sol", [call("functions__exec", { input })]);
    expect(results).toEqual(holding("6042"));
  });
});
