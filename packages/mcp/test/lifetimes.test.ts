// What happens when a call, a session or a server begins or ends at an awkward moment.
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { createContext, ProtoError } from "@proto/core";
import { expect, onTestFinished, test } from "vitest";
import { sdk1 } from "./hosts.js";
import { mock, saying, served } from "./mocked.js";
import { connect, legacy, overHttp, serve } from "./support.js";

const logsOf = ({ heard }) => heard("message").map(({ data }) => data);

test("a server that starts too slowly for a list is announced when it is ready", async () => {
  const { port } = mock({ env: { START_MS: "300" } });
  const watching = new AbortController();
  onTestFinished(() => watching.abort());
  const changed = [];
  await port.watch({}, ({ list }) => changed.push(list), createContext(watching));
  const patience = new AbortController();
  const listed = port.listTools(createContext(patience));
  patience.abort(new ProtoError("timeout", "Too slow."));
  await expect(listed).rejects.toMatchObject({ code: "timeout" });
  await expect.poll(() => changed, { timeout: 4000 }).toContain("tools");
});

test("a session that ends while its own child is starting takes the child with it", async () => {
  const backend = mock({ isolation: "per-session", env: { START_MS: "500" } });
  const { call, transport } = await sdk1(await serve.http({ tools: { mock: backend.port } }));
  call("mock__pid").catch(() => {});
  await expect.poll(backend.started, { timeout: 4000 }).toHaveLength(1);
  await transport.terminateSession();
  await expect.poll(backend.running, { timeout: 4000 }).toEqual([]);
});

test("what a cancelled call goes on to say does not reach another session", async () => {
  const { join } = await served();
  const asked = [];
  const elicit = ({ message }) => asked.push(message) && saying("yes");
  const [leaver, other] = await Promise.all([join({ elicit }), join({ elicit })]);
  await other.say("echo", { text: "known to be silent" });
  const cancelled = ["ask", "log"].map((tool) =>
    expect(leaver.say(tool, { text: "private", delayMs: 500 }, { timeout: 200 })).rejects.toThrow(),
  );
  await Promise.all(cancelled);
  await other.say("echo", { text: "", delayMs: 800 });
  expect([asked, logsOf(other)]).toEqual([[], []]);
  expect(await leaver.say("ask", { text: "again" })).toBe("yes");
});

test("the log lines that an ended session set going do not reach the next", async () => {
  const { join } = await served({ isolation: "shared" });
  const [ann, bob] = await Promise.all([join(), join({ user: "bob" })]);
  await ann.say("log", { text: "private", afterMs: 400 });
  await ann.transport.terminateSession();
  await bob.say("echo", { text: "" });
  await sleep(600);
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
