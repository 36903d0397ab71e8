import { adapterContract, faultContract } from "@proto/testing";
import { test } from "vitest";
import { openjiuwen } from "../src/index.js";

const links = {
  async agent(options, via) {
    // Without this setting, only an operator answers a permission that came by this protocol.
    const agents = { scripted: { port: options.agents.scripted, approvals: "caller" } };
    const { port, close } = await openjiuwen.serve.listen({ ...options, agents, listen: 0 });
    const config = openjiuwen.config.parse({ address: await via(`127.0.0.1:${port}`) });
    return { connection: openjiuwen.connect.agent(config), close };
  },
};
// The client is that of AgentsIPC, whose tests have the long outage.
const faults = faultContract(openjiuwen, links, { over: "socket", outageMs: 300 });
for (const { name, run } of [...adapterContract(openjiuwen, links), ...faults]) test(name, run);
