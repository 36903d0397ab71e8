import { createMessage, textOf } from "@proto/core";
import { adapterContract, faultContract, listen, scriptedFlood } from "@proto/testing";
import { describe, expect, test } from "vitest";
import { claudeCli } from "../src/cli.js";
import { claude, connectClaude, createClaudeServer } from "../src/index.js";
import { says, standIn } from "./cli/support.js";

describe("Messages", () => {
  const links = {
    async model(options, via) {
      const { url, close } = await listen(createClaudeServer(options).node);
      return { connection: connectClaude({ url: await via(url), model: "scripted" }), close };
    },
  };
  for (const { name, run } of adapterContract(claude, links)) test(name, run);
  for (const { name, run } of faultContract(claude, links, { over: "http" })) test(name, run);
});

describe("Claude Code", () => {
  const delta = (text) => ({
    type: "stream_event",
    event: { type: "content_block_delta", delta: { type: "text_delta", text } },
  });
  /** What the stand-in plays for each word of the contract's script. */
  const scripts = { hang: [says("waiting"), "read"], flood: scriptedFlood().map(delta) };

  async function agent() {
    const { connection } = standIn();
    const { run } = connection.port;
    connection.port.run = ({ parts }, context) =>
      run(createMessage(JSON.stringify(scripts[textOf(parts)])), context);
    return { connection, close: async () => {} };
  }

  // Its output has no artifacts and never begins again, so the cases about those cannot arise.
  const cases = faultContract(claudeCli, { agent }, { over: "local" }).filter(
    ({ name }) => !/artifact|begins again/.test(name),
  );
  test("has the cases of a close and of a slow reader", () => expect(cases).toHaveLength(2));
  for (const { name, run } of cases) test(name, run);
});
