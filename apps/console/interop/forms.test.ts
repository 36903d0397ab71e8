import { fileURLToPath } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { button, go, hasFocus, link, sees, shoot, visit } from "./browser.js";
import { startGateway } from "./gateway.js";

const file = (path) => fileURLToPath(new URL(path, import.meta.url));
const everything = "../../cli/node_modules/@modelcontextprotocol/server-everything/dist/index.js";
const mcp = (path) => ({ protocol: "mcp", command: [process.execPath, file(path)] });

let gateway;
beforeAll(async () => {
  const agents = { asker: { module: file("forms-agent.js") } };
  const ops = { ...mcp("forms-server.js"), approve: ["guarded"] };
  const tools = { ops, everything: mcp(everything) };
  gateway = await startGateway({ url: "http://127.0.0.1:1" }, { agents, tools, models: {} });
});

async function open(place, options?) {
  const page = await visit(gateway.link, options);
  await link(page, "Inbox").waitFor();
  await go(page, place);
  return page;
}

const field = (within, label) => within.getByLabel(label, { exact: true });
const group = (within, name) => within.getByRole("group", { name, exact: true });
const resultOf = async (page) =>
  JSON.parse(await page.getByRole("region", { name: "Result" }).locator("pre").textContent());

async function call(page) {
  await Promise.all([page.waitForResponse(/\/call$/), button(page, "Call").click()]);
  return resultOf(page);
}

/** What a screen reader says of a control that is marked as wrong. */
const errorAt = (control) =>
  control.evaluate(
    (one) => one.ariaInvalid === "true" && one.ariaDescribedByElements[0].textContent,
  );

test("a form of Pydantic's sends what was entered, and leaves out what was left alone", async () => {
  const page = await open("playground/ops?tool=deploy");
  await field(page, "Service").fill("web");
  const defaults = { service: "web", tier: "paid", regions: ["eu", "us"], canary: true };
  expect(await call(page)).toEqual(defaults);

  await field(page, "Note").fill("hello\n1.10");
  await field(page, "tier").selectOption("free");
  await field(page, "Ports 1").fill("8080");
  await button(group(page, "Ports"), "Add").click();
  await page.keyboard.type("true");
  await field(page, "eu").uncheck();
  await field(page, "us").uncheck();
  await field(page, "Canary").selectOption("No");
  await page.getByRole("checkbox", { name: "null" }).nth(1).check();
  await field(page, "City").fill("Oslo");
  await button(group(page, "Probes"), "Add").click();
  await field(group(page, "Probes"), "Enter as").selectOption("Tcp");
  await field(page, "Port").fill("443");
  await button(group(page, "Labels"), "Add").click();
  await field(page, "Name").fill("a.b");
  await field(page, "Value").fill("7");
  await field(page, "Limit").fill("5");
  await field(page, "Extra").fill("5");
  expect(await field(page, "Match").count()).toBe(0);
  await button(page, "Fill in").click();
  await field(page, "Match").fill("*");
  const meant = {
    service: "web",
    note: "hello\n1.10",
    replicas: null,
    tier: "free",
    ports: ["8080", "true"],
    regions: [],
    canary: false,
    address: { city: "Oslo", country: "NO" },
    probes: [{ kind: "tcp", port: 443 }],
    labels: { "a.b": "7" },
    limit: 5,
    extra: "5",
    rule: { match: "*" },
  };
  expect(await call(page)).toEqual(meant);
  await shoot(page, "form");

  await page.reload();
  expect(await call(page)).toEqual(meant);
  await button(page, "Reset").click();
  await field(page, "Service").fill("web");
  expect(await call(page)).toEqual(defaults);
});

test("errors are shown at their fields, and nothing is sent until they are mended", async () => {
  const viewport = { width: 375, height: 700 };
  const page = await open("playground/ops?tool=deploy", {
    viewport,
    colorScheme: "dark",
    hasTouch: true,
  });
  let calls = 0;
  page.on("request", (request) => request.url().endsWith("/call") && calls++);
  await field(page, "Replicas").fill("10");
  await field(page, "Owner").fill("nobody");
  await field(page, "Limit").fill("five");
  await field(page, "Country").fill("SE");
  await button(page, "Call").click();
  await sees(page, "Nothing was sent.");
  expect(await hasFocus(field(page, "Service"))).toBe(true);
  expect(await errorAt(field(page, "Service"))).toBe("This is required.");
  expect(await errorAt(field(page, "City"))).toBe("This is required.");
  expect(await errorAt(field(page, "Replicas"))).toBe("It must be at most 9.");
  expect(await errorAt(field(page, "Owner"))).toContain("an email address");
  expect(await errorAt(field(page, "Limit"))).toContain("Enter a number");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  await shoot(page, "phone-form-errors");

  await page.keyboard.type("web");
  expect(await errorAt(field(page, "Service"))).toBe(false);
  await field(page, "Replicas").fill("");
  await field(page, "Owner").fill("");
  await field(page, "Enter as").first().selectOption("Text");
  await group(page, "address").getByLabel("Send it empty").check();
  expect(calls).toBe(0);
  const sent = await call(page);
  expect(sent).toMatchObject({ limit: "five", address: { city: "", country: "SE" } });
  expect(Object.keys(sent)).not.toContain("owner");
});

