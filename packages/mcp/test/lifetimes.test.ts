// What happens when a call, a session or a server begins or ends at an awkward moment.
import { text } from "node:stream/consumers";
import { createContext, ProtoError } from "@proto/core";
import { lineDuplex } from "@proto/wire";
import { expect, onTestFinished, test, vi } from "vitest";
import { serveMcp } from "../src/index.js";
import { sdk1 } from "./hosts.js";
import { mock, saying, served } from "./mocked.js";
import { connect, legacy, modernMeta, overHttp, overStdio, postModern, serve } from "./support.js";

const logsOf = ({ heard }) => heard("message").map(({ data }) => data);

test("a server that starts too slowly for a list is announced when it is ready", async () => {
  const { port, raise } = mock({ env: { HELD: "1" } });
  const watching = new AbortController();
  onTestFinished(() => watching.abort());
  const changed = [];
  await port.watch({}, ({ list }) => changed.push(list), createContext(watching));
  const patience = new AbortController();
  const listed = port.listTools(createContext(patience));
  patience.abort(new ProtoError("timeout", "Too slow."));
  await expect(listed).rejects.toMatchObject({ code: "timeout" });
  raise("start");
  await expect.poll(() => changed).toContain("tools");
});

test("a session that ends while its own child is starting takes the child with it", async () => {
  const backend = mock({ isolation: "per-session", env: { HELD: "1" } });
  const { call, transport } = await sdk1(await serve.http({ tools: { mock: backend.port } }));
  call("mock__pid").catch(() => {});
  await expect.poll(backend.started).toHaveLength(1);
  await transport.terminateSession();
  await expect.poll(backend.running).toEqual([]);
});

test("what a cancelled call goes on to say does not reach another session", async () => {
  const { join, raised } = await served();
  const asked = [];
  const elicit = ({ message }) => asked.push(message) && saying("yes");
  const [leaver, other] = await Promise.all([join({ elicit }), join({ elicit })]);
  await other.say("echo", { text: "known to ask nothing" });
  const stop = new AbortController();
  const cancelled = ["ask", "log"].map((tool) => {
    const args = { text: "private", begins: tool, until: "other", ends: `${tool} ended` };
    return expect(leaver.say(tool, args, { signal: stop.signal })).rejects.toThrow();
  });
  await raised("ask", "log");
  stop.abort();
  await Promise.all(cancelled);
  await raised("cancel 2");
  await other.say("echo", { text: "", begins: "other", until: ["ask ended", "log ended"] });
  expect([asked, logsOf(other)]).toEqual([[], []]);
  expect(await leaver.say("ask", { text: "again" })).toBe("yes");
});

test("the log lines that an ended session set going do not reach the next", async () => {
  const { join, raise, raised } = await served({ isolation: "shared" });
  const [ann, bob] = await Promise.all([join(), join({ user: "bob" })]);
  await ann.say("background", {
    tool: "log",
    job: { text: "private", until: "idle", ends: "logged" },
  });
  await ann.transport.terminateSession();
  await bob.say("echo", { text: "" });
  raise("idle");
  await raised("logged");
  // Its reply follows the log line on the child's stdout.
  await bob.say("echo", { text: "" });
  expect(logsOf(bob)).toEqual([]);
});

test("a session is opened again when its server refuses it with a 400 under the request's id", async () => {
  let current;
  let count = 0;
  const { config } = await overHttp(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method } = JSON.parse(await text(request));
    const reply = (status, fields) =>
      response
        .writeHead(status, { "content-type": "application/json", "mcp-session-id": `${current}` })
        .end(JSON.stringify({ jsonrpc: "2.0", id, ...fields }));
    if (method === "initialize") {
      current = `session ${++count}`;
      return reply(200, { result: { protocolVersion: legacy } });
    }
    if (!current || request.headers["mcp-session-id"] !== current) {
      return reply(400, { error: { code: -32000, message: "No valid session ID provided" } });
    }
    reply(200, { result: { content: [{ type: "text", text: current }] } });
  });
  const { say } = connect(config);
  expect(await say("which")).toBe("session 1");
  current = undefined;
  expect(await say("which")).toBe("session 2");
});

test("a child is kept past idleTimeout for as long as one of its resources is watched", async () => {
  const { port, say, connection } = mock();
  const watching = new AbortController();
  onTestFinished(() => watching.abort());
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const pid = await say("pid");
  await port.watch({ uri: "note://a" }, () => {}, createContext(watching));
  const anHourLater = () => vi.advanceTimersByTime(60 * 60 * 1000) && connection.state;
  expect(anHourLater()).toBe("connected");
  expect(await say("pid")).toBe(pid);
  watching.abort();
  await expect.poll(anHourLater).toBe("idle");
});

test("a call that waits for input goes on only for the same caller and request, and once", async () => {
  const { url } = await served();
  const call = { name: "ask", arguments: { text: "?" }, _meta: modernMeta({ elicitation: {} }) };
  const { requestState, inputRequests } = (await postModern(url, "tools/call", call)).result;
  const inputResponses = { [Object.keys(inputRequests)[0]]: saying("yes") };
  const repeat = (changes, headers) =>
    postModern(url, "tools/call", { ...call, requestState, inputResponses, ...changes }, headers);
  const refused = { error: { message: expect.stringContaining("not of this call") } };
  expect(await repeat({}, { "x-user": "bob" })).toMatchObject(refused);
  expect(await repeat({ name: "echo" })).toMatchObject(refused);
  expect(await repeat({ arguments: { text: "other" } })).toMatchObject(refused);
  expect((await repeat()).result.content).toMatchObject([{ text: "yes" }]);
  expect(await repeat()).toMatchObject(refused);
});

test("a child that dies right after its handshake is started again for those who watch", async () => {
  let starts = 0;
  const { config, kill } = await overStdio((socket) => {
    const isDoomed = ++starts === 2;
    socket.on(
      "data",
      (data) => isDoomed && data.includes("subscriptions/listen") && socket.destroy(),
    );
    serveMcp(lineDuplex(socket, socket), { tools: {} });
  });
  const { port, connection } = connect(config);
  const watching = new AbortController();
  onTestFinished(() => watching.abort());
  await port.listTools(createContext());
  await port.watch({}, () => {}, createContext(watching));
  kill();
  await expect.poll(() => [starts, connection.state]).toEqual([3, "connected"]);
});
