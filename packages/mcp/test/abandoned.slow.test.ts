// The official clients close without ending their session.
import { createContext } from "@proto/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { saying, served } from "./mocked.js";
import { connect, serve } from "./support.js";

const elicit = () => saying("yes");
const eventually = { timeout: 30_000 };

test("sessions that come and go leave few children, and that of one who stays", async () => {
  const { join, running } = await served();
  const editor = await join({ elicit });
  const pid = await editor.say("pid");
  for (let round = 0; round < 45; round++) {
    const { say, client } = await join({ elicit });
    await say("pid");
    await client.close();
  }
  await expect.poll(() => running().length, eventually).toBeLessThan(36);
  expect(await editor.say("pid")).toBe(pid);
});

test("a caller at its limit loses the connection of a session that is away before an older one's", async () => {
  const kit = {
    listTools: async () => [],
    callTool: async (_, { peer }) => ({ parts: [{ type: "text", text: peer.session.id }] }),
  };
  const { port } = connect({ url: `${(await serve.legacyHttp({ tools: { kit } })).url}/kit` });
  const sessionOf = async (id, awaySince) => {
    const session = { id, awaySince, closed: new AbortController().signal, listen: () => () => {} };
    const context = createContext({ canAsk: true, peer: { protocol: "other", session } });
    return (await port.callTool({ name: "which" }, context)).parts[0].text;
  };
  const first = await sessionOf("first");
  for (let id = 0; id < 20; id++) await sessionOf(`away ${id}`, performance.now());
  for (let id = 0; id < 180; id++) await sessionOf(`here ${id}`);
  expect(await sessionOf("first")).toBe(first);
});

test("a child stops when its session's stream has not come back in time", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const { join, running } = await served({ idleTimeout: "20d" });
  const stayer = await join({ elicit });
  const leaver = await join({ elicit });
  const pid = Number(await stayer.say("pid"));
  await leaver.say("pid");
  await leaver.client.close();
  const aMinuteLater = () => vi.advanceTimersByTime(60_000) && running();
  await expect.poll(aMinuteLater, { interval: 250 }).toEqual([pid]);
});
