import { describe, expect, test } from "vitest";
import { clientOf, formats, user } from "./support/clients.js";
import { pairs, start } from "./support/gateway.js";
import { key } from "./upstreams/index.js";

const auth = { keys: { a: { key: "caller-key" } } };

describe.each([
  ["2023-06-01", { "x-api-key": key }],
  ["2026-10-21", { authorization: `Bearer ${key}` }],
])("an upstream of %s", (version, credentials) => {
  test.each([
    ["2023-06-01", { "x-api-key": "caller-key" }, { temperature: 0.5 }],
    ["2026-10-21", { authorization: "Bearer caller-key" }, {}],
  ])("serves a caller of %s", async (own, headers, fields) => {
    const { client, upstream, post } = await start("messages", "messages", {
      model: { version },
      config: { auth },
    });
    const response = await post(
      { ...client.body(), ...fields },
      { ...headers, "anthropic-version": own, "anthropic-beta": "a,b" },
    );
    expect(await response.json()).toMatchObject({ model: "m", content: [{ text: "ok" }] });
    expect(upstream.requests[0].headers).toMatchObject({
      ...credentials,
      "anthropic-version": version,
      "anthropic-beta": "a,b",
    });
    expect(JSON.stringify(upstream.requests)).not.toContain("caller-key");
    expect(upstream.last.temperature).toBe(
      version === "2023-06-01" ? fields.temperature : undefined,
    );
  });
});

describe("count_tokens", () => {
  const asked = { model: "m", messages: [user("word ".repeat(80))] };

  test.each([{}, { translate: true }, { body: { service_tier: "auto" } }])(
    "is the model's own count, with %j",
    async (model) => {
      const { client } = await start("messages", "messages", { model });
      expect(await client.sdk.messages.countTokens(asked)).toEqual({ input_tokens: 42 });
    },
  );

  test.each(["chat", "messages"])("is an estimate, and says so, if %s has none", async (to) => {
    const { client, upstream } = await start("messages", to);
    upstream.otherwise = { status: 404 };
    const { data, response } = await client.sdk.messages.countTokens(asked).withResponse();
    expect(data.input_tokens).toBeCloseTo(105, -1);
    expect(response.headers.get("x-proto-warnings")).toBe("count_tokens");
  });
});

describe("embeddings", () => {
  test.each([undefined, "float", "base64"])("come in order, as %s", async (encoding_format) => {
    const { client, upstream } = await start("chat", "chat");
    const { data, model, usage } = await client.sdk.embeddings.create({
      model: "m",
      input: ["a", "bcd"],
      encoding_format,
      user: "u",
    });
    const pack = (vector) =>
      encoding_format === "base64"
        ? Buffer.from(Float32Array.from(vector).buffer).toString("base64")
        : vector;
    expect(data.map(({ embedding }) => embedding)).toEqual(
      [
        [0, 1, 0.5],
        [1, 3, 0.5],
      ].map(pack),
    );
    expect([model, usage.prompt_tokens, upstream.last.user]).toEqual(["m", 3, "u"]);
  });

  test("take tokens and dimensions, and are refused where they cannot be made", async () => {
    const { client, upstream } = await start("chat", "responses", { spare: "messages" });
    const embed = (fields) => client.sdk.embeddings.create({ model: "m", input: "a", ...fields });
    expect((await embed({ input: [7, 8, 9], dimensions: 2 })).data).toMatchObject([
      { embedding: [0, 3] },
    ]);
    await expect(embed({ input: [] })).rejects.toMatchObject({ status: 400, param: "input" });
    await expect(embed({ model: "spare" })).rejects.toMatchObject({ status: 400, param: "model" });
    upstream.script.push({ edit: (body) => ({ ...body, data: [] }) });
    await expect(embed({})).rejects.toMatchObject({ status: 502 });
  });
});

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