test("JSON starts from the fields, is checked, and comes back whole, and no secret is stored", async () => {
  const page = await open("playground/ops?tool=deploy");
  const asJson = page.getByLabel("Write it as JSON");
  const json = field(page, "JSON object");
  const stored = () => page.evaluate(() => JSON.stringify({ ...sessionStorage }));
  await field(page, "Service").fill("web");
  await field(page, "Token").fill("hunter2");
  expect(await field(page, "Token").getAttribute("type")).toBe("password");
  await asJson.check();
  expect(JSON.parse(await json.inputValue())).toMatchObject({ service: "web", token: "hunter2" });

  await json.fill('{"service": "api", "token": "hunter2",');
  await asJson.click();
  await sees(page, "Your text is kept.");
  expect(await errorAt(json)).toContain("not valid JSON");
  expect(await stored()).not.toContain("hunter2");

  await json.fill('{"service": "api", "replicas": 0, "token": "hunter2", "more": [1, {}]}');
  await button(page, "Call").click();
  await sees(page, "Nothing was sent.");
  expect(await errorAt(json)).toBe("replicas: It must be at least 1.");
  await asJson.uncheck();
  await field(page, "Replicas").fill("2");
  expect(await call(page)).toEqual({
    service: "api",
    replicas: 2,
    token: "hunter2",
    more: [1, {}],
  });
  expect(await stored()).toContain("api");
  expect(await stored()).not.toContain("hunter2");
});

test("a form says what it will send where that is not what it seems to show", async () => {
  const page = await open("playground/ops?tool=deploy");
  await field(page, "Service").fill("web");
  await sees(group(page, "address"), "left out");
  await field(page, "tier").selectOption("Default: paid");
  await field(page, "Note").fill("1.10");
  await page.keyboard.press("Enter");
  await sees(page, "It ends with a line break");
  await page.keyboard.press("Backspace");
  expect(await page.getByText("It ends with a line break").count()).toBe(0);
  expect(await call(page)).toEqual({
    service: "web",
    note: "1.10",
    regions: ["eu", "us"],
    canary: true,
  });

  await button(group(page, "address"), "Include").click();
  await button(page, "Call").click();
  await sees(page, "Nothing was sent.");
  expect(await errorAt(field(page, "City"))).toBe("This is required.");
  expect(await page.getByRole("region", { name: "Result" }).count()).toBe(0);
});

test("a secret outlasts a visit to another page, but not a reload", async () => {
  const page = await open("playground/ops?tool=deploy");
  await field(page, "Token").fill("hunter2");
  await link(page, "Inbox").click();
  await page.getByRole("heading", { name: "Inbox" }).waitFor();
  await page.goBack();
  expect(await field(page, "Token").inputValue()).toBe("hunter2");
  await page.reload();
  expect(await field(page, "Token").inputValue()).toBe("");
});

test("an elicitation's fields that are left out get those of their defaults that fit", async () => {
  const { id } = await gateway.start("ops", '{"tool": "ask", "arguments": {}}');
  const page = await open(`tasks/${id}`);
  await field(page, "size").fill("");
  expect(await field(page, "size").getAttribute("placeholder")).toBe("Default: 3");
  await button(page, "Answer").click();
  await sees(page, '"content":{"size":3}');
});

test("each question keeps its own draft, until it is answered", async () => {
  const schema = { type: "object", properties: { version: { type: ["string", "null"] } } };
  const { id } = await gateway.start("asker", JSON.stringify(schema));
  const page = await open("inbox");
  const first = page.locator("article").first();
  await field(first, "version").fill("1.0");
  await page.keyboard.press("ArrowLeft");
  const other = await gateway.start("asker", JSON.stringify(schema));
  await field(page, "version").nth(1).waitFor();
  await page.keyboard.type("1");
  await link(page, "Tasks").click();
  await page.reload();
  await link(page, "Inbox").click();
  expect(await field(page, "version").nth(1).inputValue()).toBe("");
  await button(first, "Answer").click();
  await go(page, `tasks/${id}`);
  await sees(page, 'Got {"version":"1.10"}');
  expect(await page.evaluate(() => JSON.stringify({ ...sessionStorage }))).not.toContain("form:");
  await fetch(`${gateway.url}/console/api/tasks/${other.id}/cancel`, { method: "POST" });
});

test("the tool is in the address, can be searched for, and is never replaced by another", async () => {
  const page = await open("playground/everything?tool=gone");
  await sees(page, 'has no tool named "gone"');
  expect(await button(page, "Call").count()).toBe(0);
  await page.getByLabel("Search").fill("sum two");
  await sees(page, "1 tool found");
  await shoot(page, "tool-search");
  await link(page, "get-sum").click();
  await field(page, "a").fill("2");
  await page.getByLabel("Tool").selectOption("echo");
  await field(page, "message").waitFor();
  await page.goBack();
  expect(await field(page, "a").inputValue()).toBe("2");
  expect(page.url()).toMatch(/#\/playground\/everything\?tool=get-sum$/);
});

test("a held call goes on during a visit to the inbox, and its result is kept", async () => {
  const page = await open("playground/ops?tool=guarded");
  await field(page, "version").fill("1.10");
  await button(page, "Call").click();
  await sees(page, "waiting for approval");
  await shoot(page, "tool-held");
  await page.reload();
  await link(page, "Open the inbox").click();
  await button(page, "Approve").click();
  await page.goBack();
  expect(await resultOf(page)).toEqual({ version: "1.10" });
  await page.reload();
  expect(await resultOf(page)).toEqual({ version: "1.10" });

  await button(page, "Call").click();
  await sees(page, "waiting for approval");
  await button(page, "Cancel").click();
  await sees(page, "The tool has not run.");
});

test("a call says that it is waited for, and that leaving ended it", async () => {
  const page = await open("playground/ops?tool=hang");
  await button(page, "Call").click();
  await sees(page, "Waiting for ops");
  await button(page, "Cancel").dblclick({ delay: 100 });
  await sees(page, "Cancelled.");
  await button(page, "Call").click();
  await sees(page, "Waiting for ops");
  await page.reload();
  await sees(page, "was left before the result came");
});
