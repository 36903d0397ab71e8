import { expect, test } from "vitest";
import { formats, user } from "../../models/test/support/clients.js";
import { start } from "../../models/test/support/gateway.js";

// How servers that call themselves compatible depart from the API.

const step = {
  reasoning: "Let me see.",
  text: "So.",
  calls: [
    { name: "add", arguments: { a: 1 } },
    { name: "mul", arguments: { b: 2 } },
  ],
};
const without =
  (...keys) =>
  (frames) =>
    JSON.parse(JSON.stringify(frames, (key, value) => (keys.includes(key) ? undefined : value)));
const replacing = (from, to) => (frames) => JSON.parse(JSON.stringify(frames).replaceAll(from, to));
const only = (form) => (frames) => frames.filter(({ type }) => form.test(type));

test.each([
  ["deepseek", "numbers no call", without("index")],
  ["deepseek", "numbers each call 0", replacing('"index":1', '"index":0')],
  ["deepseek", "gives no ids", without("id")],
  [
    "deepseek",
    "says stop after calls",
    replacing('"finish_reason":"tool_calls"', '"finish_reason":"stop"'),
  ],
  ["deepseek", "calls it reasoning", replacing("reasoning_content", "reasoning")],
  ["deepseek", "sends no [DONE]", (frames) => frames.slice(0, -1)],
  ["responses", "numbers nothing", without("output_index", "sequence_number")],
  ["responses", "sends no deltas", only(/output_item.done|completed/)],
  ["responses", "sends only the last frame", only(/completed/)],
  ["responses", "ends no item", only(/added|delta|completed/)],
  ["responses", "leaves the last frame empty", without("output")],
  [
    "responses",
    "ends only its first item",
    (frames) => frames.filter(({ type, output_index }) => !output_index || /completed/.test(type)),
  ],
  [
    "messages",
    "says end_turn after calls",
    replacing('"stop_reason":"tool_use"', '"stop_reason":"end_turn"'),
  ],
  ["messages", "ends no block", only(/^(?!content_block_stop)/)],
])("a %s server that %s is understood", async (to, _quirk, editFrames) => {
  const { client, upstream } = await start(to === "messages" ? "chat" : "messages", to);
  upstream.script.push({ ...step, editFrames });
  expect(client.read(await client.ask({ stream: true }))).toMatchObject({
    ...step,
    finish: "calls",
  });
});

test.each(formats)("a %s server may ignore whether a stream was asked for", async (format) => {
  for (const stream of [false, true]) {
    const { client, upstream, post } = await start(format, format);
    // The script's step is given the body that the reply is made from.
    upstream.otherwise = (body) => Object.assign(body, { stream: !stream }) && step;
    expect(client.read(await client.ask({ stream })).calls).toMatchObject(step.calls);
    const response = await post({ ...client.body(), stream });
    expect(response.headers.get("content-type")).toMatch(stream ? /event-stream/ : /json/);
  }
});

test("a call's own signature, as Gemini gives it, returns with that call", async () => {
  const { client, upstream } = await start("messages", "chat");
  const extra_content = { google: { thought_signature: "S1" } };
  const edit = (body) =>
    Object.assign(body.choices[0].message.tool_calls[0], { extra_content }) && body;
  upstream.script.push({ ...step, edit });
  const reply = await client.ask();
  const history = [
    user("hi"),
    ...client.replay(reply),
    ...client.results(client.read(reply).calls),
  ];
  await expect(client.ask({ history })).rejects.toThrow(/extra_content/);
  expect(upstream.last.messages[1].tool_calls.map((call) => call.extra_content)).toEqual([
    extra_content,
    undefined,
  ]);
});

test.each(["chat", "responses"])(
  "arguments that a cap cut off reach a %s caller as they were",
  async (from) => {
    const { client, upstream } = await start(from, from === "chat" ? "responses" : "chat");
    upstream.otherwise = { calls: [{ name: "add", arguments: '{"a":"b' }], finish: "length" };
    for (const stream of [false, true])
      expect(JSON.stringify(await client.ask({ stream }))).toContain(
        `"arguments":${JSON.stringify('{"a":"b')}`,
      );
  },
);

const cutOff = { name: "delete_rows", arguments: '{"table":"users","where":"id = ' };

test.each([
  ["chat", cutOff],
  ["chat", { ...cutOff, arguments: "[1]" }],
  ["responses", cutOff],
])("arguments from %s that are no object are an error for a Messages caller", async (to, call) => {
  const { client, upstream, post } = await start("messages", to);
  upstream.otherwise = { calls: [call] };
  for (const stream of [false, true])
    await expect(client.ask({ stream })).rejects.toThrow(/delete_rows.* not a JSON object/);
  const frames = await (await post({ ...client.body(), stream: true })).text();
  expect(frames).not.toContain("content_block_stop");
});

test("so are those of a Messages stream, unless it says that it was cut off", async () => {
  const { client, upstream } = await start("messages", "messages");
  const split = (text) => [text.slice(0, -2), text.slice(-2)];
  const step = { calls: [{ name: "delete_rows", arguments: { where: 7 } }], split };
  const withoutEnd = (frames) =>
    frames.filter((frame) => !JSON.stringify(frame).includes('"partial_json":"7}"'));
  upstream.script.push(
    { ...step, editFrames: withoutEnd },
    { ...step, editFrames: withoutEnd, finish: "length" },
  );
  await expect(client.ask({ stream: true })).rejects.toThrow(/not a JSON object/);
  expect((await client.ask({ stream: true })).stop_reason).toBe("max_tokens");
});
