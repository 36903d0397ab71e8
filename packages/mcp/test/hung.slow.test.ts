// A server that says nothing costs one wait, and is replaced. One that is only busy is left alone.
import { createContext, createMessage, defineToolset, modelAsAgent } from "@proto/core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { sdk1 } from "./hosts.js";
import { mock } from "./mocked.js";
import { isRunning } from "./processes.js";
import { connect, overHttp, serve } from "./support.js";

/** Far less than the ten seconds that a list waits for a backend. */
const promptly = { timeout: 4000 };
const eventually = { timeout: 60_000, interval: 250 };

const healthy = {
  ...defineToolset({ link: { call: () => ({ parts: [{ type: "file", uri: "doc://a" }] }) } }),
  listResources: async () => [{ uri: "doc://a", name: "a" }],
  readResource: async ({ uri }) =>
    uri === "doc://a" ? { contents: [{ uri, text: "read" }] } : undefined,
  listPrompts: async () => [{ name: "hello" }],
};

async function beside(hung) {
  const authenticate = (http) => ({ id: http.header("x-user") });
  const { url } = await serve.http({ tools: { hung, healthy }, authenticate });
  return (user, handlers) => sdk1({ url, headers: { "x-user": user } }, handlers);
}

const namesOf = async ({ client }, options) =>
  (await client.listTools({}, options)).tools.map(({ name }) => name);

describe.each([
  ["a child that never starts", async () => mock({ env: { HELD: "1" } })],
  ["a URL that never answers", async () => connect((await overHttp(() => {})).config)],
])("%s", (_name, start) => {
  test("holds up one list, and after that nobody's lists, links or agents", async () => {
    const { port } = await start();
    const join = await beside(port);
    const ann = await join("ann");
    const [first] = (await ann.call("healthy__link", {}, promptly)).content;
    expect((await ann.client.readResource(first, promptly)).contents[0].text).toBe("read");
    expect(await namesOf(ann)).toEqual(["healthy__link"]);

    for (const host of [ann, await join("bob", { elicit() {} })]) {
      const { client, call } = host;
      expect(await namesOf(host, promptly)).toEqual(["healthy__link"]);
      expect((await client.listPrompts({}, promptly)).prompts).toHaveLength(1);
      expect((await client.listResources({}, promptly)).resources).toHaveLength(1);
      expect((await call("healthy__link", {}, promptly)).content).toMatchObject([
        { uri: "doc://a" },
      ]);
      await expect(client.readResource({ uri: "doc://none" }, promptly)).rejects.toThrow(
        '"hung" is not answering',
      );
    }

    const model = {
      async *generate({ tools }) {
        yield { type: "text", text: tools.map(({ name }) => name).join() };
        yield { type: "end", reason: "stop" };
      },
    };
    const agent = modelAsAgent({ name: "agent", model, tools: { hung: port, healthy } });
    const context = createContext({ signal: AbortSignal.timeout(promptly.timeout) });
    expect(await Array.fromAsync(agent.run(createMessage("hi"), context))).toContainEqual({
      type: "text",
      text: "healthy__link",
    });
  });
});

test("a child that hangs after a cancelled call is replaced, and its return is announced", async () => {
  const realNow = performance.now.bind(performance);
  const clock = vi.spyOn(performance, "now");
  onTestFinished(() => clock.mockRestore());
  const { port, started } = mock();
  const host = await (await beside(port))("ann");
  await host.client.listTools();
  await expect(host.call("hung__block", { forMs: 100_000 }, { timeout: 1000 })).rejects.toThrow();
  expect(await namesOf(host)).toEqual(["healthy__link"]);
  expect(await namesOf(host, promptly)).toEqual(["healthy__link"]);
  clock.mockImplementation(() => realNow() + 2 * 60 * 1000);
  await expect.poll(() => host.heard("tools/list_changed"), eventually).not.toEqual([]);
  await expect.poll(() => namesOf(host, promptly), eventually).toContain("hung__echo");
  await expect.poll(() => isRunning(started()[0]), eventually).toBe(false);
  expect(await host.say("hung__echo", { text: "back" })).toBe("back");
});

test("a session's own child of a server that never lists is not waited for again", async () => {
  const host = await (await beside(mock({ env: { MUTE: "1" } }).port))("ann", { elicit() {} });
  expect(await namesOf(host)).toEqual(["healthy__link"]);
  expect(await host.say("hung__echo", { text: "called" })).toBe("called");
  expect(await namesOf(host, promptly)).toEqual(["healthy__link"]);
});

test("a child with one thread is left to finish a call that was cancelled", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  const { say, raise, raised } = mock();
  const pid = await say("pid");
  const stop = new AbortController();
  const cancelled = say("block", { begins: "blocked", blocksUntil: "done" }, stop);
  await raised("blocked");
  stop.abort();
  await expect(cancelled).rejects.toThrow();
  await vi.advanceTimersByTimeAsync(8000);
  const next = say("pid");
  await vi.advanceTimersByTimeAsync(60_000);
  raise("done");
  expect(await next).toBe(pid);
});

test("a child with one thread is left to build its first list", async () => {
  const { port, started } = mock({ env: { LIST_MS: "20000" } });
  expect(await port.listTools(createContext())).toHaveLength(10);
  expect(started()).toHaveLength(1);
});

test("an idle child that stops answering is found by a ping", async () => {
  const { say, running } = mock();
  const pid = Number(await say("pid"));
  process.kill(pid, "SIGSTOP");
  await expect.poll(running, eventually).toEqual([]);
  expect(Number(await say("pid"))).not.toBe(pid);
});

test("a child that answers nothing during a long call is kept, and holds up nobody else", async () => {
  const { port, started, raise } = mock();
  const join = await beside(port);
  const ann = await join("ann");
  const bob = await join("bob");
  const busy = ann.say("hung__block", { forMs: 20_000, blocksUntil: "done" }, { timeout: 100_000 });
  await expect.poll(started, eventually).toHaveLength(1);
  await expect.poll(() => namesOf(ann), eventually).toEqual(["healthy__link"]);
  expect(await namesOf(bob)).toContain("hung__echo");
  raise("done");
  expect(await ann.say("hung__pid")).toBe(await busy);
  // It is left out until the last page of the list that it owes has come.
  await expect.poll(() => namesOf(ann), eventually).toContain("hung__echo");
});
