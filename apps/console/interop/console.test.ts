import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import OpenAI from "openai";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { bin } from "../../cli/test/processes.js";
import { markup } from "./actor.js";
import { button, go, hasFocus, link, sees, shoot, tabTo, visit } from "./browser.js";
import { guide, startGateway, startModel, startPrefixProxy } from "./gateway.js";

let model;
let gateway;
beforeAll(async () => {
  model = await startModel();
  gateway = await startGateway(model);
});
afterAll(() => model.close());

// Each test begins with an empty inbox.
afterEach(async () => {
  const api = `${gateway.url}/console/api/tasks`;
  const { tasks } = await (await fetch(`${api}?state=input-required`)).json();
  for (const { id } of tasks) await fetch(`${api}/${id}/cancel`, { method: "POST" });
});

async function askAsOpenAi(content) {
  const client = new OpenAI({ baseURL: `${gateway.url}/v1`, apiKey: "none" });
  const messages = [{ role: "user", content }];
  const stream = await client.chat.completions.create({ model: "editor", messages, stream: true });
  let reply = "";
  for await (const chunk of stream) reply += chunk.choices[0]?.delta.content ?? "";
  return reply;
}

test("an ACP agent's permission, begun by an OpenAI client, is approved and the work finishes", async () => {
  const page = await visit(gateway.link);
  await link(page, "Inbox").click();
  await sees(page, "Nothing is waiting");
  expect(page.url()).toBe(`${gateway.url}/console#/inbox`);

  const reply = askAsOpenAi("replace colour with color");
  const themes = () => readFileSync(join(gateway.workspace, "themes.md"), "utf8");
  await page.locator(".removed", { hasText: "-A theme sets the colour" }).waitFor();
  await page.locator(".added", { hasText: "+A theme sets the color" }).waitFor();
  expect(themes()).toBe(guide);
  await page.reload();
  await button(page, "Approve").waitFor();
  await shoot(page, "inbox");
  await button(page, "Approve").click();
  expect(await reply).toContain("Edited themes.md.");
  expect(themes()).toBe(guide.replaceAll("colour", "color"));

  await link(page, "Tasks").click();
  await link(page, /editor.*Completed/).click();
  await sees(page, /Approved by .*operator/);
  await shoot(page, "task");
});

test("the anonymous caller is told why it cannot answer, and can sign in to refuse", async () => {
  const page = await visit(`${gateway.url}/console/#/inbox`);
  const reply = askAsOpenAi("replace Themes with Skins");
  await sees(page, "Only an operator of editor may answer");
  expect(await button(page, "Approve").count()).toBe(0);
  await link(page, "sign in with").click();
  await page.getByLabel("API key or token").fill(gateway.link.split("token=")[1]);
  await button(page, "Sign in").click();
  await sees(page, "Operator of everything");
  await button(page, "Refuse").click();
  expect(await reply).toContain("Skipped themes.md.");
});

test("what an agent writes stays text, and its files and links run nothing", async () => {
  const { id } = await gateway.start("actor", "hostile");
  const page = await visit(gateway.link);
  for (const place of ["backends/actor", "inbox", `tasks/${id}`]) {
    await go(page, place);
    await sees(page, { inbox: "‹U+202E›ok", "backends/actor": "About" }[place] ?? "page.html");
    await sees(page, markup);
    expect(await page.locator("main :is(img, script, iframe, object, embed)").count()).toBe(0);
  }
  const links = await page.locator("main ol a").evaluateAll((all) => all.map((one) => one.href));
  expect(links).toEqual(["https://elsewhere.invalid/pixel.png"]);
  const downloading = page.waitForEvent("download");
  await button(page, "Download").first().click();
  expect(readFileSync(await (await downloading).path(), "utf8")).toBe(markup);
});

