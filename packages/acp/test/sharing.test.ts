// What one caller, or one turn, can do to the others of an agent.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createContext, createMessage, defineAgent, ProtoError } from "@proto/core";
import { TaskEngine } from "@proto/tasks";
import { runTurn } from "@proto/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { connectAcp } from "../src/index.js";
import { officialAgent, officialClient, scratch, serve } from "./support.js";

const as = (id, conversation = crypto.randomUUID()) => ({
  caller: { id },
  conversation: { id: conversation },
});

test("a turn past its caller's share is queued work, while another caller's runs", async () => {
  const workspace = { per: "conversation", directory: scratch() };
  const { port, running } = await officialAgent(
    ({ text, cancelled, say }) => (text === "hold" ? cancelled.then(() => {}) : say("done")),
    { config: { maxProcesses: 4, workspace } },
  );
  const stop = new AbortController();
  const begun = vi.fn();
  const queued = vi.fn(() => begun);
  const held = Array.from({ length: 4 }, () =>
    runTurn(port, "hold", { ...as("ann"), queued, signal: stop.signal }),
  );
  await vi.waitUntil(() => running() >= 3, 10_000);
  expect([queued.mock.calls.length, begun.mock.calls.length]).toEqual([1, 0]);
  expect((await runTurn(port, "go", as("bob"))).text).toBe("done");
  stop.abort();
  await Promise.all(held);
  expect(begun).toHaveBeenCalledOnce();
});

test("a flood of conversations does not cost another caller its session", async () => {
  const { port } = await officialAgent(({ say, sessionId }) => say(sessionId));
  await runTurn(port, "go", as("bob", "kept"));
  const reason = new ProtoError("cancelled", "Stop.");
  for (let count = 0; count < 10_100; count++) {
    const stop = new AbortController();
    const context = createContext({ ...as("ann"), signal: stop.signal });
    const events = port.run(createMessage("go"), context);
    const first = events.next();
    stop.abort(reason);
    await first;
    await events.return();
  }
  expect((await runTurn(port, "go", as("bob", "kept"))).text).toBe("s1");
});

test("an agent that cannot start is not started for every call, whoever makes them", async () => {
  const cwd = scratch();
  const connection = connectAcp({ command: ["sh", "-c", "printf . >> starts"], cwd });
  onTestFinished(() => connection.close());
  const errors = [];
  for (let count = 0; count < 25; count++)
    errors.push((await runTurn(connection.port, "go", as(`${count}`))).ending.error);
  expect(readFileSync(join(cwd, "starts"), "utf8").length).toBeLessThan(8);
  expect(errors.at(-1)).toMatchObject({
    code: "unavailable",
    message: expect.stringMatching(/exited.*tried again in \d+ s/),
  });
});

test("a turn that is not read holds up the agent's output, and loses none of it", async () => {
  let sent = 0;
  const { port } = await officialAgent(async ({ text, say }) => {
    for (; text === "flood" && sent < 100; sent++) await say("x".repeat(100_000));
  });
  const events = port.run(createMessage("flood"), createContext());
  while ((await events.next()).value.type !== "text");
  // By the time that twice as much has been read from another agent, this one could have finished.
  const other = await officialAgent(async ({ say }) => {
    for (let count = 0; count < 200; count++) await say("x".repeat(100_000));
  });
  for await (const _event of other.port.run(createMessage("flood"), createContext()));
  // The rest of what it sent is in pipes and sockets.
  expect(sent).toBeLessThan(100);
  let length = 100_000;
  for await (const { text = "" } of events) length += text.length;
  expect(length).toBe(100 * 100_000);
});

test("once its turn is cancelled, an agent's commands end and it is served no more", async () => {
  const cwd = scratch();
  const outcome = Promise.withResolvers();
  const { port } = await officialAgent(
    async ({ request, say, cancelled }) => {
      const { terminalId } = await request("terminal/create", { command: "sleep", args: ["3"] });
      await say("begun");
      await cancelled;
      const refused = (...call) => request(...call).catch(({ message }) => message);
      outcome.resolve([
        (await request("terminal/wait_for_exit", { terminalId })).signal,
        await refused("fs/write_text_file", { path: join(cwd, "late"), content: "" }),
        await refused("terminal/create", { command: "touch late" }),
      ]);
    },
    { config: { cwd, files: "write", terminal: true } },
  );
  const stop = new AbortController();
  const context = { ...as("ann"), signal: stop.signal };
  await runTurn(port, "go", context, ({ type }) => type === "text" && stop.abort());
  const refusal = "The turn was cancelled.";
  expect(await outcome.promise).toEqual(["SIGKILL", refusal, refusal]);
  expect(existsSync(join(cwd, "late"))).toBe(false);
});

test("a load reads no log whole", async () => {
  const tasks = new TaskEngine();
  onTestFinished(() => tasks.close());
  const echo = defineAgent({ name: "echo" }, async function* ({ text }) {
    yield text;
  });
  const first = await officialClient(serve({ agents: { echo }, tasks }));
  for (const text of "abc") await first.prompt(text);
  const history = vi.spyOn(tasks, "history");
  const second = await officialClient(serve({ agents: { echo }, tasks }), { opens: false });
  await second.open("session/load", { sessionId: first.sessionId });
  expect([second.said(), history.mock.calls]).toEqual(["abc", []]);
});
