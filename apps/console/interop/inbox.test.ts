import { expect, test } from "vitest";
import { button, go, hasFocus, link, sees, shoot } from "./browser.js";
import {
  aimAt,
  answersSentBy,
  api,
  ask,
  card,
  colleagueApproves,
  gateway,
  holdNews,
  keys,
  open,
  stateOf,
} from "./questions.js";

const phone = { viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true };

test("a click meant for a question that a colleague has just answered does nothing", async () => {
  const harmless = await ask("ls -la");
  const harmful = await ask("rm -rf /srv/data");
  const page = await open("inbox");
  const sent = answersSentBy(page);
  const aim = await aimAt(button(card(page, "ls -la"), "Approve"));
  const next = button(card(page, "rm -rf /srv/data"), "Approve");
  const before = await next.boundingBox();

  await colleagueApproves(harmless);
  await sees(page, "Approved by colleague");
  await aim.click();
  await shoot(page, "inbox-answered");
  expect(await next.boundingBox()).toEqual(before);

  await button(card(page, "ls -la"), "Dismiss").click();
  await card(page, "ls -la").waitFor({ state: "detached" });
  expect(sent).toEqual([]);
  expect(await stateOf(harmful)).toBe("input-required");
});

test.each([
  ["moves up", 0, 720],
  ["scrolls down as the page gets shorter", 3, 500],
])("after one's own answer, a second click misses the question that %s", async (_, at, height) => {
  const tasks = [];
  for (const command of ["a", "b", "c", "d"]) tasks.push(await ask(command));
  const page = await open("inbox", { viewport: { width: 1100, height } });
  const sent = answersSentBy(page);
  const approve = button(page.locator("article").nth(at), "Approve");
  await approve.click({ trial: true });
  await page.evaluate((y) => scrollTo(0, y), at * 10_000);
  const aim = await aimAt(approve);
  // The page clicks, so that no delay of the test's own lets the buttons settle first.
  const secondClick = page.evaluate(
    (y) =>
      new Promise((resolve) =>
        new MutationObserver((_changes, observer) => {
          if (document.querySelectorAll("article").length > 3) return;
          observer.disconnect();
          const under = [...document.querySelectorAll("button.primary")].find(
            (one) => Math.abs(one.getBoundingClientRect().y - y) < 2,
          );
          setTimeout(() => {
            under?.dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 1 }));
            resolve(under?.textContent.trim());
          });
        }).observe(document.body, { childList: true, subtree: true }),
      ),
    aim.y,
  );
  await aim.click();
  expect(await secondClick).toBe("Approve");
  await sees(page, "Nothing was sent");
  await button(page, "Approve").first().click({ trial: true });
  expect(sent).toEqual([expect.stringContaining(tasks[at].id)]);
});

/** Clicks a question's Approve from within the page, 100 ms after `text` shows, and so in no test's time. */
const clickJustAfter = (page, text, asked) =>
  page.evaluate(
    ([text, asked]) =>
      new Promise((resolve) =>
        new MutationObserver((_changes, observer) => {
          if (!document.body.textContent.includes(text)) return;
          observer.disconnect();
          const heading = [...document.querySelectorAll("h2")].find(
            (one) => one.textContent === asked,
          );
          const approve = heading.parentElement.querySelector("button.primary");
          const click = new MouseEvent("click", { bubbles: true, detail: 1 });
          requestAnimationFrame(() => setTimeout(() => resolve(approve.dispatchEvent(click)), 100));
        }).observe(document.body, { childList: true, subtree: true }),
      ),
    [text, asked],
  );

test("a click misses the question that a colleague's long reason pushes down a tall window", async () => {
  const first = await ask("ls");
  await ask("rm");
  const page = await open("inbox", { viewport: { width: 1100, height: 1400 } });
  const sent = answersSentBy(page);
  await aimAt(button(card(page, "rm"), "Approve"));
  const clicked = clickJustAfter(page, "Refused by colleague", "Run rm?");
  const answer = { kind: "option", optionId: "no", reason: "No.\n".repeat(12) };
  await api(`/${first.id}/answer`, { questionId: first.question.id, answer });
  await clicked;
  await sees(page, "Nothing was sent");
  expect(sent).toEqual([]);
});

