import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Logger, ProtoError } from "@proto/core";
import type { Gateway } from "@proto/gateway";

// Files are polled, by their paths. Events would need a watch on every folder that a symlink passes
// through, and do not come at all from many network and container mounts.

const defaultTiming = {
  pollMs: 200,
  /** How long files must stay as they are before they count as saved. */
  stillMs: 400,
  /** How long one may be missing or empty before that is reported. */
  blankMs: 3000,
};

/** A file's clock ticks more coarsely than ours. */
const clockSlackMs = 20;

interface FileState {
  file: string;
  /** Differs after any edit. */
  fingerprint: string;
  changedAt: number;
  blank?: "missing" | "empty";
}

type Reloadable = Pick<Gateway, "configFiles" | "reload" | "rejectConfig" | "check">;

/**
 * Call this before a gateway reads `file`, so that an edit made while it starts is not missed. What
 * it gives reloads that gateway after each edit, and returns a way to stop.
 */
export async function watchConfig(file: string, { pollMs, stillMs, blankMs } = defaultTiming) {
  let readAt = Date.now();
  let read = [await stateOf(resolve(file))];

  const isEdited = ({ file, fingerprint, changedAt }: FileState) => {
    const known = read.find((one) => one.file === file);
    // An env file is known only once the config that names it has been read.
    return known ? known.fingerprint !== fingerprint : changedAt >= readAt - clockSlackMs;
  };

  async function follow(gateway: Reloadable, logger: Logger, signal: AbortSignal) {
    let last = { fingerprints: "", since: 0 };
    for (; !signal.aborted; await sleep(pollMs, undefined, { ref: false })) {
      const seen = await Promise.all(gateway.configFiles().map(stateOf));
      const fingerprints = seen.map(({ fingerprint }) => fingerprint).join();
      if (fingerprints !== last.fingerprints) last = { fingerprints, since: performance.now() };
      const edited = seen.filter(isEdited);
      const blank = edited.find((one) => one.blank);
      const isStill = performance.now() - last.since >= (blank ? blankMs : stillMs);
      if (signal.aborted || (edited.length > 0 && !isStill)) continue;
      read = seen;
      readAt = Date.now();
      if (blank) {
        const problem = `${blank.file} is ${blank.blank}.`;
        gateway.rejectConfig(problem);
        refuse(logger, problem);
      } else if (edited.length > 0) await reload(gateway, logger);
    }
  }

  return (gateway: Reloadable, logger: Logger): (() => void) => {
    const stopping = new AbortController();
    void follow(gateway, logger, stopping.signal);
    return () => stopping.abort();
  };
}

export async function warnOfBrokenBackends(gateway: Reloadable, logger: Logger): Promise<void> {
  for (const { backend, message } of await gateway.check()) logger.warn({ backend }, message);
}

async function stateOf(file: string): Promise<FileState> {
  const found = await stat(file).catch(() => undefined);
  if (!found) return { file, fingerprint: "missing", changedAt: Date.now(), blank: "missing" };
  const { ino, size, mtimeMs, ctimeMs } = found;
  const fingerprint = `${ino}/${size}/${mtimeMs}/${ctimeMs}`;
  return { file, fingerprint, changedAt: ctimeMs, blank: size === 0 ? "empty" : undefined };
}

async function reload(gateway: Reloadable, logger: Logger): Promise<void> {
  try {
    const { needRestart, ...backends } = await gateway.reload();
    const changes = Object.entries(backends).filter(([, names]) => names.length > 0);
    logger.info({ reload: "ok", ...Object.fromEntries(changes) }, "The config was reloaded.");
    if (needRestart.length > 0)
      logger.warn({ needRestart }, "Some of the edits take effect only after a restart.");
  } catch (error) {
    const { code, message } = ProtoError.from(error);
    if (code !== "shutdown") refuse(logger, message);
    return;
  }
  // A check can take long, and the next edit may be the one that revokes a key.
  void warnOfBrokenBackends(gateway, logger);
}

function refuse(logger: Logger, problem: string): void {
  logger.error({ reload: "error" }, `The old config stays. ${problem}`);
}
