// An MCP call over HTTP to a stdio server: ours beside a bare relay and two other gateways.
import { contest, echoing, printContest } from "./lib/contest.js";
import { openSession } from "./lib/mcp-session.js";
import { mcpProxy, supergateway } from "./lib/rivals.js";
import { here, startProto, startServer } from "./lib/server.js";

const echo = [process.execPath, here("peers/echo-server.js")];

const contenders = [
  {
    name: "bare relay",
    start: () => startServer(here("peers/bare-relay.js"), (port) => [port, ...echo]),
  },
  {
    name: "proto",
    isOurs: true,
    path: "/mcp/echo",
    start: () => startProto({ tools: { echo: { protocol: "mcp", command: echo } } }),
  },
  supergateway(echo),
  mcpProxy(echo),
];

async function connect(pool, { path = "/mcp" }) {
  const { request } = await openSession(pool, path);
  return echoing((text) => request("tools/call", { name: "echo", arguments: { text } }));
}

export default async function run() {
  printContest(await contest(contenders, connect, { connections: 16 }));
}
