// One gateway, from the built command: first without `auth`, and then with it.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { listen } from "@proto/testing";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { a2aClient, request } from "./clients/a2a.js";
import { legacyClient } from "./clients/mcp.js";
import { directory, freshPath, peer, serve } from "./processes.js";

const env = { MODEL_KEY: "the-model's-key", ROOT_KEY: "the-operator's-key" };
const variable = (name) => `\${${name}}`;
const callerKey = "the-caller's-key";
const ownToken = "the-agent's-own-token";

let cwd;
let config;
let gateway;
let side;
let operatorToken;
beforeAll(async () => {
  // It is the issuer, and a model that repeats the key that it refuses.
  side = await listen(({ url, headers }, response) => {
    const issuer = side.url;
    const metadata = {
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
    };
    const refusal = { error: { message: `Bad key: ${headers.authorization}` } };
    const isIssuer = url.startsWith("/.well-known");
    response.writeHead(isIssuer ? 200 : 400, { "content-type": "application/json" });
    response.end(JSON.stringify(isIssuer ? metadata : refusal));
  });
  const own = { CALLER_KEY: callerKey, OWN_TOKEN: ownToken };
  config = {
    store: "memory",
    agents: {
      coder: { protocol: "acp", command: peer("self-approver"), approvals: "operator", env: own },
    },
    models: { m: { protocol: "openai", url: side.url, model: "m", apiKey: variable("MODEL_KEY") } },
  };
  cwd = directory({ "proto.json": config });
  gateway = await serve(cwd, { env });
  operatorToken = await gateway.printed(/(?<=#token=)\S+(?=\s)/);
});
afterAll(() => side.close());

const call = (key, path, body, headers?) =>
  fetch(gateway.url + path, {
    method: body ? "POST" : "GET",
    headers: { "content-type": "application/json", "x-api-key": key, ...headers },
    body: JSON.stringify(body),
  });

async function requireKeys() {
  const auth = {
    keys: { caller: { key: callerKey }, root: { key: variable("ROOT_KEY"), admin: true } },
    jwt: {
      issuer: side.url,
      audience: "proto",
      jwks: `${side.url}/jwks`,
      scopes: { code: { allow: ["coder"] } },
    },
  };
  if ((await call("", "/v1/models")).ok)
    writeFileSync(join(cwd, "proto.json"), JSON.stringify({ ...config, auth }));
  await expect.poll(async () => (await call("", "/v1/models")).status).toBe(401);
}

test.each([
  ["without", () => {}],
  ["with", requireKeys],
])(
  "%s auth, an agent's shell cannot grant its permission, and has no secret",
  async (_, prepare) => {
    await prepare();
    const report = freshPath();
    // Begun by a model API, the task can be reached by its conversation as well as by its id.
    const messages = [{ role: "user", content: `${gateway.url} ${report}` }];
    await call(
      callerKey,
      "/v1/chat/completions",
      { model: "coder", messages },
      { "x-conversation-id": report },
    );
    await expect.poll(() => existsSync(report)).toBe(true);
    const { env: itsOwn, said, answer, taskId } = JSON.parse(readFileSync(report, "utf8"));
    expect(said.filter(([, text]) => !/operator/.test(text))).toEqual([]);
    const read = async (rest = "") =>
      (await call(callerKey, `/console/api/tasks/${taskId}${rest}`)).text();
    expect(JSON.parse(await read()).question.kind).toBe("permission");

    expect((await call(operatorToken, ...answer)).status).toBe(200);
    await expect.poll(() => read("/events")).toContain("granted: allow");

    const chat = { model: "m", messages: [{ role: "user", content: "hi" }] };
    const error = await (await call(callerKey, "/v1/chat/completions", chat)).text();
    const card = await (await call(callerKey, "/a2a/coder/.well-known/agent-card.json")).text();
    const log = gateway.output.stderr;
    expect([error, card, log]).toEqual(
      ["Bad key", "skills", "My own token is"].map((text) => expect.stringContaining(text)),
    );
    expect(itsOwn.OWN_TOKEN).toBe(ownToken);
    const shown = JSON.stringify([said, error, card, log]);
    for (const secret of [operatorToken, ...Object.values(env)]) {
      expect(JSON.stringify(itsOwn)).not.toContain(secret);
      expect(shown).not.toContain(secret);
    }
    expect(shown).not.toContain(ownToken);
  },
);

test("the official MCP client is led from a 401 to the issuer", async () => {
  await requireKeys();
  let sentTo;
  const redirectUrl = `${side.url}/back`;
  const authProvider = {
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl] },
    clientInformation: () => ({ client_id: "host" }),
    tokens() {},
    saveCodeVerifier() {},
    redirectToAuthorization: (url) => (sentTo = url),
  };
  const resource = `${gateway.url}/mcp/coder`;
  const transport = new StreamableHTTPClientTransport(new URL(resource), { authProvider });
  await expect(new Client({ name: "host", version: "1" }).connect(transport)).rejects.toThrow(
    "Unauthorized",
  );
  expect(sentTo.origin + sentTo.pathname).toBe(`${side.url}/authorize`);
  expect(Object.fromEntries(sentTo.searchParams)).toMatchObject({ resource, scope: "code" });
});

test("the official MCP client hears of an edit to the config", async () => {
  await requireKeys();
  const client = await legacyClient(`${gateway.url}/mcp`, undefined, {
    headers: { "x-api-key": callerKey },
  });
  onTestFinished(() => client.close());
  const heard = [];
  client.fallbackNotificationHandler = async ({ method }) => void heard.push(method);
  const names = async () => (await client.listTools()).tools.map(({ name }) => name);
  expect(await names()).toEqual(["coder"]);
  const path = join(cwd, "proto.json");
  const now = JSON.parse(readFileSync(path, "utf8"));
  writeFileSync(
    path,
    JSON.stringify({ ...now, agents: { ...now.agents, helper: { model: "m" } } }),
  );
  await expect.poll(() => heard).toContain("notifications/tools/list_changed");
  expect(await names()).toEqual(["coder", "helper"]);
});

test("the official A2A client learns from the bare card how to get the whole one", async () => {
  await requireKeys();
  const client = await a2aClient(`${gateway.url}/a2a/coder/`);
  await expect(client.sendMessage(request({ text: "hi" }))).rejects.toThrow(/401|API key/);
  const card = await client.getAgentCard({ serviceParameters: { "x-api-key": callerKey } });
  expect(card.name).toBe("coder");
  expect(Object.values(card.securitySchemes).map(({ scheme }) => scheme.$case)).toEqual([
    "httpAuthSecurityScheme",
    "apiKeySecurityScheme",
    "openIdConnectSecurityScheme",
  ]);
});
