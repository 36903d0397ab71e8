import { fileURLToPath } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { startReceiver } from "../../../packages/gateway/test/notify/receiver.js";
import { ask, startTeam } from "../../cli/test/nudges.js";
import { serve } from "../../cli/test/processes.js";
import { button, go, link, plainHost, sees, shoot, visit } from "./browser.js";
import { startGateway, startPrefixProxy } from "./gateway.js";

const keys = { first: "first-0123456789abcdef", second: "second-0123456789abcdef" };
const runner = { module: fileURLToPath(new URL("runner.js", import.meta.url)) };
const staleToken = `proto-${"x".repeat(32)}`;
const staleWords = "This start-up token is no longer valid";

let open;
let guarded;
beforeAll(async () => {
  const config = { agents: { runner }, tools: {}, models: {} };
  const auth = { keys: { first: { key: keys.first }, second: { key: keys.second } } };
  open = await startGateway({}, config);
  guarded = await startGateway({}, { ...config, auth });
});

async function enter(page, key) {
  await page.getByLabel("API key or token").fill(key);
  await button(page, "Sign in").click();
}

const isHereAs = (page, id) => page.locator(".who strong", { hasText: id }).waitFor();

async function newTab(page, url) {
  const tab = await page.context().newPage();
  await tab.goto(url);
  return tab;
}

test("a link with the token of an earlier start says so, with auth and without", async () => {
  const page = await visit(`${guarded.url}/console#token=${staleToken}`);
  await sees(page, staleWords);
  await shoot(page, "sign-in-stale");
  await enter(page, guarded.link);
  await isHereAs(page, "operator-token");

  const other = await visit(`${open.url}/console#token=${staleToken}`);
  await sees(other, staleWords);
  await isHereAs(other, "anonymous");
  await shoot(other, "anonymous-stale");
});

test("a token that goes stale in an open tab says so, and the new link mends that tab too", async () => {
  const page = await visit(open.link);
  await isHereAs(page, "operator-token");
  await page.evaluate((token) => sessionStorage.setItem("proto-key:/console", token), staleToken);
  await sees(page, staleWords);
  await isHereAs(page, "anonymous");
  await newTab(page, open.link);
  await isHereAs(page, "operator-token");
  expect(await page.getByText(staleWords).count()).toBe(0);
});

test("a mistyped key, or a stale link, leaves the key that works", async () => {
  for (const [start, id, refusal] of [
    [`${guarded.url}/console#token=${keys.first}`, "first", "The API key is not valid."],
    [open.link, "operator-token", "This gateway has no keys."],
  ]) {
    const page = await visit(start);
    await link(page, id).click();
    await enter(page, "mistyped");
    await sees(page, refusal);
    await page.goto(start.replace(/=.*/, `=${staleToken}`));
    await sees(page, staleWords);
    await page.reload();
    await isHereAs(page, id);
  }
});

test("a link that was cut short with an ellipsis says so, and leaves a way to sign in", async () => {
  const page = await visit(`${guarded.url}/console#token=proto-abc…`);
  await sees(page, "This is not a key");
  await enter(page, keys.first);
  await isHereAs(page, "first");
});

test("a new tab has the key of the others, unless they differ, and signing out clears them all", async () => {
  await guarded.start("runner", "ls", keys.first);
  const page = await visit(`${guarded.url}/console#token=${keys.first}`);
  await link(page, "Inbox").click();
  await page.getByLabel("Reason").fill("A draft.");
  const tab = await newTab(page, page.url());
  await sees(tab, "Run ls?");
  await expect.poll(() => page.title()).toBe("(1) proto");

  await go(tab, "key");
  await button(tab, "Sign out").click();
  for (const one of [page, tab]) {
    await one.getByRole("heading", { name: "Sign in" }).waitFor();
    await expect.poll(() => one.title()).toBe("proto");
    expect(await one.evaluate(() => sessionStorage.length + localStorage.length)).toBe(0);
  }

  await enter(page, keys.first);
  await isHereAs(tab, "first");
  await enter(tab, keys.second);
  await isHereAs(tab, "second");
  const third = await newTab(page, `${guarded.url}/console#/inbox`);
  await third.getByRole("heading", { name: "Sign in" }).waitFor();
  // Long after any key would have been borrowed.
  await page.waitForResponse(/\/me$/);
  await page.waitForResponse(/\/me$/);
  expect(await third.evaluate(() => sessionStorage.length)).toBe(0);
});

test("a nudge's link opens its question, once the visitor has signed in", async () => {
  const key = "an-operators-key-0123456789";
  const { receiver, cwd } = await startTeam({ auth: { keys: { op: { key, admin: true } } } });
  const id = await ask(await serve(cwd), key);
  const [{ data }] = await receiver.took(1);
  const page = await visit(data.link);
  await enter(page, "mistyped");
  await sees(page, "The API key is not valid.");
  await enter(page, key);
  await sees(page, "Which size?");
  expect(await page.locator("main").textContent()).toContain(id);
});

test("without auth, on plain http under a prefix, a nudge's link leads to its permission", async () => {
  let behind;
  const proxy = await startPrefixProxy(() => behind.url);
  const publicUrl = `http://${plainHost}:${new URL(proxy.url).port}/team`;
  const receiver = await startReceiver();
  const agents = { runner: { ...runner, approvals: "operator" } };
  const notify = [{ url: receiver.url }];
  behind = await startGateway(
    {},
    { agents, tools: {}, models: {}, publicUrl, notify, allowUnauthenticated: true },
  );
  await behind.start("runner", "ls");
  const [{ data }] = await receiver.took(1);

  const page = await visit(data.link);
  expect(await page.evaluate(() => isSecureContext)).toBe(false);
  await link(page, "sign in with").click();
  await enter(page, behind.link);
  await button(page, "Approve").click();
  await sees(page, "Got yes.");
  expect(page.url()).toBe(data.link);
  await isHereAs(await newTab(page, data.link), "operator-token");
});
