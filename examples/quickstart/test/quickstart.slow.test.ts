import { spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { client, ndJsonStream } from "@agentclientprotocol/sdk";
import { expect, onTestFinished, test } from "vitest";

const example = fileURLToPath(new URL("..", import.meta.url));
const bin = join(example, "../../apps/cli/dist/bin.js");

/** Runs the CLI in a copy of the example, so that the sample in the repository never changes. */
async function proto(...args) {
  const folder = await mkdtemp(join(tmpdir(), "quickstart-"));
  for (const name of ["proto.yaml", "package.json", "agent.js", "sample"])
    await cp(join(example, name), join(folder, name), { recursive: true });
  await symlink(join(example, "node_modules"), join(folder, "node_modules"), "junction");
  const path = (name) => join(folder, "sample", name);
  // Whoever tried the example has edited these.
  await writeFile(path("garden.md"), "# Garden\nFirst colour.\nLast colour.\n");
  await writeFile(path("notes/paint.txt"), "A colour.\n");

  const child = spawn(process.execPath, [bin, ...args], { cwd: folder });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (data) => (output[name] += data));
  const exited = once(child, "close").then(([code]) => ({ code, ...output }));
  onTestFinished(async () => {
    child.kill();
    await exited;
    await rm(folder, { recursive: true });
  });
  const asked = () => expect.poll(() => output.stderr).toContain("Answer with one of");
  return { child, exited, asked, path, read: (name) => readFile(path(name), "utf8") };
}

test("find lists the matching lines, and shows its progress", async () => {
  const { code, stdout, stderr } = await (await proto("call", "editor", "find colour")).exited;
  expect(stdout).toContain("garden.md:2: First colour.\ngarden.md:3: Last colour.\n");
  expect(stdout).toContain('Found "colour" on 3 lines.');
  expect(stderr).toContain("Read shopping.txt");
  expect(code).toBe(0);
});

test("replace shows each diff, and writes only what is allowed", async () => {
  const { child, exited, read } = await proto("call", "editor", "replace colour with $& hue");
  child.stdin.end("yes\nno\n");
  const { code, stdout, stderr } = await exited;
  expect(stderr).toContain("-A colour.\n+A $& hue.");
  expect(stdout).toContain("in 1 file.");
  expect(await read("garden.md")).toBe("# Garden\nFirst $& hue.\nLast $& hue.\n");
  expect(await read("notes/paint.txt")).toBe("A colour.\n");
  expect(code).toBe(0);
});

test("a file that changes while the question is open is left alone", async () => {
  const { child, exited, asked, path, read } = await proto(
    "call",
    "editor",
    "replace First with x",
  );
  await asked();
  await writeFile(path("garden.md"), "First, my own edit.\n");
  child.stdin.end("yes\n");
  expect((await exited).stdout).toContain("garden.md has changed");
  expect(await read("garden.md")).toBe("First, my own edit.\n");
});

test("Ctrl-C at a question writes nothing", async () => {
  const { child, exited, asked, read } = await proto("call", "editor", "replace colour with x");
  await asked();
  child.kill("SIGINT");
  expect((await exited).code).toBe(130);
  expect(await read("garden.md")).toContain("First colour.");
});

test("an editor's session remembers its own last search, and survives a cancel", async () => {
  const { child, read } = await proto("stdio", "acp", "editor");
  let said = "";
  let outcome = { outcome: "cancelled" };
  const { agent } = client({ name: "test" })
    .onNotification("session/update", ({ params: { update } }) => {
      if (update.sessionUpdate === "agent_message_chunk") said += update.content.text;
    })
    .onRequest("session/request_permission", () => ({ outcome }))
    .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
  await agent.request("initialize", { protocolVersion: 1 });
  const open = async () => {
    const cwd = join(tmpdir(), "the editor's own project");
    const { sessionId } = await agent.request("session/new", { cwd, mcpServers: [] });
    return (text) =>
      agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
  };
  const first = await open();
  const second = await open();

  await first("hello");
  await expect.poll(() => said).toContain("replace OLD with NEW");
  await first("find colour");
  await second("replace with color");
  await expect.poll(() => said).toContain("You have not searched for anything yet.");
  expect(await first("replace with tint")).toEqual({ stopReason: "cancelled" });
  outcome = { outcome: "selected", optionId: "yes" };
  expect(await first("replace with color")).toEqual({ stopReason: "end_turn" });
  expect(await read("notes/paint.txt")).toBe("A color.\n");
});

test("the toolset reads the sample", async () => {
  const call = JSON.stringify({ tool: "read_text_file", arguments: { path: "garden.md" } });
  const { code, stdout, stderr } = await (await proto("call", "files", call)).exited;
  expect(stdout, stderr).toContain("First colour.");
  expect(code).toBe(0);
});
