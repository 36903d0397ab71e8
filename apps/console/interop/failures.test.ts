import { expect, test } from "vitest";
import { button, go, link, sees, shoot, visit } from "./browser.js";
import {
  ask,
  card,
  colleagueApproves,
  gateway,
  holdNews,
  keys,
  open,
  stateOf,
} from "./questions.js";

const badGateway = { status: 502, contentType: "text/html", body: "<h1>Bad Gateway</h1>" };
const loginPage = { status: 200, contentType: "text/html", body: "<h1>Log in</h1>" };

const alerts = (page) => page.getByRole("alert").allTextContents();

/** Does `act`, and gives the route of the request that it makes, which waits. */
async function intercept(page, url, act) {
  const { promise, resolve } = Promise.withResolvers();
  await page.route(url, (route) => resolve(route), { times: 1 });
  await act();
  return promise;
}

const refuse = (page) => intercept(page, "**/answer", () => button(page, "Refuse").click());

async function keysApi(route, method, body?) {
  const response = await fetch(`${gateway.url}/console/api/keys${route}`, {
    method,
    headers: { "x-api-key": keys.colleague },
    body: body && JSON.stringify(body),
  });
  expect(response.ok).toBe(true);
  return response.json().catch(() => ({}));
}

test("a refusal that a proxy lost is said to have had no effect, once a colleague approves", async () => {
  const task = await ask("deploy");
  const page = await open(`tasks/${task.id}`);
  await (await refuse(page)).fulfill(badGateway);
  await sees(page, "HTTP 502. Your answer may not have arrived.");
  await colleagueApproves(task);
  const says = /Approved by colleague.*Your refusal did not get through/;
  await page.getByRole("listitem").filter({ hasText: says }).waitFor();
  await go(page, "inbox");
  await card(page, "deploy").filter({ hasText: says }).waitFor();
});

test("an answer that a reload cut off is not taken for sent", async () => {
  await ask("deploy");
  const page = await open("inbox");
  await refuse(page);
  await page.reload();
  await sees(page, "Your refusal has not been confirmed");
  await button(page, "Refuse").click();
  await card(page, "deploy").waitFor({ state: "detached" });
  expect(await alerts(page)).toEqual([]);
});

test("an approval that arrived, though its reply did not, is not said to have had no effect", async () => {
  await ask("deploy");
  const page = await open("inbox");
  await button(page, "Approve").waitFor();
  const release = await holdNews(page);
  const route = await intercept(page, "**/answer", () => button(page, "Approve").click());
  await route.fetch();
  await route.fulfill(badGateway);
  await sees(page, "Try again");
  await Promise.all([page.waitForResponse(/answer$/), button(page, "Approve").click()]);
  release();
  await sees(page, "Approved by me");
  await sees(page, "had already been answered in your name");
  expect(await card(page, "deploy").innerText()).not.toContain("no effect");
});

test("a proxy's login page is taken neither for a reply nor for an empty inbox", async () => {
  const task = await ask("deploy");
  const page = await open("inbox");
  await button(page, "Refuse").waitFor();
  await page.route("**/api/**", (route) => route.fulfill(loginPage));
  await button(page, "Refuse").click();
  await sees(page, /Something other than the gateway answered.*Your answer may not have arrived/);
  await sees(page, /out of date.*Something other than the gateway answered/);
  expect(await stateOf(task)).toBe("input-required");
});

test("what fails after its page was left says so on the next, until it is dismissed", async () => {
  const task = await ask("deploy");
  await keysApi("", "POST", { name: "guest" });
  const page = await open("inbox");
  async function leaveDuring(sending, said, end = (route) => route.fulfill(badGateway)) {
    const route = await sending;
    await go(page, "usage");
    await page.getByRole("heading", { name: "Usage" }).waitFor();
    await end(route);
    await sees(page, said);
    await shoot(page, "failed-after-leaving");
    await button(page, "Dismiss").click();
    await page.getByText(said).waitFor({ state: "detached" });
  }
  const press = (name, url) => intercept(page, url, () => button(page, name).first().click());

  await go(page, `tasks/${task.id}`);
  await leaveDuring(press("Cancel task", "**/cancel"), /Cancelling .* HTTP 502/);
  await go(page, "backends");
  await leaveDuring(press("Check", "**/checks"), /check .* HTTP 502/);
  await go(page, "keys");
  await button(page, "Revoke guest").click();
  await leaveDuring(press("Revoke key", "**/keys/guest"), /Revoking .*guest.* HTTP 502/);
  await go(page, "inbox");
  await leaveDuring(refuse(page), /Your answer .* came too late/, async (route) => {
    await colleagueApproves(task);
    await route.continue();
  });
});

test("an answer with a key that has just been revoked is said to have failed, at sign-in too", async () => {
  const { key } = await keysApi("", "POST", { name: "leaver", approve: ["runner"] });
  const task = await ask("deploy");
  const page = await visit(`${gateway.url}/console#token=${key}`);
  await link(page, "Inbox").click();
  const route = await refuse(page);
  await keysApi("/leaver", "DELETE");
  await route.continue();
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
  await sees(page, "Your answer to runner was not confirmed.");
  await shoot(page, "failed-at-sign-in");
  expect(await stateOf(task)).toBe("input-required");

  await page.getByLabel("API key or token").fill(keys.me);
  await page.keyboard.press("Enter");
  await link(page, "Operator of everything").click();
  await button(page, "Sign out").click();
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
  expect(await alerts(page)).toEqual([]);
});
