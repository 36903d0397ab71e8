import { connect } from "node:net";
import { createContext } from "@proto/core";
import {
  connectIpcAgent,
  connectIpcToolset,
  createFrameDecoder,
  dialIpc,
  encodeFrame,
} from "@proto/ipc";
import { runTurn, Script } from "@proto/testing";
import { expect, test } from "vitest";
import { closing, rawServer, rpc, serve } from "./support.js";

const reconnect = { delay: "1ms" };

/** Relays to `upstream()`, and cuts the connection in place of the first reply that holds `word`. */
function cutting(upstream, word) {
  let isCut = false;
  return rawServer((socket) => {
    const server = connect(upstream(isCut)).on("error", () => {});
    socket.on("close", () => server.destroy()).pipe(server);
    server.on("data", (chunk) => {
      if (isCut || !chunk.includes(word)) return void socket.write(chunk);
      isCut = true;
      socket.destroy();
    });
  });
}

test.each(["conversationId", "events"])(
  "a run whose reply with %s is lost goes on, and runs once",
  async (word) => {
    const server = await serve();
    const { path } = await cutting(() => server.path, word);
    expect(
      (await runTurn(closing(connectIpcAgent({ path, reconnect })).port, "echo once")).text,
    ).toBe("once");
    expect(server.script.received).toHaveLength(1);
  },
);

test("a message is not sent again to a server that has restarted", async () => {
  const old = await serve();
  const fresh = await serve();
  const { path } = await cutting((isCut) => (isCut ? fresh : old).path, "conversationId");
  const { ending } = await runTurn(closing(connectIpcAgent({ path, reconnect })).port, "echo once");
  expect(ending.error.message).toContain("may have run");
  expect(fresh.script.received).toEqual([]);
});

test("a tool call whose reply is lost fails, and the next one reconnects", async () => {
  const script = new Script();
  const server = await serve({ tools: { kit: script.toolset } });
  const { path } = await cutting(() => server.path, "parts");
  const { port } = closing(connectIpcToolset({ path, target: "kit" }));
  const call = (text) => port.callTool({ name: "echo", arguments: { text } }, createContext());
  await expect(call("a")).rejects.toMatchObject({ code: "unavailable", dispatched: true });
  await call("b");
  expect(script.received).toEqual([{ text: "a" }, { text: "b" }]);
});

const plainServer = (methods, closes) =>
  rawServer((socket) => {
    const decoder = createFrameDecoder(({ type, msgId, payload }) => {
      if (type !== 1) return;
      const { id, method, params } = JSON.parse(payload);
      const result = methods[method]?.(params);
      if (result === null) return;
      const reply = result ? { result } : { error: { code: -32601, message: "No." } };
      socket[closes ? "end" : "write"](
        encodeFrame({ type: 2, correlationId: msgId, payload: rpc({ id, ...reply }) }),
      );
    });
    socket.on("data", (chunk) => decoder.push(chunk));
  });

test.each([
  { airy_sys_agent_invoke: ({ agent_id, input }) => ({ output: `${agent_id} ${input}` }) },
  {
    agentrt_sys_task_submit: ({ input }) => ({ task_id: input }),
    agentrt_sys_task_wait: ({ task_id }) => ({ status: "completed", result: `bot ${task_id}` }),
  },
])("a plain server that closes after each reply is called: %#", async (methods) => {
  const { port } = closing(
    connectIpcAgent({ path: (await plainServer(methods, true)).path, target: "bot" }),
  );
  for (const word of ["a", "b"]) expect((await runTurn(port, word)).text).toBe(`bot ${word}`);
});

test("a silent server times a request out, and is dropped for missing heartbeats", async () => {
  const { path } = await plainServer({
    "proto.hello": () => ({ instance: "x" }),
    slow: () => null,
  });
  const patient = closing(await dialIpc({ path }));
  await expect(patient.request("slow", {}, { timeoutMs: 10 })).rejects.toMatchObject({
    code: "timeout",
  });
  await expect(closing(await dialIpc({ path, heartbeat: "20ms" })).request("slow")).rejects.toThrow(
    /heartbeats/,
  );
});
