import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type ConnectOptions, type Duplex, ProtoError, silentLogger } from "@proto/core";
import { unref } from "@proto/core/internal";
import { programs } from "#programs";
import { type Command, checkCommand, noProcesses, resolveCommand } from "./command.js";
import { lineDuplex } from "./line-duplex.js";
import { LineDecoder } from "./lines.js";

/** How long a child gets to leave after its stdin closes, and again after SIGTERM. */
const graceMs = 1000;
/** How many lines of its stderr are kept, to say why it ended. */
const maxLastLines = 20;
const isWindows = process.platform === "win32";

/**
 * Starts a child process and returns its stdio, a frame to a line; its stderr goes to the log. The
 * duplex closes with a reason that says how the child ended. Whether it is closed or the child exits,
 * everything in the child's process group is stopped: by the end of stdin, then TERM, then KILL.
 */
export function spawnDuplex(command: Command, options: ConnectOptions = {}): Duplex {
  const { logger = silentLogger, directory, limits } = options;
  const name = options.name ?? command.command[0];
  if (!programs) return closedDuplex(Promise.resolve(noProcesses(name)));
  const notStarted = async (cause: unknown) => {
    const { message } = ProtoError.from(
      await checkCommand(command, directory).then(
        () => cause,
        (error) => error,
      ),
    );
    return new ProtoError("unavailable", `"${name}" could not be started. ${message}`, { cause });
  };
  let child: ChildProcessWithoutNullStreams;
  try {
    const { program, args, cwd, env } = resolveCommand(command, directory);
    // A group of its own lets a signal reach the grandchildren that wrappers such as npx leave.
    child = programs.spawn(program, args, {
      cwd,
      env,
      detached: !isWindows,
      windowsHide: true,
    }) as ChildProcessWithoutNullStreams;
  } catch (cause) {
    // Node throws some failures to start, such as a `cwd` that is a file, and emits the others.
    return closedDuplex(notStarted(cause));
  }
  // Out of file descriptors, a child has no pipes.
  if (!child.stdout) return closedDuplex(once(child, "error").then(([cause]) => notStarted(cause)));
  const stdio = lineDuplex(child.stdout, child.stdin, limits, { isBackend: true });

  const lastLines: string[] = [];
  const stderr = new LineDecoder(64 * 1024, {
    line(text) {
      logger.info({ backend: name }, text);
      if (options.onExit && lastLines.push(text) > maxLastLines) lastLines.shift();
    },
    refused: (_error, ends) => logger.info({ backend: name }, ends),
  });
  child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk)).on("end", () => stderr.flush());

  const exited = new Promise<ProtoError>((resolve) => {
    child.once("exit", (code, signal) => {
      const how = signal ? `was killed by ${signal}` : `exited with code ${code}`;
      resolve(new ProtoError("unavailable", `The process of "${name}" ${how}.`));
    });
    child.on("error", (cause) => resolve(notStarted(cause)));
  });

  let stopping: Promise<void> | undefined;
  const stop = () => {
    stopping ??= (async () => {
      child.stdin.end();
      await Promise.race([exited, sleep(graceMs, undefined, { ref: false })]);
      if (child.pid !== undefined) await stopGroup(child.pid);
      await exited;
      // A process that left the group could hold the pipes open for ever.
      unref(setTimeout(() => [child.stdout, child.stderr].map((pipe) => pipe.destroy()), graceMs));
    })();
    return stopping;
  };
  let wasStopped = false;
  void exited.then(stop);
  void exited.then((reason) => options.onExit?.(reason, lastLines, wasStopped));

  return {
    ...stdio,
    listen: (listener) =>
      stdio.listen({
        frame: (text) => listener.frame(text),
        refused: (error, ends) => listener.refused(error, ends),
        async closed(reason) {
          // Our own `close` stops it, after the last frames have been written.
          if (reason.code !== "shutdown") void stop();
          listener.closed(reason.code === "unavailable" ? await exited : reason);
        },
      }),
    async close() {
      wasStopped = true;
      await stdio.close();
      await stop();
    },
  };
}

function closedDuplex(reason: Promise<ProtoError>): Duplex {
  return {
    listen: (listener) => void reason.then((error) => listener.closed(error)),
    send() {},
    async drained() {},
    async close() {},
  };
}

async function stopGroup(pid: number): Promise<void> {
  if (isWindows) {
    programs?.spawn.sync("taskkill", ["/pid", String(pid), "/T", "/F"]);
    return;
  }
  if (!signalGroup(pid, "SIGTERM")) return;
  for (let waitedMs = 0; waitedMs < graceMs; waitedMs += 20) {
    await sleep(20);
    if (!signalGroup(pid, 0)) return;
  }
  signalGroup(pid, "SIGKILL");
}

/** Returns whether any process is left in the group. */
function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}
