// The floor: answer each A2A message with a completed task that holds its text, and store nothing.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { cardAt } from "./a2a-card.js";
import { readJson } from "./json-body.js";

const port = Number(process.argv[2]);

createServer(
  readJson((call, response) => {
    response.setHeader("content-type", "application/json");
    if (!call) return response.end(JSON.stringify(cardAt(port, { streaming: false })));
    const task = {
      id: randomUUID(),
      contextId: randomUUID(),
      status: { state: "TASK_STATE_COMPLETED" },
      artifacts: [{ artifactId: "reply", parts: call.params.message.parts }],
    };
    response.end(JSON.stringify({ jsonrpc: "2.0", id: call.id, result: { task } }));
  }),
).listen(port);
