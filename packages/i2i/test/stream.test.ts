// Text that a task takes back, and turns whose server goes away.
import { collectOutput, createContext, defineAgent, ProtoError } from "@proto/core";
import { restartNotice } from "@proto/core/internal";
import { FaultyProxy, runTurn, Script } from "@proto/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  connectI2i,
  headerOf,
  Inbox,
  MemoryTransport,
  parseBottle,
  serveI2i,
  serveOn,
} from "../src/index.js";
import { host, typed } from "./support.js";

function closing(thing) {
  onTestFinished(() => thing.close());
  return thing;
}

describe("text that is taken back", () => {
  /** What a reader of another make gets, if it joins the pieces. */
  async function streamOf(said) {
    const script = new Script();
    const transport = closing(new MemoryTransport());
    closing(await serveOn(transport, { agents: { scripted: script.agent } }));
    const inbox = new Inbox("ada");
    await transport.join(inbox);
    await transport.send(parseBottle(typed(said, { Stream: "yes" })));
    let text = "";
    for (;;) {
      const bottle = await inbox.next();
      if (headerOf(bottle, "Task-State") === "completed") return { text, result: bottle };
      if (!bottle.cc.includes("partial")) continue;
      expect(headerOf(bottle, "Offset")).toBe(`${text.length}`);
      text += bottle.body;
      script.release();
    }
  }

  test.each([
    ["restart", `Hel\n\n${restartNotice}\n\n`, "Hello"],
    [
      "rewrite",
      "draft\n\nAn earlier piece of output was replaced. Its new version follows.\n\n",
      "final",
    ],
  ])("by a %s is followed by a notice, and is not in the result", async (said, before, final) => {
    const { text, result } = await streamOf(said);
    expect([text, result.body]).toEqual([before + final, final]);
    expect(headerOf(result, "Restart")).toBe(`${before.length}`);
  });

  test("is one restart to our client, and an artifact that only grows is none", async () => {
    const script = new Script();
    const draft = (text) => ({
      type: "artifact",
      artifact: { id: "a", parts: [{ type: "text", text }] },
    });
    const seen = Promise.withResolvers();
    const growing = defineAgent({ name: "growing" }, async function* () {
      yield draft("ha");
      await seen.promise;
      yield draft("haha!");
    });
    const transport = closing(new MemoryTransport());
    closing(await serveOn(transport, { agents: { scripted: script.agent, growing } }));
    async function outputOf(to, onText) {
      const { port } = closing(connectI2i({ transport, to }));
      const { events } = await runTurn(port, "restart", {}, ({ text }) => text && onText());
      return events.flatMap(({ type, text }) => text ?? (type === "restart" ? type : []));
    }
    expect(await outputOf("scripted", () => script.release())).toEqual(["Hel", "restart", "Hello"]);
    expect(await outputOf("growing", seen.resolve)).toEqual(["ha", "ha!"]);
  });
});

describe.each([
  ["http", "http"],
  ["ws", "websocket"],
])("over %s", (scheme, over) => {
  async function behindProxy(config) {
    const script = new Script();
    const server = closing(await host(serveI2i({ agents: { scripted: script.agent } })));
    const proxy = closing(new FaultyProxy(over));
    const url = (await proxy.via(server.url)).replace("http", scheme);
    return { script, proxy, port: closing(connectI2i({ url, to: "scripted", ...config })).port };
  }

  /** Breaks the connection, and refuses the next two requests. */
  function interrupt(proxy) {
    let left = 2;
    proxy.interfere = () => (left-- > 0 ? { status: 502 } : undefined);
    proxy.cut();
  }

  test("an answer that is given during an outage arrives after it", async () => {
    const { proxy, port } = await behindProxy();
    const ask = async () => interrupt(proxy) ?? { kind: "text", text: "Ada" };
    expect((await runTurn(port, "ask text", { ask })).text).toBe("answer: Ada");
  });

  test("a turn with headers of its own is cancelled through an outage", async () => {
    const { script, proxy, port } = await behindProxy();
    const stop = new AbortController();
    const context = { signal: stop.signal, headers: { "x-user": "ada" } };
    await runTurn(port, "hang", context, ({ text }) => {
      if (!text) return;
      interrupt(proxy);
      stop.abort(new ProtoError("cancelled", "Stop."));
    });
    expect((await script.aborted).code).toBe("cancelled");
  });

  test("a server that stays away for reconnectTimeout fails the turn", async () => {
    const { proxy, port } = await behindProxy({ reconnectTimeout: "20ms" });
    const { ending } = await runTurn(port, "hang", {}, ({ text }) => text && proxy.down());
    expect(ending.error).toMatchObject({
      code: "unavailable",
      message: expect.stringMatching(/went away/),
    });
  });

  test("a restart that was missed is learnt from the result", async () => {
    const { script, port } = await behindProxy();
    const stop = new AbortController();
    let hasText = false;
    const left = await runTurn(port, "restart", { signal: stop.signal }, ({ type }) => {
      if (hasText) stop.abort(new ProtoError("shutdown", "Stopping."));
      hasText ||= type === "text";
    });
    const { handle } = left.events.findLast(({ type }) => type === "handle");
    const resume = () => Array.fromAsync(port.resume(handle, undefined, createContext()));
    script.release();
    await resume();
    // By now the task has ended, and only its result is sent.
    expect(collectOutput([...left.events, ...(await resume())]).text).toBe("Hello");
  });
});

test("a request that nobody has acknowledged is withdrawn at a cancel", async () => {
  const transport = closing(new MemoryTransport());
  const inbox = new Inbox("b");
  await transport.join(inbox);
  const stop = new AbortController();
  const { port } = closing(connectI2i({ transport, to: "b" }));
  const turn = runTurn(port, "go", { signal: stop.signal });
  const request = await inbox.next();
  stop.abort(new ProtoError("cancelled", "Stop."));
  expect(await inbox.next()).toMatchObject({ cc: ["cancel"], replyTo: request.id });
  expect((await turn).ending.outcome).toBe("cancelled");
});