test.each(["a task's page", "the playground"])(
  "on %s, a click meant for the first question misses the second",
  async (where) => {
    const page = await open("playground/runner");
    await page.getByLabel("Message").fill("ls; rm");
    await page.keyboard.press("Enter");
    await sees(page, "Run ls?");
    const [task] = (await api("?state=input-required")).tasks;
    if (where === "a task's page") await go(page, `tasks/${task.id}`);
    const sent = answersSentBy(page);
    await aimAt(button(page, "Approve"));
    const clicked = clickJustAfter(page, "Run rm?", "Run rm?");
    await colleagueApproves(task);
    await clicked;
    await sees(page, "Nothing was sent");
    expect(sent).toEqual([]);
  },
);

test("a double click or a held Enter key answers once, and is not told that it came too late", async () => {
  const task = await ask("ls; rm");
  const page = await open(`tasks/${task.id}`);
  const sent = answersSentBy(page);
  const aim = await aimAt(button(page, "Approve"));
  const release = await holdNews(page);
  await page.waitForRequest(/events/);
  await Promise.all([page.waitForResponse(/answer$/), aim.click()]);
  await page.locator("form[aria-busy=false]").waitFor();
  await aim.click();
  await page.keyboard.down("Enter");
  release();
  while ((await page.getByText("Run rm?").count()) === 0) await page.keyboard.down("Enter");
  await button(page, "Approve").click({ trial: true });
  await page.keyboard.down("Enter");
  await sees(page, "Approved by me");
  expect(await page.getByRole("alert").allTextContents()).toEqual([]);
  expect(sent).toHaveLength(1);
});

test("the second half of a double click that began on something else answers nothing", async () => {
  await ask("rm");
  const page = await open("inbox");
  const sent = answersSentBy(page);
  await aimAt(button(page, "Approve"));
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await sees(page, "Nothing was sent");
  expect(sent).toEqual([]);
});

test("one who clicks again while an answer is on its way is not given the next question to click", async () => {
  await ask("ls");
  await ask("rm");
  const page = await open("inbox");
  const sent = answersSentBy(page);
  const { promise: arrives, resolve } = Promise.withResolvers();
  await page.route("**/answer", (route) => arrives.then(() => route.continue()));
  const aim = await aimAt(button(card(page, "ls"), "Approve"));
  await aim.click();
  await sees(page, "Sending…");
  await aim.click();
  resolve();
  await sees(page, "Approved by me");
  await aim.click();
  expect(sent).toHaveLength(1);
});

test("closed questions stay while the pointer is on them, and a double click dismisses one", async () => {
  const tasks = [await ask("ls"), await ask("pwd")];
  const page = await open("inbox");
  await page.clock.install();
  await aimAt(button(card(page, "ls"), "Approve"));
  for (const task of tasks) await colleagueApproves(task);
  await card(page, "pwd").getByText("Approved by colleague").waitFor();
  await page.clock.setSystemTime(Date.now() + 60_000);
  for (let polls = 0; polls < 2; polls++) await page.waitForResponse(/tasks\?/);
  const { x, y } = await button(card(page, "ls"), "Dismiss").boundingBox();
  await page.mouse.dblclick(x + 10, y + 10, { delay: 50 });
  expect(await page.locator("article h2").allTextContents()).toEqual(["Run pwd?"]);
  await page.mouse.move(0, 0);
  await card(page, "pwd").waitFor({ state: "detached" });
});

test("a tap on the notice that the page is out of date does not reach the button under it", async () => {
  for (const command of ["ls", "rm"]) await ask(command);
  const page = await open("inbox", { ...phone, viewport: { width: 375, height: 580 } });
  const sent = answersSentBy(page);
  const approve = button(card(page, "ls"), "Approve");
  await approve.tap({ trial: true });
  const { x, y } = await approve.boundingBox();
  await page.route("**/tasks?*", (route) => route.abort());
  await sees(page, "out of date");
  const notice = await page.getByRole("alert").boundingBox();
  expect(y + 20 - notice.y).toSatisfy((within) => within > 0 && within < notice.height);
  await page.touchscreen.tap(x + 20, y + 20);
  await button(card(page, "rm"), "Refuse").tap();
  await expect.poll(() => card(page, "rm").count(), { timeout: 10_000 }).toBe(0);
  expect(sent).toHaveLength(1);
});

test("keys that were meant for a question that has closed do not reach the next", async () => {
  const task = await ask("ls; rm");
  const page = await open("inbox");
  await page.getByLabel("Reason").fill("No.");
  await colleagueApproves(task);
  await sees(page, "Approved by colleague");
  await expect.poll(() => hasFocus(card(page, "ls")), { timeout: 5000 }).toBe(true);
});

