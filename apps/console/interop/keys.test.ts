import { afterAll, beforeAll, expect, test } from "vitest";
import { button, hasFocus, link, sees, shoot, visit } from "./browser.js";
import { keyOf, phone, startMeteredModel, startOffice, widthOf } from "./team.js";

let model;
let office;
beforeAll(async () => {
  model = await startMeteredModel();
  office = await startOffice(model, { keys: { ann: {} } });
});
afterAll(() => model.close());

const field = (page, label) => page.getByLabel(label, { exact: true });
const shownKey = (page) => page.getByRole("region", { name: "Your new key" }).locator("code");
const stored = async (name) =>
  (await office.api("GET", "/keys")).keys.find((one) => one.name === name);

test("a key is made once, is seen once, works with the OpenAI SDK, and stops when it is revoked", async () => {
  const permissions = ["clipboard-read", "clipboard-write"];
  const page = await office.open("backends", keyOf("root"), { permissions });
  await link(page, "Keys").click();
  await sees(page, "Keys in the config are changed there");
  await sees(page, "Left empty, it may use every agent, toolset and model.");
  await field(page, "Name").fill("bob");
  await field(page, "Role").selectOption("dev");
  await sees(page, "Left empty, it may use what its role allows: gpt.");
  await field(page, "Deny").fill("local, helper");
  await field(page, "Budget in dollars").fill("2.5");
  await field(page, "Per").selectOption("a week");
  await field(page, "Expires").selectOption("In 30 days");
  const posts = [];
  page.on("request", (sent) => sent.method() === "POST" && posts.push(sent.postDataJSON()));
  await button(page, "Create key").dblclick();
  const key = await shownKey(page).textContent();
  const budget = { usd: 2.5, per: "week" };
  expect(posts).toEqual([
    { name: "bob", role: "dev", deny: ["local", "helper"], budget, expires: "30d" },
  ]);
  await sees(page, "$2.50 a week");
  await page.waitForResponse(/\/keys$/);
  await shoot(page, "keys");
  await button(page, "Copy").click();
  await button(page, "Copied").waitFor();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(key);
  const kept = () => JSON.stringify([location.href, history.state, sessionStorage, localStorage]);
  expect(await page.evaluate(kept)).not.toContain(key);
  expect((await office.ask(key, "gpt", 20)).choices[0].message.content).toBe("Hello");

  await link(page, "Usage").click();
  await sees(page, "Days are in UTC");
  await page.goBack();
  await button(page, "Revoke bob").click();
  expect(await page.content()).not.toContain(key);
  await sees(page, "Revoke the key “bob”?");
  expect(await hasFocus(button(page, "Cancel"))).toBe(true);
  await page.keyboard.press("Enter");
  await office.ask(key, "gpt", 20);
  await button(page, "Revoke bob").click();
  await button(page, "Revoke key").click();
  await sees(page, "Revoked “bob”.");
  await expect(office.ask(key, "gpt", 20)).rejects.toMatchObject({ status: 401 });
});

test("a mistake is shown at its field and loses nothing, and a lost reply says what may have happened", async () => {
  const page = await office.open("keys", keyOf("root"), phone);
  await field(page, "Name").fill("ann");
  await field(page, "Allow").fill("gpt, gtp");
  await button(page, "Create key").tap();
  await sees(page, "gtp: unknown name");
  await expect.poll(() => hasFocus(field(page, "Allow"))).toBe(true);
  await field(page, "Allow").fill("gpt");
  await button(page, "Create key").tap();
  await sees(page, 'The config has a key named "ann"');
  await expect.poll(() => hasFocus(field(page, "Name"))).toBe(true);

  const name = "c".repeat(128);
  await field(page, "Name").fill(name);
  await page.route(/\/keys$/, async (route) => {
    if (route.request().method() !== "POST") return route.fallback();
    await route.fetch();
    await route.abort();
  });
  await button(page, "Create key").tap();
  await sees(page, "The key may have been made all the same");
  await button(page, `Revoke ${name}`).waitFor();
  expect(await stored(name)).toMatchObject({ allow: ["gpt"] });
  expect(await field(page, "Allow").inputValue()).toBe("gpt");
  expect(await widthOf(page)).toBe(375);
});

test("without a clipboard, Copy selects the key", async () => {
  const page = await office.open("keys");
  await page.evaluate(() => delete Navigator.prototype.clipboard);
  await field(page, "Name").fill("di");
  await page.keyboard.press("Enter");
  await button(page, "Copy").click();
  await sees(page, "Selected: now copy it");
  expect(await page.evaluate(() => `${getSelection()}`)).toBe(await shownKey(page).textContent());
});

test("a revocation never reaches a key that has taken the place or the name of the one meant", async () => {
  for (const name of ["move-1", "move-2"]) await office.api("POST", "/keys", { name });
  const page = await office.open("keys?search=move");
  await button(page, "Revoke move-1").click({ trial: true });
  await office.api("DELETE", "/keys/move-1");
  await button(page, "Revoke move-1").waitFor({ state: "detached" });
  await button(page, "Revoke move-2").dispatchEvent("click");
  expect(await page.getByRole("dialog").count()).toBe(0);

  await button(page, "Revoke move-2").click();
  await office.api("DELETE", "/keys/move-2");
  await office.api("POST", "/keys", { name: "move-2" });
  await sees(page, "It has been revoked already.");
  expect(await button(page, "Revoke key").count()).toBe(0);
});

test("an admin is warned before revoking the key that is in use", async () => {
  const { key } = await office.api("POST", "/keys", { name: "eve", admin: true });
  const page = await office.open("keys", key);
  await button(page, "Revoke eve").click();
  await sees(page, "You are signed in with this key");
  await button(page, "Revoke key").click();
  await page.getByLabel("API key or token").waitFor();
});

test("who cannot make keys is told why, and is given no form", async () => {
  const page = await office.open("keys", keyOf("ann"));
  await sees(page, "Only an admin manages keys");
  expect(await page.getByRole("navigation").textContent()).not.toContain("Keys");

  const open = await startOffice(model, { auth: undefined });
  const operator = await visit(await open.printed(/http:\S+#token=\S+(?=\s)/));
  await link(operator, "Keys").click();
  await sees(operator, 'The config has no "auth"');
  expect(await button(operator, "Create key").count()).toBe(0);
});
