import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { button, go, link, sees, shoot } from "./browser.js";
import { cellsOf, dayMs, keyOf, phone, startMeteredModel, startOffice, widthOf } from "./team.js";

const markup = "<img src=x onerror=alert(1)>";
const longName = "x".repeat(120);
const soon = { timeout: 15_000 };

let model;
let office;
beforeAll(async () => {
  model = await startMeteredModel();
  const then = Date.now() - 40 * dayMs;
  const old = { caller: longName, backend: "gpt" };
  const sums = { calls: 60, inputTokens: 9e6, outputTokens: 0, unpricedCalls: 0 };
  const details = { protocol: "mcp", ms: 5, taskId: "t", inputTokens: 150_000, cost: 1.55e-7 };
  const history = {
    totals: [{ ...old, ...sums, day: Math.floor(then / dayMs), picodollars: 9e12 }],
    calls: Array.from({ length: 60 }, (_, n) => {
      return { ...old, time: then + n, tool: `${markup}${n}`, outcome: "ok", details };
    }),
  };
  const budget = (usd, per) => ({ budget: { usd, per } });
  const everything = "../../cli/node_modules/@modelcontextprotocol/server-everything/dist/index.js";
  const command = [process.execPath, fileURLToPath(new URL(everything, import.meta.url))];
  office = await startOffice(model, {
    history,
    keys: { ann: budget(2, "day"), bob: budget(1, "week"), cy: {}, di: { role: "dev" } },
    tools: { everything: { protocol: "mcp", command } },
    audit: { arguments: true },
  });
  await office.ask(keyOf("ann"), "gpt", 2_000_000);
  await expect(office.ask(keyOf("ann"), "gpt", 20)).rejects.toMatchObject({ status: 429 });
  await office.ask(keyOf("bob"), "helper", 900_000);
  await office.ask(keyOf("cy"), "local", 70);
  await office.ask(keyOf("root"), "gpt", 400);
});
afterAll(() => model.close());

const columns = ["time", "caller", "backend", "outcome", "took", "tokens", "cost", "arguments"];
const callsOn = async (page) =>
  (await cellsOf(page, "Calls")).map((cells) =>
    Object.fromEntries(cells.map((text, index) => [columns[index], text])),
  );

test("Usage adds up by person and by model, and a choice narrows the rest and leads to its calls", async () => {
  const page = await office.open("backends");
  await link(page, "Usage").click();
  const people = () => cellsOf(page, "Usage by person");
  const models = () => cellsOf(page, "Usage by model");
  await expect.poll(people, soon).toEqual([
    ["ann", "$2.00", "2,000,000", "2"],
    ["bob", "$0.90", "900,000", "2"],
    ["root", "$0.0004", "400", "1"],
    ["cy", "Unknown", "70", "1"],
  ]);
  await expect.poll(models, soon).toEqual([
    ["gpt", "$2.90", "2,900,400", "4"],
    ["local", "Unknown", "70", "1"],
    ["helper", "—", "—", "1"],
  ]);
  await sees(page, "1 call with no price");
  await shoot(page, "usage");

  await button(page, "gpt").click();
  await expect
    .poll(async () => (await people()).map(([name]) => name), soon)
    .toEqual(["ann", "bob", "root"]);
  await button(page, "bob").click();
  await button(page, "Tokens").click();
  await page.reload();
  await page.getByRole("img", { name: "Chart of tokens by day" }).waitFor();
  await page.locator("figcaption", { hasText: "$0.90 · 900,000 tokens · 1 call" }).waitFor();
  await expect
    .poll(async () => (await models()).map(([name]) => name), soon)
    .toEqual(["gpt", "helper"]);

  await page.getByRole("row", { name: "bob" }).getByRole("link").click();
  await expect
    .poll(() => callsOn(page), soon)
    .toMatchObject([
      {
        time: expect.stringContaining("Task"),
        backend: "gpt",
        outcome: "OK",
        tokens: "899,990 in 10 out",
        cost: "$0.90",
      },
    ]);
  await page.getByRole("link", { name: "Task", exact: true }).click();
  await page.getByRole("heading", { name: "helper" }).waitFor();
});

test("each budget is shown in its own period, with those that are spent first", async () => {
  const page = await office.open("usage");
  const budgets = page.getByRole("region", { name: "Budgets" }).getByRole("listitem");
  await budgets.first().waitFor();
  expect(await budgets.allTextContents()).toEqual([
    expect.stringMatching(/^annSpent\$2.00 of \$2.00 today100% · resets .*00:00 UTC$/),
    expect.stringMatching(/^bobNearly spent\$0.90 of \$1.00 this week90%/),
    expect.stringMatching(/^diWithin budget\$0.00 of \$50.00 this month0%/),
  ]);
});

