import { statSync } from "node:fs";
import { resolve } from "node:path";
import { onAbort, ProtoError } from "@proto/core";
import { commandFields } from "@proto/wire";
import { resolveCommand } from "@proto/wire/internal";
import { Program } from "../program.js";

const hookMs = 10 * 60_000;
const shellSyntax = /[&|;<>$`*\n]/;
const script = /\.([cm]?[jt]s|py|sh)$/;

/**
 * A command that is to run in a workspace, though it was written for `home`: its program, or the
 * script after that, is taken from `home` if it is a file there.
 */
export function resolveFromHome(command: readonly string[], home: string): string[] {
  return command.map((word, index) => {
    const mayBeFile = index === 0 ? /[\\/]/.test(word) : index === 1 && script.test(word);
    const path = resolve(home, word);
    return mayBeFile && statSync(path, { throwIfNoEntry: false })?.isFile() ? path : word;
  });
}

interface Hook {
  name: "setup" | "teardown";
  command: string | string[];
  home: string;
  cwd: string;
  env?: Record<string, string>;
  signal: AbortSignal;
}

/** Throws unless it succeeds. The end of its output is the error's `cause`, as it may hold secrets. */
export async function runHook({ name, command, home, cwd, env, signal }: Hook): Promise<void> {
  const shell = typeof command === "string" && shellSyntax.test(command);
  const words = shell ? [command] : resolveFromHome(commandFields.command.parse(command), home);
  const program = new Program({
    ...resolveCommand({ command: words, cwd, env }),
    shell,
    outputBytes: 4096,
  });
  const stop = AbortSignal.any([signal, AbortSignal.timeout(hookMs)]);
  const release = onAbort(stop, () => void program.kill());
  const { exitCode } = await program.started.then(() => program.exited).finally(release);
  signal.throwIfAborted();
  if (exitCode === 0) return;
  const how = stop.aborted
    ? `took more than ${hookMs / 60_000} minutes`
    : `exited with code ${exitCode}`;
  const message = `The workspace's ${name} ${how}. Its output is in the gateway's log.`;
  throw new ProtoError("backend_failed", message, { cause: program.output().output });
}
