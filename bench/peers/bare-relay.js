// The floor: parse, map the id, write to the child, answer. No validation, sessions or limits.
import { spawn } from "node:child_process";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { readJson } from "./json-body.js";

const [port, ...command] = process.argv.slice(2);
const child = spawn(command[0], command.slice(1), { stdio: ["pipe", "pipe", "inherit"] });
const waiting = new Map();
let nextId = 0;

createInterface({ input: child.stdout }).on("line", (line) => {
  const message = JSON.parse(line);
  const { id, response } = waiting.get(message.id);
  waiting.delete(message.id);
  message.id = id;
  response.setHeader("content-type", "application/json").end(JSON.stringify(message));
});

createServer(
  readJson((message, response) => {
    if (message.id === undefined) response.writeHead(202).end();
    else {
      waiting.set(++nextId, { id: message.id, response });
      message.id = nextId;
    }
    child.stdin.write(`${JSON.stringify(message)}\n`);
  }),
).listen(Number(port), "127.0.0.1");
