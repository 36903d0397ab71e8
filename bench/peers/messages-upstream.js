// A Messages API that gives back its prompt. For a stream, the prompt is "COUNT GAP_MS".
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { readJson } from "./json-body.js";

const event = (type, fields) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
const delta = event("content_block_delta", {
  index: 0,
  delta: { type: "text_delta", text: "word " },
});
const usage = { input_tokens: 25, output_tokens: 25 };
const head = { id: "msg_1", type: "message", role: "assistant", model: "echo", usage };

createServer(
  readJson(async ({ messages: [{ content }], stream }, response) => {
    const text = content[0].text ?? content;
    if (!stream) {
      const message = { ...head, content: [{ type: "text", text }], stop_reason: "end_turn" };
      return response.setHeader("content-type", "application/json").end(JSON.stringify(message));
    }
    const [count, gapMs] = text.split(" ").map(Number);
    response.setHeader("content-type", "text/event-stream");
    response.write(event("message_start", { message: { ...head, content: [] } }));
    response.write(
      event("content_block_start", { index: 0, content_block: { type: "text", text: "" } }),
    );
    for (let sent = 0; sent < count && !response.destroyed; sent++) {
      if (gapMs) await sleep(gapMs);
      if (!response.write(delta)) await once(response, "drain");
    }
    response.write(event("content_block_stop", { index: 0 }));
    response.write(event("message_delta", { delta: { stop_reason: "end_turn" }, usage }));
    response.end(event("message_stop"));
  }),
).listen(Number(process.argv[2]));
