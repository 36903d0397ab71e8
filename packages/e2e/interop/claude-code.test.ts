// The real Claude Code, through the built gateway, on OpenAI's formats.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { localize } from "../../../apps/cli/test/docs.js";
import { pathWith } from "../../../apps/cli/test/stand-ins.js";
import { claudeCode, claudeCodeEnv } from "../../testing/interop/claude-code.js";
import { emptyPlaces, offline, runForLines } from "../../testing/interop/offline.js";
import { recipeBlock, serveModel, serveRecipe } from "./support.js";

offline(import.meta.url, claudeCode, () => {
  test.for(["chat", "deepseek", "responses"])("it finishes its tool calls on %s", async (kind) => {
    const { home, cwd } = emptyPlaces();
    const { url, upstream } = await serveModel(kind);
    const file_path = join(cwd, "notes.txt");
    writeFileSync(file_path, "The word is plum.");
    const read = { name: "Read", arguments: { file_path } };
    const bash = (command) => ({ name: "Bash", arguments: { command } });
    upstream.script.push(
      { reasoning: "Two things.", text: "Looking.", calls: [read, bash("expr 6000 + 42")] },
      { reasoning: "One more.", calls: [bash("ls missing")] },
      { reasoning: "Enough.", text: "All done.", usage: { input: 100, read: 60 } },
    );
    const flags = "--bare --print --output-format stream-json --verbose --allowedTools Bash";
    const lines = await runForLines([claudeCode.path, ...flags.split(" ")], {
      cwd,
      env: claudeCodeEnv(home, url, "scripted"),
      input: "Look around.",
    });

    expect(upstream.rejections).toEqual([]);
    expect(lines.at(-1)).toMatchObject({
      type: "result",
      is_error: false,
      result: "All done.",
      usage: { input_tokens: 240, cache_read_input_tokens: 60, output_tokens: 60 },
    });
    expect(upstream.requests.map(({ body }) => body.stream)).toEqual([true, true, true]);
    const history = JSON.stringify(upstream.last.messages ?? upstream.last.input);
    expect(history).toMatch(/The word is plum.*6042.*The tool failed.*No such file/);
    if (kind !== "chat") expect(history).toMatch(/Two things.*One more/);
  });

  test("the recipe's command puts it on an OpenAI model, under its own model names", async () => {
    const { home, cwd } = emptyPlaces();
    const { url, apiKey, responses } = await serveRecipe();
    responses.otherwise = { text: "All done." };
    const command = localize(recipeBlock("sh"), { "http://127.0.0.1:7700": url });
    const env = {
      HOME: home,
      PROTO_API_KEY: apiKey,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      PATH: pathWith({ claude: [claudeCode.path, "--print", "--output-format=json"] }),
    };
    const lines = await runForLines(["sh", "-c", command], { cwd, env, input: "Hello." });
    expect(responses.rejections).toEqual([]);
    expect(lines).toMatchObject([{ is_error: false, result: "All done." }]);
  });
});
