import { connectIpcAgent, connectIpcToolset, dialIpc, listenIpc } from "@proto/ipc";
import { runTurn } from "@proto/testing";
import { expect, test, vi } from "vitest";
import { closing, freshSocket, rawPeer, serve } from "./support.js";

const part = { type: "text", text: "hi", lang: "en", native: { mcp: { forged: true } } };

test("a relay passes on fields that it does not know, and lets none into another's native", async () => {
  const event = { type: "end", outcome: "completed", seq: 1, cost: 3, message: { parts: [part] } };
  const start = vi.fn(() => ({ taskId: "t", conversationId: "c" }));
  const far = await serve();
  const methods = {
    "proto.task.start": start,
    "proto.task.events": () => ({ events: [event] }),
    "proto.tools.call": () => ({ parts: [part], cost: 4 }),
  };
  closing(await dialIpc({ path: far.path, source: "far" }, { methods }));
  const config = { path: far.path, target: "far" };
  const agent = closing(connectIpcAgent(config)).port;
  const run = vi.spyOn(agent, "run");
  const tools = { kit: closing(connectIpcToolset(config)).port };
  const caller = await rawPeer(await serve({ agents: { agent }, tools }));

  const message = { parts: [part], priority: 9 };
  const { result } = await caller.call("proto.task.start", { message });
  const { events } = (await caller.call("proto.task.events", result)).result;
  expect(start.mock.calls[0][0].message).toMatchObject(message);
  expect(Object.keys(run.mock.calls[0][0].parts[0].native)).toEqual(["ipc"]);
  expect(events.at(-1)).toMatchObject({ cost: 3, message: { parts: [part] } });
  const called = await caller.call("proto.tools.call", { backend: "kit", name: "x" });
  expect(called.result).toEqual({ parts: [part], cost: 4 });
});

test("a peer that has only Airymax's methods is called through the server", async () => {
  const { path } = await serve();
  const methods = { airy_sys_agent_invoke: ({ input }) => ({ output: `bot ${input}` }) };
  closing(await dialIpc({ path, source: "bot" }, { methods }));
  const { port } = closing(connectIpcAgent({ path, target: "bot" }));
  const turns = await Promise.all(["a", "b"].map((word) => runTurn(port, word)));
  expect(turns.map(({ text }) => text)).toEqual(["bot a", "bot b"]);
});

test("a default agent that does not exist is named at the start", async () => {
  const logger = { debug() {}, info() {}, warn: vi.fn(), error() {} };
  closing(await listenIpc({ path: freshSocket(), agent: "typo", logger }));
  expect(logger.warn).toHaveBeenCalledWith({}, expect.stringMatching(/serve.ipc.agent: .*typo/));
});
