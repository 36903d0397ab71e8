import { execFile } from "node:child_process";
import { access } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { resolveCommand } from "@proto/wire/internal";

// A workspace's changes are found with a repository of our own, beside it. Its own `.git` is the
// agent's to write, and a git config can name commands, which we would run outside any container.

const baseline = "refs/proto/baseline";

export interface Tracked {
  work: string;
  /** Our own repository. */
  git: string;
}

/** Records a workspace as it is, if it is a git one. Call it before the agent has run there. */
export async function recordBaseline({ work, git }: Tracked): Promise<void> {
  if (!(await exists(join(work, ".git")))) return;
  await run(work, ["init", "--quiet", "--bare", "--template=", git]);
  // What its repository tracks counts, even if it is ignored.
  const tracked = await run(work, ["ls-files", "-z"]);
  const own = shadow({ work, git });
  await update(own, tracked);
  await own(["update-ref", baseline, `${await own(["write-tree"])}`.trim()]);
}

/**
 * All that differs from the baseline, committed or not, as a patch, but for private files. Nothing
 * if there is no baseline.
 */
export async function readChanges(
  tracked: Tracked,
  maxBytes: number,
  isPrivate?: (path: string) => boolean,
): Promise<Buffer | undefined> {
  if (!(await exists(tracked.git))) return undefined;
  const own = shadow(tracked);
  await update(own, await own(["ls-files", "-z"]));
  const changed = await own(["diff", "--cached", "--name-only", "--no-renames", "-z", baseline]);
  const withheld = `${changed}`
    .split("\0")
    .filter((name) => name && isPrivate?.(join(tracked.work, name)))
    .map((name) => `:(top,exclude,literal)${name}`);
  const plain = [
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--src-prefix=a/",
    "--dst-prefix=b/",
  ];
  const diff = ["diff", "--cached", "--binary", ...plain, baseline, "--", ...withheld];
  return own(diff, undefined, maxBytes);
}

type Git = (args: string[], input?: Buffer, maxBytes?: number) => Promise<Buffer>;

function shadow({ work, git }: Tracked): Git {
  const where = [`--git-dir=${git}`, `--work-tree=${work}`, "-c", "core.fsmonitor=false"];
  return (args, ...rest) => run(work, [...where, ...args], ...rest);
}

/** Unlike `git add`, these look into no repository that is nested in the workspace. */
async function update(own: Git, known: Buffer): Promise<void> {
  const deleted = await own(["ls-files", "-z", "--deleted"]);
  await own(["update-index", "--force-remove", "-z", "--stdin"], deleted);
  const others = await own(["ls-files", "-z", "--others", "--exclude-standard"]);
  const gone = new Set(names(deleted));
  const paths = [...names(known).filter((name) => !gone.has(name)), ...names(others)];
  const input = Buffer.from(paths.map((name) => `${name}\0`).join(""), "latin1");
  await own(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], input);
}

/** In Latin-1, which keeps any bytes as they are. */
function names(list: Buffer): string[] {
  return list.toString("latin1").split("\0").filter(Boolean);
}

async function run(cwd: string, args: string[], input?: Buffer, maxBuffer = 2 ** 28) {
  const { env } = resolveCommand({ command: [] });
  const options = { cwd, env, maxBuffer, encoding: "buffer", timeout: 120_000 } as const;
  const running = promisify(execFile)("git", args, options);
  running.child.stdin?.on("error", () => {}).end(input);
  return (await running).stdout;
}

function exists(path: string): Promise<boolean> {
  return access(path).then(
    () => true,
    () => false,
  );
}
