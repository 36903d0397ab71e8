// Faults that users have reported of other gateways.
import { EventEmitter } from "node:events";
import { createContext } from "@proto/core";
import { expect, test } from "vitest";
import { textOf } from "./hosts.js";
import { mock, mockCommand, saying, served } from "./mocked.js";
import { scratch, startGateway } from "./processes.js";
import { servers } from "./sdk-servers.js";
import {
  connect,
  modernMeta,
  openSession,
  overHttp,
  post,
  postModern,
  serve,
  stream,
} from "./support.js";

const call = (id, name, args, _meta) => ({
  id,
  method: "tools/call",
  params: { name, arguments: args, _meta },
});

test("two calls with one id never cross", async () => {
  const { url, started, raise, raised } = await served();
  const [a, b] = await Promise.all([openSession(url), openSession(url)]);
  const slow = a.send(call(1, "echo", { text: "slow", begins: "slow", until: "checked" }));
  await raised("slow");
  expect(textOf((await b.send(call(1, "echo", { text: "fast" }))).result)).toBe("fast");
  expect((await a.send(call(1, "echo", { text: "fast" }))).error.message).toContain("still open");
  raise("checked");
  expect(textOf((await slow).result)).toBe("slow");
  expect(started()).toHaveLength(1);
});

test("a dropped stream, a reconnection and a second client leave the sessions independent", async () => {
  const { url } = await served();
  const first = await openSession(url);
  await (await stream(url, undefined, first.session)).drop();
  const again = await stream(url, undefined, first.session);
  const second = await openSession(url);
  const end = ({ session }) => fetch(url, { method: "DELETE", headers: session });
  expect([(await end(first)).status, (await end(first)).status]).toEqual([200, 404]);
  expect(await again.next()).toBeUndefined();
  expect(textOf((await second.send(call(1, "echo", { text: "on" }))).result)).toBe("on");
});

test("fifty requests without a session share one child, which stops when idle", async () => {
  const { url, started, running } = await served({ idleTimeout: "500ms" });
  const replies = await Promise.all(
    Array.from({ length: 50 }, () => postModern(url, "tools/list")),
  );
  expect(new Set(replies.map(({ result }) => result.tools.length))).toEqual(new Set([10]));
  expect(started()).toHaveLength(1);
  await expect.poll(running).toEqual([]);
});

test("ten first calls start one child, and closing ends it though it is wrapped and ignores TERM", async () => {
  const command = ["sh", "-c", '"$0" "$1"; true', ...mockCommand];
  const { say, connection, started, running } = mock({ command, env: { STUBBORN: "1" } });
  const pids = await Promise.all(Array.from({ length: 10 }, () => say("pid")));
  expect([...new Set(pids)].map(Number)).toEqual(started());
  await connection.close();
  await expect.poll(running).toEqual([]);
});

test("refreshing the tools opens no more sessions", async () => {
  const server = await servers["1.x over http"](new EventEmitter());
  const { port } = connect(server.config);
  for (let count = 0; count < 20; count++) await port.listTools(createContext());
  expect(server.sessions.size).toBe(1);
});

test("two clients with one progress token see their own, and a cancel stops only its call", async () => {
  const { url, say } = await served({ isolation: "shared" });
  const [a, b] = await Promise.all([openSession(url), openSession(url)]);
  const steps = (text) =>
    call(7, "steps", { text, pausesUntil: "cancel 1" }, { progressToken: "p" });
  const finishing = a.send(steps("a"));
  const cancelled = await stream(url, steps("b"), b.session);
  expect((await cancelled.next()).params).toEqual({
    progressToken: "p",
    progress: 1,
    message: "b",
  });
  await b.send({ method: "notifications/cancelled", params: { requestId: 7 } });
  expect((await finishing).messages.map(({ params, result }) => params ?? textOf(result))).toEqual([
    ...[1, 2, 3].map((progress) => ({ progressToken: "p", progress, message: "a" })),
    "a",
  ]);
  expect(await say("cancelled")).toBe("b");
});

test("_meta and an extension's method reach the backend", async () => {
  const { url } = await served();
  const params = { _meta: { "example.com/tenant": 7 } };
  const { send } = await openSession(url);
  for (const reply of [
    await send({ id: 1, method: "mock/meta", params }),
    await postModern(url, "mock/meta", params),
  ]) {
    expect(reply.result.seen).toEqual({ ...params._meta, progressToken: expect.any(Number) });
  }
});

test("two backends that both ask with the id 0 each get their own answer", async () => {
  const { url } = await serve.http({ tools: { x: mock().port, y: mock().port } });
  const { send, session } = await openSession(url, { capabilities: { elicitation: {} } });
  const calls = await Promise.all(
    ["x", "y"].map((name) => stream(url, call(name, `${name}__ask`, { text: name }), session)),
  );
  const questions = await Promise.all(calls.map(({ next }) => next()));
  for (const { id, params } of questions.toReversed()) {
    expect((await send({ id, result: saying(`to ${params.message}`) })).status).toBe(202);
  }
  expect(await Promise.all(calls.map(async ({ next }) => textOf((await next()).result)))).toEqual([
    "to x",
    "to y",
  ]);
});

test("an unnamed event with CRLF, no space and U+2028 is read whole, and ours are named", async () => {
  const { config } = await overHttp(async (request, response) => {
    const { id, method } = JSON.parse(Buffer.concat(await request.toArray()));
    const results = {
      "server/discover": { supportedVersions: ["2026-07-28"] },
      "tools/list": { tools: [] },
    };
    const result = results[method] ?? { content: [{ type: "text", text: "a\u2028b" }] };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(`data:${JSON.stringify({ jsonrpc: "2.0", id, result })}\r\n\r`, () =>
      response.end("\n"),
    );
  });
  expect(await connect(config).say("t")).toBe("a\u2028b");

  const { url } = await served();
  const steps = call(1, "steps", { text: "" }, { progressToken: 1 });
  const modernSteps = {
    ...steps,
    params: { ...steps.params, _meta: { progressToken: 1, ...modernMeta() } },
  };
  const headers = {
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": "tools/call",
    "mcp-name": "steps",
  };
  for (const { events } of [
    await (await openSession(url)).send(steps),
    await post(url, modernSteps, headers),
  ]) {
    expect(events.map(({ event }) => event)).toEqual(Array(4).fill("message"));
  }
});

test("an integer past 2^53 keeps its digits over two gateways, and in a stored task", async () => {
  const far = await served();
  const store = {
    tools: { mock: { protocol: "mcp", url: far.url } },
    store: `sqlite:${scratch()}/tasks.db`,
  };
  const [url, later] = (await Promise.all([startGateway(store), startGateway(store)])).map(
    (base) => `${base}/mcp/mock`,
  );
  const order = '{"order":1234567890123456789}';
  const mirror = (more) =>
    `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"mirror","arguments":${order}${more}}}`;
  const { send } = await openSession(url);
  expect((await send(mirror(""))).text).toContain(`"structuredContent":${order}`);

  const { taskId } = (await send(mirror(',"task":{}'))).result.task;
  const { text } = await (await openSession(later)).send({
    id: 1,
    method: "tasks/result",
    params: { taskId },
  });
  expect(text).toContain(`"structuredContent":${order}`);
});
