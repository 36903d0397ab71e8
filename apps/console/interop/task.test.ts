import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { button, link, sees, shoot, visit } from "./browser.js";
import { startGateway } from "./gateway.js";
import { everyByte, lines, picture, table } from "./maker.js";

const phone = { viewport: { width: 375, height: 700 }, hasTouch: true, colorScheme: "dark" };

let gateway;
beforeAll(async () => {
  const agents = { maker: { module: fileURLToPath(new URL("maker.js", import.meta.url)) } };
  gateway = await startGateway({ url: "http://127.0.0.1:1" }, { agents, models: {} });
});

/** Begins a task, and opens its page as an operator once it is in `state`. */
async function open(agent, text, state, options?) {
  const { id } = await gateway.start(agent, text);
  const route = `${gateway.url}/console/api/tasks/${id}`;
  onTestFinished(() => fetch(`${route}/cancel`, { method: "POST" }));
  const stateNow = async () => (await (await fetch(route)).json()).state;
  await expect.poll(stateNow, { timeout: 60_000 }).toBe(state);
  const page = await visit(gateway.link, options);
  await page.getByRole("navigation").first().waitFor();
  await page.goto(`${gateway.url}/console#/tasks/${id}`);
  await page.getByRole("list", { name: "Timeline" }).waitFor();
  return page;
}

async function save(control) {
  const downloading = control.page().waitForEvent("download");
  await control.click();
  const download = await downloading;
  return [download.suggestedFilename(), readFileSync(await download.path())];
}

