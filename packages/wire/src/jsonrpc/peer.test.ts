import { getEventListeners, once } from "node:events";
import { PassThrough } from "node:stream";
import { abortable, defaultLimits, ProtoError } from "@proto/core";
import { budget } from "@proto/core/internal";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { awkwardText, chunking, cut, damage, seeded, spoil } from "../../test/bytes.js";
import { lineDuplex } from "../line-duplex.js";
import { maxOpenRequests } from "./endpoint.js";
import { RpcError } from "./errors.js";
import { RpcPeer } from "./peer.js";

const limits = { ...defaultLimits, messageBytes: 1000 };
const big = "x".repeat(2000);
const line = (fields) => `${JSON.stringify({ jsonrpc: "2.0", ...fields })}\n`;
const hang = (_request, signal) => abortable(new Promise(() => {}), signal);

function pair(first, second) {
  const there = new PassThrough();
  const back = new PassThrough();
  return [
    new RpcPeer(lineDuplex(back, there, limits), first),
    new RpcPeer(lineDuplex(there, back, limits), second),
  ];
}

/** A peer whose other end is the test. `sent` ends with all that it has to say so far. */
function alone(options = {}) {
  const input = new PassThrough();
  const frames = [];
  const duplex = lineDuplex(input, new PassThrough(), limits);
  const peer = new RpcPeer({ ...duplex, send: (frame) => frames.push(JSON.parse(frame)) }, options);
  const sent = () => new Promise((resolve) => setImmediate(resolve, frames));
  return { peer, input, sent };
}

test("both ends call at once with the same ids, and replies may overtake each other", async () => {
  const [a, b] = pair(
    { request: ({ id }) => `a${id}` },
    {
      request: async ({ id, method }) =>
        method === "slow" ? `b${id}+${await b.request("inner")}` : `b${id}`,
    },
  );
  expect(await Promise.all([a.request("slow"), a.request("fast"), b.request("x")])).toEqual([
    "b1+a2",
    "b2",
    "a1",
  ]);
});

test.each([
  [new RpcError({ code: 7, message: "Own.", data: [1] }), { code: 7, message: "Own.", data: [1] }],
  [new ProtoError("invalid_request", "Bad."), { code: -32602, message: "Bad." }],
  [new Error("Oops."), { code: -32603, message: "Oops." }],
  [undefined, { code: -32601 }],
])("a handler that throws %s, or is absent, gives %j", async (thrown, error) => {
  const [a] = pair({}, { request: thrown && (() => Promise.reject(thrown)) });
  await expect(a.request("m")).rejects.toMatchObject(error);
});

test("a handler that returns nothing still gives a result", async () => {
  expect(await pair({}, { request() {} })[0].request("m")).toBeNull();
});

test("an id that is still open is refused, and its text twin is another id", async () => {
  const { input, sent } = alone({ request: ({ method }) => (method === "slow" ? hang() : "ok") });
  input.write(
    line({ id: 1, method: "slow" }) + line({ id: 1, method: "m" }) + line({ id: "1", method: "m" }),
  );
  expect(await sent()).toMatchObject([
    { id: 1, error: { code: -32600 } },
    { id: "1", result: "ok" },
  ]);
});

test("a request past the cap on open ones is refused with a retry time, until one ends", async () => {
  const toError = vi.fn(RpcError.from);
  const { input, sent } = alone({
    request: (request, signal) => (request.method === "slow" ? hang(request, signal) : "ok"),
    cancellation: { method: "cancel", replies: false },
    toError,
  });
  for (let id = 0; id < maxOpenRequests; id++) input.write(line({ id, method: "slow" }));
  input.write(line({ id: "over", method: "m" }));
  input.write(line({ method: "cancel", params: { requestId: 0 } }));
  expect(await sent()).toMatchObject([{ id: "over", error: { data: { retryAfterMs: 1000 } } }]);
  expect(toError.mock.calls).toMatchObject([[{ code: "rate_limited", dispatched: false }]]);
  input.write(line({ id: "again", method: "m" }));
  expect((await sent()).at(-1)).toMatchObject({ id: "again", result: "ok" });
});

test.each([true, false])("a cancel reaches its own request (replied to: %s)", async (replies) => {
  const { input, sent } = alone({ request: hang, cancellation: { method: "cancel", replies } });
  input.write(line({ id: 1, method: "m" }) + line({ id: 2, method: "m" }));
  input.write(line({ method: "cancel" }) + line({ method: "cancel", params: { requestId: 2 } }));
  expect(await sent()).toMatchObject(
    replies ? [{ id: 2, error: { message: "The request was cancelled." } }] : [],
  );
});

