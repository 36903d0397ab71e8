// The model behind the real gateway: a Chat Completions server that does what the user's text says.
import { once } from "node:events";
import { json } from "node:stream/consumers";
import { listen } from "@proto/testing";

const textOf = ({ content }) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");

/** An order for the model. OpenClaw wraps the user's text in notes of its own, so it is marked. */
export const order = (fields) => `ORDER${Buffer.from(JSON.stringify(fields)).toString("hex")}`;

function latestOrder(messages) {
  const at = messages.findLastIndex((one) => one.role === "user" && /ORDER\w/.test(textOf(one)));
  if (at < 0) return { say: "No order." };
  const [, hex] = /ORDER([0-9a-f]+)/.exec(textOf(messages[at]));
  const result = messages.slice(at).find(({ role }) => role === "tool");
  return { ...JSON.parse(Buffer.from(hex, "hex").toString()), result };
}

/**
 * An order has `think`, `say`, `hold` (a name: it waits for `release(name)`, and then says `rest`),
 * `run` (a command, after which it reports the result) and `fail`.
 */
export async function startModel() {
  const requests = [];
  const holds = new Map();
  const server = await listen(async (request, response) => {
    const { messages } = await json(request);
    const { think, say, run, fail, hold, rest, result } = latestOrder(messages);
    const seen = { say, hold, messages, isClosed: false };
    requests.push(seen);
    const closed = once(response, "close").then(() => (seen.isClosed = true));
    if (fail) return response.writeHead(400).end(JSON.stringify({ error: { message: fail } }));
    const send = (delta, finish_reason = null) => {
      const chunk = { id: "c", model: "m", choices: [{ index: 0, delta, finish_reason }] };
      response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    };
    response.writeHead(200, { "content-type": "text/event-stream" });
    if (result) send({ content: `Result: ${textOf(result)}` });
    else {
      if (think) send({ reasoning_content: think });
      if (say) send({ content: say });
    }
    if (hold && !result) {
      await Promise.race([closed, new Promise((resolve) => holds.set(hold, resolve))]);
      if (rest) send({ content: rest });
    }
    if (run && !result) {
      const call = { name: "exec", arguments: JSON.stringify({ command: run }) };
      const id = `call${requests.length}`;
      send({ tool_calls: [{ index: 0, id, type: "function", function: call }] });
    }
    send({}, run && !result ? "tool_calls" : "stop");
    response.end("data: [DONE]\n\n");
  });
  return { ...server, requests, release: (name) => holds.get(name)() };
}
