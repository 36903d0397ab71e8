import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { listen } from "@proto/testing";
import { expect, onTestFinished, test } from "vitest";
import { directory } from "../processes.js";
import { serveCapped } from "./capped.js";
import { eventsFor } from "./talker.js";

const chunk = (delta, finish_reason = null) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`;

/** A gateway whose model `m` is a Chat Completions service that answers so. */
async function setUp(answer, heapMiB?) {
  const upstream = await listen(async (request, response) => {
    let bytes = 0;
    for await (const { length } of request) bytes += length;
    response.writeHead(200, { "content-type": "text/event-stream" });
    await answer(response, bytes);
  });
  onTestFinished(upstream.close);
  const config = {
    models: { m: { protocol: "openai", url: upstream.url } },
    auth: { keys: { ann: { key: "ann" }, bob: { key: "bob" } } },
  };
  const gateway = await serveCapped(directory({ "proto.json": config }), heapMiB);
  const post = async (key, path, body) => {
    const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
    const response = await fetch(`${gateway.url}/v1/${path}`, { method: "POST", headers, body });
    const { status } = response;
    return { status, wait: response.headers.get("retry-after"), text: await response.text() };
  };
  return { gateway, post };
}

const bodyOf = (path, content) => {
  const turns = { [path === "responses" ? "input" : "messages"]: [{ role: "user", content }] };
  return Buffer.from(
    JSON.stringify({ model: "m", ...turns, ...(path === "messages" && { max_tokens: 9 }) }),
  );
};

test.each(["chat/completions", "responses", "messages"])(
  "50 bodies of 30 MB on %s, with a slow model, are served or told when to try again",
  async (path) => {
    const { gateway, post } = await setUp(async (response, bytes) => {
      if (bytes > 1e6) await sleep(1000);
      response.end(chunk({ content: "ok" }, "stop"));
    });
    const body = bodyOf(path, "x".repeat(30e6));
    const posts = Array.from({ length: 50 }, () => post("ann", path, body));
    const flood = Promise.all(posts);
    // By the first reply, Ann has taken all the room that she can get.
    await Promise.race(posts);
    expect((await post("bob", path, bodyOf(path, "y".repeat(1e5)))).status).toBe(200);

    const outcomes = (await flood).map(({ status, wait }) => `${status} ${wait}`);
    expect(outcomes.filter((one) => one !== "200 null" && one !== "429 5")).toEqual([]);
    expect(outcomes).toContain("200 null");
    await gateway.expectAlive();
  },
);

test("models that never stop talking fail their calls, and not the gateway", async () => {
  const { gateway, post } = await setUp(async (response) => {
    const piece = chunk({ content: "x".repeat(100_000) });
    for (let sent = 0; sent < 3000 && !response.destroyed; sent++)
      await new Promise((resolve) => response.write(piece, resolve));
    response.end();
  }, 256);
  const body = bodyOf("messages", "go");
  const replies = await Promise.all(
    Array.from({ length: 20 }, () => post("ann", "messages", body)),
  );
  for (const { text } of replies) expect(text).toMatch(/can hold at once|no memory to spare/);
  await gateway.expectAlive();
});

/** A gateway with a model and an agent that both talk as `eventsFor` says. */
async function setUpTalkers(heapMiB) {
  const upstream = await listen(async (request, response) => {
    const { messages } = await json(request);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const { type, text } of eventsFor(messages.at(-1).content)) {
      if (response.destroyed) return;
      const piece = chunk({ [type === "text" ? "content" : "reasoning_content"]: text });
      await new Promise((resolve) => response.write(piece, resolve));
    }
    response.end(chunk({}, "stop"));
  });
  onTestFinished(upstream.close);
  const config = {
    models: { model: { protocol: "openai", url: upstream.url } },
    agents: { agent: { module: fileURLToPath(new URL("talker.js", import.meta.url)) } },
  };
  const gateway = await serveCapped(directory({ "proto.json": config }), heapMiB);
  /** Resolves to "whole" for a reply that came to its end, or else to its last words. */
  const ask = async (path, model, content, stream) => {
    const body = JSON.stringify({ ...JSON.parse(`${bodyOf(path, content)}`), model, stream });
    const headers = { "content-type": "application/json" };
    const response = await fetch(`${gateway.url}/v1/${path}`, { method: "POST", headers, body });
    let bytes = 0;
    let tail = "";
    for await (const piece of response.body) {
      bytes += piece.length;
      tail = (tail + Buffer.from(piece.subarray(-1000))).slice(-1000);
    }
    const isWhole = response.ok && !tail.includes('"error":{');
    return isWhole && bytes > 1e6 * Number(content.split(" ")[1]) ? "whole" : tail;
  };
  return { gateway, ask };
}

test("on a 1 GB heap, a two-byte reply of 32 MiB passes, and one of 80 MB is refused", async () => {
  const { gateway, ask } = await setUpTalkers(1024);
  expect(await ask("responses", "agent", "say 80 wide", true)).toMatch(/can hold at once/);
  expect(await ask("responses", "agent", "say 34 wide", true)).toBe("whole");
  await gateway.expectAlive();
});

test.for(["chat/completions", "responses", "messages"])(
  "replies near the limit on %s are whole or refused, one or several at a time",
  async (path) => {
    const { gateway, ask } = await setUpTalkers(256);
    for (const model of ["agent", "model"]) {
      for (const stream of [true, false]) {
        expect(await ask(path, model, "say 13 wide", stream)).toBe("whole");
        // A stream in the model's own format is passed on, and never held.
        const isRelayed = stream && model === "model" && path === "chat/completions";
        const outcome = isRelayed ? /^whole$/ : /can hold at once/;
        expect(await ask(path, model, "say 24 wide", stream)).toMatch(outcome);
      }
    }
    expect(await ask(path, "agent", "think 26", true)).toBe("whole");
    const outcomes = await Promise.all(
      ["agent", "model"].flatMap((model) =>
        [true, false].map((stream) => ask(path, model, "say 13 wide", stream)),
      ),
    );
    for (const outcome of outcomes) expect(outcome).toMatch(/^whole$|no memory to spare/);
    expect(outcomes).toContain("whole");
    await gateway.expectAlive();
  },
);

test.for([
  ["thinks", { reasoning_content: "x".repeat(1e6) }, /"stop"/],
  [
    "writes a call",
    { tool_calls: [{ index: 0, id: "1", function: { name: "f", arguments: "x".repeat(1e6) } }] },
    /can hold at once/,
  ],
])("a relayed stream in which a model %s for 400 MB is not held", async ([, delta, ending]) => {
  const { gateway, post } = await setUp(async (response) => {
    for (let sent = 0; sent < 400 && !response.destroyed; sent++)
      await new Promise((resolve) => response.write(chunk(delta), resolve));
    response.end(chunk({}, "stop"));
  }, 256);
  const body = { model: "m", stream: true, messages: [{ role: "user", content: "go" }] };
  const { text } = await post("ann", "chat/completions", JSON.stringify(body));
  expect(text.slice(-300)).toMatch(ending);
  await gateway.expectAlive();
});

test("the budget is that of the heap that was set, however small", async () => {
  const { gateway, ask } = await setUpTalkers(128);
  expect(await ask("responses", "agent", "say 16 wide", true)).toMatch(/the 12 MiB that/);
  expect(await ask("responses", "agent", "say 6 wide", true)).toBe("whole");
  await gateway.expectAlive();
});
