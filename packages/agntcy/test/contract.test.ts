import { adapterContract, faultContract, listen } from "@proto/testing";
import { test } from "vitest";
import { agntcy, connectAgntcy, createAgntcyServer } from "../src/index.js";

const links = {
  async agent({ agents, ...options }, via) {
    const scripted = { port: agents.scripted, approvals: "caller" };
    const server = createAgntcyServer({ ...options, agents: { scripted } });
    const { url, close } = await listen(server.node);
    const connection = connectAgntcy({ url: await via(url) });
    return { connection, close: () => server.close().then(close) };
  },
};
const cases = [
  ...adapterContract(agntcy, links),
  ...faultContract(agntcy, links, { over: "http" }),
];
for (const { name, run } of cases) test(name, run);
