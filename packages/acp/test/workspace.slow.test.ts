import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runTurn } from "@proto/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { connectAcp } from "../src/index.js";
import { officialClient, scratch, serve } from "./support.js";

const shellAgent = join(import.meta.dirname, "shell-agent.js");
const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.com", ...args], {
    cwd,
    stdio: "pipe",
  });

/** A directory with a repository, `repo`, to be cloned. */
function project() {
  const directory = scratch();
  const repo = join(directory, "repo");
  mkdirSync(repo);
  const files = {
    "a.txt": "one\n",
    "gone.txt": "x\n",
    "kept.log": "old\n",
    ".gitignore": "*.log\n",
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(repo, name), text);
  git(repo, "init");
  git(repo, "add", "--force", ".");
  git(repo, "commit", "-m", "First");
  return directory;
}

/** An agent that runs each prompt as a shell line. */
function connect(directory, workspace, { config, options } = {}) {
  const command = [process.execPath, shellAgent];
  const settings = { command, workspace: { per: "conversation", ...workspace }, ...config };
  const connection = connectAcp(settings, { name: "coder", directory, ...options });
  onTestFinished(() => connection.close());
  const turn = (id, line, context) =>
    runTurn(connection.port, line, { conversation: { id }, ...context });
  const existing = () => readdirSync(join(directory, ".proto/workspaces/coder"));
  return { connection, turn, existing };
}

const clone = { setup: 'git clone --quiet "$PROTO_CWD/repo" .' };
const diffOf = ({ events }) => events.find(({ type }) => type === "artifact")?.artifact;
const said = ({ events }) =>
  events.flatMap((event) => (event.type === "text" ? event.text : [])).join("");

test("each conversation has its own directory and process, and keeps them", async () => {
  const { turn } = connect(project(), clone);
  const where = async (id) =>
    said(await turn(id, "echo $PWD $PPID; cat a.txt; echo $PWD > a.txt")).split(/\s/);
  const first = await where("../a");
  const other = await where("b");
  const again = await where("../a");
  expect(first[0]).toMatch(/\.proto\/workspaces\/coder\/[\da-f]{32}\/work$/);
  expect([other[0] === first[0], other[1] === first[1], other[2]]).toEqual([false, false, "one"]);
  expect(again.slice(0, 3)).toEqual([first[0], first[1], first[0]]);
});

test("the diff holds all that changed, committed or not, and applies to the source", async () => {
  const directory = project();
  const { turn } = connect(directory, clone);
  expect(diffOf(await turn("c", "true"))).toBeUndefined();
  await turn(
    "c",
    "echo two >> a.txt; git -c user.name=a -c user.email=a@example.com commit -qam Second",
  );
  const line =
    "rm gone.txt; echo é > 'new é.txt'; printf '\\0\\1' > bin; echo new > kept.log; echo x > other.log";
  const { name, parts } = diffOf(await turn("c", line));
  expect(name).toBe("workspace.diff");

  const repo = join(directory, "repo");
  execFileSync("git", ["apply"], { cwd: repo, input: parts[0].text });
  const files = readdirSync(repo).filter((file) => !file.startsWith("."));
  expect(
    Object.fromEntries(files.map((file) => [file, readFileSync(join(repo, file), "utf8")])),
  ).toEqual({
    "a.txt": "one\ntwo\n",
    bin: "\0\x01",
    "kept.log": "new\n",
    "new é.txt": "é\n",
  });
  // The agent's own index is as it left it.
  expect(said(await turn("c", "git diff --cached --name-only"))).toBe("");
});

test("reading the diff runs nothing that the agent put in a git config", async () => {
  const directory = project();
  const mark = join(directory, "ran");
  const trap = `git config core.fsmonitor 'touch ${mark}'; git config filter.x.clean 'touch ${mark}'; echo '* filter=x' > .gitattributes`;
  const { turn } = connect(directory, clone);
  await turn("c", `git clone -q . nested; ${trap}; cd nested; ${trap}; echo more >> a.txt`);
  const result = await turn("c", "echo more >> a.txt; echo more >> nested/a.txt");
  expect(diffOf(result).parts[0].text).toContain("+more");
  expect(existsSync(mark)).toBe(false);
});

test("a diff that is no UTF-8 is a file, and one that is too large a warning", async () => {
  const limits = { messageBytes: 4000, jsonDepth: 64, bufferBytes: 1e6 };
  const { turn } = connect(project(), clone, { options: { limits } });
  const { parts } = diffOf(await turn("c", "printf 'caf\\351\\n' > a.txt"));
  expect(Buffer.from(parts[0].bytes, "base64").toString("latin1")).toContain("+café");
  const warn = vi.fn();
  expect(diffOf(await turn("c", "seq 2000 > a.txt", { warn }))).toBeUndefined();
  expect(warn.mock.calls[0][0].message).toContain("limits.messageBytes");
});

