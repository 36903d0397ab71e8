// A gateway with two operators, and an agent that asks them for permission.
import { fileURLToPath } from "node:url";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { go, link, visit } from "./browser.js";
import { startGateway, startModel } from "./gateway.js";

export const keys = { me: "operator-0123456789abcdef", colleague: "colleague-0123456789abcdef" };
const module = (name) => ({ module: fileURLToPath(new URL(name, import.meta.url)) });

let model;
export let gateway;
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
  // A test that failed may have left it stopped.
  gateway.child.kill("SIGCONT");
  for (const state of ["input-required", "working"])
    for (const { id } of (await api(`?state=${state}&limit=1000`)).tasks)
      await api(`/${id}/cancel`, {});
});

export async function api(route, body?) {
  const response = await fetch(`${gateway.url}/console/api/tasks${route}`, {
    method: body ? "POST" : "GET",
    headers: { "x-api-key": keys.colleague },
    body: body && JSON.stringify(body),
  });
  return response.json();
}

export const stateOf = async ({ id }) => (await api(`/${id}`)).state;

export async function ask(command) {
  const task = await gateway.start("runner", command, keys.colleague);
  await expect.poll(() => stateOf(task), { interval: 5, timeout: 10_000 }).toBe("input-required");
  return api(`/${task.id}`);
}

export const colleagueApproves = ({ id, question }) =>
  api(`/${id}/answer`, { questionId: question.id, answer: { kind: "option", optionId: "yes" } });

export async function open(place, options?) {
  const page = await visit(`${gateway.url}/console#token=${keys.me}`, options);
  await link(page, "Inbox").waitFor();
  await go(page, place);
  return page;
}

export const card = (page, command) => page.locator("article", { hasText: `Run ${command}?` });

/** Puts the pointer on a button that can be pressed, and gives a way to click there later. */
export async function aimAt(target) {
  await target.click({ trial: true });
  const { x, y, width, height } = await target.boundingBox();
  const at = [x + width / 2, y + height / 2];
  await target.page().mouse.move(...at);
  return { y, click: () => target.page().mouse.click(...at) };
}

/** Lets answers through, and keeps from the page that its questions are closed, until released. */
export async function holdNews(page) {
  const { promise, resolve } = Promise.withResolvers();
  await page.route(/\/api\/tasks(\?|\/.*\/events)/, async (route) => {
    await promise;
    await route.continue().catch(() => {});
  });
  return resolve;
}

export function answersSentBy(page) {
  const sent = [];
  page.on("request", (request) => request.url().endsWith("/answer") && sent.push(request.url()));
  return sent;
}
