// The cheapest ACP agent there can be: it gives back each prompt's text.
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { piecesOf } from "./words.js";

const line = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;

createInterface({ input: process.stdin }).on("line", (text) => {
  const { id, method, params } = JSON.parse(text);
  if (id === undefined) return;
  const reply = (result, before = "") => process.stdout.write(before + line({ id, result }));
  if (method === "initialize") return reply({ protocolVersion: 1, agentCapabilities: {} });
  if (method === "session/new") return reply({ sessionId: randomUUID() });
  if (method !== "session/prompt") return reply({});
  const { sessionId, prompt } = params;
  const updates = piecesOf(prompt[0].text).map((piece) => {
    const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: piece } };
    return line({ method: "session/update", params: { sessionId, update } });
  });
  reply({ stopReason: "end_turn" }, updates.join(""));
});
