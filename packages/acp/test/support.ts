import { EventEmitter, once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough, Readable, Writable } from "node:stream";
import { createWebSocketStream } from "@agentclientprotocol/sdk/experimental/ws-client";
import { agent, client, ndJsonStream } from "@agentclientprotocol/sdk/unstable";
import { lineDuplex } from "@proto/wire";
import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { acp, connectAcp, serveAcp } from "../src/index.js";
import { schemaFaults } from "./schema.js";

/** The command of a child that joins its stdio to a local `port`, so that a test can be the agent. */
export function pipeTo(port) {
  const script = `const socket = require("node:net").connect(${port}, "127.0.0.1");
    socket.setNoDelay();
    process.stdin.pipe(socket).pipe(process.stdout);
    socket.on("close", () => process.stdin.destroy());`;
  return [process.execPath, "-e", script];
}

/** A line that is not JSON stays text, which `schemaFaults` reports if we wrote it. */
function parse(line) {
  try {
    return JSON.parse(line);
  } catch {
    return line;
  }
}

/** Collects the messages that pass through a stream of lines. */
function record(stream) {
  const messages = [];
  createInterface({ input: stream }).on("line", (line) => messages.push(parse(line)));
  return messages;
}

/**
 * Serves `options` on a pair of streams, of which the test holds the client's ends. Here and in
 * `officialAgent`, the test fails if a frame that we wrote does not fit the schema.
 */
export function serve(options, start = (duplex) => serveAcp({ ...options, duplex })) {
  const input = new PassThrough();
  const output = new PassThrough();
  const service = start(lineDuplex(input, output, options.limits));
  const written = record(output);
  const read = record(input);
  onTestFinished(async () => {
    await service.close();
    expect(schemaFaults(written, read)).toEqual([]);
  });
  return { input, output, service, written };
}

/** As `serve`, for an editor on this machine. */
export const serveLocally = (options) =>
  serve(options, (duplex) => acp.serve.stream(duplex, options));

/** A directory that is removed after the test. */
export function scratch() {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "proto-acp-")));
  onTestFinished(() => rmSync(path, { recursive: true, force: true, maxRetries: 3 }));
  return path;
}

/** The SDK's stream to a gateway's WebSocket, for `officialClient`. */
export const dialOfficially = (url, key) =>
  createWebSocketStream(url, { WebSocket, headers: key ? { authorization: `Bearer ${key}` } : {} });

/** The SDK takes a method of its own by name, and any other with a function that reads its params. */
function register(app, kind, handlers) {
  for (const [method, handler] of Object.entries(handlers))
    app[kind](method, ...(method.startsWith("_") ? [(params) => params, handler] : [handler]));
}

/**
 * The official client, with a session open unless `opens` is false. `handlers` answer the agent's
 * requests, and `listeners` hear its notifications. `served` may be a stream of the SDK's.
 */
export async function officialClient(served, options = {}) {
  const { handlers = {}, listeners = {}, capabilities = {}, cwd = "/", opens = true } = options;
  const updates = [];
  const app = client({ name: "official" }).onNotification("session/update", ({ params }) => {
    updates.push(params.update);
  });
  register(app, "onRequest", handlers);
  register(app, "onNotification", listeners);
  const connection = app.connect(served.input ? sdkStream(served.input, served.output) : served);
  const { agent } = connection;
  const handshake = await agent.request("initialize", {
    protocolVersion: 1,
    clientCapabilities: capabilities,
  });
  const open = async (method = "session/new", params = {}) => {
    const reply = await agent.request(method, { cwd, mcpServers: [], ...params });
    const sessionId = reply.sessionId ?? params.sessionId;
    const request = (method, params) => agent.request(method, { sessionId, ...params });
    return {
      sessionId,
      reply,
      request,
      prompt: (text) => request("session/prompt", { prompt: [{ type: "text", text }] }),
      cancel: () => agent.notify("session/cancel", { sessionId }),
    };
  };
  const said = () =>
    updates
      .filter(({ sessionUpdate }) => sessionUpdate === "agent_message_chunk")
      .map(({ content }) => content.text)
      .join("");
  return { ...(opens && (await open())), agent, connection, handshake, open, updates, said };
}

/**
 * Connects to an agent of the official SDK, which runs in this process behind a child that relays its
 * stdio. `onPrompt` may return a stop reason. `handlers` add methods, or replace the usual ones.
 */
export async function officialAgent(onPrompt, given = {}) {
  const { handlers = {}, listeners = {}, capabilities, authMethods, config, options } = given;
  const processes = [];
  let sessions = 0;
  const server = createServer({ noDelay: true }, (socket) => {
    const output = new PassThrough();
    output.pipe(socket);
    socket.on("error", () => {});
    const own = { written: record(socket), read: record(output), socket };
    processes.push(own);
    const cancels = new EventEmitter().setMaxListeners(0);
    const methods = {
      initialize: () => ({ protocolVersion: 1, agentCapabilities: capabilities, authMethods }),
      "session/new": () => ({ sessionId: `s${++sessions}` }),
      async "session/prompt"({ params: { sessionId, prompt }, client }) {
        const update = (update) => client.notify("session/update", { sessionId, update });
        const stopReason = await onPrompt({
          sessionId,
          client,
          /** What the latest session of this process was opened with. */
          opening: own.written.findLast(({ params }) => params?.mcpServers)?.params,
          text: prompt[0].text,
          update,
          say: (text) =>
            update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } }),
          request: (method, params, options) =>
            client.request(method, { sessionId, ...params }, options),
          cancelled: once(cancels, sessionId),
          die: () => new Promise(() => socket.destroy()),
        });
        return { stopReason: stopReason ?? "end_turn" };
      },
      ...handlers,
    };
    const app = agent({ name: "official" });
    app.onNotification("session/cancel", ({ params }) => void cancels.emit(params.sessionId));
    register(app, "onRequest", methods);
    register(app, "onNotification", listeners);
    app.connect(sdkStream(output, socket));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const connection = connectAcp(
    { command: pipeTo(server.address().port), ...config },
    { name: "coder", ...options },
  );
  onTestFinished(async () => {
    await connection.close();
    server.close();
    expect(processes.flatMap(({ written, read }) => schemaFaults(written, read))).toEqual([]);
  });
  /** The params of each message of this method that the agent got. */
  const got = (method) =>
    processes.flatMap(({ written }) =>
      written.filter((frame) => frame.method === method).map(({ params }) => params),
    );
  const running = () => processes.filter(({ socket }) => !socket.closed).length;
  return { connection, port: connection.port, got, running };
}

const sdkStream = (output, input) => ndJsonStream(Writable.toWeb(output), Readable.toWeb(input));
