import { adapterContract, faultContract } from "@proto/testing";
import { describe, test } from "vitest";
import { freshSocket } from "../../link/test/support.js";
import { ipc } from "../src/index.js";

describe.each([
  { transport: "a Unix socket", outageMs: 5000 },
  { transport: "TCP", outageMs: 300 },
])("over $transport", ({ transport, outageMs }) => {
  const link = (kind) => async (options, via) => {
    const path = transport === "TCP" ? undefined : freshSocket();
    // Without this setting, only an operator answers a permission that came by this protocol.
    const agents = options.agents && {
      scripted: { port: options.agents.scripted, approvals: "caller" },
    };
    const where = path ? { path } : { listen: "127.0.0.1:0" };
    const { port, close } = await ipc.serve.listen({ ...options, agents, ...where });
    const server = path ? { path: await via(path) } : { address: await via(`127.0.0.1:${port}`) };
    const config = ipc.config.parse({ ...server, target: "scripted" });
    return { connection: ipc.connect[kind](config), close };
  };
  const links = { agent: link("agent"), toolset: link("toolset") };
  const faults = faultContract(ipc, links, { over: "socket", outageMs });
  for (const { name, run } of [...adapterContract(ipc, links), ...faults]) test(name, run);
});
