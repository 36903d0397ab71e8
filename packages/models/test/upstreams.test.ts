import { describe, expect, onTestFinished, test } from "vitest";
import { clientOf, user } from "./support/clients.js";
import { runSession } from "./support/session.js";
import { key, startUpstream } from "./upstreams/index.js";

async function direct(kind, apiKey = key) {
  const upstream = await startUpstream(kind);
  onTestFinished(upstream.close);
  return {
    upstream,
    client: clientOf(kind === "deepseek" ? "chat" : kind, upstream.url, { apiKey }),
  };
}

describe.each(["chat", "deepseek", "responses", "messages"])("the scripted %s service", (kind) => {
  // The helper keeps only the last piece of `reasoning_content`, which the service then refuses.
  test.each(kind === "deepseek" ? [false] : [false, true])(
    "serves its official client (streamed: %s)",
    async (stream) => {
      const { upstream, client } = await direct(kind);
      await runSession(client, upstream, { stream, showsReasoning: kind !== "chat" });
    },
  );

  test("refuses what the real one does", async () => {
    const { upstream, client } = await direct(kind);
    upstream.script.push({ reasoning: "Hm.", calls: [{ name: "add" }] });
    const reply = await client.ask({ tools: ["add"], ...client.thinking });
    const { calls } = client.read(reply);
    const asked = user("hi");
    const said = client.replay(reply);
    const results = client.results(calls);
    const good = [asked, ...said, ...results];
    const changed = (from, to) => ({
      history: JSON.parse(JSON.stringify(good).replaceAll(from, to)),
    });
    const twice = (list) => [...list, ...list];
    const other = (await direct(kind)).client;
    const own = {
      chat: [
        [{ temperature: 0.5 }, /temperature/],
        [changed('"refusal"', '"reasoning_content"'), /Unknown/],
      ],
      deepseek: [[changed("Hm.", "m."), /passed back/]],
      responses: [
        [changed("gAAAAA", "gAAAAB"), /could not be verified/],
        [{ history: good }, /could not be verified/, other],
        [{ history: [asked, said[0], asked] }, /following item/],
        [{ history: twice(good) }, /unique/],
        [{ temperature: 0.5 }, /temperature/],
        [{ max_output_tokens: 1 }, /minimum/],
      ],
      messages: [
        [changed("Hm.", "Ha."), /signature/],
        [{ history: good }, /signature/, other],
        [changed(calls[0].id, "functions.ls:0"), /pattern/],
        [{ history: twice(good) }, /unique/],
        [{ history: [user([{ type: "text", text: "" }])] }, /non-whitespace/],
        [
          {
            history: [asked, ...said, user([{ type: "text", text: "a" }, results[0].content?.[0]])],
          },
          /immediately after/,
        ],
        [{ max_tokens: undefined }, /max_tokens/],
        [{ max_tokens: 2048 }, /budget_tokens/],
        [{ temperature: 1 }, /temperature/],
        [{ tools: ["add"], tool_choice: { type: "any" } }, /forces/],
      ],
    }[kind];
    for (const [fields, problem, by = client] of [
      [{ novel: 1 }, /Unknown parameter/],
      [{ tools: ["a.b"] }, /match/],
      [{ tools: ["a".repeat(65)] }, /match/],
      [{ tools: ["a", "a"] }, /unique/],
      [{ history: [asked, ...results] }, /preceding|No tool call|unexpected/],
      [{ history: [asked, ...said, asked] }, /followed by|No tool output|immediately after/],
      ...(kind === "messages" ? [] : [[changed(calls[0].id, "x".repeat(65)), /too long/]]),
      ...(kind === "chat"
        ? []
        : [[{ history: [asked, ...client.bare(reply), ...results] }, /reasoning|thinking/]]),
      ...own,
    ])
      await expect(
        by.ask({ ...client.thinking, ...fields }, { timeout: 5000 }),
      ).rejects.toMatchObject({ status: 400, message: expect.stringMatching(problem) });
    await client.ask({ history: good, ...client.thinking });
    await expect((await direct(kind, "wrong")).client.ask()).rejects.toMatchObject({ status: 401 });
  });
});
