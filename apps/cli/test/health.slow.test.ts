// Health through the real adapters, whose caches and back-offs must not answer for a backend.

import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createRegistry } from "@proto/all";
import { anonymous, createContext, defineAgent } from "@proto/core";
import { createGateway } from "@proto/gateway";
import { listen } from "@proto/testing";
import { expect, onTestFinished, test } from "vitest";
import { directory, peer } from "./processes.js";

async function open(config, ports = {}) {
  const gateway = await createGateway({
    registry: createRegistry(),
    config,
    inMemory: true,
    ...ports,
  });
  onTestFinished(gateway.close);
  const port = (name) => gateway.backends("").get(name, anonymous).port;
  return { gateway, port, status: () => gateway.status()[0] };
}

async function serving(listener) {
  const server = await listen(listener);
  onTestFinished(server.close);
  return server.url;
}

test("a child that dies between calls leaves its last lines, and a check passes its back-off", async () => {
  const [node, server] = peer("mcp-server");
  const cwd = directory({
    "child.mjs": `
      import { existsSync } from "node:fs";
      function dieIfBroken() {
        if (!existsSync("broken")) return;
        for (let line = 1; line <= 30; line++) console.error("line " + line);
        process.exit(7);
      }
      dieIfBroken();
      setInterval(dieIfBroken, 20).unref();
      await import(${JSON.stringify(server)});`,
  });
  const { gateway, port, status } = await open({
    tools: { a: { protocol: "mcp", command: [node, "child.mjs"], cwd } },
  });
  await port("a").listTools(createContext());
  expect(status().health).toBe("working");
  await port("a")
    .callTool({ name: "no-such-tool" }, createContext())
    .catch(() => {});
  expect(status().health).toBe("working");

  writeFileSync(join(cwd, "broken"), "");
  await expect.poll(status).toMatchObject({
    state: "failed",
    problem: 'The process of "a" exited with code 7.',
    lastLines: Array.from({ length: 20 }, (_, index) => `line ${index + 11}`),
  });
  // These put the next start off for longer than a call would wait.
  for (let tries = 0; tries < 6; tries++) await gateway.probe();
  rmSync(join(cwd, "broken"));
  expect(await gateway.probe()).toMatchObject([{ result: "ok" }]);
  expect(status().state).toBe("connected");
  expect(status().lastLines).toBeUndefined();
});

test.each([
  ["a2a", "/a2a/far/"],
  ["agntcy", "/agntcy"],
])("a check of an %s agent is not answered from what was found before", async (protocol, path) => {
  const far = await open({}, { agents: { far: defineAgent({ name: "far" }, () => "Hi") } });
  let isDown = false;
  const url = await serving((request, response) =>
    isDown ? response.writeHead(503).end() : far.gateway.node(request, response),
  );
  const { gateway, status } = await open({ agents: { far: { protocol, url: url + path } } });
  const seen = [];
  for (isDown of [false, true, false]) {
    await gateway.probe();
    seen.push(status().health);
  }
  expect(seen).toEqual(["working", "failing", "working"]);
});

function restApi(url, settings) {
  const paths = { "/notes": { get: { operationId: "list", responses: {} } } };
  const info = { title: "Notes", version: "1" };
  const spec = join(directory({ "api.json": { openapi: "3.0.0", info, paths } }), "api.json");
  return open({ tools: { a: { protocol: "openapi", spec, url, ...settings } } });
}

test("a check reaches a REST API, since its description proves nothing", async () => {
  let code;
  const asked = new Set();
  const url = await serving(({ method, url, headers }, response) => {
    asked.add(`${method} ${url} ${headers["x-key"]}`);
    if (code) response.writeHead(code).end();
    else response.destroy();
  });
  const { gateway, port, status } = await restApi(`${url}/v2`, { headers: { "x-key": "k" } });
  const seen = [];
  for (code of [undefined, 401, 404, 503, 405]) {
    const [{ result }] = await gateway.probe();
    await port("a").listTools(createContext());
    seen.push(`${result}, ${status().health}`);
  }
  expect(seen).toEqual([
    "failed, failing",
    "unproven, unchecked",
    "ok, working",
    "failed, failing",
    "ok, working",
  ]);
  expect([...asked]).toEqual(["HEAD /v2 k"]);
});

test("a REST API's 401 is a failure though it is a tool error, and only a call ends it", async () => {
  let code;
  const url = await serving(({ method }, response) =>
    response.writeHead(method === "HEAD" ? 404 : code).end(),
  );
  const { gateway, port, status } = await restApi(url);
  const seen = [];
  for (code of [404, 401, 200]) {
    await port("a").callTool({ name: "list" }, createContext());
    await gateway.probe();
    seen.push(status().health);
  }
  expect(seen).toEqual(["working", "failing", "working"]);
});

test("a web page is not taken for an AG-UI agent", async () => {
  const url = await serving((_, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end("<html>"),
  );
  const { gateway, status } = await open({ agents: { a: { protocol: "agui", url } } });
  expect(await gateway.probe()).toMatchObject([{ result: "unproven" }]);
  expect(status().health).toBe("unchecked");
});
