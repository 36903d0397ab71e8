import { createContext, defineToolset } from "@proto/core";
import { connectMcp, createMcpServer } from "@proto/mcp";
import { listen } from "@proto/testing";
import { expect, onTestFinished, test, vi } from "vitest";

test("a modern HTTP server that is slow to start is not taken for a legacy one", async () => {
  const server = createMcpServer({ tools: { math: defineToolset({ one: { call: () => "1" } }) } });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const methods = [];
  const { url, close } = await listen(async (request, response) => {
    methods.push(request.headers["mcp-method"]);
    if (methods.length === 1) await vi.advanceTimersByTimeAsync(2500);
    server.node(request, response);
  });
  const connection = connectMcp({ url: `${url}/math` });
  onTestFinished(() => connection.close().then(close).then(server.close));
  expect(await connection.port.listTools(createContext())).toHaveLength(1);
  expect(methods).toEqual(["server/discover", "tools/list"]);
});
