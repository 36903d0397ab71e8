// Stand-ins for the hosted services. To each, a connection that closes early is a cancel.
import { json } from "node:stream/consumers";
import { listen } from "@proto/testing";
import { expect, onTestFinished } from "vitest";
import { startUpstream } from "../../../../models/test/upstreams/index.js";
import { messages } from "../blocks.js";
import { contentOf, fromDataUrl, perform, question, receive } from "../stage.js";

export async function serve(listener) {
  const { url, close } = await listen(listener);
  onTestFinished(close);
  return url;
}

/** A block of any of these APIs. */
function read(block) {
  const url =
    block.image_url?.url ?? block.image_url ?? block.image ?? (block.file ?? block).file_data;
  return url ? { file: fromDataUrl(url) } : messages.read(block);
}

const blocksOf = ({ content }) => (typeof content === "string" ? [{ text: content }] : content);

/** The message is all since the assistant last spoke. */
function receiveTurns(all, response, before = "") {
  const turns = all.filter(({ role }) => role !== "system");
  const known = turns.findLastIndex(({ role }) => role === "assistant") + 1;
  const [earlier, heard] = [turns.slice(0, known), turns.slice(known)].map((some) =>
    contentOf(some.flatMap(blocksOf), read),
  );
  const isAnswer = earlier.text.endsWith(question.text);
  const act = receive(isAnswer ? earlier : { ...heard, earlier: before + earlier.text });
  if (isAnswer) act.answer = heard.text.replace("person: ", "");
  return watched(act, response);
}

function watched(act, response) {
  response.on("close", () => response.writableEnded || act.stop());
  return act;
}

export const upstream = (kind, allow?) => async () => {
  const service = await startUpstream(kind, { allow });
  onTestFinished(async () => {
    await service.close();
    expect(service.rejections).toEqual([]);
  });
  const stored = new Map();
  service.otherwise = ({ messages, input, previous_response_id }, response) => {
    const act = receiveTurns(messages ?? input, response, stored.get(previous_response_id));
    const { first, gate, text, failure } = act;
    if (failure) return { status: 500, message: failure };
    // A model has nobody to ask, but a team that it is in may.
    if (act.asks && !act.answer) return { text: question.text };
    const edit = (body) => {
      stored.set(body.id, act.heard.earlier + act.heard.text + text);
      return body;
    };
    if (!first) return { text, edit };
    const editFrames = (frames) => {
      const at = frames.findIndex((frame) => JSON.stringify(frame).includes(first));
      return frames.toSpliced(at + 1, 0, gate);
    };
    return { text: first + text, split: (whole) => (whole ? [first, text] : []), editFrames };
  };
  return { ...service.config, retries: 0 };
};

export const provider = (name) => async () => ({
  ...(await upstream("deepseek", ["reasoning_split"])()),
  provider: name,
});

/** `hear(body, response)` gives the act, and `frame(text, isLast, body)` a piece or the whole of a reply. */
function standIn({ hear, frame, fail, isStream }) {
  return serve(async (request, response) => {
    const send = (status, body) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (request.url.startsWith("/oauth/")) return send(200, { access_token: "token" });
    const body = await json(request);
    const act = hear(body, response);
    if (act.failure) return send(...fail(act.failure));
    if (!isStream(body)) return send(200, frame(act.text, true, body));
    response.writeHead(200, { "content-type": "text/event-stream" });
    const say = (text, isLast) =>
      response.write(`data:${JSON.stringify(frame(text, isLast, body))}\n\n`);
    await perform(act, { say });
    say(act.text, true);
    response.end();
  });
}

const dashScope = {
  fail: (message) => [500, { code: "InternalError", message }],
  isStream: ({ parameters }) => parameters.incremental_output,
};

const apiKey = "sk-0123456789abcdef";

export async function generation() {
  const url = await standIn({
    ...dashScope,
    hear: ({ input }, response) => receiveTurns(input.messages, response),
    frame: (content, isLast) => ({
      output: { choices: [{ finish_reason: isLast ? "stop" : "null", message: { content } }] },
    }),
  });
  return { provider: "bailian", api: "native", url, apiKey, retries: 0 };
}

export async function application() {
  const url = await standIn({
    ...dashScope,
    hear({ input }, response) {
      input.session_id ??= crypto.randomUUID();
      const { prompt: text, image_list = [], session_id: conversation } = input;
      return watched(receive({ text, files: image_list.map(fromDataUrl), conversation }), response);
    },
    frame: (text, isLast, { input: { session_id } }) => ({
      output: { text, session_id, finish_reason: isLast ? "stop" : "null" },
    }),
  });
  return { provider: "bailian", app: "app", url, apiKey };
}

export async function qianfan() {
  const url = await standIn({
    hear: ({ messages }, response) => receiveTurns(messages, response),
    frame: (result, isLast) => ({ result, is_end: Boolean(isLast) }),
    fail: (error_msg) => [200, { error_code: 336000, error_msg }],
    isStream: ({ stream }) => stream,
  });
  return { provider: "qianfan", api: "legacy", url, apiKey, secretKey: apiKey, retries: 0 };
}
