import { text } from "node:stream/consumers";
import { createContext } from "@proto/core";
import { listen } from "@proto/testing";
import { onTestFinished } from "vitest";
import { chinaEco } from "../src/index.js";

export const apiKey = "sk-0123456789abcdef";

/** Listens on loopback until the test ends. */
export async function serve(listener) {
  const { url, close } = await listen(listener);
  onTestFinished(close);
  return url;
}

/** A backend that records its requests. `answer` gives `{ json }`, or a stream's `frames` or `raw` text. */
export async function fake(answer) {
  const requests = [];
  const url = await serve(async (incoming, response) => {
    const { pathname: path, searchParams } = new URL(incoming.url, "http://127.0.0.1");
    const body = JSON.parse((await text(incoming)) || "{}");
    const request = {
      path,
      query: Object.fromEntries(searchParams),
      headers: incoming.headers,
      body,
    };
    requests.push(request);
    const { status = 200, json, frames, raw } = await answer(request, requests.length);
    response.writeHead(status, { "content-type": json ? "application/json" : "text/event-stream" });
    const events = frames?.map((frame) => `data: ${JSON.stringify(frame)}\n\n`).join("");
    response.end(raw ?? events ?? JSON.stringify(json));
  });
  return { url, requests };
}

/** Connects as a gateway would. It insists on a loopback address, so no default is ever called. */
export function connect(kind, config) {
  if (!/^http:\/\/127\.0\.0\.1:/.test(config.url ?? config.endpoint))
    throw new Error("A test's backend must be on loopback.");
  const connection = chinaEco.connect[kind](chinaEco.config.parse(config), { name: "backend" });
  onTestFinished(() => connection.close());
  return connection.port;
}

export const user = (text) => ({ role: "user", parts: [{ type: "text", text }] });

export async function generate(model, request = {}) {
  const events = [];
  const warnings = [];
  const context = createContext({ warn: ({ feature }) => warnings.push(feature) });
  for await (const event of model.generate({ turns: [user("hi")], ...request }, context))
    events.push(event);
  const all = (type) => events.filter((event) => event.type === type);
  const [text, reasoning] = ["text", "reasoning"].map((type) =>
    all(type)
      .map((event) => event.text)
      .join(""),
  );
  const [usage] = all("usage");
  return { text, reasoning, calls: all("tool-call"), usage, end: events.at(-1), warnings };
}

/** The turns that follow a reply with calls, from a client that keeps nothing else of it. */
export const afterCalls = (calls) => [
  { role: "assistant", parts: calls },
  {
    role: "user",
    parts: calls.map(({ id }) => ({
      type: "tool-result",
      id,
      parts: [{ type: "text", text: "{}" }],
    })),
  },
];

export const tools = [{ name: "ls", inputSchema: { type: "object", properties: {} } }];
