import { fileURLToPath } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { directory, serve } from "../../cli/test/processes.js";
import { button, link, sees, shoot, visit } from "./browser.js";

const module = fileURLToPath(new URL("task-list-agent.js", import.meta.url));
const keyOf = (id) => `${id}-0123456789abcdef0123`;
const keys = {
  ann: { key: keyOf("ann") },
  bob: { key: keyOf("bob") },
  root: { key: keyOf("root"), admin: true },
};
const hostile = `Fetch <img src=x onerror=alert(1)> \u202egnp.exe\nsecond line ${"W".repeat(5000)}`;

let gateway;

async function api(caller, route, body) {
  const response = await fetch(`${gateway.url}/console/api/tasks${route}`, {
    method: body ? "POST" : "GET",
    headers: { "x-api-key": keyOf(caller) },
    body: JSON.stringify(body),
  });
  return response.json();
}

async function run(caller, agent, text) {
  const { id } = await api(caller, "", { agent, text });
  while (/submitted|working/.test((await api(caller, `/${id}`)).state));
}

// The tasks of "retired" are left from a config that had it.
beforeAll(async () => {
  const store = `sqlite:${directory({})}/tasks.db`;
  const start = (agents) => serve(directory({ "proto.json": { store, agents, auth: { keys } } }));
  gateway = await start({ retired: { module } });
  await run("ann", "retired", "Archive the old reports");
  await gateway.stop();
  gateway = await start({ coder: { module }, writer: { module } });
  await Promise.all(Array.from({ length: 52 }, (_, n) => run("bob", "writer", `Draft page ${n}`)));
  await run("bob", "writer", hostile);
  await run("ann", "writer", "Use my browser");
  await run("bob", "coder", "Fetch the mirror");
  await run("ann", "coder", "Fetch the registry");
  await run("ann", "coder", "Rename the theme's colours");
});

async function open(caller, query = "", options = {}) {
  const page = await visit(`${gateway.url}/console#token=${keyOf(caller)}`, options);
  await link(page, "Tasks").waitFor();
  await page.goto(`${gateway.url}/console#/tasks${query}`);
  return page;
}

const rows = (page) => page.getByRole("main").getByRole("listitem");
const lists = (page, ...texts) =>
  expect
    .poll(() => rows(page).allTextContents(), { timeout: 20_000 })
    .toEqual(texts.map((text) => expect.stringContaining(text)));
const field = (page, name) => page.getByLabel(name, { exact: true });

test("filters narrow the list, and Back, a reload and a new tab keep them", async () => {
  const page = await open("root");
  await field(page, "Agent").selectOption("coder");
  await lists(page, "Rename the theme's colours", "Fetch the registry", "Fetch the mirror");
  await field(page, "State").selectOption("Failed");
  await field(page, "Time").selectOption("Last hour");
  await lists(page, "Could not reach the registry", "Could not reach the mirror");
  await field(page, "Caller").pressSequentially("bob");
  await lists(page, "the mirror");
  const query = "?agent=coder&state=failed&since=1h&caller=bob";
  expect(new URL(page.url()).hash).toBe(`#/tasks${query}`);

  await link(page, /coder.*Failed/).click();
  await field(page, "Agent").waitFor({ state: "detached" });
  await page.goBack();
  await lists(page, "the mirror");
  await page.reload();
  for (const tab of [page, await open("root", query)]) {
    await lists(tab, "the mirror");
    const values = ["Agent", "Caller", "State", "Time"].map((name) =>
      field(tab, name).inputValue(),
    );
    expect(await Promise.all(values)).toEqual(["coder", "bob", "failed", "1h"]);
  }
  await page.goBack();
  await lists(page, "the registry", "the mirror");
});

test("the page of results is kept too, and an agent that has left the config can be chosen", async () => {
  const page = await open("root");
  await button(page, "Older").click();
  await sees(page, "Archive the old reports");
  await page.reload();
  await sees(page, "Archive the old reports");
  await field(page, "Agent").selectOption("retired");
  await lists(page, "Archive the old reports");
  expect(new URL(page.url()).hash).toBe("#/tasks?agent=retired");
});

test("Waiting has every task that is shown as waiting, and a caller finds only its own", async () => {
  const page = await open("ann", "?state=input-required");
  await lists(page, "Use my browser");
  expect(await field(page, "Caller").count()).toBe(0);
  await page.goto(`${gateway.url}/console#/tasks?caller=bob`);
  await sees(page, "No tasks match these filters");
  await button(page, "Clear filters").click();
  await lists(page, "Rename", "the registry", "Use my browser", "Archive");
});

// At any moment, the date in one of these is not the date in UTC.
test.each(["Pacific/Kiritimati", "Etc/GMT+12"])("dates are days in %s", async (timezoneId) => {
  const page = await open("ann", "?agent=retired", { timezoneId });
  const [{ updatedAt }] = (await api("ann", "?agent=retired")).tasks;
  const day = (later) =>
    new Date(updatedAt + later * 86_400_000).toLocaleDateString("sv", { timeZone: timezoneId });
  await field(page, "Time").selectOption("Between dates");
  for (const [from, to, isFound] of [
    [1, 1, false],
    [0, 0, true],
    [-1, -1, false],
  ]) {
    await field(page, "From").fill(day(from));
    await field(page, "To").fill(day(to));
    await page.reload();
    await sees(page, isFound ? "Archive the old reports" : "No tasks match these filters");
  }
  expect(await field(page, "From").inputValue()).toBe(day(-1));
});

test("a bad value in the address is named, and can be cleared", async () => {
  const page = await open("root");
  for (const [query, named] of [
    ["state=done", "state"],
    ["since=2030-02-30", "since"],
    ["until=soon", "until"],
    ["cursor=x", "cursor"],
  ]) {
    await page.goto(`${gateway.url}/console#/tasks?${query}`);
    await sees(page, new RegExp(`a filter that cannot be used.*${named}`));
    await button(page, "Clear filters").click();
    await sees(page, "Rename the theme's colours");
  }
});

test("a request and an error are one line of text each, even on a phone", async () => {
  const phone = { viewport: { width: 375, height: 720 }, hasTouch: true, isMobile: true };
  const page = await open("root", "?since=2020-01-01&state=failed", phone);
  const start = "<img src=x onerror=alert(1)> ‹U+202E›gnp.exe second line WWW";
  for (const text of [`Fetch ${start}`, `Could not reach ${start}`])
    expect((await page.getByText(text).boundingBox()).height).toBeLessThan(25);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  await shoot(page, "tasks-phone");
});
