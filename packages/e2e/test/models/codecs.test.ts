import { createRegistry } from "@proto/all";
import { convert, detect } from "@proto/core";
import { describe, expect, test } from "vitest";
import { clientOf, formats, user } from "../../../models/test/support/clients.js";
import { key, startUpstream } from "../../../models/test/upstreams/index.js";

const registry = createRegistry();
const adapters = {};
for (const { name } of registry.list()) {
  await registry.setEnabled(name, true);
  adapters[name] = await registry.get(name);
}

const bytesOf = (body) => Buffer.from(JSON.stringify(body));
const detected = (body) => detect({ bytes: bytesOf(body) }, Object.values(adapters));
const converted = (body, from, to) =>
  JSON.parse(Buffer.from(convert(bytesOf(body), adapters[from], adapters[to]).bytes).toString());

describe.each(formats)("what is said in %s", (format) => {
  const [own, other] = format === "messages" ? ["claude", "openai"] : ["openai", "claude"];
  const otherFormat = format === "messages" ? "chat" : "messages";

  test("is detected, kept whole in its own protocol, and converted to the other", async ({
    onTestFinished,
  }) => {
    const [upstream, second] = await Promise.all(
      [format, otherFormat].map((kind) => startUpstream(kind)),
    );
    onTestFinished(() => Promise.all([upstream.close(), second.close()]));
    const client = clientOf(format, upstream.url, { apiKey: key });
    const otherClient = clientOf(otherFormat, second.url, { apiKey: key });
    const step = { text: "So.", calls: [{ id: "c", name: "add", arguments: { a: 1 } }] };
    upstream.script.push(step);
    const reply = await client.ask({ tools: ["add"] });
    for (const body of [upstream.last, reply]) {
      expect(detected(body)).toEqual({ kind: "match", protocol: own });
      expect(converted({ ...body, novel: 1 }, own, own)).toEqual({ ...body, novel: 1 });
    }
    expect(otherClient.read(converted(reply, own, other))).toMatchObject({
      ...step,
      finish: "calls",
    });
    await otherClient.create(converted(upstream.last, own, other));
    expect(JSON.stringify(second.last)).toContain('"hi"');
    expect(converted(upstream.last, own, "a2a").params.message.parts).toEqual([{ text: "hi" }]);
  });
});

test("an error is converted with its words", () => {
  const error = { type: "error", error: { type: "overloaded_error", message: "Overloaded" } };
  expect(detected(error)).toEqual({ kind: "match", protocol: "claude" });
  expect(converted(error, "claude", "openai")).toMatchObject({ error: { message: "Overloaded" } });
});

test("a plain request with a cap could be either vendor's", () => {
  const body = { model: "m", max_tokens: 9, messages: [user("hi")] };
  expect(detected(body)).toEqual({ kind: "ambiguous", candidates: ["openai", "claude"] });
});