test("a refusal that loses to an approval stays on the page, and says who answered what", async () => {
  const task = await ask("deploy");
  const page = await open("inbox");
  await button(page, "Refuse").waitFor();
  const release = await holdNews(page);
  await colleagueApproves(task);
  await button(page, "Refuse").click();
  await sees(page, "Your refusal came too late");
  release();

  const says = /Approved by colleague.*Your refusal came too late/;
  await card(page, "deploy").filter({ hasText: says }).waitFor();
  await sees(page, "Nothing is waiting");
  await shoot(page, "inbox-late");
  await go(page, `tasks/${task.id}`);
  await page.getByRole("listitem").filter({ hasText: says }).waitFor();
  await go(page, "inbox");
  await page.reload();
  await card(page, "deploy").filter({ hasText: says }).waitFor();
  await button(page, "Dismiss").click();
  await card(page, "deploy").waitFor({ state: "detached" });
});

test("tabs that follow tasks or wait for a model leave a connection for an answer", async () => {
  const task = await ask("deploy");
  const page = await open("inbox");
  await button(page, "Refuse").waitFor();
  const openTab = async (place) => {
    const tab = await page.context().newPage();
    await tab.goto(`${gateway.url}/console#/${place}`);
    return tab;
  };
  for (let count = 0; count < 7; count++) {
    const { id } = await gateway.start("actor", "wait", keys.me);
    await sees(await openTab(`tasks/${id}`), "Still at it");
  }
  for (const shown of ["Once upon", "Once upon", "Once upon", "already waiting for 3 calls"]) {
    const tab = await openTab("playground/writer");
    await tab.getByPlaceholder("Message writer").fill("wait");
    await tab.keyboard.press("Enter");
    await sees(tab, shown);
  }
  await button(page, "Refuse").click();
  await expect.poll(() => stateOf(task), { timeout: 10_000 }).toBe("completed");
});

test("a gateway that hangs is said to, and an answer that it did not take can be sent again", async () => {
  const idle = await open("inbox");
  await sees(idle, "Nothing is waiting");
  gateway.child.kill("SIGSTOP");
  await sees(idle, "This page may be out of date.");
  await sees(idle, "Questions may be waiting");
  await expect.poll(() => idle.title()).toBe("(?) proto");
  await shoot(idle, "inbox-stale");
  gateway.child.kill("SIGCONT");
  await idle.getByText("This page may be out of date.").waitFor({ state: "detached" });

  const task = await ask("deploy");
  await idle.clock.install();
  await idle.route("**/answer", () => {}, { times: 1 });
  await idle.getByLabel("Reason").fill("Not today.");
  await button(idle, "Refuse").click();
  await sees(idle, "Sending…");
  await idle.clock.fastForward(8000);
  await sees(idle, "The gateway gave no answer in 8 s. Your answer may not have arrived.");
  await button(idle, "Refuse").click();
  await sees(idle, "Nothing is waiting");
  const { events } = await api(`/${task.id}/events?only=changes&after=2&limit=1`);
  expect(events).toMatchObject([{ by: "me", answer: { optionId: "no", reason: "Not today." } }]);
});

test("of more questions than it shows, the inbox has the oldest, and has them first", async () => {
  await ask("first");
  await Promise.all(Array.from({ length: 100 }, (_, index) => ask(`later ${index}`)));
  await ask("last");
  const page = await open("inbox");
  await sees(page, "Newer ones will appear");
  const shown = await page.locator("article h2").allTextContents();
  expect([shown.length, shown[0], shown.includes("Run last?")]).toEqual([100, "Run first?", false]);
});

test("a reason that was typed is there after a visit elsewhere, and a finger can hit each button", async () => {
  await ask("deploy");
  const page = await open("inbox", phone);
  await page.getByLabel("Reason").fill("Not today.");
  await link(page, "Tasks").tap();
  await link(page, "Inbox").tap();
  expect(await page.getByLabel("Reason").inputValue()).toBe("Not today.");
  await button(page, "Refuse").tap({ trial: true });
  await shoot(page, "inbox-phone");
  const targets = page.locator("button, nav a, .who, textarea").filter({ visible: true });
  for (const target of await targets.all()) {
    const { width, height } = await target.boundingBox();
    expect(Math.min(width, height), await target.textContent()).toBeGreaterThanOrEqual(44);
  }
});
