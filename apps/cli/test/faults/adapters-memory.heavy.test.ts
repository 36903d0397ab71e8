// The same logs as in a2a-memory, by the other protocols that report on a task.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { typed } from "../../../../packages/i2i/test/support.js";
import { dialIpc } from "../../../../packages/ipc/src/index.js";
import { rawPeer } from "../../../../packages/link/test/support.js";
import { headersOf, keyOf, megabytes, startGateway } from "./adapters-support.js";

async function peerOf({ ipcPort }, caller) {
  const peer = await dialIpc({
    address: `127.0.0.1:${ipcPort}`,
    apiKey: keyOf(caller),
    timeout: "150s",
  });
  onTestFinished(() => peer.close());
  return peer;
}

test("300 tool results of 1 MB are reported on by Agent Connect, I2I and AgentsIPC", async () => {
  const gateway = await startGateway(256);
  const headers = headersOf("ann");
  const call = (path, body) =>
    fetch(gateway.url + path, { headers, ...(body && { method: "POST", body }) });
  const agntcy = async (path, body) => (await call(`/agntcy${path}`, JSON.stringify(body))).json();

  const thread = `/threads/${(await agntcy("/threads", {})).thread_id}`;
  const run = { agent_id: "bulk", input: { message: "tools 300" } };
  const {
    run: { run_id },
    output,
  } = await agntcy(`${thread}/runs/wait`, run);
  expect(output.values.text).toBe("Done.");
  expect((await agntcy(thread)).values.text).toBe("Done.");

  const peer = await peerOf(gateway, "ann");
  expect((await peer.call("task", "query", { task_id: run_id })).output).toBe("Done.");

  const bottle = typed("tools 300", { To: "agent:bulk", Stream: "yes" });
  expect(await (await call("/i2i", bottle)).text()).toMatch(/Task-State: completed.*Done\./s);
  await gateway.expectAlive();
});

test("53 unread reports of 20 MB on AgentsIPC leave room for another caller", async () => {
  const gateway = await startGateway();
  const ann = await peerOf(gateway, "ann");
  const bob = await peerOf(gateway, "bob");
  const invoke = (peer) => peer.call("agent", "invoke", { agent_id: "bulk", input: "say 20" });
  const { task_id } = await invoke(ann);
  for (let count = 0; count < 53; count++) {
    const unread = await rawPeer({ port: gateway.ipcPort });
    unread.socket.on("error", () => {}).pause();
    unread.send("proto.hello", { key: keyOf("ann") });
    unread.send("airy_sys_task_query", { task_id });
  }
  await sleep(3000);
  expect((await invoke(bob)).output).toHaveLength(20_000_000);
  await gateway.expectAlive();
  expect(gateway.peakMiB()).toBeLessThan(1024);
});

test("of 20 requests of 30 MB on AgentsIPC, those without room are told when to try again", async () => {
  const gateway = await startGateway(512);
  const ann = await peerOf(gateway, "ann");
  const bob = await peerOf(gateway, "bob");
  const turn = { agent_id: "bulk", session_id: "talk" };
  const busy = await ann.call("task", "submit", { ...turn, input: "hang" });
  const input = `size ${megabytes(30)}`;
  const refusals = [];
  const sent = Array.from({ length: 20 }, () =>
    ann.call("agent", "invoke", { ...turn, input }).catch((error) => void refusals.push(error)),
  );
  await expect.poll(() => refusals.length, { timeout: 90_000 }).toBeGreaterThan(17);
  expect((await bob.call("agent", "invoke", { ...turn, input: "size" })).output).toBe("4");
  await ann.call("task", "cancel", { task_id: busy.task_id });
  const outputs = (await Promise.all(sent)).flatMap((report) => report?.output ?? []);
  expect(new Set(outputs)).toEqual(new Set(["30000005"]));
  for (const refusal of refusals)
    expect(refusal).toMatchObject({ code: "rate_limited", retryAfterMs: 5000, dispatched: false });
  await gateway.expectAlive();
});
