// The floor: answer each A2A message with a completed task that holds its text, and store nothing.
// A reply of several pieces is a task that is still working, and the pieces come by subscription.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { cardAt } from "./a2a-card.js";
import { readJson } from "./json-body.js";
import { piecesOf } from "./words.js";

const port = Number(process.argv[2]);
const [working, completed] = ["WORKING", "COMPLETED"].map((name) => ({
  state: `TASK_STATE_${name}`,
}));
const artifactOf = (text) => ({ artifactId: "reply", parts: [{ text }] });

createServer(
  readJson((call, response) => {
    response.setHeader("content-type", "application/json");
    if (!call) return response.end(JSON.stringify(cardAt(port, { streaming: true })));
    const reply = (result) => JSON.stringify({ jsonrpc: "2.0", id: call.id, result });
    const { id = call.params.message.parts[0].text } = call.params;
    if (piecesOf(id).length === 1) {
      const ids = { id: randomUUID(), contextId: randomUUID() };
      return response.end(
        reply({ task: { ...ids, status: completed, artifacts: [artifactOf(id)] } }),
      );
    }
    const ids = { taskId: id, contextId: "streams" };
    const task = { id, contextId: ids.contextId, status: working };
    if (call.method === "GetTask") return response.end(reply(task));
    if (call.method === "SendMessage") return response.end(reply({ task }));
    const updates = piecesOf(id).map((text, index) => ({
      artifactUpdate: { ...ids, artifact: artifactOf(text), append: index > 0 },
    }));
    const events = [{ task }, ...updates, { statusUpdate: { ...ids, status: completed } }];
    response.setHeader("content-type", "text/event-stream");
    response.end(events.map((event) => `data: ${reply(event)}\n\n`).join(""));
  }),
).listen(port);