test("questions are answered by keyboard alone, and live updates leave the focus where it is", async () => {
  const page = await visit(gateway.link);
  const { keyboard } = page;
  const press = async (locator) => {
    await tabTo(locator);
    await keyboard.press("Enter");
  };
  const text = await gateway.start("actor", "text");
  await press(link(page, "Inbox"));
  await tabTo(page.getByLabel("Your answer"));
  await keyboard.type("Auro");
  const choice = await gateway.start("actor", "choice");
  const form = await gateway.start("actor", "form");
  await sees(page, "How should it be deployed?");
  await shoot(page, "questions");
  await keyboard.type("ra");
  await press(button(page, "Answer").first());
  await page.getByLabel("Your answer").waitFor({ state: "detached" });
  expect(await hasFocus(page.locator("main"))).toBe(true);

  await press(button(page, "Europe"));
  await button(page, "Europe").waitFor({ state: "detached" });
  for (const [label, typed] of Object.entries({
    replicas: "3",
    tier: "p",
    canary: "N",
    tags: "[",
  })) {
    await tabTo(page.getByLabel(label));
    await keyboard.type(typed);
  }
  await press(button(page, "Answer"));
  await sees(page, "This is not valid JSON");
  await keyboard.type("]");
  await press(button(page, "Answer"));
  await sees(page, "Nothing is waiting");

  // A task that ends moves to the top of the list.
  const slow = await gateway.start("actor", "wait");
  await gateway.start("editor", "find theme");
  await press(link(page, "Tasks"));
  await sees(page, "Working");
  const row = link(page, slow.id.slice(-8));
  await tabTo(row);
  await fetch(`${gateway.url}/console/api/tasks/${slow.id}/cancel`, { method: "POST" });
  await row.getByText("Cancelled").waitFor();
  expect(await hasFocus(row)).toBe(true);

  for (const [{ id }, answer] of [
    [text, '"text":"Aurora"'],
    [choice, '"optionId":"eu"'],
    [form, '{"replicas":3,"tier":"paid","canary":false,"tags":[]}'],
  ]) {
    await go(page, `tasks/${id}`);
    await page.getByText(/^Got /).filter({ hasText: answer }).waitFor();
  }
});

test("the playground streams an agent, a model and a tool, and cancels each", async () => {
  const page = await visit(gateway.link);
  const say = async (text) => {
    await page.getByLabel("Message").fill(text);
    await page.keyboard.press("Enter");
  };
  await link(page, "Playground").click();
  await page.getByLabel("Backend").selectOption("actor");
  await page.getByPlaceholder("Message actor").waitFor();
  await say("choice");
  await button(page, "America").click();
  await button(page, "New conversation").waitFor();
  await say("wait");
  await sees(page, "Still at it");
  await shoot(page, "play-agent");
  await button(page, "Cancel").click();
  await sees(page, "Cancelled");

  await page.getByLabel("Backend").selectOption("writer");
  await page.getByPlaceholder("Message writer").waitFor();
  await say("A story");
  await sees(page, "Once upon a time.");
  await button(page, "New conversation").waitFor();
  await say("wait");
  await page.getByText("Once upon", { exact: true }).waitFor();
  expect(model.requests.at(-1).messages).toHaveLength(3);
  expect(model.open).toBe(1);
  await button(page, "Cancel").click();
  await expect.poll(() => model.open).toBe(0);

  await page.getByLabel("Backend").selectOption("everything");
  await page.getByLabel("Tool").selectOption("trigger-long-running-operation");
  await page.getByLabel("duration").fill("60");
  await page.getByLabel("steps").fill("300");
  await button(page, "Call").click();
  await page.locator("progress[max='300']").waitFor();
  await button(page, "Cancel").click();
  await sees(page, "Cancelled.");
  await page.getByLabel("Tool").selectOption("get-sum");
  await page.getByLabel("a", { exact: true }).fill("2");
  await page.getByLabel("b", { exact: true }).fill(".5");
  await button(page, "Call").click();
  await sees(page, "is 2.5");
  await shoot(page, "play-tool");

  await link(page, "Backends").click();
  await page.locator("article", { hasText: "writer" }).getByText("2 calls").waitFor();
  await shoot(page, "backends");
});

