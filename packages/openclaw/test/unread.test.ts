// A run whose reader has stopped, as it does while the task store is down.
import { join } from "node:path";
import { createContext, createMessage, ProtoError } from "@proto/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { GatewaySocket } from "../src/client/socket.js";
import { scriptedGateway } from "./gateway.js";
import { connect, soon } from "./support.js";

/** A gateway is silent when it has missed two ticks. The scripted one sends none. */
const tickIntervalMs = 600_000;

async function unread() {
  const gateway = await scriptedGateway({}, { tickIntervalMs });
  const stop = new AbortController();
  const { port } = connect(gateway);
  const events = port.run(createMessage("hi"), createContext({ signal: stop.signal }));
  await events.next();
  const first = events.next();
  const run = await gateway.run();
  run.say("a");
  await first;
  return { gateway, run, events, stop };
}

test("its events wait at the gateway, which is not taken for silent, and then all arrive", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const pause = vi.spyOn(GatewaySocket.prototype, "pause");
  const { gateway, run, events } = await unread();
  const args = { text: "x".repeat(500_000) };
  for (let id = 0; id < 60; id++)
    run.stream("tool", { phase: "start", toolCallId: `${id}`, name: "read", args });
  run.end("a");
  await soon(() => pause).toHaveBeenCalled();
  vi.advanceTimersByTime(3 * tickIntervalMs);
  expect([...gateway.server.clients][0].bufferedAmount).toBeGreaterThan(0);
  let tools = 0;
  for await (const { type } of events) if (type === "tool") tools++;
  expect([tools, gateway.got("connect").length]).toEqual([60, 1]);
});

test("an abort stops it all the same", async () => {
  const { gateway, run, stop } = await unread();
  stop.abort(new ProtoError("timeout", "Stop."));
  await soon(() => gateway.got("chat.abort")).toMatchObject([{ runId: run.runId }]);
});

test("the device's identity is a secret of the connection", async () => {
  const gateway = await scriptedGateway();
  const file = join(gateway.directory, ".proto/openclaw/claw.json");
  expect(connect(gateway).secretPaths).toEqual([file]);
});
