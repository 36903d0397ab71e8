// Children are a pool that no caller can fill.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createContext, defineToolset, ProtoError } from "@proto/core";
import { expect, onTestFinished, test } from "vitest";
import { mock } from "./mocked.js";
import { connect, serve } from "./support.js";

const inConversation = (id, more) => ({ canAsk: true, conversation: { id: `${id}` }, ...more });

test("a caller whose conversations all hold a connection leaves room for another", async () => {
  let running = 0;
  const kit = defineToolset({
    hang: { call: (_args, { signal }) => ++running && once(signal, "abort") },
    echo: { call: () => "echo" },
  });
  const { url } = await serve.legacyHttp({ tools: { kit } });
  const { say } = connect({ url: `${url}/kit` });
  const stop = new AbortController();
  onTestFinished(() => stop.abort(new ProtoError("cancelled", "Over.")));
  const refusals = [];
  for (let id = 0; id < 300; id++) {
    const signal = AbortSignal.any([stop.signal]);
    say("hang", {}, inConversation(id, { signal })).catch(({ code }) => refusals.push(code));
  }
  await expect.poll(() => running + refusals.length, { timeout: 60_000 }).toBe(300);
  expect(new Set(refusals)).toEqual(new Set(["rate_limited"]));
  expect(await say("echo", {}, inConversation("a", { caller: { id: "bob" } }))).toBe("echo");
});

test("conversations that come and go leave a bounded number of children", async () => {
  const { say, running } = mock();
  const calls = Array.from({ length: 45 }, (_, id) => say("pid", {}, inConversation(id)));
  expect(new Set(await Promise.all(calls)).size).toBe(45);
  await expect.poll(running).toHaveLength(32);
});

test("a burst of quick calls without a session takes few children", async () => {
  const { say, started } = mock();
  const calls = Array.from({ length: 100 }, (_, id) =>
    say("echo", { text: `${id}` }, { canAsk: true }),
  );
  expect(new Set(await Promise.all(calls)).size).toBe(100);
  expect(started().length).toBeLessThan(50);
});

test("a command that cannot start is held back, though each call is for a new child", async () => {
  const { say, port, started, brokenFile } = mock();
  await port.listTools(createContext({ canAsk: true }));
  await say("pid", {}, inConversation("first"));
  writeFileSync(brokenFile, "");
  for (let id = 0; id < 25; id++) {
    await expect(say("pid", {}, inConversation(id))).rejects.toMatchObject({ code: "unavailable" });
  }
  expect(started().length).toBeLessThan(15);
});

test("a caller's idle sessions leave places free for another", async () => {
  const kit = defineToolset({ which: { call: (_args, { peer }) => peer.session.id } });
  const { url } = await serve.legacyHttp({ tools: { kit } });
  const { say } = connect({ url: `${url}/kit` });
  const which = (id) => {
    const session = { id, closed: new AbortController().signal, listen: () => () => {} };
    return say("which", {}, { canAsk: true, peer: { protocol: "other", session } });
  };
  const atServer = [];
  for (let id = 0; id < 193; id++) atServer.push(await which(`${id}`));
  expect(await which("1")).toBe(atServer[1]);
  expect(await which("0")).not.toBe(atServer[0]);
});
