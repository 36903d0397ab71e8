import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { closedPort, directory, listening, proto } from "../../cli/test/processes.js";
import { button, go, link, sees, shoot, visit } from "./browser.js";
import { startWriter } from "./play-peers.js";

const file = (name) => join(import.meta.dirname, name);

let writer;
let shared;
beforeAll(async () => {
  writer = await startWriter();
  shared = await startGateway();
});
afterAll(() => writer.close());

/** The built CLI on a port of its own, which it takes again after a restart. */
async function startGateway(more = {}) {
  const editor = [process.execPath, file("../../../examples/quickstart/agent.js")];
  const config = {
    agents: {
      counter: { module: file("counter.js") },
      author: { model: "writer" },
      editor: { protocol: "acp", command: editor, cwd: directory() },
    },
    models: { writer: { protocol: "openai", url: `${writer.url}/v1` } },
    ...more,
  };
  const cwd = directory({ "proto.json": config });
  const url = await closedPort();
  let served;
  const gateway = {
    url,
    config,
    save: () => writeFileSync(join(cwd, "proto.json"), JSON.stringify(config)),
    stop: () => served.stop("SIGINT"),
    async start() {
      served = await listening(proto(["serve", "--listen", new URL(url).host], { cwd }));
      gateway.link = await served.printed(/http:\S+\/console#token=\S+(?=\s)/);
    },
  };
  await gateway.start();
  return gateway;
}

const box = (page) => page.getByLabel("Message");
const idle = (page) => button(page, "New conversation").waitFor();
const breaks = (page) => page.getByText(/new conversation begins here/i);
const lastSent = () => writer.requests.at(-1).messages.map(({ content }) => content);

async function pick(page, name) {
  await go(page, `playground/${name}`);
  await page.getByPlaceholder(`Message ${name}`).waitFor();
}

async function say(page, text) {
  await box(page).fill(text);
  await box(page).press("Enter");
}

async function ask(page, text, reply) {
  await say(page, text);
  await sees(page, reply);
  await idle(page);
}

async function visitInbox(page) {
  await link(page, "Inbox").click();
  await page.getByRole("heading", { name: "Inbox" }).waitFor();
  await link(page, "Playground").click();
}

test("an agent's conversation, its running turn and a draft outlast the inbox and a reload", async () => {
  const page = await visit(`${shared.url}/console#/playground/author`);
  await pick(page, "counter");
  await ask(page, "one", "turn 1.");
  await visitInbox(page);
  await sees(page, "turn 1.");
  expect(page.url()).toMatch(/#\/playground\/counter$/);
  await say(page, "wait");
  await sees(page, "turn 2.");
  await say(page, "typed meanwhile");
  await visitInbox(page);
  await page.reload();
  await sees(page, "turn 2.");
  await sees(page, "turn 1.");
  expect(await box(page).inputValue()).toBe("typed meanwhile");
  await shoot(page, "play-running");

  const read = new Set();
  page.on("request", (request) => read.add(/tasks\/([^/]+)\/events/.exec(request.url())?.[1]));
  for (let polls = 0; polls < 3; polls++) await page.waitForRequest(/\/events/);
  expect([...read].filter(Boolean)).toHaveLength(1);

  await button(page, "Cancel").click();
  await idle(page);
  await button(page, "Send").click();
  await sees(page, "turn 3.");
  await button(page, "New conversation").click();
  await ask(page, "again", "turn 1.");
});

test.each([1100, 320])("at %i px, nothing takes the column of Cancel", async (width) => {
  const page = await visit(`${shared.url}/console#/playground/writer`, {
    viewport: { width, height: 700 },
  });
  await say(page, "silent");
  await sees(page, "Waiting for writer");
  await page.getByRole("list", { name: "Conversation" }).getByText("silent").waitFor();
  const cancel = await button(page, "Cancel").boundingBox();
  await button(page, "Cancel").click();
  await idle(page);
  for (const name of ["Send", "New conversation", "Retry"]) {
    const { x, width } = await button(page, name).boundingBox();
    expect(x >= cancel.x + cancel.width || x + width <= cancel.x, name).toBe(true);
  }
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
});

test("a message to an agent shows at once, can be cancelled before it is taken, and is not lost", async () => {
  const page = await visit(`${shared.url}/console#/playground/counter`);
  const held = Promise.withResolvers();
  await page.route("**/api/tasks", (route) => held.resolve(route), { times: 1 });
  await say(page, "wait");
  await sees(page, "Waiting for counter");
  await page.getByText("wait", { exact: true }).waitFor();
  await button(page, "Cancel").click();
  await (await held.promise).continue();
  await sees(page, "Cancelled");

  await page.route("**/api/tasks", (route) => route.abort(), { times: 1 });
  await ask(page, "Hello", 'Sending to "counter" failed.');
  expect(await box(page).inputValue()).toBe("Hello");
  await button(page, "Retry").click();
  await sees(page, "Completed");
  expect(await box(page).inputValue()).toBe("");
});

test("a model's conversation and instructions are kept, and a reply that was left says so", async () => {
  const page = await visit(`${shared.url}/console#/playground/writer`);
  await page.getByLabel("Instructions").fill("Be brief.");
  await ask(page, "one", "to 2.");
  const cuts = page.getByText("cut off when you left");
  for (const [index, leave] of [visitInbox, () => page.reload()].entries()) {
    await say(page, "wait");
    await sees(page, `to ${4 + 2 * index}.`);
    await say(page, "typed meanwhile");
    await leave(page);
    await cuts.nth(index).waitFor();
    await expect.poll(() => writer.open).toBe(0);
    expect(await box(page).inputValue()).toBe("typed meanwhile");
  }
  await ask(page, "last", "to 8.");
  expect(lastSent().slice(0, 2)).toEqual(["Be brief.", "one"]);
});

test("a failure names the model and its status, can be sent again, and is not in later turns", async () => {
  const page = await visit(`${shared.url}/console`);
  for (const name of ["author", "writer"]) {
    await pick(page, name);
    await ask(page, "status 400", '"writer" answered with HTTP 400: Not like this.');
    expect(await box(page).inputValue()).toBe("status 400");
    await ask(page, "status 401", /"writer" .*HTTP 401/);
    await shoot(page, `play-failed-${name}`);
    await ask(page, "Hello", "to 1.");
  }
  await ask(page, "blank", "The reply has no text.");
  const body = 'data: {"type":"text","text":"Half a"}\n\n';
  await page.route("**/generate", (route) => route.fulfill({ body }), { times: 1 });
  await ask(page, "More", "closed before the reply was finished");
  await button(page, "Retry").click();
  await sees(page, "to 3.");
  expect(lastSent()).toEqual(["Hello", expect.stringContaining("Reply"), "More"]);
});

test("through edits and a restart, the page goes on or says what an agent has forgotten", async () => {
  const gateway = await startGateway();
  onTestFinished(gateway.stop);
  const { agents } = gateway.config;
  const page = await visit(gateway.link);
  await link(page, "Playground").click();
  await ask(page, "one", "turn 1.");
  gateway.config.agents = { added: { model: "writer" }, ...agents, counter: undefined };
  gateway.save();
  await sees(page, "counter is no longer served");
  await sees(page, "turn 1.");
  gateway.config.agents.counter = agents.counter;
  gateway.save();
  await sees(page, "The config has changed");
  await ask(page, "two", "turn 2.");
  await pick(page, "editor");
  await ask(page, "find colour", 'Found "colour"');
  await pick(page, "author");
  await ask(page, "one", "to 1.");

  await box(page).fill("two");
  await gateway.stop();
  await page.waitForEvent("requestfailed", (request) => request.url().endsWith("/backends"));
  await sees(page, "to 1.");
  await gateway.start();
  await page.goto(gateway.link);
  await sees(page, "Operator of everything");
  await link(page, "Playground").click();
  await button(page, "Send").click();
  await sees(page, "to 3.");
  expect(await breaks(page).count()).toBe(0);

  await pick(page, "counter");
  await sees(page, "The gateway has restarted, so counter may have forgotten");
  await pick(page, "editor");
  await sees(page, "editor may have forgotten");
  await ask(page, "replace with color", "You have not searched for anything yet");
  await sees(page, "editor no longer remembers");
  await shoot(page, "play-forgotten");

  await pick(page, "author");
  gateway.config.agents.author = agents.counter;
  gateway.save();
  await sees(page, "The config has changed");
  await ask(page, "three", "author no longer remembers");
  gateway.config.agents.author = undefined;
  gateway.config.models.author = gateway.config.models.writer;
  gateway.save();
  await sees(page, "author is now another kind of backend");
});

test("the drafts of forms outlast failed reads and an edit, after which a tool's form is the new one", async () => {
  const ops = { protocol: "mcp", command: [process.execPath, file("forms-server.js")] };
  const agents = { asker: { module: file("forms-agent.js") } };
  const gateway = await startGateway({ agents, tools: { ops } });
  onTestFinished(gateway.stop);
  const schema = { properties: { version: { type: "string" } } };
  const body = JSON.stringify({ agent: "asker", text: JSON.stringify(schema) });
  await fetch(`${gateway.url}/console/api/tasks`, { method: "POST", body });
  const page = await visit(`${gateway.url}/console#/inbox`);
  const version = page.getByLabel("version");
  await version.fill("1.");
  await page.route("**/api/**", (route) => route.abort());
  await sees(page, "cannot be reached");
  await page.keyboard.type("1");
  await page.unroute("**/api/**");
  await page.getByText("cannot be reached").waitFor({ state: "hidden" });
  await page.keyboard.type("0");

  await go(page, "playground/ops?tool=tag");
  await button(page, "Call").waitFor();
  await version.fill("2.20");
  ops.command.push("branch");
  agents.added = agents.asker;
  gateway.save();
  await page.getByRole("option", { name: "added" }).waitFor({ state: "attached" });
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await page.getByLabel("branch").waitFor();
  expect(await version.inputValue()).toBe("2.20");
  await link(page, "Inbox").click();
  await button(page, "Answer").waitFor();
  expect(await version.inputValue()).toBe("1.10");
});

test("when the gateway has lost the tasks, a new conversation begins and the page says so", async () => {
  const gateway = await startGateway({ store: "memory" });
  onTestFinished(gateway.stop);
  const page = await visit(`${gateway.url}/console#/playground/author`);
  await ask(page, "one", "to 1.");
  await say(page, "wait");
  await sees(page, "to 3.");
  await gateway.stop();
  await gateway.start();
  await sees(page, "author no longer remembers");
  await page.reload();
  await sees(page, "The gateway no longer has this turn.");
  await ask(page, "anew", "to 1.");
  expect(await breaks(page).count()).toBe(1);
});

test("so it does when they are past their retention", async () => {
  const gateway = await startGateway({ tasks: { retention: "1s" } });
  onTestFinished(gateway.stop);
  const page = await visit(`${gateway.url}/console#/playground/author`);
  await ask(page, "one", "to 1.");
  await sees(page, "author no longer remembers");
});
