import { describe, expect, test } from "vitest";
import { clientOf, formats, user } from "../../../models/test/support/clients.js";
import { crossings, framesOf, png, start } from "../../../models/test/support/gateway.js";

const both = [
  { name: "add", arguments: { a: 1 } },
  { name: "mul", arguments: { b: 2 } },
];
const called = (...ids) => ({
  role: "assistant",
  tool_calls: ids.map((id) => ({
    id,
    type: "function",
    function: { name: "ls", arguments: "{}" },
  })),
});
const result = (id, content = id) => ({ role: "tool", tool_call_id: id, content });

/** The history after one reply, with its calls answered. */
async function answered(client, fields = {}) {
  const reply = await client.ask(fields);
  const { calls } = client.read(reply);
  return [
    user("hi"),
    ...client.replay(reply),
    ...(calls[0] ? client.results(calls) : [user("Go on.")]),
  ];
}

describe("parallel calls", () => {
  test("are separate blocks in a Messages stream", async () => {
    const { client, upstream, post } = await start("messages", "chat");
    let turn = 0;
    upstream.script.push({ calls: both, pick: () => turn++ });
    const frames = await framesOf(await post({ ...client.body(), stream: true }));
    const blocks = frames.slice(1, -2).map(({ type, index }) => `${type.slice(14)}${index}`);
    expect(blocks.join(" ")).toMatch(/^start0 (delta0 )+stop0 start1 (delta1 )+stop1$/);
  });

  test("are numbered from 0 in the one choice of a Chat stream", async () => {
    const { client, upstream, post } = await start("chat", "messages");
    upstream.script.push({ text: "So.", calls: both });
    const choices = (await framesOf(await post({ ...client.body(), stream: true }))).flatMap(
      ({ choices }) => choices,
    );
    expect(new Set(choices.map(({ index }) => index))).toEqual(new Set([0]));
    const pieces = choices.flatMap(({ delta }) => delta.tool_calls ?? []);
    expect(
      pieces.map(({ index, function: { name, arguments: text } }) => [index, name ?? text]),
    ).toEqual([
      [0, "add"],
      [0, '{"a'],
      [0, '":1}'],
      [1, "mul"],
      [1, '{"b'],
      [1, '":2}'],
    ]);
  });

  test.each(["chat", "messages"])(
    "have their results next to them for %s, whatever came between",
    async (to) => {
      const { client, upstream } = await start("responses", to);
      const call = (call_id) => ({ type: "function_call", call_id, name: "ls", arguments: "{}" });
      const output = (call_id) => ({ type: "function_call_output", call_id, output: call_id });
      const note = { role: "developer", content: "Approved." };
      await client.ask({
        history: [
          user("hi"),
          call("a"),
          call("b"),
          output("a"),
          note,
          call("c"),
          user("Hurry."),
          output("c"),
          output("b"),
        ],
      });
      expect(JSON.stringify(upstream.last).match(/Approved|Hurry/g)).toEqual(["Approved", "Hurry"]);
    },
  );
});

describe("reasoning", () => {
  test.each(formats)("that was streamed to %s returns as one signed block", async (from) => {
    const { client, upstream } = await start(from, "messages");
    let issued;
    upstream.script.push({ reasoning: "abcd", calls: [both[0]], edit: (body) => (issued = body) });
    await client.ask({ history: await answered(client, { stream: true }) });
    expect(upstream.last.messages[1].content).toEqual(issued.content);
  });

  test("returns to DeepSeek, without being turned on unasked", async () => {
    const { client, upstream } = await start("messages", "deepseek");
    upstream.script.push({ reasoning: "r1", calls: [both[0]] });
    await client.ask({ history: await answered(client) });
    expect(upstream.last.messages[1].reasoning_content).toBe("r1");
    expect(Object.keys(upstream.last).join()).not.toMatch(/thinking|reasoning/);
  });

  test.each(crossings.filter(([, to]) => to !== "chat"))(
    "that a cap cut off is left out of a history from %s to %s",
    async (from, to) => {
      const { client, upstream } = await start(from, to);
      upstream.script.push({ reasoning: "Let me", finish: "length" });
      await client.ask({ history: await answered(client) });
      expect(JSON.stringify(upstream.last)).not.toContain("Let me");
    },
  );

  test.each(formats.flatMap((from) => ["responses", "messages"].map((to) => [from, to])))(
    "goes only to its issuer, when %s falls back from one %s to another and returns",
    async (from, to) => {
      const { client, upstream, spare } = await start(from, to, { spare: to });
      const step = { reasoning: "Hm.", calls: both };
      upstream.script.push(step, { status: 503 }, step, { status: 503 });
      spare.script.push(step, step);
      const history = [user("hi")];
      for (const stream of [true, true, false, false, true]) {
        const reply = await client.ask({ history, stream, ...client.thinking });
        history.push(...client.replay(reply), ...client.results(client.read(reply).calls));
      }
      expect([upstream.rejections, spare.rejections, spare.requests.length]).toEqual([[], [], 2]);
    },
  );

  test("is remembered for the caller who was given it, and no other", async () => {
    const keys = { a: { key: "key-a" }, b: { key: "key-b" } };
    const { url, upstream } = await start("chat", "deepseek", { config: { auth: { keys } } });
    const [a, b] = ["key-a", "key-b"].map((apiKey) => clientOf("chat", url, { apiKey }));
    upstream.script.push({ reasoning: "Private.", calls: [{ id: "c", name: "ls" }] });
    await a.ask();
    const history = [user("hi"), called("c"), result("c")];
    await a.ask({ history });
    await expect(b.ask({ history })).rejects.toThrow(/passed back/);
  });
});

