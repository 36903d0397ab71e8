import { inspect } from "node:util";
import { expect, test } from "vitest";
import { afterCalls, apiKey, connect, fake, generate, tools, user } from "./support.js";

const secretKey = "secret-0123456789";
const usage = { prompt_tokens: 7, completion_tokens: 3, total_tokens: 10 };

/** The legacy API, with its rules for a request. `override` may answer a call in its place. */
async function open(override = () => {}, config = {}) {
  let issued = 0;
  const { url, requests } = await fake(({ path, query, body }) => {
    if (path === "/oauth/2.0/token") {
      if (query.client_secret !== secretKey || query.client_id !== apiKey)
        return {
          status: 401,
          json: { error: "invalid_client", error_description: query.client_secret },
        };
      return { json: { access_token: `24.token-${++issued}`, expires_in: 2_592_000 } };
    }
    const alternates = body.messages.every(({ role }, at) =>
      at % 2 ? role === "assistant" : role === "user" || role === "function",
    );
    if (
      !alternates ||
      body.messages.length % 2 === 0 ||
      body.temperature <= 0 ||
      body.temperature > 1
    )
      return { json: { error_code: 336003, error_msg: "bad request" } };
    const json = override(query.access_token);
    if (json) return { json };
    const function_call = body.functions && { name: "ls", arguments: "{}", thoughts: "想" };
    const last = { result: "好", is_end: true, finish_reason: "normal", function_call, usage };
    return body.stream
      ? { frames: [{ result: "你", is_end: false, finish_reason: "normal", usage }, last] }
      : { json: { ...last, result: "你好" } };
  });
  const model = connect("model", {
    provider: "wenxin",
    api: "legacy",
    model: "completions_pro",
    url,
    apiKey,
    secretKey,
    retries: 0,
    ...config,
  });
  return { model, requests, tokens: () => issued };
}

test("calls share one token, streamed or not, and carry no key", async () => {
  const { model, requests, tokens } = await open();
  const replies = await Promise.all(
    [true, false, true].map((stream) => generate(model, { stream })),
  );
  for (const reply of [...replies, await generate(model)])
    expect(reply).toMatchObject({
      text: "你好",
      usage: { inputTokens: 7 },
      end: { reason: "stop" },
    });
  expect(tokens()).toBe(1);
  expect(requests[1].path).toBe("/rpc/2.0/ai_custom/v1/wenxinworkshop/chat/completions_pro");
  expect(JSON.stringify(requests.slice(1))).not.toMatch(/0123456789/);
});

test("any history is made to alternate, with parallel calls one after another", async () => {
  const { model, requests } = await open();
  const { calls, reasoning } = await generate(model, { tools });
  expect([calls, reasoning]).toMatchObject([[{ name: "ls" }], "想"]);
  const greeting = { ...user("Hello"), role: "assistant" };
  const turns = [
    greeting,
    user("a"),
    user("b"),
    ...afterCalls([calls[0], { ...calls[0], id: "2" }]),
    user("c"),
  ];
  await generate(model, { turns, tools, instructions: "Be brief.", temperature: 0, maxTokens: 9 });
  const { messages, ...rest } = requests.at(-1).body;
  expect(
    messages.map(({ role, content, function_call }) => `${role} ${function_call?.name ?? content}`),
  ).toEqual([
    "user …",
    "assistant Hello",
    "user a\n\nb",
    "assistant ls",
    "function {}",
    "assistant ls",
    "function {}",
    "assistant …",
    "user c",
  ]);
  expect(rest).toEqual({
    system: "Be brief.",
    temperature: 0.01,
    max_output_tokens: 9,
    stream: true,
    functions: [{ name: "ls", description: "ls", parameters: tools[0].inputSchema }],
  });
});

test("a stale token is replaced once for all who meet it, even with no retries", async () => {
  const { model, tokens } = await open((token) => token.endsWith("-1") && { error_code: 111 });
  const replies = await Promise.all([generate(model), generate(model), generate(model)]);
  expect([replies.map(({ text }) => text), tokens()]).toEqual([["你好", "你好", "你好"], 2]);
});

test("a second refusal is final", async () => {
  const { model, tokens } = await open(() => ({ error_code: 110 }), { retries: 2 });
  await expect(generate(model)).rejects.toThrow("refused the access token");
  expect(tokens()).toBe(2);
});

test.for([
  [18, "rate_limited", 2],
  [336100, "unavailable", 2],
  [17, "rate_limited", 1],
  [336003, "invalid_request", 1],
])(
  "the error %i under HTTP 200 is %s, after %i tries, and holds no secret",
  async ([error_code, code, tries]) => {
    const answer = (token) => ({ error_code, error_msg: `No: ${token} ${secretKey}` });
    const { model, requests } = await open(answer, { retries: 1, maxRetryWait: "1ms" });
    const error = await generate(model).catch((thrown) => thrown);
    expect([error.code, error.message, requests.length - 1]).toEqual([
      code,
      "No: [secret] [secret]",
      tries,
    ]);
    expect(inspect(error, { depth: 9 })).not.toMatch(/0123456789|24\.token/);
  },
);

test("wrong keys are named as such, and not quoted", async () => {
  const { model } = await open(undefined, { secretKey: "wrong-0123456789" });
  const error = await generate(model).catch((thrown) => thrown);
  expect(error.message).toMatch('gave no token for "apiKey" and "secretKey"');
  expect(inspect(error, { depth: 9 })).not.toMatch("0123456789");
});

test("a reply that was blocked or truncated says so", async () => {
  for (const [flag, reason] of [
    ["need_clear_history", "refusal"],
    ["is_truncated", "length"],
  ]) {
    const { model } = await open(() => ({ result: "…", [flag]: true }));
    expect((await generate(model, { stream: false })).end.reason).toBe(reason);
  }
});
