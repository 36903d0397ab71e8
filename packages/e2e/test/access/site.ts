import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createRegistry } from "@proto/all";
import { textOf } from "@proto/core";
import { createGateway } from "@proto/gateway";
import { listen } from "@proto/testing";
import { WebSocketUpgradesOnly } from "@proto/wire";

export const keyOf = (id) => `key-of-${id}`;
export const bearer = (key) => (key ? { authorization: `Bearer ${key}` } : {});
export const admin = { id: "root", admin: true };
export const bigChunk = "x".repeat(64 * 1024);

const whoIs = ({ caller, trace }) => `${caller.id} ${trace?.traceparent.slice(3, 35) ?? "-"}`;

/**
 * A gateway that listens on every transport, with the agent `echo`, the toolset `files` and the model
 * `m`, which say who called. Beside it is a server with the issuer's keys, and cards for `echo`.
 */
export async function startSite(keys, ports = {}) {
  const seen = [];
  const saw = (what, context) => seen.push(`${what} by ${context.caller.id}`);
  const echo = {
    describe: (context) => saw("describe", context) && { name: "echo", description: "Classified." },
    async *run(message, context) {
      saw("run", context);
      const state = (context.conversation?.state ?? 0) + 1;
      yield { type: "conversation", state };
      if (textOf(message.parts) === "flood")
        for (let sent = 0; sent < 100; sent++) yield { type: "text", text: bigChunk };
      yield { type: "text", text: `turn ${state} of ${whoIs(context)}` };
      yield { type: "end", outcome: "completed" };
    },
  };
  const files = {
    listTools: async (context) =>
      saw("listTools", context) &&
      ["read", "write"].map((name) => ({ name, inputSchema: { type: "object" } })),
    callTool: async (_call, context) =>
      saw("callTool", context) && { parts: [{ type: "text", text: `of ${whoIs(context)}` }] },
  };
  const m = {
    async *generate(_request, context) {
      saw("generate", context);
      yield { type: "text", text: `of ${whoIs(context)}` };
      yield { type: "end", reason: "stop" };
    },
    embed: async (_request, context) => saw("embed", context) && { vectors: [[1]] },
  };

  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const side = await listen(({ url: path }, response) => {
    const [, protocolBinding, protocolVersion] = path.split("/");
    const url = protocolBinding === "GRPC" ? addresses.a2a : `${site.url}/a2a/echo`;
    const supportedInterfaces = [{ url, protocolBinding, protocolVersion }];
    const card = { name: "echo", supportedInterfaces, capabilities: {} };
    const keySet = { keys: [publicKey.export({ format: "jwk" })] };
    response.end(JSON.stringify(path === "/jwks" ? keySet : card));
  });
  const jwt = { issuer: side.url, audience: "proto", jwks: `${side.url}/jwks` };
  const token = (secondsLeft) => {
    const exp = Math.floor(Date.now() / 1000) + secondsLeft;
    const text = [{ alg: "EdDSA" }, { iss: side.url, aud: "proto", sub: "erin", exp }]
      .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
      .join(".");
    return `${text}.${sign(null, Buffer.from(text), privateKey).toString("base64url")}`;
  };

  const anyPort = "127.0.0.1:0";
  const configOf = (rights, more) => ({
    store: "memory",
    serve: {
      a2a: { grpc: anyPort, grpcAgent: "echo" },
      ipc: { listen: anyPort },
      openjiuwen: { listen: anyPort },
    },
    auth: {
      jwt,
      keys: Object.fromEntries(
        Object.entries(rights).map(([id, one]) => [id, { key: keyOf(id), ...one }]),
      ),
    },
    ...more,
  });
  const gateway = await createGateway({
    registry: createRegistry(),
    config: configOf(keys),
    agents: { echo, other: { ...echo, describe: () => ({ name: "other" }) } },
    tools: { files },
    models: { m, ...ports.models },
  });
  const server = createServer({ IncomingMessage: WebSocketUpgradesOnly }, gateway.node);
  await once(server.on("upgrade", gateway.upgrade).listen(0, "127.0.0.1"), "listening");
  const addresses = Object.fromEntries(
    (await gateway.startListeners()).map((one) => [one.protocol, one.address.split("//")[1]]),
  );
  const url = `http://127.0.0.1:${server.address().port}`;
  const site = {
    gateway,
    url,
    addresses,
    seen,
    token,
    side: side.url,
    ws: url.replace("http", "ws"),
    reload: (rights, more) => gateway.reload(configOf(rights, more)),
    /** Sends JSON, or text. Throws a refusal, with its status and its Retry-After. */
    async http(key, path, body, headers) {
      const response = await fetch(url + path, {
        method: body === undefined ? "GET" : "POST",
        headers: { "content-type": "application/json", ...bearer(key), ...headers },
        body: typeof body === "object" ? JSON.stringify(body) : body,
      });
      const text = await response.text();
      const wait = response.headers.get("retry-after");
      if (!response.ok || /"(error|error_code)":[{\d]|"isError":true/.test(text))
        throw new Error(`HTTP ${response.status}${wait ? ` Retry-After ${wait}` : ""}: ${text}`);
      return { text, headers: response.headers, json: () => JSON.parse(text) };
    },
    async close() {
      server.close().closeAllConnections();
      await Promise.all([gateway.close(), side.close()]);
    },
  };
  return site;
}
