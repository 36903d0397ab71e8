import { expect, test } from "vitest";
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
const replacing = (from, to) => (frames) => JSON.parse(JSON.stringify(frames).replaceAll(from, to));
const only = (form) => (frames) => frames.filter(({ type }) => form.test(type));

test.each([
  ["says end_turn after calls", replacing('"stop_reason":"tool_use"', '"stop_reason":"end_turn"')],
  ["ends no block", only(/^(?!content_block_stop)/)],
])("a server that %s is understood", async (_quirk, editFrames) => {
  const { client, upstream } = await start("chat", "messages");
  upstream.script.push({ ...step, editFrames });
  expect(client.read(await client.ask({ stream: true }))).toMatchObject({
    ...step,
    finish: "calls",
  });
});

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
