// What a server and a backend tell the program around them, so that it can guard them.
import { join } from "node:path";
import { defineToolset, ProtoError } from "@proto/core";
import { expect, test } from "vitest";
import { sdk2Modern } from "./hosts.js";
import { mock, saying } from "./mocked.js";
import { scratch } from "./processes.js";
import { connect, modern, modernMeta, openSession, postModern, serve, stream } from "./support.js";

test("a backend names the folder of its logins", () => {
  const directory = scratch();
  const config = { url: "http://127.0.0.1:1/mcp", oauth: { directory: "logins" } };
  const { connection } = connect(config, { directory });
  expect(connection.secretPaths).toEqual([join(directory, "logins")]);
});

test("the response to a listen is a subscription, and that to a list is not", async () => {
  const exchanges = [];
  const authenticate = ({ exchange }) => exchanges.push(exchange) && { id: "ann" };
  const { url } = await serve.http({ tools: { kit: defineToolset({}) }, authenticate });
  await postModern(url, "tools/list");
  const method = "subscriptions/listen";
  const params = { notifications: { toolsListChanged: true }, _meta: modernMeta() };
  const headers = { "mcp-protocol-version": modern, "mcp-method": method };
  await (await stream(url, { id: 1, method, params }, headers)).next();
  expect(exchanges.map(({ isSubscription }) => isSubscription)).toEqual([undefined, true]);
});

test("a session that goes on with a narrower token stops watching what that does not allow", async () => {
  let watching = 0;
  const news = {
    ...defineToolset({}),
    async watch({ uri }, _listener, { caller, signal }) {
      if (!uri) return;
      if (!caller.scopes.includes("news")) throw new ProtoError("forbidden", "No.");
      watching++;
      signal.addEventListener("abort", () => watching--);
    },
  };
  const authenticate = (http) => ({ id: "ann", scopes: [http.header("x-scope")] });
  const { url } = await serve.http({ tools: { news }, authenticate });
  const { send } = await openSession(`${url}/news`, { headers: { "x-scope": "news" } });
  await send({ id: 1, method: "resources/subscribe", params: { uri: "doc://a" } });
  expect(watching).toBe(1);
  await send({ id: 2, method: "ping" }, { "x-scope": "other" });
  expect(watching).toBe(0);
});

test("a caller that loses its key loses the child that it used without a session", async () => {
  const { port, running } = mock();
  const backend = { kind: "toolset", name: "mock", port };
  const listeners = new Set();
  const revoked = new Set();
  const backends = {
    list: () => [backend],
    get: () => backend,
    watch: (listener) => listeners.add(listener) && (() => listeners.delete(listener)),
    noteRights: (caller) => () => (revoked.has(caller.id) ? "revoked" : "kept"),
  };
  const authenticate = (http) => ({ id: http.header("x-user") });
  const { url } = await serve.http({ backends, authenticate });
  const pidOf = async (user) => {
    const config = { url, headers: { "x-user": user } };
    const { say } = await sdk2Modern(config, { elicit: () => saying("yes") });
    return Number(await say("mock__pid"));
  };
  const ann = await pidOf("ann");
  const bob = await pidOf("bob");
  revoked.add("ann");
  for (const listener of listeners) listener();
  await expect.poll(running, { timeout: 4000 }).not.toContain(ann);
  expect(running()).toContain(bob);
});
