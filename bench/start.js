// From starting a server with one backend to its being ready, and its memory when idle.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { median, printTable } from "./lib/load.js";
import { options } from "./lib/options.js";
import { mcpProxy, portkey, supergateway } from "./lib/rivals.js";
import { accepts, freePort, here, protoCommand } from "./lib/server.js";

const rounds = 11;
const echo = [process.execPath, here("peers/echo-server.js")];
const empty = ["--eval", "console.log(); setTimeout(() => {}, 60_000)"];

export default async function run() {
  const proto = protoCommand({ tools: { echo: { protocol: "mcp", command: echo } } });
  const ours = (port) => [proto.script, ...proto.args(port)];
  const rivals = options.peers ? [supergateway(echo), mcpProxy(echo), portkey()] : [];
  const entries = [
    { name: "empty Node", args: () => empty },
    { name: "proto", args: ours },
    {
      name: "proto, with no compiled code kept",
      args: ours,
      env: { NODE_DISABLE_COMPILE_CACHE: "1" },
    },
    ...rivals.map(({ name, script, args }) => ({
      name,
      isSilent: true,
      args: (port) => [
        "--import",
        new URL("lib/loopback.js", import.meta.url),
        script,
        ...args(port),
      ],
    })),
  ].map((entry) => ({ ...entry, runs: [] }));
  try {
    for (const { install } of rivals) await install();
    for (let round = 0; round < rounds; round++)
      for (const entry of entries) entry.runs.push(await startOnce(entry));
  } finally {
    proto.remove();
  }
  printTable([
    ["Server", "Ready ms", "× empty Node", "Idle RSS MB"],
    ...entries.map(({ name, runs }) => [
      name,
      median(runs.map(({ ms }) => ms)).toFixed(0),
      median(runs.map(({ ms }, round) => ms / entries[0].runs[round].ms)).toFixed(1),
      median(runs.map(({ rssMb }) => rssMb)).toFixed(0),
    ]),
  ]);
}

/** A server is ready when it prints its first line, or if it `isSilent`, when its port is open. */
async function startOnce({ args, env, isSilent }) {
  const port = await freePort();
  const startedAt = performance.now();
  const child = spawn(process.execPath, args(port).map(String), {
    env: { ...process.env, NODE_ENV: "production", NODE_COMPILE_CACHE: undefined, ...env },
    stdio: ["pipe", isSilent ? "ignore" : "pipe", "ignore"],
    timeout: 30_000,
  });
  const exited = once(child, "exit");
  const died = exited.then(() => Promise.reject(new Error(`${child.spawnargs} ended too soon.`)));
  const listening = async () => {
    while (!child.killed && child.exitCode === null && !(await accepts(port))) await sleep(5);
  };
  await Promise.race([isSilent ? listening() : once(child.stdout, "data"), died]);
  const ms = performance.now() - startedAt;
  await Promise.race([sleep(1000), died]);
  const ps = spawn("ps", ["-o", "rss=", "-p", child.pid]);
  const rssMb = Number(`${await once(ps.stdout, "data")}`) / 1024;
  child.kill();
  await exited;
  return { ms, rssMb };
}
