// A turn whose reader has stopped, as it does while the task store is down.
import { setImmediate as settle } from "node:timers/promises";
import { abortable, createContext, createMessage, defineAgent, ProtoError } from "@proto/core";
import { expect, test, vi } from "vitest";
import { connect, turn } from "./support.js";

test("a member's output waits for it, and then all arrives", async () => {
  let sent = 0;
  const reader = defineAgent({ name: "reader" }, async function* () {
    const output = [{ type: "text", text: "x".repeat(100_000) }];
    for (; sent < 200; sent++)
      yield { type: "tool", activity: { id: `${sent}`, status: "completed", output } };
    yield "Done.";
  });
  const team = connect(
    { members: { a: { agent: "reader" } }, maxTurns: 1 },
    { agents: { reader } },
  );
  const events = team.port.run(createMessage("Go"), createContext());
  await events.next();
  // The member waits on nothing but its reader, so it is held once a turn of the loop adds nothing.
  for (let before = -1; before !== sent; await settle()) before = sent;
  expect(sent).toBeLessThan(50);
  let tools = 1;
  for await (const { type } of events) if (type === "tool") tools++;
  expect(tools).toBe(200);
});

test("an abort stops the members and the process all the same", async () => {
  let work;
  const slow = defineAgent({ name: "slow" }, async function* (_message, { signal }) {
    work = signal;
    yield "Working.";
    await abortable(new Promise(() => {}), signal);
  });
  const team = connect({ members: { a: { agent: "slow" } } }, { agents: { slow } });
  const stop = new AbortController();
  await team.port.run(createMessage("Go"), createContext({ signal: stop.signal })).next();
  stop.abort(new ProtoError("unavailable", "The store is out of reach."));
  expect(work.aborted).toBe(true);
  await vi.waitUntil(() => team.state !== "connected", 10_000);
});

test("a Python that cannot start is not started for every turn", async () => {
  const team = connect({ members: { me: { human: true } }, python: "false" });
  const failures = [];
  for (let count = 0; count < 10; count++)
    failures.push(await turn(team, "Go").catch(({ message }) => message));
  expect(failures.at(-1)).toMatch(/pip install.*tried again in \d+ s/);
});