test("a caller sees only its own usage, budget and calls", async () => {
  const page = await office.open("usage", keyOf("bob"));
  await sees(page, "$0.90 of $1.00 this week");
  await expect.poll(() => cellsOf(page, "Usage by person"), soon).toHaveLength(1);
  expect(await page.locator("main").textContent()).not.toMatch(/\bann|\$2/);
  await link(page, "Calls").click();
  await expect.poll(() => callsOn(page), soon).toHaveLength(2);
  await go(page, "usage?caller=ann");
  await sees(page, "The calls of other callers take a key");
});

test("on a phone the chart has every day, which a touch or its table reads, and nothing is too wide", async () => {
  const page = await office.open("usage", keyOf("root"), phone);
  await page.getByLabel("Period").selectOption("Last 90 days");
  await button(page, longName).waitFor();
  const days = page.locator(".usage-chart .day");
  await expect.poll(() => days.count(), soon).toBe(90);
  await days.nth(49).locator("..").tap();
  await page.locator("figcaption", { hasText: "$9.00 · 9,000,000 tokens · 60 calls" }).waitFor();
  await page.getByText("Each day as a table").tap();
  expect((await cellsOf(page, "Usage by day"))[40].slice(1)).toEqual(["$9.00", "9,000,000", "60"]);
  expect(await widthOf(page)).toBe(375);

  const entries = await page.getByRole("navigation").getByRole("link").all();
  const boxes = await Promise.all(entries.map((one) => one.boundingBox()));
  expect(boxes.filter(({ y, width }) => y === boxes[0].y && width >= 44)).toHaveLength(7);
  await link(page, "Calls").tap();
  await sees(page, longName);
  expect(await widthOf(page)).toBe(375);
});

test("Calls filters and pages by the address, and shows text as text", async () => {
  const page = await office.open("calls");
  const calls = () => callsOn(page);
  await page.getByLabel("Outcome").selectOption("Refused");
  await expect
    .poll(calls, soon)
    .toMatchObject([{ caller: "ann openai", outcome: "Refused budget spent" }]);
  await page.goBack();
  await page.getByLabel("Backend").selectOption("local");
  await expect.poll(calls, soon).toMatchObject([{ tokens: "60 in 10 out", cost: "Unknown" }]);
  await page.goBack();

  await page.getByLabel("Caller", { exact: true }).fill(longName);
  await expect.poll(async () => (await calls())[0]?.backend, soon).toBe(`gpt ${markup}59`);
  await button(page, "Older").click();
  await page.reload();
  await expect.poll(calls, soon).toHaveLength(10);
  await page.getByLabel("Tool").fill(`${markup}55`);
  await expect.poll(calls, soon).toHaveLength(1);
  await page.getByLabel("Time").selectOption("Last 30 days");
  await sees(page, "No calls match");
});

test("Calls keeps to a range of days, and has a way out of a filter that is wrong", async () => {
  const page = await office.open("calls?since=never");
  await sees(page, "a filter that cannot be used");
  await button(page, "Clear filters").click();
  await page.getByLabel("Time").selectOption("Between dates");
  const day = (ago) => new Date(Date.now() - ago * dayMs).toLocaleDateString("sv");
  await page.getByLabel("From").fill(day(45));
  await page.getByLabel("To", { exact: true }).fill(day(35));
  await page.reload();
  const callers = async () => [...new Set((await callsOn(page)).map(({ caller }) => caller))];
  await expect.poll(callers, soon).toEqual([expect.stringContaining(longName)]);
  await page.getByLabel("To", { exact: true }).fill(day(43));
  await sees(page, "No calls match");
});

test("new calls come in, and open arguments stay with their own call", async () => {
  const page = await office.open("calls?backend=everything");
  const echo = async (message) => {
    const body = JSON.stringify({ tool: "echo", arguments: { message } });
    const init = { method: "POST", headers: { "x-api-key": keyOf("root") }, body };
    await (await fetch(`${office.url}/console/api/backends/everything/call`, init)).text();
  };
  const shown = async () => (await callsOn(page)).map((call) => call.arguments);
  await sees(page, "No calls match");
  await echo(markup);
  await page.getByText("Arguments").click();
  await echo("second");
  const both = ["Arguments", `Arguments { "message": "${markup}" }`];
  await expect.poll(shown, soon).toEqual(both);
  await shoot(page, "calls");

  await button(page, "Pause").click();
  await echo("third");
  // The second read begins once the first, which has the new call, has been taken in.
  for (const _ of [1, 2]) await page.waitForRequest(/\/calls\?/);
  expect(await shown()).toEqual(both);
  await button(page, "Resume").click();
  await expect.poll(shown, soon).toHaveLength(3);
});
