// An A2A task on an agent in the server's own process: ours on SQLite beside the official SDK in memory.
import { sendText } from "./lib/a2a.js";
import { contest, echoing, printContest } from "./lib/contest.js";
import { here, startProto, startServer } from "./lib/server.js";

const agents = { echo: { module: here("peers/echo-agent.js") } };
const script = (file) => () => startServer(here(file), (port) => [port]);

const contenders = [
  { name: "bare echo", start: script("peers/bare-a2a-agent.js") },
  { name: "official SDK", start: script("peers/sdk-a2a-agent.js") },
  { name: "proto, SQLite", isOurs: true, start: () => startProto({ agents }) },
  { name: "proto, memory", start: () => startProto({ agents, store: "memory" }) },
];

export default async function run() {
  const connect = (pool) => echoing((text) => sendText(pool, "echo", text));
  const results = await contest(contenders, connect, { connections: 64 });
  printContest(results, { base: results[1] });
}
