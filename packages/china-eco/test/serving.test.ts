import { convert, detect, Registry } from "@proto/core";
import { restartNotice } from "@proto/core/internal";
import { createGateway } from "@proto/gateway";
import { openai } from "@proto/openai";
import { runTurn, Script } from "@proto/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { chinaEco, createChinaEcoServer } from "../src/index.js";
import { afterCalls, apiKey, connect, generate, serve, tools, user } from "./support.js";

async function gateway(config, ports) {
  const registry = new Registry([chinaEco]);
  const made = await createGateway({ registry, config: { store: "memory", ...config }, ...ports });
  onTestFinished(() => made.close());
  return made;
}

describe("in a gateway with keys", () => {
  async function open() {
    const script = new Script();
    const auth = { keys: { alice: { key: apiKey }, bob: { key: "bob-0123456789abcdef" } } };
    const { node } = await gateway(
      { auth },
      { agents: { agent: script.agent }, models: { model: script.model } },
    );
    const url = `${await serve(node)}/china-eco`;
    const post = (path, body, headers) =>
      fetch(url + path, {
        method: "POST",
        headers: { authorization: `Bearer ${apiKey}`, ...headers },
        body: JSON.stringify(body),
      });
    return { url, script, post };
  }
  const generation = "/api/v1/services/aigc/text-generation/generation";

  test("a session is its caller's alone", async () => {
    const { url } = await open();
    const as = (key) =>
      connect("agent", { provider: "bailian", app: "agent", url: `${url}/api/v1`, apiKey: key });
    const { state } = await runTurn(as(apiKey), "count");
    const again = async (key) =>
      (await runTurn(as(key), "count", { conversation: { id: "c", state } })).text;
    expect([await again("bob-0123456789abcdef"), await again(apiKey)]).toEqual([
      "turn 1",
      "turn 2",
    ]);
  });

  test("a model, called as an application, has its history kept by the session", async () => {
    const { post, script } = await open();
    const ask = async (input) =>
      (await (await post("/api/v1/apps/model/completion", { input })).json()).output;
    const { session_id } = await ask({ prompt: "echo a" });
    expect(await ask({ prompt: "echo b", session_id })).toEqual({
      text: "b",
      session_id,
      finish_reason: "stop",
    });
    expect(script.received[1].turns.map(({ parts }) => parts[0].text)).toEqual([
      "echo a",
      "a",
      "echo b",
    ]);
  });

  test("an application's biz_params are data, which a model gets as text", async () => {
    const { post, script } = await open();
    const biz_params = { city: "Hangzhou" };
    const warnings = async (name, input) => {
      const reply = await post(`/api/v1/apps/${name}/completion`, {
        input: { ...input, biz_params },
      });
      return reply.headers.get("x-proto-warnings");
    };
    expect(await warnings("agent", { prompt: "echo a" })).toBeNull();
    expect(script.received[0].parts.at(-1)).toEqual({ type: "data", data: biz_params });
    expect(await warnings("model", { prompt: "echo a" })).toBe("data");
    expect(await warnings("model", { messages: [{ role: "user", content: "echo a" }] })).toBe(
      "data",
    );
  });

  test("a stream is cumulative, and in the form text, unless it asks otherwise", async () => {
    const { post, script } = await open();
    script.release();
    const reply = await post(
      generation,
      { model: "model", input: { prompt: "stream" } },
      { "x-dashscope-sse": "enable" },
    );
    const frames = [...(await reply.text()).matchAll(/^data:(.*)/gm)].map(
      ([, data]) => JSON.parse(data).output,
    );
    expect(frames).toEqual([
      { text: "one ", finish_reason: "null" },
      { text: "one two", finish_reason: "null" },
      { text: "one two", finish_reason: "stop" },
    ]);
  });

  test.for([
    [generation, { model: "nobody", input: { prompt: "a" } }, 404, "ModelNotFound"],
    [generation, { model: "model", input: {} }, 400, "InvalidParameter"],
    [generation, { model: "model", input: { messages: [1] } }, 400, "InvalidParameter"],
    [
      "/api/v1/apps/agent/completion",
      { input: { prompt: "a", image_list: "x" } },
      400,
      "InvalidParameter",
    ],
    ["/api/v1/apps/agent", {}, 404, "ModelNotFound"],
  ])("%s refuses %j in DashScope's form", async ([path, body, status, code]) => {
    const reply = await (await open()).post(path, body);
    expect([reply.status, await reply.json()]).toMatchObject([
      status,
      { code, request_id: expect.any(String) },
    ]);
  });

  test.for([
    [{ model: "other", input: { prompt: "echo a" } }, { output: { text: "a" } }],
    [{ input: { prompt: "echo a" } }, { output: { text: "a", session_id: expect.any(String) } }],
    [{ messages: [{ role: "user", content: "echo a" }] }, { result: "a" }],
  ])("/auto/NAME answers %j in its own form", async ([body, reply]) => {
    const { post } = await open();
    expect(await (await post("/../auto/agent", body)).json()).toMatchObject(reply);
  });

  test("Qianfan's secret key is the gateway's, and its errors come under HTTP 200", async () => {
    const { url, script } = await open();
    const as = (secretKey) =>
      connect("model", {
        provider: "qianfan",
        api: "legacy",
        model: "model",
        url,
        apiKey: "any",
        secretKey,
      });
    const { calls } = await generate(as(apiKey), { turns: [user("call")], tools, stream: false });
    await generate(as(apiKey), { turns: [user("call"), ...afterCalls(calls)], tools });
    expect(script.received[1].turns.map(({ parts }) => parts[0].type)).toEqual([
      "text",
      "tool-call",
      "tool-result",
    ]);
    await expect(generate(as("wrong"))).rejects.toThrow("gave no token");
    const path = "/rpc/2.0/ai_custom/v1/wenxinworkshop/chat/model?access_token=wrong";
    const reply = await fetch(url + path, { method: "POST", body: "{}" });
    expect([reply.status, (await reply.json()).error_code]).toEqual([200, 110]);
  });
});

