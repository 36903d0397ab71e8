// The files and terminals that we serve to an agent ourselves.
import { execFileSync, spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { defaultLimits } from "@proto/core";
import { runTurn } from "@proto/testing";
import { expect, test } from "vitest";
import { officialAgent, scratch } from "./support.js";

/** Runs `work` as a turn of an agent whose workspace has a sibling with a secret in it. */
async function inWorkspace(config, work) {
  const top = scratch();
  const cwd = join(top, "work");
  const outside = join(top, "work-other");
  for (const path of [cwd, outside]) mkdirSync(path);
  writeFileSync(join(outside, "secret"), "secret");
  let failure;
  const { port, connection } = await officialAgent(
    async (turn) => {
      const attempt = (method, params) =>
        turn.request(method, params).catch(({ message }) => message);
      await work({ ...turn, attempt, cwd, outside }).catch((error) => (failure = error));
    },
    {
      config: { ...config, cwd },
      options: { limits: { ...defaultLimits, messageBytes: 100_000 } },
    },
  );
  const result = await runTurn(port, "go", { conversation: { id: "c" } });
  if (failure) throw failure;
  expect(result.ending.outcome).toBe("completed");
  return { ...result, connection };
}

test("files are written with their directories, and read whole or by lines", () =>
  inWorkspace({ files: "write" }, async ({ request, cwd }) => {
    const path = join(cwd, "new/deep/é.txt");
    await request("fs/write_text_file", { path, content: "a much longer text, to be replaced" });
    await request("fs/write_text_file", { path, content: "\uFEFFone\r\ntwo\r\nthree" });
    const read = async (params) =>
      (await request("fs/read_text_file", { path, ...params })).content;
    expect(await read()).toBe("\uFEFFone\r\ntwo\r\nthree");
    expect([
      await read({ line: 2, limit: 1 }),
      await read({ line: 3 }),
      await read({ line: 9 }),
    ]).toEqual(["two\r\n", "three", ""]);
  }));

test("no path leads out of the workspace, by dots or by links", () =>
  inWorkspace({ files: "write", terminal: true }, async ({ attempt, cwd, outside }) => {
    symlinkSync(outside, join(cwd, "folder"));
    symlinkSync(join(outside, "secret"), join(cwd, "file"));
    symlinkSync(join(outside, "unborn"), join(cwd, "dangling"));
    symlinkSync("loop", join(cwd, "loop"));
    const below = [
      "../work-other/secret",
      "folder/secret",
      "folder/new/a",
      "file",
      "dangling",
      "dangling/a",
      "loop",
    ];
    for (const path of [join(outside, "secret"), ...below.map((path) => `${cwd}/${path}`)]) {
      const refusal = `"${path}" is outside the workspace.`;
      expect(await attempt("fs/read_text_file", { path })).toBe(refusal);
      expect(await attempt("fs/write_text_file", { path, content: "x" })).toBe(refusal);
      expect(await attempt("terminal/create", { command: "pwd", cwd: path })).toBe(refusal);
    }
    expect([readdirSync(outside), readFileSync(join(outside, "secret"), "utf8")]).toEqual([
      ["secret"],
      "secret",
    ]);

    writeFileSync(join(cwd, "..real"), "inside");
    symlinkSync("..real", join(cwd, "link"));
    expect(await attempt("fs/read_text_file", { path: join(cwd, "link") })).toEqual({
      content: "inside",
    });
  }));

test("a file that cannot be read as text is refused, saying why", () =>
  inWorkspace({ files: "read" }, async ({ attempt, cwd }) => {
    writeFileSync(join(cwd, "latin"), Buffer.from("café", "latin1"));
    writeFileSync(join(cwd, "large"), "x".repeat(100_001));
    execFileSync("mkfifo", [join(cwd, "pipe")]);
    const reasons = {
      latin: "not UTF-8",
      large: "limits.messageBytes",
      pipe: "not a file",
      none: "no file",
      ".": "not a file",
    };
    for (const [name, reason] of Object.entries(reasons))
      expect(await attempt("fs/read_text_file", { path: `${cwd}/${name}` })).toContain(reason);
    expect(await attempt("fs/read_text_file", { path: "latin" })).toContain("absolute");
    expect(await attempt("fs/write_text_file", { path: join(cwd, "a"), content: "" })).toMatch(
      /no method|not found/i,
    );
    expect(await attempt("terminal/create", { command: "pwd" })).toMatch(/no method|not found/i);
    expect(existsSync(join(cwd, "a"))).toBe(false);
  }));

test("a terminal runs in the workspace, keeps the end of its output, and reports its exit", () =>
  inWorkspace({ terminal: true }, async ({ request, attempt, cwd }) => {
    const run = async (params) => {
      const terminal = await request("terminal/create", params);
      const exit = await request("terminal/wait_for_exit", terminal);
      const { exitStatus, ...output } = await request("terminal/output", terminal);
      expect(exitStatus).toEqual(exit);
      await request("terminal/release", terminal);
      expect(await attempt("terminal/output", terminal)).toContain("no terminal");
      return { ...output, exitCode: exit.exitCode };
    };
    const env = [{ name: "WORD", value: "hi" }];
    expect(await run({ command: "pwd && echo $WORD; exit 3", env })).toEqual({
      output: `${cwd}\nhi\n`,
      truncated: false,
      exitCode: 3,
    });
    expect((await run({ command: "echo", args: ["$HOME; ls"] })).output).toBe("$HOME; ls\n");
    const cut = await run({ command: "printf", args: ["aééé"], outputByteLimit: 5 });
    expect(cut).toMatchObject({ output: "éé", truncated: true });
    expect(await attempt("terminal/create", { command: "no-such-program", args: ["a"] })).toContain(
      "ENOENT",
    );
  }));

/** An orphan that was killed may wait a while to be reaped, as a zombie. */
const isRunning = (pid) =>
  /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", `${pid}`]).stdout);

test("a kill, and the end of the agent, stop all that a terminal started", async () => {
  const pids = [];
  const { connection } = await inWorkspace({ terminal: true }, async ({ request }) => {
    const start = async () => {
      const terminal = await request("terminal/create", { command: "sleep 25 & echo $!; wait" });
      const output = async () => (await request("terminal/output", terminal)).output;
      await expect.poll(output).toMatch(/\n/);
      pids.push(Number(await output()));
      return terminal;
    };
    const [killed] = [await start(), await start()];
    await request("terminal/kill", killed);
    expect(await request("terminal/wait_for_exit", killed)).toEqual({
      exitCode: null,
      signal: "SIGKILL",
    });
  });
  expect(pids.map(isRunning)).toEqual([false, true]);
  await connection.close();
  expect(pids.map(isRunning)).toEqual([false, false]);
});

test("a tool call that shows our terminal ends with its output", async () => {
  const { events } = await inWorkspace({ terminal: true }, async ({ request, update }) => {
    const terminal = await request("terminal/create", { command: "echo done" });
    const content = [{ type: "terminal", ...terminal }];
    await update({ sessionUpdate: "tool_call", toolCallId: "t", title: "echo", content });
    await request("terminal/wait_for_exit", terminal);
    await request("terminal/release", terminal);
    await update({ sessionUpdate: "tool_call_update", toolCallId: "t", status: "completed" });
  });
  const { activity } = events.findLast(({ type }) => type === "tool");
  expect(activity).toMatchObject({
    status: "completed",
    output: [{ type: "text", text: "done\n" }],
  });
});
