import { portkey } from "./rivals.js";
import { here, startProto, startServer } from "./server.js";

export const startUpstream = () =>
  startServer(here("peers/messages-upstream.js"), (port) => [port]);

export const claudeAt = (url) => ({ protocol: "claude", url, model: "echo", apiKey: "bench-key" });

/** The servers that take Chat Completions, and call the Messages API at `url`. */
export const chatRelays = (url) => [
  {
    name: "bare relay",
    start: () => startServer(here("peers/bare-chat-relay.js"), (port) => [port, url]),
  },
  { name: "proto", isOurs: true, start: () => startProto({ models: { echo: claudeAt(url) } }) },
  {
    ...portkey(),
    headers: { "x-portkey-provider": "anthropic", "x-portkey-custom-host": `${url}/v1` },
  },
];

/** Gives the body of the reply. */
export async function chat(pool, content, { headers, ...fields } = {}) {
  const messages = [{ role: "user", content }];
  const { body } = await pool.request({
    method: "POST",
    path: "/v1/chat/completions",
    headers: { "content-type": "application/json", authorization: "Bearer bench-key", ...headers },
    body: JSON.stringify({ model: "echo", max_tokens: 256, messages, ...fields }),
  });
  return body.text();
}

/** Asks the upstream for `count` chunks, `gapMs` apart, and checks that each one came. */
export async function streamChat(pool, count, gapMs) {
  const reply = await chat(pool, `${count} ${gapMs}`, { stream: true });
  const chunks = reply.split('"word "').length - 1;
  if (chunks !== count || !reply.includes("[DONE]"))
    throw new Error(`${chunks} of ${count} chunks came: ${reply.slice(-500)}`);
}
