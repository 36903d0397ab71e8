// An agent that crashes, or will not stop, as a real child process.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createContext, createMessage, ProtoError } from "@proto/core";
import { runTurn } from "@proto/testing";
import { RpcPeer } from "@proto/wire";
import { expect, onTestFinished, test, vi } from "vitest";
import { connectAcp } from "../src/index.js";
import { scratch } from "./support.js";

const command = [process.execPath, fileURLToPath(new URL("worker-agent.js", import.meta.url))];
const as = (id) => ({ caller: { id }, conversation: { id } });

function worker(config) {
  const cwd = scratch();
  const connection = connectAcp({ command, cwd, ...config }, { name: "worker" });
  onTestFinished(() => connection.close());
  const noted = (name) => readFileSync(join(cwd, name), "utf8");
  const pids = () => noted("starts").trim().split("\n").map(Number);
  /** Rejects unless its first process has gone in time. */
  const goneWithin = (timeout) => vi.waitUntil(() => !isRunning(pids()[0]), { timeout });
  return { port: connection.port, noted, pids, goneWithin };
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Starts a turn that acts, and aborts it. Nobody reads on, as when the store is out of reach. */
async function abortWork(port, code) {
  const stop = new AbortController();
  const events = port.run(
    createMessage("act"),
    createContext({ ...as("ann"), signal: stop.signal }),
  );
  while ((await events.next()).value.type !== "text");
  stop.abort(new ProtoError(code, "Stop."));
  return events;
}

test("an agent that one caller's prompts crash is put off for that caller alone", async () => {
  const { port, pids } = worker();
  for (let count = 0; count < 25; count++) await runTurn(port, "crash", as("ann"));
  expect(pids().length).toBeLessThan(8);
  expect((await runTurn(port, "size", as("bob"))).text).toBe("4");
  expect((await runTurn(port, "size", as("ann"))).text).toBe("4");
});

test.each([
  ["unavailable", 3500],
  ["timeout", 3500],
  ["cancelled", 4500],
])("an agent that ignores an abort as %s is stopped, and the next turn works", async (code, ms) => {
  const { port, goneWithin } = worker();
  const events = await abortWork(port, code);
  await goneWithin(ms);
  await events.return();
  expect((await runTurn(port, "size", as("ann"))).text).toBe("4");
});

test("a cancel that is ignored lets another caller's turn end first", async () => {
  const { port, goneWithin } = worker();
  const other = runTurn(port, "tick 140", as("bob"));
  await abortWork(port, "cancelled");
  expect((await other).text).toBe(".".repeat(140));
  await goneWithin(3000);
});

test("but no turn is waited for when another node may take over", async () => {
  const { port, goneWithin } = worker();
  const other = runTurn(port, "tick 140", as("bob"));
  await abortWork(port, "unavailable");
  await goneWithin(3500);
  expect((await other).ending.error).toMatchObject({
    code: "unavailable",
    message: expect.stringContaining("went on with a turn that had been cancelled"),
  });
});

test("a turn that is cancelled while it is not read lets the others in its process go on", async () => {
  const { port, noted, pids } = worker();
  const stop = new AbortController();
  const context = createContext({ ...as("ann"), signal: stop.signal });
  const paused = vi.spyOn(RpcPeer.prototype, "pause");
  onTestFinished(() => paused.mockRestore());
  const events = port.run(createMessage("flood 30 1000000"), context);
  while ((await events.next()).value.type !== "tool");
  const other = runTurn(port, "tick 30", as("bob"));
  await vi.waitUntil(
    () => noted("prompts").includes("tick") && paused.mock.calls.length > 0,
    10_000,
  );
  stop.abort();
  expect([(await other).text.length, pids().length]).toEqual([30, 1]);
  await events.return();
});

test("a flood of workspaces displaces its own idle processes, and not another caller's history", async () => {
  const { port } = worker({
    maxProcesses: 4,
    workspace: { per: "conversation", directory: scratch() },
  });
  const lost = [];
  const bob = { ...as("bob"), warn: ({ feature }) => lost.push(feature) };
  await runTurn(port, "size", bob);
  for (const id of "abcde") await runTurn(port, "size", { ...as("ann"), conversation: { id } });
  expect([(await runTurn(port, "size", bob)).text, lost]).toEqual(["4", []]);
});
