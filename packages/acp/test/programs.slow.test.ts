import { join } from "node:path";
import { runTurn } from "@proto/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { connectAcp } from "../src/index.js";

const root = join(import.meta.dirname, "..");

test("the example agent of the official SDK 1.9 runs a whole turn", async () => {
  const example = join(root, "node_modules/acp-sdk-1/dist/examples/agent.js");
  const connection = connectAcp({ command: [process.execPath, example] });
  onTestFinished(() => connection.close());
  const ask = vi.fn(async () => ({ kind: "option", optionId: "allow" }));
  const { ending, text } = await runTurn(connection.port, "go", { ask });
  expect(ask.mock.calls).toMatchObject([[{ kind: "permission" }, {}]]);
  expect(ending.outcome).toBe("completed");
  expect(text).toContain("successfully updated");
});