/** Whether nothing covers it, and no scrolling is needed to see it. */
const isInView = (locator) =>
  locator.evaluate((one) => {
    const { x, y, width, height } = one.getBoundingClientRect();
    return one.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
const top = (page) => page.evaluate(() => scrollY);
const isAtEnd = (page) =>
  page.evaluate(() => scrollY > 0 && scrollY + innerHeight > document.body.scrollHeight - 2);
const state = (page) => page.locator("main header").getByRole("status");

/** Waits until the reply has got 50 more lines. */
async function grows(page) {
  const length = () => page.locator(".timeline > li").last().textContent();
  const before = (await length()).length;
  await expect.poll(async () => (await length()).length).toBeGreaterThan(before + 450);
}

test("each artifact has one Download, with its own name and exactly what was sent", async () => {
  const page = await open("maker", "artifacts", "completed");
  const saved = [];
  for (const control of await button(page, "Download").all()) {
    saved.push(await save(control));
    // Chromium drops downloads that come faster than ten a second.
    await page.waitForTimeout(110);
  }
  expect(saved).toEqual(
    Object.entries({
      "notes.md": "# Café 😀\n",
      "totals.json": '{\n  "id": 12345678901234567890\n}\n',
      "all.bin": everyByte,
      "table.csv": table,
      "chart.png": picture,
      "new.txt": "new",
      "artifact.txt": "no name",
      "logs_txt.log": "hidden",
      "mixed.txt": 'Sum:\n{"sum":3}',
      "one.txt": "1",
      "two.txt": "2",
      "rows.csv": "a\nb\nc\n",
      "report.pdf": "%PDF",
      "long.log": lines(20_000).join(""),
    }).map(([name, content]) => [name, Buffer.from(content)]),
  );
  const text = await save(button(page, "Save the text"));
  expect(text.map(String)).toEqual(["report.pdf (text).txt", "Here it is."]);
  await page.getByText("Joined from 3 chunks").last().click();
  expect((await save(button(page, "Save chunk 2"))).map(String)).toEqual(["2-rows.csv", "b\n"]);
  expect(await page.locator("main img").evaluate((image) => image.naturalWidth)).toBe(1);
  await link(page, "https://elsewhere.invalid/a.pdf").waitFor();
  await sees(page, "draft.txt was taken back");
  await sees(page, "Step 0 no result");
  await sees(page, "Zoë,東京");
  await shoot(page, "task-artifacts");

  const long = page.locator("pre").last();
  expect(await long.textContent()).toMatch(/^line 0\n.{0,15000}line 19999\n$/s);
  await button(page, /Show .* more characters/).click();
  await expect.poll(() => long.textContent()).toBe(lines(20_000).join(""));
});

test("an MCP server's text resource is shown as text", async () => {
  const call = { tool: "get-resource-reference", arguments: { resourceType: "Text" } };
  const page = await open("everything", JSON.stringify(call), "completed");
  await sees(page, "This is a plaintext resource");
  expect(await button(page, "Download").count()).toBe(1);
  await shoot(page, "task-resource");
});

test.for([
  ["a desktop", {}],
  ["a phone", phone],
])("on %s, live output is followed, with the state and Cancel in view", async ([, options]) => {
  const page = await open("maker", "stream", "working", options);
  const cancel = button(page, "Cancel task");
  await grows(page);
  await expect.poll(() => isAtEnd(page)).toBe(true);
  expect([await isInView(state(page)), await isInView(cancel)]).toEqual([true, true]);

  await page.mouse.move(200, 300);
  await page.mouse.wheel(0, -30);
  await button(page, "Jump to the end").waitFor();
  await grows(page);
  const left = await top(page);
  await grows(page);
  expect(await top(page)).toBe(left);
  await button(page, "Jump to the end").click();
  await grows(page);
  await expect.poll(() => isAtEnd(page)).toBe(true);

  const { x, y, width, height } = await cancel.boundingBox();
  await cancel.click();
  await state(page).getByText("Cancelled").waitFor();
  await sees(page, "Step 0 no result");
  await expect.poll(() => isInView(page.locator(".timeline > li").last())).toBe(true);
  const under = (at) => document.elementFromPoint(...at).tagName;
  expect(await page.evaluate(under, [x + width / 2, y + height / 2])).toBe("HEADER");
  expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
});

test("a selection and an opened tool outlast updates, and a log that cannot be read says so", async () => {
  const page = await open("maker", "stream", "working");
  await page.getByText("Step 0").click();
  const openedAt = await top(page);
  await page.getByText(/^line 0/).evaluate(({ firstChild }) => {
    getSelection().setBaseAndExtent(firstChild, 0, firstChild, 6);
  });
  await grows(page);
  expect(await page.evaluate(() => `${getSelection()}`)).toBe("line 0");
  expect(await page.getByText("input 0").isVisible()).toBe(true);
  expect(await top(page)).toBe(openedAt);

  await page.route("**/events?*", (route) => route.abort());
  await state(page).getByText("Out of date").waitFor();
  await page.unrouteAll();
  await state(page).getByText("Out of date").waitFor({ state: "detached" });
  await grows(page);
  const reply = await page.locator(".timeline > li:last-child p").textContent();
  expect(reply).toBe(lines(reply.split("\n").length - 1).join(""));
});

test("a long task that has ended opens at its start, whole, with no closed tool's body", async () => {
  const page = await open("maker", "long", "completed");
  expect(await page.locator("summary").count()).toBe(2000);
  expect(await page.locator("pre").count()).toBe(0);
  expect(await top(page)).toBe(0);
  await sees(page, /^Took \d/);
  expect(await page.locator("h1 a").getAttribute("href")).toBe("#/backends/maker");

  const reply = page.locator(".timeline p").last();
  const copied = await reply.evaluate((one) => {
    getSelection().selectAllChildren(one);
    return `${getSelection()}`;
  });
  expect(copied.trimEnd()).toBe(lines(20_000).join("").trimEnd());
  await page.locator("summary").last().click();
  await page.locator("pre", { hasText: "output 1999" }).waitFor();
});

test("an artifact of many values is one text on the page, and one JSON array in its file", async () => {
  const page = await open("maker", "rows", "completed");
  const rows = Array.from({ length: 500 }, (_, row) => ({ row }));
  const asLines = rows.map((row) => JSON.stringify(row)).join("\n");
  expect(await page.locator("pre").allTextContents()).toEqual([asLines]);
  const [, content] = await save(button(page, "Download"));
  expect(JSON.parse(content)).toEqual(rows);
});

test("a task that waits opens at its question, which is whole, and goes on from the answer", async () => {
  const page = await open("maker", "asksLate", "input-required", phone);
  await expect.poll(() => isInView(page.getByText("May I write it all?"))).toBe(true);
  const question = page.locator(".timeline > li").last();
  expect(await question.locator(".added").count()).toBe(500);
  const input = await question.locator("pre").last().textContent();
  expect(JSON.parse(input)).toEqual({ content: lines(8000) });

  // Playwright scrolls about while it waits for a button, which would leave the end again.
  await question.getByRole("button", { name: "Approve", disabled: false }).waitFor();
  await page.mouse.move(200, 300);
  await page.mouse.wheel(0, 300);
  await button(page, "Jump to the end").click();
  await question.getByRole("button", { name: "Approve" }).click();
  await state(page).getByText("Completed").waitFor();
  await expect.poll(() => isAtEnd(page)).toBe(true);
});

test("a late click on Cancel does not hit what the shorter page has put in its place", async () => {
  const page = await open("maker", "asks", "input-required", phone);
  await expect.poll(() => isInView(page.getByText("May I write it all?"))).toBe(true);
  const { x, y, width, height } = await button(page, "Cancel task").boundingBox();
  // The page clicks for itself, so that no delay of the test's makes the click a deliberate one.
  await page.evaluate(
    ([clientX, clientY]) => {
      const observer = new MutationObserver(() => {
        if (document.querySelector(".asking")) return;
        observer.disconnect();
        const hit = document.elementFromPoint(clientX, clientY).closest("a");
        const click = new MouseEvent("click", { clientX, clientY, cancelable: true });
        window.late = { target: hit.hash, isFollowed: hit.dispatchEvent(click) };
      });
      observer.observe(document.body, { childList: true, subtree: true });
    },
    [x + width / 2, y + height / 2],
  );
  await button(page, "Cancel task").click();
  await expect
    .poll(() => page.evaluate(() => window.late))
    .toEqual({ target: expect.stringContaining("#/key"), isFollowed: false });
});

test("a task that is not there says so, and offers another key", async () => {
  const page = await visit(`${gateway.url}/console#/tasks/gone`);
  await sees(page, "There is no task gone");
  const target = await link(page, "Sign in with another key").getAttribute("href");
  expect(target).toBe("#/key?back=%2Ftasks%2Fgone");
});
