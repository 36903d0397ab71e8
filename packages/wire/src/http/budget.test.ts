import { once } from "node:events";
import { request } from "node:http";
import { budget } from "@proto/core/internal";
import { expect, onTestFinished, test, vi } from "vitest";
import { serve } from "../../test/serve.js";
import { createHttpHandler } from "./handler.js";

const mebibyte = 1024 * 1024;

/** Serves with room for 8 MiB of bodies and 4 MiB of replies. The path is the caller. */
function open(handle) {
  const { heapBytes } = budget();
  budget().resize(64 * mebibyte);
  onTestFinished(() => budget().resize(heapBytes));
  const handler = createHttpHandler({
    handle(request) {
      request.exchange.caller = request.path;
      return handle(request);
    },
  });
  return serve(handler.node);
}

test("bodies past a caller's share wait unread, while another caller's is served", async () => {
  const gate = Promise.withResolvers();
  const read = [];
  const origin = await open(async ({ path, text }) => {
    await text(8 * mebibyte);
    read.push(path);
    if (path === "/ann") await gate.promise;
    return { status: 200 };
  });
  const post = async (path, bytes) =>
    (await fetch(origin + path, { method: "POST", body: "x".repeat(bytes) })).status;
  const flood = Promise.all(Array.from({ length: 10 }, () => post("/ann", 2 * mebibyte)));
  await expect.poll(() => read.length).toBe(3);
  expect(await post("/bob", mebibyte)).toBe(200);
  expect(read).toEqual(["/ann", "/ann", "/ann", "/bob"]);

  gate.resolve();
  expect(await flood).toEqual(Array(10).fill(200));
  await expect.poll(() => budget().requests.used).toBe(0);
});

test("a wait for room that nobody makes ends in a refusal with a time to try again", async () => {
  const origin = await open(async ({ text }) => ({ status: 200, body: await text(8 * mebibyte) }));
  onTestFinished(budget().requests.force({ caller: "/ann" }, 6 * mebibyte));
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  const sent = fetch(`${origin}/ann`, { method: "POST", body: "x".repeat(mebibyte) });
  while (!budget().requests.hasWaiters) await new Promise(setImmediate);
  vi.advanceTimersByTime(10_000);
  const { status, headers } = await sent;
  expect([status, headers.get("retry-after")]).toEqual([429, "5"]);
});

test("a reply that is left unread is dropped when its room is needed", async () => {
  const origin = await open(async () => ({ status: 200, body: "x".repeat(32 * mebibyte) }));
  const [unread] = await once(request(`${origin}/ann`).end(), "response");
  expect(budget().replies.used).toBeGreaterThan(8 * mebibyte);
  await expect.poll(() => budget().replies.used).toBe(0);
  await expect(unread.toArray()).rejects.toThrow("aborted");
  expect(await (await fetch(`${origin}/bob`)).text()).toHaveLength(32 * mebibyte);
});