test("a tool's question is declined aloud, unless the tool is run as a task", async () => {
  const page = await visit(`${gateway.url}/console#/playground/everything`);
  await page.getByLabel("Tool").selectOption("trigger-elicitation-request");
  await sees(page, /elicitation/i);
  await button(page, "Call").click();
  await sees(page, "Its question was declined");
  await page.getByRole("region", { name: "Result" }).waitFor();
  await page.getByLabel("Run it as a task").check();
  await button(page, "Call").click();
  await page.locator("[name='.name']").fill("Aurora");
  await page.getByLabel("Piano").check();
  await shoot(page, "elicitation");
  await button(page, "Answer").click();
  await page.getByRole("region", { name: "Artifact" }).getByText("Name: Aurora").waitFor();
  await sees(page, /"Guitar",\s*"Piano"/);
});

test("behind a proxy's prefix the console works, and so do its snippets as they are shown", async () => {
  let behind;
  const proxy = await startPrefixProxy(() => behind.url);
  const key = "carol-0123456789abcdef";
  behind = await startGateway(model, {
    publicUrl: `${proxy.url}/team`,
    auth: { keys: { carol: { key } } },
  });
  const page = await visit(`${proxy.url}/team/console/#token=${key}`);
  await link(page, "editor").click();

  const env = { ...process.env, PROTO_API_KEY: key };
  const run = async (program, args, cwd = dirname(bin)) =>
    (await promisify(execFile)(program, args, { cwd, env })).stdout;
  const shell = (code) =>
    run("sh", ["-c", `proto() { "$0" ./bin.js "$@"; }; ${code}`, process.execPath]);
  const script = (code, cwd?) => run(process.execPath, ["--input-type=module", "-e", code], cwd);
  for (const [client, use] of Object.entries({
    A2A: shell,
    "AG-UI": (code) => script(code, import.meta.dirname),
    OpenAI: script,
    Anthropic: script,
    Terminal: shell,
  })) {
    await button(page, client).click();
    await page.getByRole("button", { name: client, pressed: true }).waitFor();
    const code = await page.locator("pre").textContent();
    expect(code).not.toContain(key);
    expect(await use(code), client).toContain("I find and replace text");
  }
  await shoot(page, "backend");
});

test("no view is wider than a phone", async () => {
  const { id } = await gateway.start("actor", "hostile");
  await gateway.start("editor", "replace theme with skin");
  const viewport = { width: 375, height: 700 };
  const page = await visit(gateway.link, { viewport, colorScheme: "dark", hasTouch: true });
  for (const [place, text] of [
    ["backends", "writer"],
    ["backends/actor", markup],
    ["tasks", "Waiting"],
    [`tasks/${id}`, "page.html"],
    ["inbox", "Edit themes.md"],
    ["playground/everything", "Write it as JSON"],
    ["key", "Sign out"],
  ]) {
    await go(page, place);
    await sees(page, text);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), place).toBe(375);
    await shoot(page, `phone-${place.slice(0, 10).replace("/", "-")}`);
  }
});

test("a restricted key sees its own backends and tasks, and no key sees nothing", async () => {
  const alice = "alice-0123456789abcdef";
  const bob = "bob-0123456789abcdefgh";
  const keys = { alice: { key: alice, allow: ["actor", "everything/echo"] }, bob: { key: bob } };
  const guarded = await startGateway(model, { auth: { keys } });
  await guarded.start("actor", "text", alice);
  const others = await guarded.start("actor", "choice", bob);

  const page = await visit(`${guarded.url}/console`);
  const signIn = async (key) => {
    await page.getByLabel("API key or token").fill(key);
    await page.keyboard.press("Enter");
  };
  await signIn("wrong");
  await sees(page, "The API key is not valid.");
  await shoot(page, "sign-in");
  await signIn(alice);
  await sees(page, "everything");
  expect(await page.locator("article h2").allTextContents()).toEqual(["actor", "everything"]);
  await go(page, "playground/everything");
  await page.getByLabel("Tool").waitFor();
  expect(await page.getByLabel("Tool").locator("option").allTextContents()).toEqual(["echo"]);
  await go(page, "inbox");
  await sees(page, "What should the release be called?");
  expect(await page.locator("article").count()).toBe(1);
  await go(page, `tasks/${others.id}`);
  await sees(page, "There is no task");

  await link(page, "alice").click();
  await button(page, "Sign out").click();
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
  expect(await page.evaluate(() => sessionStorage.length + localStorage.length)).toBe(0);
});