test("an abort rejects at once, and tells the peer only of a request that it was sent", async () => {
  const { peer, sent } = alone({ cancellation: { method: "cancel", replies: false } });
  const late = new AbortController();
  const early = new AbortController();
  const calls = [
    peer.request("sent", {}, { signal: late.signal }),
    peer.request("never", {}, { signal: AbortSignal.abort("before") }),
    peer.request("never", {}, { signal: early.signal, onId: () => early.abort("early") }),
  ];
  late.abort("late");
  expect((await Promise.allSettled(calls)).map(({ reason }) => reason)).toEqual([
    "late",
    "before",
    "early",
  ]);
  expect(await sent()).toMatchObject([
    { method: "sent" },
    { method: "cancel", params: { requestId: 1 } },
  ]);
});

test("each request times out by its own limit, and the peer is told", async () => {
  const { peer, input, sent } = alone({ cancellation: { method: "cancel", replies: false } });
  const patient = peer.request("m", {}, { timeoutMs: 600_000 });
  const calls = [20, 1].map((timeoutMs) => peer.request("m", {}, { timeoutMs }).catch((e) => e));
  expect(await Promise.all(calls)).toMatchObject([
    { code: "timeout", dispatched: true, message: expect.stringContaining("20 ms") },
    { code: "timeout", dispatched: true, message: expect.stringContaining("1 ms") },
  ]);
  const cancelled = (await sent()).slice(3).map(({ params }) => params.requestId);
  expect(cancelled.sort()).toEqual([2, 3]);
  input.write(line({ id: 1, result: "ok" }));
  expect(await patient).toBe("ok");
});

test("a request leaves no listener on its signal, however it ends", async () => {
  const [a] = pair({}, { request: ({ method }) => (method === "ok" ? 1 : Promise.reject()) });
  const { signal } = new AbortController();
  const cycle = { self: {} };
  cycle.self = cycle;
  await Promise.allSettled([
    a.request("ok", {}, { signal }),
    a.request("no", {}, { signal }),
    a.request("ok", cycle, { signal }),
  ]);
  expect(getEventListeners(signal, "abort")).toEqual([]);
});

test("closing fails what is open at both ends, and whatever comes later", async () => {
  const closed = vi.fn();
  let stopped;
  const [a, b] = pair(
    { closed },
    {
      request(_request, signal) {
        stopped = once(signal, "abort");
        void a.close();
        return hang();
      },
    },
  );
  await expect(a.request("m")).rejects.toMatchObject({ code: "shutdown" });
  await stopped;
  await expect(b.request("m")).rejects.toMatchObject({ code: "unavailable" });
  await a.close();
  expect(closed).toHaveBeenCalledTimes(1);
});

test("a request past the other end's limit gets an error that names it, and the next works", async () => {
  const [a] = pair({}, { request: () => "ok" });
  await expect(a.request("m", { big })).rejects.toThrow("limits.messageBytes");
  expect(await a.request("m")).toBe("ok");
});

test.each([
  ["too large, id first", line({ id: 1, result: big }), [1]],
  ["too large, id last", `{"result":{"id":2,"big":"${big}"},"jsonrpc":"2.0","id":1}\n`, [1]],
  ["too large, result out of sight", line({ id: 1, extra: { big }, result: 1 }), [1]],
  ["__proto__", '{"jsonrpc":"2.0","id":1,"result":{"__proto__":1}}\n', [1]],
  ["too deep", `{"jsonrpc":"2.0","id":1,"result":${"[".repeat(300)}${"]".repeat(300)}}\n`, [1]],
  ["cut short", '{"jsonrpc":"2.0","id":1,"res\n', [1]],
  ["cut short before its id", '{"result":{"id":2}\n', [1, 2]],
  ["without a result", line({ id: 1 }), [1]],
  ["with a broken error", line({ id: 1, error: "no" }), [1]],
  ["a parse error", line({ id: null, error: { code: -32700, message: "?" } }), [1, 2]],
  ["the refusal of a notification", line({ id: null, error: { code: -32601, message: "?" } }), []],
  ["for nobody", line({ id: 9, result: 1 }), []],
  ["a print", "Listening...\n", []],
  ["a JSON log line", '{"level":"warn","error":"Disk is slow."}\n', []],
])("a reply that is %s fails the right requests, and is not answered", async (_name, text, ids) => {
  const { peer, input, sent } = alone({ ignoreNoise: true });
  const calls = [1, 2].map((id) => peer.request("m").catch(({ code }) => [id, code]));
  input.write(text + line({ id: 1, result: [] }) + line({ id: 2, result: [] }));
  expect((await Promise.all(calls)).flat()).toEqual(ids.flatMap((id) => [id, "backend_failed"]));
  expect(await sent()).toHaveLength(2);
});

