// Callers of the model APIs. They stream only where a probe watches or cancels the reply.
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { Stream } from "openai/streaming";
import * as blocks from "../blocks.js";
import { dataUrl, isPicture } from "../stage.js";
import { pythonSdk } from "./python.js";

const settings = { apiKey: "none", maxRetries: 0 };
const openAi = ({ url }) => new OpenAI({ ...settings, baseURL: `${url}/v1` });

/** `send(sent, stream)` makes a request and yields the text of its reply. Leaving that is a cancel. */
const turnOf = (send) => async (sent) => {
  let text = "";
  for await (const piece of send(sent, Boolean(sent.onOutput ?? sent.cancelAt))) {
    if (sent.cancelAt) return sent.cancelAt.then(() => ({ isCancelled: true }));
    text += piece ?? "";
    sent.onOutput?.(piece);
  }
  return { text };
};

/** For an API whose caller keeps the history. `send` gets it, with the new turn. */
const withHistory = (write, send) => ({
  begin(history = []) {
    const turn = turnOf((sent, stream) => send([...history], stream, sent));
    return async (sent) => {
      history.push({ role: "user", content: write(sent) });
      const reply = await turn(sent);
      history.push({ role: "assistant", content: write(reply) });
      return reply;
    };
  },
});

export function chat(gateway, { name: model }) {
  const api = openAi(gateway).chat.completions;
  const block = (file) =>
    isPicture(file)
      ? { type: "image_url", image_url: { url: dataUrl(file) } }
      : { type: "file", file: { filename: file.name, file_data: dataUrl(file) } };
  const write = ({ text, file }) => (file ? [{ type: "text", text }, block(file)] : text);
  return withHistory(write, async function* (messages, stream) {
    const reply = await api.create({ model, messages, stream });
    if (!stream) return yield reply.choices[0].message.content;
    for await (const { choices } of reply) yield choices[0]?.delta.content;
  });
}

export function responses(gateway, { name: model }) {
  const api = openAi(gateway).responses;
  const block = (file) =>
    isPicture(file)
      ? { type: "input_image", image_url: dataUrl(file), detail: "auto" }
      : { type: "input_file", filename: file.name, file_data: dataUrl(file) };
  const begin = (previous_response_id?) =>
    turnOf(async function* ({ text, file }, stream) {
      const content = [{ type: "input_text", text }, ...(file ? [block(file)] : [])];
      const input = [{ role: "user", content }];
      const reply = await api.create({ model, input, stream, previous_response_id });
      previous_response_id = reply.id;
      if (!stream) return yield reply.output_text;
      for await (const { type, delta } of reply)
        if (type === "response.output_text.delta") yield delta;
    });
  return { begin };
}

export function messages({ url }, { name: model }) {
  const api = new Anthropic({ ...settings, authToken: null, baseURL: url }).messages;
  return withHistory(blocks.messages.write, async function* (messages, stream) {
    const reply = await api.create({ model, messages, stream, max_tokens: 1024 });
    if (!stream) return yield reply.content[0].text;
    for await (const { delta } of reply) yield delta?.text;
  });
}

async function* dashScope(gateway, api, given, stream) {
  const sdk = await pythonSdk("dashscope", gateway);
  const frames = stream
    ? sdk.stream(api, { ...given, stream, incremental_output: true })
    : [await sdk.call(api, given)];
  for await (const { status_code, message, output } of frames) {
    if (status_code !== 200) throw new Error(message);
    yield output;
  }
}

export function generation(gateway, { name: model }) {
  const write = ({ text, file }) => (file ? [{ text }, { image: dataUrl(file) }] : text);
  return withHistory(write, async function* (messages, stream, { file }) {
    const api = file ? "MultiModalConversation" : "Generation";
    for await (const { text, choices } of dashScope(gateway, api, { model, messages }, stream))
      yield file ? choices[0].message.content[0].text : text;
  });
}

export function application(gateway, { name: app_id }) {
  const begin = (session_id?) =>
    turnOf(async function* ({ text: prompt, file, data: biz_params }, stream) {
      const given = { app_id, prompt, session_id, biz_params, image_list: file && [dataUrl(file)] };
      for await (const output of dashScope(gateway, "Application", given, stream)) {
        session_id = output.session_id;
        yield output.text;
      }
    });
  return { begin };
}

export function qianfan({ url }, { name }) {
  const address = `${url}/china-eco/rpc/2.0/ai_custom/v1/wenxinworkshop/chat/${name}`;
  return withHistory(
    ({ text }) => text,
    async function* (messages, stream) {
      const leave = new AbortController();
      const body = JSON.stringify({ messages, stream });
      const reply = await fetch(address, { method: "POST", body, signal: leave.signal });
      const isStream = reply.headers.get("content-type").startsWith("text/event-stream");
      const frames = isStream ? Stream.fromSSEResponse(reply, leave) : [await reply.json()];
      for await (const { result, error_msg } of frames) {
        if (error_msg) throw new Error(error_msg);
        yield result;
      }
    },
  );
}
