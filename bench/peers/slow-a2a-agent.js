// The same over A2A, with as little as a gateway needs, so that it takes little of the machine.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { cardAt } from "./a2a-card.js";

const port = Number(process.argv[2]);
const card = cardAt(port, { streaming: true });

createServer(async (request, response) => {
  response.setHeader("content-type", "application/json");
  if (request.method === "GET") return response.end(JSON.stringify(card));
  const { id, method, params } = await json(request);
  const reply = (result) => JSON.stringify({ jsonrpc: "2.0", id, result });
  const taskId = params.id ?? crypto.randomUUID();
  const state = method === "CancelTask" ? "TASK_STATE_CANCELED" : "TASK_STATE_WORKING";
  const task = { id: taskId, contextId: taskId, status: { state } };
  if (method === "SendMessage") return response.end(reply({ task }));
  if (method === "GetTask" || method === "CancelTask") return response.end(reply(task));

  response.setHeader("content-type", "text/event-stream");
  const send = (result) => response.write(`data: ${reply(result)}\n\n`);
  const artifact = { artifactId: "report", parts: [{ text: "word " }] };
  const say = (append) => send({ artifactUpdate: { taskId, contextId: taskId, artifact, append } });
  send({ task });
  say(false);
  const timer = setInterval(say, 20_000, true);
  response.on("close", () => clearInterval(timer));
}).listen(port);
