import { fileURLToPath } from "node:url";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from "vitest";
import { button, go, link, sees, shoot, visit } from "./browser.js";
import { startGateway, startModel } from "./gateway.js";

const keys = { me: "operator-0123456789abcdef", colleague: "colleague-0123456789abcdef" };
const module = (name) => ({ module: fileURLToPath(new URL(name, import.meta.url)) });

let model;
let gateway;
beforeAll(async () => {
  model = await startModel();
  gateway = await startGateway(model, {
    agents: { runner: module("runner.js"), actor: module("actor.js") },
    tools: {},
    auth: {
      keys: { me: { key: keys.me, admin: true }, colleague: { key: keys.colleague, admin: true } },
    },
  });
});
afterAll(() => model.close());
afterEach(async () => {
  for (const state of ["input-required", "working"])
    for (const { id } of (await api(`?state=${state}&limit=1000`)).tasks)
      await api(`/${id}/cancel`, {});
});

async function api(route, body?) {
  const response = await fetch(`${gateway.url}/console/api/tasks${route}`, {
    method: body ? "POST" : "GET",
    headers: { "x-api-key": keys.colleague },
    body: body && JSON.stringify(body),
  });
  return response.json();
}

const stateOf = async ({ id }) => (await api(`/${id}`)).state;

async function ask(command) {
  const task = await gateway.start("runner", command, keys.colleague);
  await expect.poll(() => stateOf(task), { interval: 5, timeout: 10_000 }).toBe("input-required");
  return api(`/${task.id}`);
}

const colleagueApproves = ({ id, question }) =>
  api(`/${id}/answer`, { questionId: question.id, answer: { kind: "option", optionId: "yes" } });

async function open(place, options?) {
  const page = await visit(`${gateway.url}/console#token=${keys.me}`, options);
  await link(page, "Inbox").waitFor();
  await go(page, place);
  return page;
}

const card = (page, command) => page.locator("article", { hasText: `Run ${command}?` });

/** Puts the pointer on a button that can be pressed, and gives a way to click there later. */
async function aimAt(target) {
  await target.click({ trial: true });
  const { x, y, width, height } = await target.boundingBox();
  const at = [x + width / 2, y + height / 2];
  await target.page().mouse.move(...at);
  return { y, click: () => target.page().mouse.click(...at) };
}

/** Lets answers through, and keeps from the page that its questions are closed, until released. */
async function holdNews(page) {
  const { promise, resolve } = Promise.withResolvers();
  await page.route(/\/api\/tasks(\?|\/.*\/events)/, async (route) => {
    await promise;
    await route.continue().catch(() => {});
  });
  return resolve;
}

function answersSentBy(page) {
  const sent = [];
  page.on("request", (request) => request.url().endsWith("/answer") && sent.push(request.url()));
  return sent;
}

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
  await button(page, "Approve").first().click({ trial: true });
  expect(sent).toEqual([expect.stringContaining(tasks[at].id)]);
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
  onTestFinished(() => void gateway.child.kill("SIGCONT"));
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
  const phone = { viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true };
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
