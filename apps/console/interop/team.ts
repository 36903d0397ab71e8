import { join } from "node:path";
import { listen } from "@proto/testing";
import OpenAI from "openai";
import { openSqliteStore } from "../../../packages/tasks-sqlite/src/index.js";
import { directory, serve } from "../../cli/test/processes.js";
import { visit } from "./browser.js";

export const dayMs = 24 * 60 * 60_000;
export const phone = { viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true };
export const keyOf = (name) => `${name}-key-0123456789abcdef`;

/** Reports as many tokens as the last message says, of which 10 are output. */
export const startMeteredModel = () =>
  listen(async (request, response) => {
    const { messages, stream } = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const tokens = Number(/\d+/.exec(JSON.stringify(messages.at(-1).content)));
    const usage = { prompt_tokens: tokens - 10, completion_tokens: 10, total_tokens: tokens };
    const message = { role: "assistant", content: "Hello" };
    const choice = { index: 0, [stream ? "delta" : "message"]: message, finish_reason: "stop" };
    const reply = JSON.stringify({ choices: [choice], usage });
    response.writeHead(200, { "content-type": stream ? "text/event-stream" : "application/json" });
    response.end(stream ? `data: ${reply}\n\ndata: [DONE]\n\n` : reply);
  });

/**
 * The built CLI, with the admin `root`, the model `gpt` at a dollar for a million tokens, the unpriced
 * `local`, and the agent `helper` on `gpt`. Its store begins with the `calls` and `totals` of `history`.
 */
export async function startOffice(model, { keys = {}, history, ...more } = {}) {
  const url = `${model.url}/v1`;
  const holders = Object.entries({ root: { admin: true }, ...keys });
  const config = {
    store: "sqlite:office.db",
    models: {
      gpt: { protocol: "openai", url, price: { input: 1, output: 1 } },
      local: { protocol: "openai", url },
    },
    agents: { helper: { model: "gpt" } },
    auth: {
      keys: Object.fromEntries(holders.map(([id, rights]) => [id, { key: keyOf(id), ...rights }])),
      roles: { dev: { allow: ["gpt"], budget: { usd: 50, per: "month" } } },
    },
    ...more,
  };
  const cwd = directory({ "proto.json": config });
  const store = await openSqliteStore(join(cwd, "office.db"));
  const expiresAt = Date.now() + dayMs;
  const batch = { id: "history", calls: [], totals: [], expiresAt, totalsExpireAt: expiresAt };
  await store.calls.append({ ...batch, ...history });
  await store.close();
  const served = await serve(cwd);

  return {
    ...served,
    /** Calls a model with the official SDK. */
    ask: (apiKey, name, tokens) =>
      new OpenAI({ baseURL: `${served.url}/v1`, apiKey }).chat.completions.create({
        model: name,
        messages: [{ role: "user", content: `${tokens}` }],
      }),
    async api(method, route, body?, key = keyOf("root")) {
      const init = { method, headers: { "x-api-key": key }, body: JSON.stringify(body) };
      return (await fetch(`${served.url}/console/api${route}`, init)).json();
    },
    async open(place, key = keyOf("root"), options = {}) {
      const page = await visit(`${served.url}/console#/${place}`, options);
      await page.getByLabel("API key or token").fill(key);
      await page.getByRole("button", { name: "Sign in" }).click();
      await page.getByRole("navigation").waitFor();
      return page;
    },
  };
}

/** The text of each cell in a table's body. */
export const cellsOf = (page, name) =>
  page
    .getByRole("table", { name })
    .locator("tbody tr")
    .evaluateAll((rows) =>
      // biome-ignore lint/performance/useDomNodeTextContent: what is folded away must not count.
      rows.map((row) => [...row.cells].map((cell) => cell.innerText.replace(/\s+/g, " ").trim())),
    );

export const widthOf = (page) => page.evaluate(() => document.documentElement.scrollWidth);
