// An official MCP client, a gateway, Agent Connect, another gateway, and an agent on A2A's official SDK.
import { existsSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { mcpCaller } from "./clients/mcp.js";
import { directory, freshPath, listening, peer, serve, start } from "./processes.js";

let back;
let caller;
beforeAll(async () => {
  const agent = { protocol: "a2a", url: (await listening(start(peer("a2a-agent")))).url };
  back = await serve(directory({ "proto.json": { agents: { other: agent, peer: agent } } }));
  const agents = { peer: { protocol: "agntcy", url: `${back.url}/agntcy` } };
  const front = await serve(directory({ "proto.json": { agents } }));
  caller = await mcpCaller("legacy")({ url: front.url, name: "peer" });
});
afterAll(() => caller?.close());

const turn = (line, handlers = {}) => caller.turn(line, { onOutput() {}, ...handlers });
const when = (text, act) => ({ onOutput: (output) => output.includes(text) && act() });
const post = async (path, body) =>
  (await fetch(back.url + path, { method: "POST", body: JSON.stringify(body) })).json();

test("output streams, a question is answered, and the conversation is kept", async () => {
  const seen = freshPath();
  const streamed = await turn(
    `stream ${seen}`,
    when("one ", () => writeFileSync(seen, "")),
  );
  expect(streamed).toEqual({ outcome: "completed", text: "one two" });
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

test("a run that is posted to /auto/NAME reaches NAME, and is a task of the same id", async () => {
  const [{ agent_id }] = await post("/agntcy/agents/search", { name: "peer" });
  const { run, output } = await post("/auto/peer", { input: { message: "hi" } });
  expect([run.agent_id, output.values.text]).toEqual([agent_id, "hi"]);
  const task = await (await fetch(`${back.url}/console/api/tasks/${run.run_id}`)).json();
  expect(task).toMatchObject({ agent: "peer", state: "completed" });
});