test("a server answers noise, and outlives a notification handler that throws", async () => {
  const { input, sent } = alone({ request: () => 1, notification: () => JSON.parse("{") });
  input.write(`oops\n${line({ id: 1 })}${line({ method: "n" })}${line({ id: 2, method: "m" })}`);
  expect(await sent()).toMatchObject([
    { id: null, error: { code: -32700 } },
    { id: 1, error: { code: -32600 } },
    { id: 2, result: 1 },
  ]);
});

test("after any damage, under any chunking, later requests are served and no call is left open", async () => {
  await fc.assert(
    fc.asyncProperty(awkwardText, damage, chunking, async (text, edits, sizes) => {
      const { peer, input, sent } = alone({ request: ({ params }) => params });
      const call = Promise.allSettled([peer.request("m")]);
      const hit = spoil(
        line({ id: 1, result: text }) + line({ id: 1, method: "m", params: { text } }),
        edits,
      );
      const later = Buffer.from(`\n${line({ id: "later", method: "m", params: { text } })}`);
      for (const chunk of cut(Buffer.concat([hit, later]), sizes)) input.write(chunk);
      input.end();
      await call;
      expect(await sent()).toContainEqual({ jsonrpc: "2.0", id: "later", result: { text } });
    }),
    seeded,
  );
});

test("a reply that is cut anywhere after its id fails its request at once", async () => {
  const head = '{"jsonrpc":"2.0","id":1,';
  const rest = '"result":{"id":2,"items":[{"method":"x"}]}}';
  for (let length = 0; length < rest.length; length++) {
    const { peer, input } = alone();
    const call = peer.request("m");
    input.write(`${head}${rest.slice(0, length)}\n`);
    await expect(call).rejects.toMatchObject({ code: "backend_failed" });
  }
});

describe("while its caller has its share of the memory", () => {
  const text = "x".repeat(20_000);

  function crowded(options) {
    const { requests } = budget();
    onTestFinished(requests.force({ caller: "ann" }, requests.capacity));
    const sent = [];
    let listener;
    const duplex = {
      listen: (given) => (listener = given),
      send: (frame) => sent.push(JSON.parse(frame)),
    };
    const peer = new RpcPeer(duplex, { caller: "ann", ...options });
    return { peer, sent, receive: (message) => listener.frame(JSON.stringify(message)) };
  }

  test.each([
    ["its id first", { jsonrpc: "2.0", id: 1, result: { text } }],
    ["its id last", { result: { method: "GET", text }, jsonrpc: "2.0", id: 1 }],
    ["its id in the middle", { before: [text], jsonrpc: "2.0", id: 1, result: { text } }],
  ])("a large reply with %s arrives", async (_, reply) => {
    const { peer, receive } = crowded();
    const call = peer.request("m");
    receive(reply);
    expect(await call).toEqual(reply.result);
  });

  test("a large notification arrives", () => {
    const notification = vi.fn();
    crowded({ notification }).receive({ jsonrpc: "2.0", method: "n", params: { id: 1, text } });
    expect(notification).toHaveBeenCalledWith("n", { id: 1, text });
  });

  test.each([
    ["is plainly one", { jsonrpc: "2.0", id: 1, method: "m", params: { text } }],
    ["begins like a reply", { jsonrpc: "2.0", id: 1, result: text, method: "m", params: { text } }],
  ])("a large request that %s is refused, and fails no call with its id", async (_, message) => {
    const request = vi.fn();
    const { peer, sent, receive } = crowded({ request });
    const call = peer.request("m");
    receive(message);
    receive({ jsonrpc: "2.0", id: 1, result: "small" });
    expect(await call).toBe("small");
    expect(request).not.toHaveBeenCalled();
    expect(sent[1]).toMatchObject({ id: 1, error: { message: expect.stringMatching(/memory/) } });
  });
});
