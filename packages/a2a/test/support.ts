import { ProtoError } from "@proto/core";
import { listen, Script } from "@proto/testing";
import { readSse } from "@proto/wire";
import { onTestFinished, vi } from "vitest";
import { connectA2a, createA2aServer } from "../src/grpc.js";

/** Every way to reach an agent. */
export const links = ["1.0", "0.3"].flatMap((version) =>
  ["jsonrpc", "rest", "grpc"].map((binding) => ({ binding, version })),
);

/** Those that every link has a field for. */
export const everyPart = [
  { text: "naïve \u2028 😀" },
  { data: { n: 7, nested: { list: [1.5, null, "x"] } } },
  { raw: "AAEC/w==", filename: "a.bin", mediaType: "application/octet-stream" },
  { url: "https://files.test/b.png", filename: "b.png", mediaType: "image/png" },
];

/** Listens on loopback until the test is over. */
export async function host(listener) {
  const server = await listen(listener);
  onTestFinished(server.close);
  return server;
}

/** Our server, with the scripted agent unless `options` give others. */
export async function serve(options = {}) {
  const script = new Script();
  const handler = createA2aServer({
    agents: { scripted: script.agent },
    grpc: "127.0.0.1:0",
    // Whatever a test names, nothing is sent beyond loopback.
    push: { allow: ["127.0.0.1"], public: false },
    ...options,
  });
  const { url } = await host(handler.node);
  onTestFinished(handler.close);
  const [grpc] = await handler.start();
  return { grpc, origin: url, url: `${url}/scripted/`, script, handler };
}

export function connect(config, options?) {
  const connection = connectA2a(config, { name: "backend", ...options });
  onTestFinished(() => connection.close());
  return connection;
}

export function post(url, body, headers = {}) {
  const usual = { "content-type": "application/json", "a2a-version": "1.0" };
  return fetch(url, { method: "POST", headers: { ...usual, ...headers }, body });
}

export async function rpc(url, method, params, headers?) {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  return (await post(url, body, headers)).json();
}

/** The results in a JSON-RPC stream, as they arrive. */
export async function* rpcStream(url, method, params, headers?) {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  for await (const { data } of readSse((await post(url, body, headers)).body))
    yield JSON.parse(data).result;
}

export async function fetchCard(url, headers?) {
  return (await fetch(`${url}.well-known/agent-card.json`, { headers })).json();
}

/** A webhook. `statusFor` is given the number of requests before this one. */
export async function webhook(statusFor = (_count) => 200) {
  const heard = [];
  const { url } = await host(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await collect(request)).toString());
    const status = statusFor(heard.length);
    heard.push({ body, status, headers: request.headers });
    response.writeHead(status, { location: "/elsewhere" }).end();
  });
  return { url, heard };
}

/** Callers are who their Bearer token says. */
export function byToken(request) {
  const id = request.header("authorization")?.replace("Bearer ", "");
  if (!id) throw new ProtoError("unauthenticated", "Who are you?");
  return { id, admin: id === "root" };
}

export const as = (id) => ({ authorization: `Bearer ${id}` });

export function userMessage(text, fields = {}) {
  return { messageId: crypto.randomUUID(), role: "ROLE_USER", parts: [{ text }], ...fields };
}

export function agentMessage(text, fields = {}) {
  return userMessage(text, { role: "ROLE_AGENT", ...fields });
}

export async function collect(iterable, onItem = (_item) => {}) {
  const items = [];
  for await (const item of iterable) {
    items.push(item);
    await onItem(item);
  }
  return items;
}

export function gate() {
  let open = (_value?) => {};
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

/** Moves the clock on, so that what changes next sorts after what has changed so far. */
export function passTime() {
  if (!vi.isFakeTimers()) {
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => void vi.useRealTimers());
  }
  vi.setSystemTime(Date.now() + 1000);
}

export function cardAt(url, fields = {}) {
  return {
    name: "peer",
    description: "A peer.",
    version: "1.2.3",
    supportedInterfaces: [{ url, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
    capabilities: { streaming: true },
    defaultInputModes: ["text/plain"],
    defaultOutputModes: ["text/plain"],
    skills: [{ id: "help", name: "Help", description: "Helps.", tags: ["help"] }],
    ...fields,
  };
}

/**
 * An agent written on the wire, for what the SDK cannot send. `reply` gives a result, a list of
 * frames to stream, or nothing if it has written the response itself.
 */
export async function wireAgent(reply, card = {}) {
  const calls = [];
  const { url } = await host(async (request, response) => {
    const json = (body) =>
      response.setHeader("content-type", "application/json").end(JSON.stringify(body));
    if (request.method === "GET") return json(cardAt(`${url}/rpc`, card));
    const { id, method, params } = JSON.parse(Buffer.concat(await collect(request)).toString());
    const call = { method, params, headers: request.headers };
    calls.push(call);
    const result = await reply(call, response);
    if (!Array.isArray(result)) return result && json({ jsonrpc: "2.0", id, result });
    response.setHeader("content-type", "text/event-stream");
    for (const frame of result)
      response.write(`data: ${JSON.stringify({ jsonrpc: "2.0", id, result: frame })}\n\n`);
    response.end();
  });
  return { url, calls };
}
