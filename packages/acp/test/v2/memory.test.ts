import { expect, test, vi } from "vitest";
import { ToolCalls } from "../../src/v2/client/tools.js";
import { v2Client } from "../../src/v2/index.js";
import { text } from "./support.js";

test("a v2 agent's output can be paused", () => {
  const pause = vi.fn();
  v2Client({ pause }).pause();
  expect(pause).toHaveBeenCalledOnce();
});

test("of a long turn's finished tool calls, only the latest keep their content", () => {
  const calls = new ToolCalls();
  const content = [{ type: "content", content: text("x".repeat(1_000_000)) }];
  for (let toolCallId = 0; toolCallId < 20; toolCallId++)
    expect(calls.patch({ toolCallId, status: "completed", content }).content).toHaveLength(1);
  expect([0, 19].map((id) => calls.known(id).content.length)).toEqual([0, 1]);
});