describe("a config", () => {
  const bucket = { provider: "s3", bucket: "files", accessKeyId: "a", accessKeySecret: "b" };

  // Nothing is called, so nothing is sent to the default addresses.
  test("needs a provider and its credentials, and no more", async () => {
    const models = {
      a: { provider: "deepseek", apiKey },
      b: { provider: "zhipu", protocol: "claude", apiKey },
      c: { provider: "moonshot", protocol: "china-eco", apiKey },
    };
    const config = {
      models,
      agents: { d: { provider: "bailian", app: "x", apiKey } },
      tools: { e: bucket },
    };
    await expect(gateway(config)).resolves.toBeDefined();
  });

  test.for([
    ["models", { provider: "kimi", apiKey }, "x.provider: expected one of deepseek, zhipu"],
    ["models", { provider: "deepseek" }, "x.apiKey: missing"],
    ["models", { provider: "deepseek", apiKey, api: "native" }, "x.api: unknown key"],
    ["models", { provider: "deepseek", apiKey, region: "intl" }, "has one address"],
    [
      "models",
      { provider: "bailian", apiKey, api: "native", protocol: "openai" },
      'leave out "protocol"',
    ],
    ["models", { provider: "qianfan", apiKey, api: "legacy" }, "x.secretKey: expected with"],
    ["models", bucket, 'belongs under "tools"'],
    ["agents", { provider: "bailian", apiKey }, 'belongs under "models"'],
    [
      "agents",
      { provider: "bailian", apiKey, app: "a", model: "m" },
      "x.model: is a model's setting",
    ],
    ["tools", { ...bucket, accessKeySecret: undefined }, "x.accessKeySecret: missing"],
    ["tools", { ...bucket, provider: "oss" }, "x.region: missing"],
    ["tools", { ...bucket, prefix: "../a" }, "x.prefix: expected a folder"],
  ])("under %s, %j is a mistake", async ([section, settings, message]) => {
    await expect(gateway({ [section]: { x: settings } })).rejects.toThrow(message);
  });
});

