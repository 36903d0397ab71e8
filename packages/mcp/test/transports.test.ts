import { EventEmitter, once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { InMemoryEventStore } from "@modelcontextprotocol/sdk/examples/shared/inMemoryEventStore.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { Script } from "@proto/testing";
import { lineDuplex } from "@proto/wire";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { serveMcp } from "../src/index.js";
import { sdk1, textOf } from "./hosts.js";
import { mock } from "./mocked.js";
import { scratch } from "./processes.js";
import { servers } from "./sdk-servers.js";
import { connect, legacy, openSession, overHttp, serve, stream } from "./support.js";

const call = (name, args) => ({
  id: 1,
  method: "tools/call",
  params: { name, arguments: args, _meta: { progressToken: 1 } },
});

describe("a stream of ours that breaks", () => {
  async function start() {
    const script = new Script();
    const server = await serve.http({ tools: { kit: script.toolset } });
    return { script, ...server, url: `${server.url}/kit` };
  }

  test("is resumed by the official client, and its call goes on meanwhile", async () => {
    const { url, script, kill } = await start();
    const { say } = await sdk1({ url });
    const onprogress = () => {
      kill();
      script.release();
    };
    expect(await say("stream", {}, { onprogress })).toBe("two");
  });

  test("is sent again from the id that the client names, with its open question", async () => {
    const { url } = await start();
    const { session, send } = await openSession(url, { capabilities: { elicitation: {} } });
    const first = await stream(url, call("ask", { kind: "text" }), session);
    const question = await first.next();
    first.drop();
    const resume = (id, headers = session) =>
      stream(url, undefined, { ...headers, "last-event-id": id });
    const second = await resume(question.eventId.replace(/\d+$/, "0"));
    expect(await second.next()).toEqual(question);
    await send({ id: question.id, result: { action: "accept", content: { answer: "Ada" } } });
    const reply = await second.next();
    expect(textOf(reply.result)).toBe("answer: Ada");
    expect(await (await resume(question.eventId)).next()).toEqual(reply);
    expect((await resume(question.eventId, (await openSession(url)).session)).status).toBe(400);
  });

  test("has an id to resume from even if its call is silent", async () => {
    const { promise, resolve } = Promise.withResolvers();
    const called = Promise.withResolvers();
    const callTool = () => called.resolve() ?? promise;
    const { url } = await serve.http({ tools: { slow: { callTool } } });
    const { session } = await openSession(url);
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
    onTestFinished(() => vi.useRealTimers());
    const opening = stream(url, call("slow__t"), session);
    await called.promise;
    vi.advanceTimersByTime(5000);
    const first = await opening;
    const { eventId } = await first.next();
    first.drop();
    resolve({ parts: [{ type: "text", text: "late" }] });
    const second = await stream(url, undefined, { ...session, "last-event-id": eventId });
    expect(textOf((await second.next()).result)).toBe("late");
  });
});

test("a stream that the official server closes mid-call is resumed", async () => {
  const server = new McpServer({ name: "polled", version: "1" });
  server.registerTool("poll", {}, async ({ closeSSEStream }) => {
    closeSSEStream();
    return { content: [{ type: "text", text: "resumed" }] };
  });
  const eventStore = new InMemoryEventStore();
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: () => "s",
    eventStore,
    retryInterval: 20,
  });
  // Its own event ids sort by the millisecond, which two events may share.
  let count = 0;
  eventStore.generateEventId = (stream) => `${stream}_${`${++count}`.padStart(6, "0")}`;
  await server.connect(transport);
  const { config } = await overHttp((request, response) =>
    transport.handleRequest(request, response),
  );
  expect(await connect(config).say("poll")).toBe("resumed");
});

describe("HTTP+SSE", () => {
  const official = () => servers["1.x over http+sse"](new EventEmitter());

  test("is used when asked for, and not when another transport is", async () => {
    const { config } = await official();
    expect(await connect({ ...config, transport: "sse" }).say("echo", { text: "old" })).toBe("old");
    await expect(connect({ ...config, transport: "http" }).say("echo")).rejects.toThrow("HTTP 405");
  });

  test("posts nothing to another origin", async () => {
    const posts = [];
    const other = await overHttp((request, response) => posts.push(request.url) && response.end());
    const { config } = await overHttp((_request, response) => {
      response
        .writeHead(200, { "content-type": "text/event-stream" })
        .write(`event: endpoint\ndata: ${other.url}\n\n`);
    });
    await expect(connect({ ...config, transport: "sse" }).say("echo")).rejects.toThrow(
      "another origin",
    );
    expect(posts).toEqual([]);
  });
});

test("a server on a Unix socket is reached, and a missing socket is named", async () => {
  const socket = join(scratch(), "mcp.sock");
  const { say } = connect({ socket });
  await expect(say("hi")).rejects.toMatchObject({
    code: "unavailable",
    message: expect.stringContaining(socket),
  });
  const listener = createServer((stream) => {
    const server = new McpServer({ name: "local", version: "1" });
    server.registerTool("hi", {}, () => ({ content: [{ type: "text", text: "hello" }] }));
    void server.connect(new StdioServerTransport(stream, stream));
  });
  await once(listener.listen(socket), "listening");
  onTestFinished(() => listener.close());
  expect(await say("hi")).toBe("hello");
});

test("each caller's headers go to a server, in a session of that caller's", async () => {
  const { url } = await serve.legacyHttp({
    authenticate: (http) => ({ id: http.header("authorization") }),
    tools: {
      who: {
        callTool: async (_call, { caller }) => ({ parts: [{ type: "text", text: caller.id }] }),
      },
    },
  });
  const callers = { bob: { headers: { Authorization: "bob's" } } };
  const { say } = connect({ url: `${url}/who`, headers: { authorization: "common" }, callers });
  expect([await say("t", {}, { caller: { id: "bob" } }), await say("t")]).toEqual([
    "bob's",
    "common",
  ]);
});

test("requests that are piped in are answered though the input has ended", async () => {
  const input = new PassThrough();
  const output = new PassThrough();
  const { port, raise } = mock();
  serveMcp(lineDuplex(input, output), { tools: { mock: port }, name: "mock" });
  input.once("end", () => raise("ended"));
  const requests = [
    { id: 0, method: "initialize", params: { protocolVersion: legacy, capabilities: {} } },
    call("echo", { text: "piped", until: "ended" }),
  ];
  input.end(requests.map((one) => `${JSON.stringify({ jsonrpc: "2.0", ...one })}\n`).join(""));
  const replies = (await text(output))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).result);
  expect(replies).toMatchObject([
    { serverInfo: { name: "mock" } },
    { content: [{ text: "piped" }] },
  ]);
});

test.each(["2025-03-26", "2025-06-18"])(
  "a client of %s is answered in that revision",
  async (revision) => {
    const link = { type: "file", uri: "file:///a" };
    const { url } = await serve.http({
      tools: { t: { callTool: async () => ({ parts: [link] }) } },
    });
    const { result, send } = await openSession(url, { revision });
    expect([result.protocolVersion, result.capabilities.tasks]).toEqual([revision, undefined]);
    const [block] = (await send(call("t__t"))).result.content;
    expect(block.type).toBe(revision === "2025-03-26" ? "text" : "resource_link");
  },
);
