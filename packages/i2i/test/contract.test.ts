import { adapterContract, faultContract } from "@proto/testing";
import { describe, test } from "vitest";
import { connectI2i, i2i, MemoryTransport, serveI2i, serveOn } from "../src/index.js";
import { host, scratch } from "./support.js";

const overUrl = (scheme) => async (options, via) => {
  const served = await host(serveI2i(options));
  const url = (await via(served.url)).replace("http", scheme);
  return { connection: connectI2i({ url, to: "scripted" }), close: served.close };
};

async function inMemory(options) {
  const transport = new MemoryTransport();
  const { close } = await serveOn(transport, options);
  return { connection: connectI2i({ transport, to: "scripted" }), close };
}

async function inDirectory(options) {
  const directory = scratch();
  const { close } = await i2i.serve.listen({ ...options, bottles: directory });
  return { connection: connectI2i({ directory, to: "scripted" }), close };
}

describe.each([
  ["memory", inMemory, { over: "local" }],
  ["directory", inDirectory, { over: "local" }],
  ["HTTP", overUrl("http"), { over: "http" }],
  ["WebSocket", overUrl("ws"), { over: "websocket", outageMs: 300 }],
])("%s", (_name, link, faults) => {
  // A model may have written a bottle, so its sender answers a permission only where the agent says so.
  const agent = ({ agents, ...options }, via) => {
    const scripted = { port: agents.scripted, approvals: "caller" };
    return link({ ...options, agents: { scripted } }, via);
  };
  const cases = [...adapterContract(i2i, { agent }), ...faultContract(i2i, { agent }, faults)];
  for (const { name, run } of cases) test(name, run);
});
