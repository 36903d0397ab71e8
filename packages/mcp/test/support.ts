import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { createContext, textOf } from "@proto/core";
import { listen } from "@proto/testing";
import { lineDuplex, readSse } from "@proto/wire";
import { onTestFinished } from "vitest";
import { connectMcp, createMcpServer, mcp } from "../src/index.js";

export const legacy = "2025-11-25";
export const modern = "2026-07-28";

/**
 * A `command` whose child joins its stdio to a socket, so that a test can be the server behind it.
 * `kill` ends the children, and new ones may still connect.
 */
export async function overStdio(serve) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.on("error", () => {}));
    serve(socket);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const script = `const socket = require("node:net").connect(${server.address().port}, "127.0.0.1");
    socket.setNoDelay();
    process.stdin.pipe(socket).pipe(process.stdout);
    socket.on("close", () => process.stdin.destroy());`;
  const kill = () => {
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    server.close();
    kill();
  });
  return { config: { command: [process.execPath, "-e", script] }, kill };
}

/** The `url` of a listener. `kill` breaks its connections, and new ones may still be made. */
export async function overHttp(listener) {
  const sockets = new Set();
  const { url, close } = await listen((request, response) => {
    sockets.add(request.socket);
    listener(request, response);
  });
  onTestFinished(close);
  const kill = () => {
    for (const socket of sockets) socket.destroy();
  };
  return { config: { url }, url, kill, listener };
}

/** A listener for the HTTP+SSE transport, which we do not serve. `serve` gets a duplex for each client. */
export function sseListener(serve) {
  const inputs = new Map();
  return async (request, response) => {
    const id = new URL(request.url, "http://host").searchParams.get("session");
    if (id) {
      inputs.get(id)?.write(`${await text(request)}\n`);
      return response.writeHead(inputs.has(id) ? 202 : 404).end();
    }
    const session = randomUUID();
    const input = new PassThrough();
    const output = new PassThrough();
    inputs.set(session, input);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(`event: endpoint\ndata: /?session=${session}\n\n`);
    response.once("close", () => input.end());
    const frame = (line) => response.write(`data: ${line}\n\n`);
    lineDuplex(output, new PassThrough()).listen({ frame, closed() {} });
    serve(lineDuplex(input, output));
  };
}

/** Our server, by transport. */
export const serve = {
  stdio: (options) =>
    overStdio((socket) => mcp.serve.stream(lineDuplex(socket, socket, options.limits), options)),
  http(options) {
    const handler = createMcpServer(options);
    onTestFinished(() => handler.close());
    return overHttp(handler.node);
  },
  /** It turns the modern revision away, as an older server would. */
  legacyHttp(options) {
    const handler = createMcpServer(options);
    onTestFinished(() => handler.close());
    return overHttp((request, response) =>
      request.headers["mcp-method"]
        ? response.writeHead(400).end()
        : handler.node(request, response),
    );
  },
};

/** Our client. `say` calls a tool and gives the text of its result. */
export function connect(config, options) {
  const connection = connectMcp(config, options);
  onTestFinished(() => connection.close());
  const call = (name, args, context) =>
    connection.port.callTool({ name, arguments: args }, createContext(context));
  const say = async (...given) => textOf((await call(...given)).parts);
  return { connection, port: connection.port, call, say };
}

/** Posts a message, or text; without one it is a GET. */
function send(url, message, headers, signal) {
  return fetch(url, {
    method: message ? "POST" : "GET",
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...headers,
    },
    body: typeof message === "object" ? JSON.stringify({ jsonrpc: "2.0", ...message }) : message,
    signal,
  });
}

/** `messages` are those of the response, be it JSON or a stream, and the last is spread out. */
export async function post(url, message, headers) {
  const response = await send(url, message, headers);
  const text = await response.text();
  const isStream = response.headers.get("content-type") === "text/event-stream";
  const events = isStream ? await Array.fromAsync(readSse([Buffer.from(text)])) : [{ data: text }];
  const messages = events.flatMap(({ data }) => (data ? JSON.parse(data) : []));
  return {
    status: response.status,
    headers: response.headers,
    text,
    events,
    messages,
    ...messages.at(-1),
  };
}

/** A response that is a stream. `next` gives its next message, with the event's id as `eventId`. */
export async function stream(url, message, headers) {
  const controller = new AbortController();
  const response = await send(url, message, headers, controller.signal);
  const events = readSse(response.body);
  const drop = () => controller.abort();
  onTestFinished(drop);
  const next = async () => {
    const { value } = await events.next();
    return value && { ...(value.data && JSON.parse(value.data)), eventId: value.id };
  };
  return { status: response.status, next, drop };
}

export function modernMeta(capabilities = {}, revision = modern) {
  return {
    "io.modelcontextprotocol/protocolVersion": revision,
    "io.modelcontextprotocol/clientCapabilities": capabilities,
  };
}

/** Posts a request of the modern revision, with the headers that it needs. */
export function postModern(url, method, params = {}, headers = {}) {
  return post(
    url,
    { id: 1, method, params: { ...params, _meta: { ...modernMeta(), ...params._meta } } },
    {
      "mcp-protocol-version": modern,
      "mcp-method": method,
      "mcp-name": params.name ?? params.uri ?? params.taskId ?? "",
      ...headers,
    },
  );
}

/** Opens a legacy session. `send` posts in it. */
export async function openSession(url, { revision = legacy, capabilities = {}, headers } = {}) {
  const params = {
    protocolVersion: revision,
    capabilities,
    clientInfo: { name: "t", version: "1" },
  };
  const opened = await post(url, { id: 0, method: "initialize", params }, headers);
  const session = { "mcp-session-id": opened.headers.get("mcp-session-id") };
  const send = (message, more) => post(url, message, { ...headers, ...session, ...more });
  return { result: opened.result, session, send };
}
