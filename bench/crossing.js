// The wait that a crossing adds: one call at a time, straight to an agent and through the gateway.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { sendText } from "./lib/a2a.js";
import { against, contest, echoing, medianOf } from "./lib/contest.js";
import { printTable } from "./lib/load.js";
import { openSession } from "./lib/mcp-session.js";
import { here, startProto, startServer } from "./lib/server.js";

const acpAgent = [process.execPath, here("peers/echo-acp-agent.js")];
const startA2aAgent = () => startServer(here("peers/bare-a2a-agent.js"), (port) => [port]);

export default async function run() {
  const agent = await startA2aAgent();
  const rows = [];
  try {
    const direct = { start: startA2aAgent, connect: overA2a };
    rows.push(
      ...(await cross("MCP to A2A", direct, { protocol: "a2a", url: agent.origin }, overMcp)),
    );
  } finally {
    await agent.stop();
  }
  const direct = {
    start: startAcpAgent,
    isSerial: true,
    connect: (_pool, { server }) => echoing(server.prompt),
  };
  rows.push(
    ...(await cross("A2A to ACP", direct, { protocol: "acp", command: acpAgent }, overA2a)),
  );
  printTable([["Path", "Store", "p50 ms", "Added ms", "p99 ms", "CPU µs/call"], ...rows]);
}

async function cross(path, direct, echo, connect) {
  const contenders = [
    { name: "direct", ...direct },
    {
      name: "memory",
      isOurs: true,
      start: () => startProto({ agents: { echo }, store: "memory" }),
    },
    { name: "SQLite", start: () => startProto({ agents: { echo } }) },
  ];
  const [base, ...ours] = await contest(contenders, connect, { connections: 1 });
  return [
    [
      `${path}'s agent, directly`,
      "",
      medianOf(base, "p50Ms").toFixed(2),
      "",
      medianOf(base, "p99Ms").toFixed(1),
      "",
    ],
    ...ours.map((one) => [
      path,
      one.name,
      medianOf(one, "p50Ms").toFixed(2),
      against(base, one, (run, other) => run.p50Ms - other.p50Ms).toFixed(2),
      medianOf(one, "p99Ms").toFixed(1),
      medianOf(one, "cpuMicros").toFixed(0),
    ]),
  ];
}

const overA2a = (pool) => echoing((text) => sendText(pool, "echo", text));

async function overMcp(pool) {
  const { request } = await openSession(pool, "/mcp");
  return echoing((message) => request("tools/call", { name: "echo", arguments: { message } }));
}

/** As an editor would drive it, and as the gateway does for a new conversation: a session, then a prompt. */
async function startAcpAgent() {
  const child = spawn(acpAgent[0], acpAgent.slice(1), { stdio: ["pipe", "pipe", "inherit"] });
  let updates = "";
  let resolve;
  createInterface({ input: child.stdout }).on("line", (line) => {
    const { result } = JSON.parse(line);
    if (result) resolve(result);
    else updates += line;
  });
  const request = (method, params) => {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
    return new Promise((settle) => (resolve = settle));
  };
  await request("initialize", { protocolVersion: 1 });
  return {
    origin: "http://127.0.0.1",
    usage: async () => ({}),
    stop: async () => child.kill(),
    async prompt(text) {
      updates = "";
      const { sessionId } = await request("session/new", { cwd: "/", mcpServers: [] });
      await request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
      return updates;
    },
  };
}
