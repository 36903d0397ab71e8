// A scripted gateway. Every frame, in either direction, is checked against the official schema.
import { createHash, createPublicKey, verify } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, onTestFinished } from "vitest";
import { WebSocketServer } from "ws";

const file = "../node_modules/@openclaw/gateway-protocol/protocol.schema.json";
const { definitions, methods } = JSON.parse(readFileSync(new URL(file, import.meta.url), "utf8"));
const ajv = new Ajv({ strict: false, validateSchema: false, code: { optimize: false } });
const validators = {};

/** What is wrong with `value` as the schema's `name`. */
export function faultsOf(name, value) {
  validators[name] ??= ajv.compile({
    ...definitions[name],
    definitions: { ErrorShape: definitions.ErrorShape },
  });
  return validators[name](value) ? [] : [`${name}: ${ajv.errorsText(validators[name].errors)}`];
}

const frames = { req: "RequestFrame", res: "ResponseFrame", event: "EventFrame" };
const payloads = { chat: "ChatEvent", agent: "AgentEvent" };
const results = {
  connect: "HelloOk",
  "agents.list": "AgentsListResult",
  "tools.effective": "ToolsEffectiveResult",
  "tools.invoke": "ToolsInvokeResult",
};
/** The schema has no definition for the parameters of these. */
const bare = ["sessions.subscribe", "exec.approval.list"];

export function faultsOfFrame(frame) {
  const { type, method, event } = frame;
  const faults = faultsOf(frames[type], frame);
  if (payloads[event]) faults.push(...faultsOf(payloads[event], frame.payload));
  if (type !== "req" || bare.includes(method)) return faults;
  const name = method.replace(/(?:^|\.)(\w)/g, (_, letter) => letter.toUpperCase());
  return [...faults, ...faultsOf(`${name}Params`, frame.params)];
}

export const refusal = (code, message, details) => ({ refusal: { code, message, details } });
export const said = (text) => ({ role: "assistant", content: [{ type: "text", text }] });

function isSigned({ device, client, role, scopes, auth }, nonce) {
  const raw = Buffer.from(device.publicKey, "base64url");
  const key = createPublicKey({
    format: "jwk",
    key: { kty: "OKP", crv: "Ed25519", x: device.publicKey },
  });
  const who = [
    createHash("sha256").update(raw).digest("hex"),
    client.id,
    client.mode,
    role,
    scopes,
  ];
  const text = ["v3", ...who, 7, auth.token ?? auth.deviceToken, nonce, client.platform, ""].join(
    "|",
  );
  return verify(null, Buffer.from(text), key, Buffer.from(device.signature, "base64url"));
}

/** `script` answers methods in place of the defaults. An answer of `undefined` is never sent. */
export async function scriptedGateway(script = {}, policy = {}) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  const faults = [];
  const requests = [];
  const directory = mkdtempSync(join(tmpdir(), "proto-openclaw-"));

  function send(socket, frame) {
    faults.push(...faultsOfFrame(frame));
    socket.send(JSON.stringify(frame));
  }
  const gateway = {
    url: `ws://127.0.0.1:${server.address().port}`,
    directory,
    script,
    server,
    got: (name) => requests.filter(({ method }) => method === name).map(({ params }) => params),
    emit(event, payload) {
      for (const socket of server.clients) send(socket, { type: "event", event, payload });
    },
    drop() {
      for (const socket of server.clients) socket.terminate();
    },
    close() {
      gateway.drop();
      server.close();
    },
    /** Waits for a `chat.send`, and gives the means to play its run. */
    async run(index = 0) {
      await expect
        .poll(() => gateway.got("chat.send").length, { interval: 2 })
        .toBeGreaterThan(index);
      const { sessionKey, idempotencyKey: runId } = gateway.got("chat.send")[index];
      const chat = (state, fields) =>
        gateway.emit("chat", { runId, sessionKey, seq: 1, state, ...fields });
      return {
        runId,
        sessionKey,
        chat,
        say: (text) => chat("delta", { deltaText: text.slice(-1), message: said(text) }),
        end: (text) => chat("final", text && { message: said(text) }),
        stream: (stream, data) => gateway.emit("agent", { runId, seq: 1, ts: 1, stream, data }),
        approval: (id) => ({
          id,
          request: {
            command: `echo ${id}`,
            runId,
            sessionKey,
            toolCallId: id,
            allowedDecisions: ["allow-once", "deny"],
          },
        }),
      };
    },
  };

  const defaults = {
    connect({ auth, scopes }) {
      if (auth.token !== "secret" && auth.deviceToken !== "issued")
        return refusal("INVALID_REQUEST", "unauthorized", { code: "AUTH_TOKEN_MISMATCH" });
      return {
        type: "hello-ok",
        protocol: 4,
        server: { version: "1", connId: "c" },
        features: { methods: [], events: [] },
        snapshot: {
          presence: [],
          health: {},
          stateVersion: { presence: 0, health: 0 },
          uptimeMs: 0,
        },
        auth: { role: "operator", scopes, deviceToken: "issued" },
        policy: { maxPayload: 4096, maxBufferedBytes: 4096, tickIntervalMs: 30_000, ...policy },
      };
    },
    "agents.list": () => ({
      defaultId: "main",
      mainKey: "main",
      scope: "per-sender",
      agents: [{ id: "main" }, { id: "ops", name: "Operations" }],
    }),
    "chat.send": ({ idempotencyKey }) => ({ runId: idempotencyKey, status: "started" }),
    "agent.wait": () => ({ status: "timeout" }),
    "chat.history": () => ({ messages: [] }),
    "exec.approval.list": () => [],
  };

  server.on("connection", (socket) => {
    const nonce = crypto.randomUUID();
    let scopes = [];
    send(socket, { type: "event", event: "connect.challenge", payload: { nonce, ts: 7 } });
    socket.on("message", async (data) => {
      const frame = JSON.parse(data);
      const { id, method, params } = frame;
      requests.push(frame);
      faults.push(...faultsOfFrame(frame));
      if (method === "connect") {
        scopes = [...params.scopes, "dynamic"];
        if (!isSigned(params, nonce)) faults.push("The device's signature is wrong.");
      } else if (!scopes.includes(methods[method].scope)) faults.push(`${method} is out of scope.`);
      const usual = () => defaults[method]?.(params) ?? { ok: true };
      const payload = script[method] ? await script[method](params, usual) : usual();
      if (payload?.refusal) send(socket, { type: "res", id, ok: false, error: payload.refusal });
      else if (payload) {
        if (results[method]) faults.push(...faultsOf(results[method], payload));
        send(socket, { type: "res", id, ok: true, payload });
      }
    });
  });

  onTestFinished(() => {
    gateway.close();
    rmSync(directory, { recursive: true });
    expect(faults).toEqual([]);
  });
  return gateway;
}
