import { execFileSync, fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const here = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** Starts a Node script on a free loopback port. `args` gets the port, and Node `flags`. */
export async function startServer(script, args, flags = []) {
  const port = await freePort();
  const child = fork(script, args(port).map(String), {
    execArgv: [...flags, "--expose-gc", "--import", new URL("probe.js", import.meta.url).href],
    env: { ...process.env, NODE_ENV: "production" },
    stdio: ["pipe", "ignore", "inherit", "ipc"],
  });
  const exited = once(child, "exit");
  for (let tries = 0; !(await accepts(port)); tries++) {
    if (tries === 300 || child.exitCode !== null) throw new Error(`${script} did not start.`);
    await sleep(100);
  }
  const ask = async (question) => {
    child.send(question);
    return (await once(child, "message"))[0];
  };
  return {
    origin: `http://127.0.0.1:${port}`,
    pid: child.pid,
    /** CPU time and memory so far; with `collect`, after a garbage collection. */
    usage: ({ collect = false } = {}) => ask({ collect }),
    ask,
    /** How many child processes it has, as the operating system sees it. */
    children() {
      const parents = execFileSync("ps", ["-A", "-o", "ppid="], { encoding: "utf8" });
      return parents.split("\n").filter((parent) => Number(parent) === child.pid).length;
    },
    async stop() {
      child.kill("SIGINT");
      const timer = setTimeout(() => child.kill("SIGKILL"), 10_000);
      await exited;
      clearTimeout(timer);
    },
  };
}

/** How to start the built CLI on a config, with its defaults for everything else. */
export function protoCommand(config) {
  const directory = mkdtempSync(join(tmpdir(), "proto-bench-"));
  const file = join(directory, "proto.yaml");
  writeFileSync(file, JSON.stringify(config));
  return {
    script: here("../apps/cli/dist/bin.js"),
    args: (port) => ["serve", file, "--listen", `127.0.0.1:${port}`],
    remove: () => rmSync(directory, { recursive: true }),
  };
}

export async function startProto(config, flags) {
  const { script, args, remove } = protoCommand(config);
  const server = await startServer(script, args, flags);
  return { ...server, stop: () => server.stop().then(remove) };
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export async function accepts(port) {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
