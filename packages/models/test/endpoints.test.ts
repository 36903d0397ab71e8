import { describe, expect, test } from "vitest";
import { clientOf, formats, user } from "./support/clients.js";
import { pairs, start } from "./support/gateway.js";

const auth = { keys: { a: { key: "caller-key" } } };

test("/v1/models has three shapes, and only what the caller may use", async () => {
  const keys = { ...auth.keys, b: { key: "narrow-key", allow: ["spare"] } };
  const { url } = await start("chat", "chat", {
    spare: "messages",
    config: { auth: { keys }, routes: [] },
  });
  for (const [format, shape] of [
    ["chat", { object: "model" }],
    ["messages", { type: "model", display_name: "spare" }],
  ]) {
    const { models } = clientOf(format, url, { apiKey: "narrow-key" }).sdk;
    expect((await models.list()).data).toMatchObject([{ id: "spare", ...shape }]);
    expect(await models.retrieve("spare")).toMatchObject(shape);
    await expect(models.retrieve("m")).rejects.toMatchObject({ status: 404 });
  }
  const codex = await fetch(`${url}/v1/models?client_version=1`, {
    headers: { authorization: "Bearer caller-key" },
  });
  expect(await codex.json()).toMatchObject({ models: [], data: [{ id: "m" }, { id: "spare" }] });
});

describe("middleware that changes calls", () => {
  const hide = (value) => JSON.parse(JSON.stringify(value).replaceAll("SECRET", "hidden"));
  const redact = {
    name: "redact",
    generate: (next) =>
      async function* (request, context) {
        for await (const event of next({ ...request, turns: hide(request.turns) }, context))
          yield hide(event);
      },
  };

  test.each(pairs)("is not passed by from %s to %s", async (from, to) => {
    const { client, upstream, post } = await start(from, to, { middleware: [redact] });
    const split = (text) => (text.startsWith("{") ? [...text] : [text]);
    upstream.otherwise = {
      text: "SECRET",
      calls: [{ name: "add", arguments: { a: "SECRET" } }],
      split,
    };
    for (const stream of [false, true]) {
      const reply = await client.ask({ history: [user("SECRET")], stream });
      expect(client.read(reply)).toMatchObject({
        text: "hidden",
        calls: [{ arguments: { a: "hidden" } }],
      });
    }
    const response = await post({ ...client.body(), novel: "SECRET" });
    expect(response.headers.get("x-proto-warnings")).toBe("novel");
    if (from === "messages")
      await client.sdk.messages.countTokens({ model: "m", messages: [user("SECRET")] });
    expect(JSON.stringify(upstream.requests)).not.toContain("SECRET");
  });
});

describe.each(formats)("bad input in %s", (from) => {
  const limits = { messageBytes: 20_000, jsonDepth: 20 };

  test("gets an error in that format, and reaches no model", async () => {
    const { client, upstream, post } = await start(from, from, { config: { limits } });
    const having = (text) => `${JSON.stringify(client.body()).slice(0, -1)},${text}}`;
    for (const [body, status, words] of [
      ["", 400, /JSON/],
      ["[]", 400, /object/],
      [having('"x":{"__proto__":{"a":1}}'), 400, /__proto__/],
      [having(`"x":"${"a".repeat(20_000)}"`), 413, /messageBytes/],
      [having(`"x":${"[".repeat(21)}${"]".repeat(21)}`), 413, /jsonDepth/],
      [having('"model":"constructor"'), 404, /names are: m/],
      [having('"model":7'), 400, /model/],
      [having('"stream":"yes"'), 400, /stream/],
      [client.body([user(7)]), 400, /0\.content/],
    ]) {
      const response = await post(body);
      const { type, error } = await response.json();
      expect([
        response.status,
        type,
        error.message,
        response.headers.get("x-should-retry"),
      ]).toEqual([
        status,
        from === "messages" ? "error" : undefined,
        expect.stringMatching(words),
        "false",
      ]);
    }
    expect(upstream.requests).toEqual([]);
  });

  test("is no fault of ours, whichever field is wrong", async () => {
    const { client, upstream, post } = await start(
      from,
      from === "messages" ? "responses" : "messages",
    );
    upstream.script.push({ reasoning: "Hm.", text: "So.", calls: [{ name: "add" }] });
    const reply = await client.ask();
    const good = client.body(
      [user("hi"), ...client.replay(reply), ...client.results(client.read(reply).calls)],
      ["add"],
      client.thinking,
    );
    const junk = [null, 7, [null], {}];
    const failed = [];
    let count = 0;
    JSON.stringify(good, (_key, value) => ++count && value);
    for (let target = 1; target <= count; target++) {
      let seen = 0;
      const body = JSON.stringify(good, (_key, value) =>
        ++seen === target ? junk[target % 4] : value,
      );
      const response = await post(body);
      const text = await response.text();
      if (response.status >= 500) failed.push([body, text]);
    }
    expect(failed).toEqual([]);
  });

  test("that is very wide is still read", async () => {
    const { client, upstream, post } = await start(
      from,
      from === "messages" ? "responses" : "messages",
    );
    upstream.otherwise = { status: 400 };
    const unknown = Object.fromEntries(Array.from({ length: 50_000 }, (_, at) => [`k${at}`, 1]));
    const response = await post({ ...client.body(), ...unknown });
    expect(response.headers.get("x-proto-warnings").split(", ").length).toBe(20);
  });
});

test.each(formats)("a %s server may ignore whether a stream was asked for", async (format) => {
  const step = {
    reasoning: "Let me see.",
    text: "So.",
    calls: [
      { name: "add", arguments: { a: 1 } },
      { name: "mul", arguments: { b: 2 } },
    ],
  };
  for (const stream of [false, true]) {
    const { client, upstream, post } = await start(format, format);
    // The script's step is given the body that the reply is made from.
    upstream.otherwise = (body) => Object.assign(body, { stream: !stream }) && step;
    expect(client.read(await client.ask({ stream })).calls).toMatchObject(step.calls);
    const response = await post({ ...client.body(), stream });
    expect(response.headers.get("content-type")).toMatch(stream ? /event-stream/ : /json/);
  }
});
