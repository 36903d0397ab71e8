// Speaks stream-json as the `claude` command does. The prompt's first block is a script, in JSON.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const args = process.argv.slice(2);
const flag = (name) => args.find((arg) => arg.startsWith(`--${name}=`))?.split("=")[1];
const print = (line) => console.log(JSON.stringify(line));
const record = (entry) => appendFileSync("heard.jsonl", `${JSON.stringify(entry)}\n`);
const session_id = flag("resume") ?? flag("session-id");
// An empty MODE is a version that does not say its mode.
const mode = (process.env.MODE ?? flag("permission-mode")) || undefined;

record({ args, pid: process.pid, env: process.env });
if (process.env.COMPLAIN && (flag("resume") || !process.env.ONLY_ON_RESUME)) {
  console.error(process.env.COMPLAIN);
  process.exit(1);
}
if (session_id === "gone") {
  const failure = { subtype: "error_during_execution", is_error: true, errors: ["Gone."] };
  print({ type: "result", ...failure, startup_failure_reason: "resume_target_not_found" });
  process.exit(1);
}

const input = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
async function read() {
  const { value, done } = await input.next();
  if (done) process.exit(0);
  record(JSON.parse(value));
  return JSON.parse(value);
}

async function flood(count) {
  const message = { id: "whole", content: [{ type: "text", text: "x".repeat(100_000) }] };
  const line = `${JSON.stringify({ type: "assistant", message })}\n`;
  for (let sent = 0; sent < count; sent++) {
    await new Promise((resolve) => process.stdout.write(line, resolve));
    record({ type: "sent" });
  }
}

/** Answers the control requests that come before the prompt, and gives the prompt. */
async function readPrompt() {
  for (;;) {
    const line = await read();
    if (line.type === "user") return line;
    const { request_id, request } = line;
    const outcome =
      request.subtype === process.env.REFUSE
        ? { subtype: "error", error: "No." }
        : { subtype: "success", response: { current_permission_mode: mode } };
    print({ type: "control_response", response: { request_id, ...outcome } });
  }
}

const { message } = await readPrompt();
print({ type: "system", subtype: "init", session_id });
for (const step of JSON.parse(message.content[0].text)) {
  if (step === "read") await read();
  else if (step === "exit") process.exit(3);
  else if (step === "freeze") await new Promise(() => setInterval(() => {}, 1000));
  else if (step.flood) await flood(step.flood);
  else if (step.raw) console.log(step.raw);
  else print(step);
}
print({ type: "result", subtype: "success", is_error: false, result: "Said before." });
for (;;) await read();
