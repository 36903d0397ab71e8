// The floor: translate text each way, over kept-alive connections. No validation, retries or limits.
import { createServer } from "node:http";
import { Pool } from "undici";
import { readJson } from "./json-body.js";

const [port, url] = process.argv.slice(2);
const upstream = new Pool(url);
const headers = {
  "content-type": "application/json",
  "anthropic-version": "2023-06-01",
  "x-api-key": "bench-key",
};

createServer(
  readJson(async ({ model, messages, max_tokens, stream }, response) => {
    const body = JSON.stringify({ model, messages, max_tokens, stream });
    const reply = await upstream.request({ method: "POST", path: "/v1/messages", headers, body });
    const created = Math.floor(Date.now() / 1000);
    if (stream) return relay(reply.body, response, { id: "chatcmpl-1", created, model });
    const { id, content, usage } = await reply.body.json();
    const message = { role: "assistant", content: content[0].text };
    const completion = {
      id,
      object: "chat.completion",
      created,
      model,
      choices: [{ index: 0, message, finish_reason: "stop" }],
      usage: { prompt_tokens: usage.input_tokens, completion_tokens: usage.output_tokens },
    };
    response.setHeader("content-type", "application/json").end(JSON.stringify(completion));
  }),
).listen(Number(port));

/** What arrives in one read leaves in one write. */
function relay(events, response, { id, created, model }) {
  const chunk = (delta, finish_reason = null) => {
    const choices = [{ index: 0, delta, finish_reason }];
    return `data: ${JSON.stringify({ id, object: "chat.completion.chunk", created, model, choices })}\n\n`;
  };
  let rest = "";
  response.setHeader("content-type", "text/event-stream");
  events.setEncoding("utf8").on("data", (text) => {
    const blocks = (rest + text).split("\n\n");
    rest = blocks.pop();
    let output = "";
    for (const block of blocks) {
      const { type, delta } = JSON.parse(block.slice(block.indexOf("data: ") + 6));
      if (type === "content_block_delta") output += chunk({ content: delta.text });
    }
    if (output) response.write(output);
  });
  events.on("end", () => response.end(`${chunk({}, "stop")}data: [DONE]\n\n`));
}
