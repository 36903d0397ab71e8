import { adapterContract } from "@proto/testing";
import { describe, test } from "vitest";
import { freshSocket } from "../../link/test/support.js";
import { ipc } from "../src/index.js";

describe.each(["a Unix socket", "TCP"])("over %s", (transport) => {
  const link = (kind) => async (options) => {
    const path = transport === "TCP" ? undefined : freshSocket();
    // Without this setting, only an operator answers a permission that came by this protocol.
    const agents = options.agents && {
      scripted: { port: options.agents.scripted, approvals: "caller" },
    };
    const where = path ? { path } : { listen: "127.0.0.1:0" };
    const { port, close } = await ipc.serve.listen({ ...options, agents, ...where });
    const config = ipc.config.parse({ path, address: port, target: "scripted" });
    return { connection: ipc.connect[kind](config), close };
  };
  const cases = adapterContract(ipc, { agent: link("agent"), toolset: link("toolset") });
  for (const { name, run } of cases) test(name, run);
});