describe("ids", () => {
  const ids = ["functions.ls:0", "functions_ls_0"];
  const history = [
    user("hi"),
    called(...ids),
    result(ids[1]),
    result(ids[0]),
    called(ids[0]),
    result(ids[0], "again"),
  ];

  test("are made legal and distinct for Anthropic, the same each time", async () => {
    const { client, upstream } = await start("chat", "messages");
    await client.ask({ history: history.slice(0, 4) });
    await client.ask({ history });
    const [, calls, results] = upstream.last.messages;
    expect(
      results.content.map(({ tool_use_id, content }) => [tool_use_id, content[0].text]),
    ).toEqual([
      [ids[1], ids[1]],
      [calls.content[0].id, ids[0]],
    ]);
    expect(upstream.last.messages.slice(0, 3)).toEqual(upstream.requests[0].body.messages);
  });

  test.each(formats)("return from %s to Kimi as it gave them", async (from) => {
    const { client, upstream } = await start(from, "deepseek");
    upstream.script.push({ calls: [{ id: ids[0], name: "ls" }] });
    const once = await answered(client);
    await client.ask({ history: [...once, ...once] });
    expect(upstream.last.messages.flatMap(({ tool_call_id }) => tool_call_id ?? [])).toEqual([
      ids[0],
      ids[0],
    ]);
  });

  test.each(formats)("that hide a signature do not take it to a fallback of %s", async (to) => {
    const { client, upstream, spare } = await start("chat", "chat", { spare: to });
    const id = `call_1__thought__${"S".repeat(600)}`;
    upstream.script.push({ calls: [{ id, name: "ls" }] });
    const history = await answered(client);
    await client.ask({ history }).catch(() => {});
    expect(upstream.last.messages[2].tool_call_id).toBe(id);
    await upstream.close();
    await client.ask({ history });
    expect(JSON.stringify(spare.last)).not.toContain("S".repeat(30));
  });
});

test.each(crossings)(
  "long and dotted names from %s to %s get stable aliases that map back",
  async (from, to) => {
    const { client, upstream } = await start(from, to);
    const tools = [
      ...["a", "b"].map((last) => `${"s".repeat(30)}__${"t".repeat(49)}${last}`),
      "fs.read",
    ];
    const namesIn = (body) => body.tools.map((tool) => (tool.function ?? tool).name);
    upstream.otherwise = (body) => ({ calls: namesIn(body).map((name) => ({ name })) });
    const history = await answered(client, { tools, stream: true });
    expect(client.read(await client.ask({ tools, history })).calls.map(({ name }) => name)).toEqual(
      tools,
    );
    expect(namesIn(upstream.last)).toEqual(namesIn(upstream.requests[0].body));
  },
);

test("an image in a result follows all of Chat's tool messages", async () => {
  const { client, upstream } = await start("messages", "chat");
  upstream.script.push({ calls: both });
  const history = await answered(client);
  const [first, second] = history.at(-1).content;
  first.content = [
    { type: "image", source: { type: "base64", media_type: "image/png", data: png } },
  ];
  second.is_error = true;
  await client.ask({ history });
  expect(upstream.last.messages.slice(2)).toMatchObject([
    { role: "tool", content: expect.not.stringContaining(png) },
    { role: "tool", content: expect.stringMatching(/failed.*from mul/s) },
    user([{ type: "text" }, { image_url: { url: `data:image/png;base64,${png}` } }]),
  ]);
});

test.each(["chat", "responses"])(
  "an integer past 2^53 keeps its digits from %s to Messages and back",
  async (to) => {
    const { client, upstream, post } = await start("messages", to);
    const given = '{"order":1234567890123456789}';
    upstream.script.push({ calls: [{ id: "c", name: "ls", arguments: given }] });
    expect(await (await post(client.body())).text()).toContain(given);
    const said = {
      role: "assistant",
      content: [{ type: "tool_use", id: "c", name: "ls", input: {} }],
    };
    const body = client.body([user("hi"), said, ...client.results([{ id: "c" }])]);
    await post(JSON.stringify(body).replace('"input":{}', `"input":${given}`));
    expect(JSON.stringify(upstream.last)).toContain("1234567890123456789");
  },
);
