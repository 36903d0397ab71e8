import { EventEmitter, once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { PassThrough, Readable, Writable } from "node:stream";
import * as v1 from "@agentclientprotocol/sdk";
import * as v2 from "@agentclientprotocol/sdk/experimental/v2";
import { lineDuplex } from "@proto/wire";
import { expect, onTestFinished } from "vitest";
import { acp, connectAcp, serveAcp } from "../../src/index.js";
import { schemaFaults } from "./schema.js";

export const info = { name: "official", version: "1" };
export const text = (text) => ({ type: "text", text });
export const state = (state, fields?) => ({ sessionUpdate: "state_update", state, ...fields });
export const idle = (stopReason, fields?) => state("idle", { stopReason, ...fields });
export const chunk = (words, messageId?) => ({
  sessionUpdate: "agent_message_chunk",
  messageId,
  content: text(words),
});
export const selected = (optionId) => ({ outcome: { outcome: "selected", optionId } });
export const options = [
  { optionId: "yes", name: "Yes", kind: "allow_once" },
  { optionId: "no", name: "No", kind: "reject_once" },
];

const sdkStream = (output, input) => v1.ndJsonStream(Writable.toWeb(output), Readable.toWeb(input));

/** Collects the messages that pass through a stream of lines, and says when one has. */
function record(stream, events?) {
  const messages = [];
  createInterface({ input: stream }).on("line", (line) => {
    messages.push(line.startsWith("{") && line.endsWith("}") ? JSON.parse(line) : { line });
    events?.emit("frame");
  });
  return messages;
}

/**
 * Serves `agent` with v2 on offer, on streams of which the test holds the client's ends. Here and in
 * `officialAgent`, the test fails if a frame that we wrote does not fit the schema of `version`.
 */
export function serve(agent, { version = 2, isLocal = false, ...more } = {}) {
  const input = new PassThrough();
  const output = new PassThrough();
  const duplex = lineDuplex(input, output, more.limits);
  const serving = { agents: { a: agent }, version: 2, ...more };
  const service = isLocal ? acp.serve.stream(duplex, serving) : serveAcp({ ...serving, duplex });
  const events = new EventEmitter();
  const written = record(output, events);
  const read = record(input);
  onTestFinished(async () => {
    await service.close();
    expect(schemaFaults(version, written, read)).toEqual([]);
  });
  const until = async (find) => {
    while (!find()) await once(events, "frame");
    return find();
  };
  /** As they were written: the SDK strips the fields that it does not know. */
  const updates = () =>
    written.filter(({ method }) => method === "session/update").map(({ params }) => params.update);
  const write = (frame) => input.write(`${JSON.stringify({ jsonrpc: "2.0", ...frame })}\n`);
  return { version, input, output, service, written, until, updates, write };
}

/** The official client of the version that `served` expects, with a session open. */
export async function officialClient(served, { handlers = {}, capabilities, opening } = {}) {
  const isV2 = served.version === 2;
  const app = (isV2 ? v2 : v1).client(info).onNotification("session/update", () => {});
  for (const [method, handler] of Object.entries(handlers)) app.onRequest(method, handler);
  const { agent } = app.connect(sdkStream(served.input, served.output));
  const initialized = await agent.request(
    "initialize",
    isV2 ? { info, capabilities } : { protocolVersion: 1, clientCapabilities: capabilities },
  );
  const session = await agent.request("session/new", { cwd: "/", mcpServers: [], ...opening });
  const { sessionId } = session;
  const request = (method, params?, more?) => agent.request(method, { sessionId, ...params }, more);
  const prompt = (words, more?) => request("session/prompt", { prompt: [text(words)], ...more });
  const idles = () => served.updates().filter((update) => update.state === "idle");
  return {
    ...served,
    agent,
    initialized,
    session,
    request,
    prompt,
    idles,
    cancel: () => agent.notify("session/cancel", { sessionId }),
    /** Prompts in v2, and gives the idle state that ends the turn. */
    async turn(words, more?) {
      const before = idles().length;
      await prompt(words, more);
      return served.until(() => idles()[before]);
    },
    said: () =>
      served
        .updates()
        .filter(({ sessionUpdate }) => sessionUpdate === "agent_message_chunk")
        .map(({ content }) => content.text)
        .join(""),
  };
}

/**
 * Connects with v2 selected to an agent of the official SDK, which runs in this process behind a
 * child that relays its stdio. In v2, `work` runs between `running` and the `idle` that it returns.
 */
export async function officialAgent(work, settings = {}) {
  const { version = 2, handlers = {}, initialized, config, route = (app) => app } = settings;
  const links = [];
  const cancels = new EventEmitter();
  let count = 0;
  const tools = ({ params: { sessionId, prompt }, client }) => ({
    words: prompt[0].text,
    async update(...updates) {
      for (const update of updates) await client.notify("session/update", { sessionId, update });
    },
    request: (method, params, more?) => client.request(method, { sessionId, ...params }, more),
    cancelled: once(cancels, sessionId),
  });
  const methods = {
    initialize: () => ({
      protocolVersion: version,
      ...(version === 2 && { info, capabilities: { session: {} } }),
      ...initialized,
    }),
    "session/new": () => ({ sessionId: `s${++count}` }),
    "session/close": () => ({}),
    async "session/prompt"(call) {
      const turn = tools(call);
      if (version === 1) return { stopReason: (await work(turn)) ?? "end_turn" };
      const messageId = `u${++count}`;
      const echo = { sessionUpdate: "user_message", messageId, content: call.params.prompt };
      if (settings.isManual) return work({ ...turn, messageId, echo });
      setImmediate(async () => {
        await turn.update(echo, state("running"));
        await turn.update((await work(turn)) ?? idle("end_turn"));
      });
      return { messageId };
    },
    ...handlers,
  };
  const server = createServer({ noDelay: true }, (socket) => {
    const output = new PassThrough();
    output.pipe(socket);
    socket.on("error", () => {});
    links.push({ written: record(socket), read: record(output), socket });
    const app = (version === 2 ? v2 : v1).agent(info);
    app.onNotification("session/cancel", ({ params }) => void cancels.emit(params.sessionId));
    for (const [method, handler] of Object.entries(methods)) app.onRequest(method, handler);
    route(app).connect(sdkStream(output, socket));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const relay = `const socket = require("node:net").connect(${server.address().port}, "127.0.0.1");
    process.stdin.pipe(socket.setNoDelay()).pipe(process.stdout);
    socket.on("close", () => process.stdin.destroy());`;
  const command = [process.execPath, "-e", relay];
  const connection = connectAcp({ command, version: 2, ...config }, { name: "coder" });
  onTestFinished(async () => {
    await connection.close();
    server.close();
    for (const { written, read } of links) expect(schemaFaults(version, written, read)).toEqual([]);
  });
  /** The params of each message of this method that the agent got. */
  const got = (method) =>
    links.flatMap(({ written }) => written.filter((f) => f.method === method).map((f) => f.params));
  return { port: connection.port, got, links };
}
