import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listen } from "@proto/testing";
import { afterAll, beforeAll, expect, test } from "vitest";
import { closedPort, directory, serve } from "../../cli/test/processes.js";
import { button, go, link, sees, shoot, tabTo, visit } from "./browser.js";

const goodKeys = new Set(["sk-the-right-one"]);
const lastLine = "<b>DATABASE_URL</b> is not set";
const description = {
  openapi: "3.0.0",
  info: { title: "Things", version: "1" },
  paths: Object.fromEntries(
    Array.from({ length: 1500 }, (_, n) => [
      `/things/${n}`,
      {
        get: {
          operationId: `get_${n}`,
          summary: n === 1400 ? "Finds a teapot" : "",
          responses: {},
        },
      },
    ]),
  ),
};

let upstream;
let config;
let cwd;
let gateway;
/** The description of `slow` is not served before this is called. */
let release;
const released = new Promise((resolve) => (release = resolve));

beforeAll(async () => {
  upstream = await listen(async (request, response) => {
    if (request.url === "/slow.json")
      return response.end(await released.then(() => JSON.stringify(description)));
    if (!goodKeys.has(request.headers.authorization?.slice("Bearer ".length)))
      return response.writeHead(401).end();
    if (!request.url.endsWith("/completions")) return response.writeHead(404).end();
    const choices = [{ index: 0, delta: { content: "Hi" }, finish_reason: "stop" }];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
  });
  const { url } = upstream;
  const model = (apiKey) => ({ protocol: "openai", url: `${url}/v1`, apiKey });
  const crash = `console.error(${JSON.stringify(lastLine)}); process.exit(3)`;
  config = {
    store: "memory",
    agents: { helper: { model: "mistyped" } },
    tools: {
      absent: { protocol: "mcp", command: "no-such-server" },
      crashes: { protocol: "mcp", command: [process.execPath, "-e", crash] },
      closed: { protocol: "mcp", url: await closedPort() },
      away: { protocol: "openapi", spec: "things.json", url: await closedPort() },
      things: { protocol: "openapi", spec: "things.json", url },
      slow: { protocol: "openapi", spec: `${url}/slow.json`, url },
    },
    models: {
      good: model("sk-the-right-one"),
      mistyped: model("sk-the-rihgt-one"),
      revoked: model("sk-a-revoked-one"),
    },
  };
  cwd = directory({ "proto.json": config, "things.json": description });
  const served = await serve(cwd);
  gateway = { ...served, link: await served.printed(/http:\S+\/console#token=\S+(?=\s)/) };
});
afterAll(() => upstream.close());

const save = (text = JSON.stringify(config)) => writeFileSync(join(cwd, "proto.json"), text);
const card = (page, name) =>
  page.getByRole("article").filter({ has: page.getByRole("link", { name, exact: true }) });
const reads = (page, name, text) => card(page, name).getByText(text).first().waitFor();
const names = (page) => page.locator("article h2").allTextContents();
const places = (page) =>
  page.getByRole("article").evaluateAll((all) => all.map((one) => one.offsetTop));

test("checks tell the broken from the good, with the reason, and no card moves", async () => {
  const page = await visit(gateway.link);
  await reads(page, "absent", /"no-such-server" was not found/);
  for (const name of ["helper", "crashes", "good"]) await reads(page, name, /^Unchecked$/);
  const before = await places(page);

  await tabTo(button(page, "Check all"));
  await page.keyboard.press("Enter");
  await reads(page, "slow", "Checking…");
  await reads(page, "good", /^Working$/);
  await reads(page, "closed", "ECONNREFUSED");
  await reads(page, "mistyped", "HTTP 401");
  await reads(page, "helper", 'Its model "mistyped" is failing');
  await reads(page, "crashes", lastLine);
  await reads(page, "things", /^Unchecked$/);
  await reads(page, "away", "ECONNREFUSED");
  await sees(page, "7 failing");
  expect(await places(page)).toEqual(before);
  await shoot(page, "health");
});

test("a backend that is slow to describe itself, or fails to, says so", async () => {
  const page = await visit(gateway.link);
  await go(page, "backends/slow");
  await sees(page, "Asking slow what it offers");
  release();
  await sees(page, "1,500 tools");
  await go(page, "backends/closed");
  await sees(page, /did not describe itself.*ECONNREFUSED/);
});

test("a visitor who is no operator gets no last lines, and no checks", async () => {
  const page = await visit(`${gateway.url}/console#/backends/crashes`);
  await sees(page, "exited with code 3");
  await link(page, "Backends").click();
  await reads(page, "crashes", "exited with code 3");
  expect(await page.locator("main").textContent()).not.toContain("DATABASE_URL");
  expect(await button(page, /^Check/).count()).toBe(0);
});

test("an edit clears what it mends, and a check what was mended elsewhere", async () => {
  const page = await visit(gateway.link);
  const body = JSON.stringify({ turns: [{ role: "user", text: "Hi" }] });
  for (const name of ["mistyped", "revoked"])
    await (
      await fetch(`${gateway.url}/console/api/backends/${name}/generate`, { method: "POST", body })
    ).text();
  await reads(page, "helper", "HTTP 401");

  config.models.mistyped.apiKey = "sk-the-right-one";
  save();
  for (const name of ["mistyped", "helper"]) await reads(page, name, /^Unchecked$/);
  await reads(page, "revoked", "HTTP 401");
  goodKeys.add("sk-a-revoked-one");
  await button(page, "Check revoked").click();
  await reads(page, "revoked", /^Working$/);
});

test("a rejected edit is shown until a good one comes", async () => {
  const page = await visit(gateway.link);
  save('{"tols": {}}');
  await page.getByRole("alert").getByText("tols: unknown key").waitFor();
  rmSync(join(cwd, "proto.json"));
  await page.getByRole("alert").getByText("proto.json is missing").waitFor();
  save(JSON.stringify({ ...config, questionTimeout: "1h" }));
  await sees(page, "only after a restart");
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("searches are kept in the address, and a tool leads to its own form", async () => {
  const page = await visit(gateway.link, { viewport: { width: 375, height: 700 }, hasTouch: true });
  await page.getByLabel("Search backends").fill("MCP abs");
  await page.getByLabel("Health").selectOption("Failing");
  await page.reload();
  await expect.poll(() => names(page)).toEqual(["absent"]);
  await page.getByLabel("Health").selectOption("Working");
  await sees(page, "No backend fits");
  await page.goBack();
  await expect.poll(() => names(page)).toEqual(["absent"]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);

  await go(page, "backends/things");
  await page.getByLabel("Search tools").fill("teapot");
  await page.reload();
  await sees(page, "1 of 1,500 tools");
  await link(page, "get_1400").click();
  await page.waitForURL(/#\/playground\/things\?tool=get_1400$/);
  await sees(page, "Finds a teapot");
});
