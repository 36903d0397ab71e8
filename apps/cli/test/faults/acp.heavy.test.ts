// Loads on an ACP agent, and on the ACP server, that must end neither the process nor others' turns.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { dialOfficially, officialClient } from "../../../../packages/acp/test/support.js";
import { directory } from "../processes.js";
import { serveCapped } from "./capped.js";

const worker = fileURLToPath(
  new URL("../../../../packages/acp/test/worker-agent.js", import.meta.url),
);
const keyOf = (id) => `the-long-key-of-${id}`;
const megabytes = (count) => "x".repeat(count * 1_000_000);
const until = (condition) => vi.waitUntil(condition, { timeout: 120_000, interval: 50 });

async function start({ heapMiB, agent, config } = {}) {
  const keys = Object.fromEntries(
    ["ann", "bob"].map((id) => [id, { key: keyOf(id), allow: ["coder"] }]),
  );
  const coder = { protocol: "acp", command: [process.execPath, worker], ...agent };
  const cwd = directory({ "proto.json": { auth: { keys }, agents: { coder }, ...config } });
  const gateway = await serveCapped(cwd, heapMiB);
  const address = `${gateway.url.replace("http", "ws")}/acp/coder`;

  async function a2a(id, method, params) {
    const response = await fetch(`${gateway.url}/a2a/coder`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${keyOf(id)}`,
        "content-type": "application/json",
        "a2a-version": "1.0",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
    const { result, error } = await response.json();
    if (error) throw new Error(error.message);
    return result.task ?? result;
  }

  return {
    ...gateway,
    cwd,
    address,
    a2a,
    send(id, text, configuration) {
      const message = { messageId: crypto.randomUUID(), role: "ROLE_USER", parts: [{ text }] };
      return a2a(id, "SendMessage", {
        message,
        configuration: { historyLength: 0, ...configuration },
      });
    },
    editor: (id, options) => editorOn(dialOfficially(address, keyOf(id)), options),
    /** How many things the agent has noted in this file. */
    count: (name) => (existsSync(join(cwd, name)) ? statSync(join(cwd, name)).size : 0),
  };
}

async function editorOn(stream, options) {
  const editor = await officialClient(stream, options);
  onTestFinished(() => editor.connection.close());
  return editor;
}

const replyOf = ({ status, artifacts }) => artifacts?.[0].parts[0].text ?? JSON.stringify(status);

test("an agent that streams on while the disk is full is paused, and all goes on afterwards", async () => {
  const { child, send, a2a, editor, count, expectAlive } = await start({ heapMiB: 256 });
  const limitFiles = (size) => execFileSync("prlimit", [`--pid=${child.pid}`, `--fsize=${size}:`]);
  const bob = await editor("bob");
  const ticking = bob.prompt("tick 100");
  const { id } = await send("ann", "flood 600 1000000", { returnImmediately: true });
  await until(() => count("sent") >= 5);
  limitFiles(1);
  await sleep(25_000);
  const sent = count("sent");
  await sleep(5000);
  expect([count("sent"), sent < 600]).toEqual([sent, true]);

  limitFiles("unlimited");
  await expectAlive();
  await until(() => count("sent") > sent + 5);
  expect([(await ticking).stopReason, bob.said()]).toEqual(["end_turn", ".".repeat(100)]);
  expect((await a2a("ann", "CancelTask", { id })).status.state).toBe("TASK_STATE_CANCELED");
  expect(replyOf(await send("ann", "size"))).toBe("4");
});

test.each(["A2A", "ACP"])(
  "20 messages of 5 MB at once by %s all succeed, and another caller's turn goes on",
  async (protocol) => {
    const { send, editor, expectAlive } = await start();
    const bob = await editor("bob");
    const ticking = bob.prompt("tick 100");
    await until(bob.said);
    const text = `size ${megabytes(5)}`;
    const byAcp = async () => {
      const ann = await editor("ann");
      await ann.prompt(text);
      return ann.said();
    };
    const ask = protocol === "ACP" ? byAcp : () => send("ann", text).then(replyOf);
    const replies = await Promise.all(Array.from({ length: 20 }, ask));
    expect(replies).toEqual(Array(20).fill(`${text.length}`));
    expect([(await ticking).stopReason, bob.said()]).toEqual(["end_turn", ".".repeat(100)]);
    await expectAlive();
  },
);

test("a session with 600 results of 1 MB is loaded no faster than its editor reads", async () => {
  const { send, address, expectAlive } = await start({ heapMiB: 256 });
  const socket = new WebSocket(address, { headers: { authorization: `Bearer ${keyOf("ann")}` } });
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  let updates = 0;
  let reply;
  socket.on("message", (data) => (data.length > 1_000_000 ? updates++ : reply(JSON.parse(data))));
  const request = (method, params) =>
    new Promise((resolve) => {
      reply = (message) => message.id && resolve(message.result ?? message.error);
      socket.send(JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }));
    });
  await request("initialize", { protocolVersion: 1 });
  const opening = { cwd: "/", mcpServers: [] };
  const { sessionId } = await request("session/new", opening);
  const prompt = [{ type: "text", text: "flood 600 1000000" }];
  await request("session/prompt", { sessionId, prompt });

  const loading = request("session/load", { sessionId, ...opening });
  socket.pause();
  await sleep(5000);
  expect(replyOf(await send("bob", "size"))).toBe("4");
  socket.resume();
  expect([await loading, updates]).toEqual([{}, 1200]);
  await expectAlive();
});

test("15 prompts of 30 MB behind a busy turn wait or are refused with a time to retry", async () => {
  const { send, editor, expectAlive } = await start({ heapMiB: 512 });
  const ann = await editor("ann");
  const ticking = ann.prompt("tick 200");
  const text = `size ${megabytes(30)}`;
  const outcomes = Array.from({ length: 15 }, () =>
    ann.prompt(text).then(
      ({ stopReason }) => stopReason,
      ({ data }) => data?.retryAfterMs,
    ),
  );
  expect(new Set(await Promise.all(outcomes))).toEqual(new Set(["end_turn", 5000]));
  expect((await ticking).stopReason).toBe("end_turn");
  expect(replyOf(await send("bob", "size"))).toBe("4");
  await expectAlive();
});

test("sessions that are opened with large params are counted until they close", async () => {
  const { editor, expectAlive } = await start({ heapMiB: 256 });
  const ann = await editor("ann");
  const open = () => ann.open("session/new", { _meta: { note: megabytes(5) } });
  const outcomes = [];
  for (let count = 0; count < 80; count++) outcomes.push(await open().catch(({ data }) => data));
  expect(outcomes.at(-1)).toEqual({ retryAfterMs: 5000 });
  expect((await (await editor("bob")).prompt("size")).stopReason).toBe("end_turn");
  await outcomes[0].request("session/close");
  await open();
  await expectAlive();
});

/** Opens eight editors, each of which leaves a permission open, and waits for as many as get a process. */
async function holdPermissions(open) {
  let asked = 0;
  const handlers = { "session/request_permission": () => new Promise(() => asked++) };
  for (let index = 0; index < 8; index++)
    open(index, handlers)
      .then(({ prompt }) => prompt("ask"))
      .catch(() => {});
  await until(() => asked >= 6);
  await sleep(3000);
}

test.each([
  ["differ in what they offer", {}],
  ["have workspaces", { workspace: { per: "conversation" } }],
])("8 editors of one caller that %s leave room for another caller", async (_, agent) => {
  const { send, editor } = await start({ agent });
  await holdPermissions((index, handlers) => {
    const [readTextFile, writeTextFile, terminal] = [1, 2, 4].map((bit) => (index & bit) > 0);
    const capabilities = { fs: { readTextFile, writeTextFile }, terminal };
    return editor("ann", { handlers, capabilities });
  });
  expect(replyOf(await send("bob", "size"))).toBe("4");
});

test("so do 8 editors on the Unix socket", async () => {
  const { send, cwd } = await start({ config: { serve: { acp: { path: "acp.sock" } } } });
  await until(() => existsSync(join(cwd, "acp.sock")));
  await holdPermissions((_, handlers) => {
    const socket = connect(join(cwd, "acp.sock")).on("error", () => {});
    return editorOn({ input: socket, output: socket }, { handlers, cwd });
  });
  expect(replyOf(await send("bob", "size"))).toBe("4");
});
