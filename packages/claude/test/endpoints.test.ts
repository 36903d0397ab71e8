import { describe, expect, test } from "vitest";
import { user } from "../../models/test/support/clients.js";
import { start } from "../../models/test/support/gateway.js";
import { key } from "../../models/test/upstreams/index.js";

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
