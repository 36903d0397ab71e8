import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

const onPath = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

const installFromDebian = `command -v chromium >/dev/null || {
  apt-get update -qq && apt-get install -qq --no-install-recommends chromium fonts-dejavu-core
}`;

/** `CHROMIUM`, or the one on the PATH. Failing those, Debian's for root, and Playwright's for others. */
function findOrInstall() {
  if (process.env.CHROMIUM) return process.env.CHROMIUM;
  const run = (program, ...args) => execFileSync(program, args, { stdio: "inherit" });
  if (process.getuid?.() === 0 && existsSync("/etc/debian_version")) {
    // Test files start side by side. apt refuses a second run, and a browser may be half installed.
    run("flock", join(tmpdir(), "proto-chromium.lock"), "sh", "-c", installFromDebian);
  }
  const found = onPath("chromium");
  if (found) return found;
  const home = dirname(createRequire(import.meta.url).resolve("playwright-core/package.json"));
  run(process.execPath, join(home, "cli.js"), "install", "--no-shell", "chromium");
  return chromium.executablePath();
}

/** The browser finds this at 127.0.0.1, but does not take a page from it for a secure context. */
export const plainHost = "gateway.test";

let browser;
beforeAll(async () => {
  const args = [
    "--disable-gpu",
    "--disable-quic",
    `--host-resolver-rules=MAP ${plainHost} 127.0.0.1`,
  ];
  browser = await chromium.launch({ executablePath: findOrInstall(), args });
});
afterAll(() => browser?.close());

/** Opens a tab. The test fails if that asks another origin for anything, breaks its policy, or throws. */
export async function visit(url, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1100, height: 720 }, ...options });
  const faults = [];
  const { origin } = new URL(url);
  await context.route(
    (asked) => asked.origin !== origin,
    (route) => {
      faults.push(`asked for ${route.request().url()}`);
      return route.abort();
    },
  );
  const page = await context.newPage();
  page.setDefaultTimeout(20_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`showed ${dialog.message()}`) && dialog.dismiss());
  page.on(
    "console",
    (line) => /Security Policy|Trusted/.test(line.text()) && faults.push(line.text()),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** Opens a tab whose requests are not intercepted. With interception, Playwright answers preflights itself. */
export async function visitAnotherSite(url) {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(url);
  return page;
}

export const link = (page, name) => page.getByRole("link", { name }).first();
export const button = (page, name) => page.getByRole("button", { name });
export const sees = (page, text) =>
  page.getByText(text).filter({ visible: true }).first().waitFor();
export const go = (page, place) => page.evaluate((hash) => (location.hash = hash), `#/${place}`);

export const hasFocus = (locator) => locator.evaluate((one) => one === document.activeElement);

/** Presses Tab until `locator` has the focus. */
export async function tabTo(locator) {
  await locator.waitFor();
  for (let presses = 0; !(await hasFocus(locator)); presses++) {
    if (presses > 40) throw new Error(`Tab does not reach ${locator}.`);
    await locator.page().keyboard.press("Tab");
  }
}

/** With `SCREENSHOTS` naming a folder, saves the page there. */
export async function shoot(page, name) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
}
