// An official MCP client, a gateway, each framed protocol, a second gateway, an official A2A agent.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { mcpCaller } from "./clients/mcp.js";
import { directory, freshPath, listening, peer, serve, start } from "./processes.js";

let front;
beforeAll(async () => {
  const { url } = await listening(start(peer("a2a-agent")));
  const cwd = directory({
    "proto.json": {
      agents: { peer: { protocol: "a2a", url } },
      auth: { keys: { front: { key: "secret" } } },
      serve: { ipc: { path: "proto.sock" }, openjiuwen: { listen: "127.0.0.1:0" } },
    },
  });
  const address = await (await serve(cwd)).printed(/(?<=openjiuwen on tcp:\/\/)\S+/);
  const agents = {
    ipc: { protocol: "ipc", path: join(cwd, "proto.sock"), target: "peer" },
    openjiuwen: { protocol: "openjiuwen", address, apiKey: "secret" },
  };
  front = await serve(directory({ "proto.json": { agents } }));
});

describe.each(["ipc", "openjiuwen"])("from MCP through %s to A2A", (name) => {
  let caller;
  beforeAll(async () => {
    caller = await mcpCaller("legacy")({ url: front.url, name });
  });
  afterAll(() => caller?.close());
  const turn = (line, handlers) => caller.turn(line, { onOutput() {}, ...handlers });
  const when = (text, act) => ({ onOutput: (output) => output.includes(text) && act() });

  test("output streams, a question is answered, and the conversation goes on", async () => {
    const seen = freshPath();
    expect(
      (
        await turn(
          `stream ${seen}`,
          when("one ", () => writeFileSync(seen, "")),
        )
      ).text,
    ).toBe("one two");
    expect((await turn("ask", { onQuestion: () => "large" })).text).toBe("answer: large");
    expect([(await turn("count")).text, (await turn("count")).text]).toEqual(["turn 1", "turn 2"]);
  });

  test("a cancel reaches the agent", async () => {
    const stopped = freshPath();
    const cancel = new AbortController();
    await turn(`hang ${stopped}`, {
      signal: cancel.signal,
      ...when("waiting", () => cancel.abort()),
    });
    await expect.poll(() => existsSync(stopped)).toBe(true);
  });
});