describe("the codec", () => {
  const bytesOf = (body) => Buffer.from(JSON.stringify(body));
  const crossed = (body, from, to) =>
    JSON.parse(Buffer.from(convert(bytesOf(body), from, to).bytes));
  const messages = [{ role: "user", content: "hi" }];
  const reply = { choices: [{ message: { content: "hi" } }] };

  test.for([
    [
      { model: "m", input: { messages } },
      { model: "m", messages },
    ],
    [{ input: { prompt: "hi" } }, { messages }],
    [{ messages, system: "Be brief." }, { messages }],
    [{ output: { text: "hi", finish_reason: "stop" }, request_id: "r" }, reply],
    [{ result: "hi", need_clear_history: false }, reply],
    [{ code: "Throttling", message: "No.", request_id: "r" }, { error: { message: "No." } }],
    [{ error_code: 18, error_msg: "No." }, { error: { message: "No." } }],
  ])("finds and reads %j", ([body, chat]) => {
    expect(detect({ bytes: bytesOf(body) }, [chinaEco, openai])).toEqual({
      kind: "match",
      protocol: "china-eco",
    });
    expect(crossed(body, chinaEco, openai)).toMatchObject(chat);
  });

  test("writes DashScope's form", () => {
    expect(crossed({ model: "m", messages }, openai, chinaEco)).toMatchObject({
      model: "m",
      input: { messages },
    });
    expect(crossed(reply, openai, chinaEco)).toMatchObject({ output: reply });
  });
});

describe.each([
  [
    "generation",
    "/api/v1/services/aigc/text-generation/generation",
    (prompt) => ({ model: "agent", input: { prompt }, parameters: { incremental_output: true } }),
    { code: "InvalidParameter" },
  ],
  [
    "an application",
    "/api/v1/apps/agent/completion",
    (prompt) => ({ input: { prompt }, parameters: { incremental_output: true } }),
    { code: "InvalidParameter" },
  ],
  [
    "the legacy chat",
    "/rpc/2.0/ai_custom/v1/wenxinworkshop/chat/agent",
    (content, stream) => ({ messages: [{ role: "user", content }], stream }),
    { error_code: 336003 },
  ],
])("an agent behind %s", (_api, path, bodyOf, refusal) => {
  async function open() {
    const script = new Script();
    script.release();
    return (await serve(createChinaEcoServer({ agents: { agent: script.agent } }).node)) + path;
  }

  test.for([
    ["restart", "Hello", `Hel\n\n${restartNotice}\n\nHello`],
    [
      "rewrite",
      "final",
      "draft\n\nAn earlier piece of output was replaced. Its new version follows.\n\nfinal",
    ],
    ["extend", "haha", "haha"],
  ])(
    "after a %s, gives the final text whole, and any break in a stream",
    async ([said, whole, streamed]) => {
      const url = await open();
      async function ask(stream) {
        const headers = stream ? { "x-dashscope-sse": "enable" } : {};
        const body = JSON.stringify(bodyOf(said, stream));
        const reply = await (await fetch(url, { method: "POST", headers, body })).text();
        const frames = reply.match(/\{.*/g).map((frame) => JSON.parse(frame));
        return frames.map(({ output, result }) => output?.text ?? result).join("");
      }
      expect([await ask(false), await ask(true)]).toEqual([whole, streamed]);
    },
  );

  test("refuses a wrong method with a 405 in the API's own form", async () => {
    const response = await fetch(await open());
    expect([response.status, response.headers.get("allow")]).toEqual([405, "POST"]);
    expect(await response.json()).toMatchObject(refusal);
  });
});