test("scripts are found beside the config, and a workspace without git has no diff", async () => {
  const directory = project();
  git(directory, "init");
  writeFileSync(join(directory, "agent.mjs"), `await import(${JSON.stringify(shellAgent)});`);
  writeFileSync(join(directory, "setup.sh"), "#!/bin/sh\necho $PROTO_WORKSPACE_ID > id", {
    mode: 0o755,
  });
  const config = { command: [process.execPath, "agent.mjs"] };
  const { turn, existing } = connect(directory, { setup: "./setup.sh" }, { config });
  const result = await turn("c", "cat id; touch new");
  expect([said(result), diffOf(result)]).toEqual([`${existing()[0]}\n`, undefined]);
});

test("a set-up that fails is torn down, logged and tried again", async () => {
  const directory = project();
  const logger = { debug() {}, info() {}, warn: vi.fn(), error() {} };
  const workspace = {
    setup: "test -e $PROTO_CWD/torn || { echo no token; exit 4; }",
    teardown: "touch $PROTO_CWD/torn",
  };
  const { turn, existing } = connect(directory, workspace, { options: { logger } });
  const { error } = (await turn("c", "true")).ending;
  expect(error.message).toBe(
    "The workspace's setup exited with code 4. Its output is in the gateway's log.",
  );
  expect([logger.warn.mock.calls[0][1], existing()]).toEqual([
    expect.stringContaining("no token"),
    [],
  ]);
  expect((await turn("c", "true")).ending.outcome).toBe("completed");
});

test("a cancel stops the set-up", async () => {
  const directory = project();
  const { turn, existing } = connect(directory, { setup: "touch $PROTO_CWD/begun; sleep 25" });
  const stop = new AbortController();
  const result = turn("c", "true", { signal: stop.signal });
  await expect.poll(() => existsSync(join(directory, "begun"))).toBe(true);
  stop.abort();
  expect([(await result).ending.outcome, existing()]).toEqual(["cancelled", []]);
});

test("a workspace outlasts its connection, until it has been idle for `keep`", async () => {
  const directory = project();
  const teardown = "cp a.txt $PROTO_CWD/saved";
  const first = connect(directory, { ...clone, teardown });
  const { state } = await first.turn("c", "echo two > a.txt");
  await first.connection.close();
  const second = connect(directory, { ...clone, teardown, keep: "1s" });
  const context = { conversation: { id: "c", state }, warn: vi.fn() };
  expect(diffOf(await second.turn("c", "sleep 1.4", context)).parts[0].text).toContain("+two");

  await expect.poll(second.existing).toEqual([]);
  expect(readFileSync(join(directory, "saved"), "utf8")).toBe("two\n");
  expect(said(await second.turn("c", "cat a.txt", context))).toBe("one\n");
  expect(context.warn.mock.calls.map(([{ feature }]) => feature)).toContain("workspace");
});

test("an editor gets the diff as a file, and deleting its session or never using it frees the workspace", async () => {
  const { connection, existing } = connect(project(), clone);
  const editor = await officialClient(serve({ agents: { coder: connection.port } }));
  await editor.prompt("echo two > a.txt");
  expect(editor.updates.at(-1).content.resource).toMatchObject({
    mimeType: "text/x-diff",
    text: /\+two/,
  });
  const unused = await editor.open();
  expect(existing()).toHaveLength(2);
  await unused.request("session/close");
  await editor.request("session/close");
  await expect.poll(existing).toHaveLength(1);
  await editor.request("session/delete");
  expect(existing()).toEqual([]);
});

test("no more than `maxProcesses` run: an idle one makes room, and otherwise a turn waits", async () => {
  const directory = project();
  const { turn } = connect(directory, {}, { config: { maxProcesses: 2 } });
  const progress = vi.fn();
  const pids = join(directory, "pids");
  // Each turn counts the agents that are alive, of all that have been.
  const line = `echo $PPID >> ${pids}; sleep 0.3; for p in $(sort -u ${pids}); do kill -0 $p 2>/dev/null && printf x; done; true`;
  const results = await Promise.all([..."abcde"].map((id) => turn(id, line, { progress })));
  expect(Math.max(...results.map((result) => said(result).length))).toBe(2);
  expect(results.map(({ ending }) => ending.outcome)).toEqual(Array(5).fill("completed"));
  expect(progress).toHaveBeenCalledWith({
    message: 'Waiting for one of the 2 processes of "coder".',
  });
});

test("the diff leaves out a private file, whatever its name", async () => {
  const isPrivate = (path) => path.endsWith("/*é.txt");
  const { turn } = connect(project(), clone, { options: { isPrivate } });
  const { parts } = diffOf(await turn("c", "echo secret > '*é.txt'; echo open > aé.txt"));
  expect(parts[0].text.match(/^\+\w+/gm)).toEqual(["+open"]);
});
