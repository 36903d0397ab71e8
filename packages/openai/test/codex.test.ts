import { describe, expect, test } from "vitest";
import { user } from "../../models/test/support/clients.js";
import { framesOf, start } from "../../models/test/support/gateway.js";

const schema = {
  type: "object",
  properties: { a: { type: "number" } },
  required: ["a"],
  additionalProperties: false,
};

describe.each(["chat", "messages"])("Codex's tools, on %s", (to) => {
  const patch = '*** Begin Patch\n+"a"\n';
  const inner = (name) => ({ type: "function", name, parameters: schema });
  const tools = [
    {
      type: "custom",
      name: "apply_patch",
      format: { type: "grammar", syntax: "lark", definition: "start: /.+/" },
    },
    { type: "namespace", name: "mcp__fs__", description: "Files.", tools: [inner("read")] },
    { type: "tool_search", execution: "client", description: "Finds.", parameters: schema },
    { type: "web_search" },
  ];

  test.each([false, true])(
    "are called, and come back as they were declared (streamed: %s)",
    async (stream) => {
      const { client, upstream } = await start("responses", to);
      const ask = (input) => client[stream ? "stream" : "create"]({ model: "m", input, tools });
      upstream.script.push(
        {
          calls: [
            { name: "apply_patch", arguments: { input: patch } },
            { name: "mcp__fs__read" },
            { name: "tool_search", arguments: { a: 1 } },
          ],
        },
        { calls: [{ name: "mail__send" }] },
      );
      const reply = await ask("hi");
      expect(reply.output).toMatchObject([
        { type: "custom_tool_call", name: "apply_patch", input: patch },
        { type: "function_call", namespace: "mcp__fs__", name: "read", arguments: "{}" },
        { type: "tool_search_call", execution: "client", arguments: { a: 1 } },
      ]);
      expect(JSON.stringify(upstream.last.tools)).toContain("start: /.+/");
      const [a, b, c] = reply.output.map(({ call_id }) => ({ call_id }));
      const found = [{ type: "namespace", name: "mail", description: "", tools: [inner("send")] }];
      const { output } = await ask([
        user("hi"),
        ...client.replay(reply),
        { ...a, type: "custom_tool_call_output", output: "Done." },
        { ...b, type: "function_call_output", output: "Read." },
        { ...c, type: "tool_search_output", execution: "client", tools: found },
      ]);
      expect(output).toMatchObject([{ namespace: "mail", name: "send" }]);
      expect(upstream.last.tools.map((tool) => (tool.function ?? tool).name)).toEqual([
        "apply_patch",
        "mcp__fs__read",
        "tool_search",
        "mail__send",
      ]);
    },
  );
});

test("Codex reads of an overflow inside its stream", async () => {
  const { client, upstream, post } = await start("responses", "messages");
  upstream.script.push({ status: 400, message: "prompt is too long" });
  const frames = await framesOf(
    await post({ ...client.body(), stream: true }, { originator: "codex_exec" }),
  );
  expect(frames.at(-1)).toMatchObject({
    type: "response.failed",
    response: { error: { code: "context_length_exceeded" } },
  });
});
