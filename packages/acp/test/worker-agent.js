// An agent of the official SDK that takes no notice of a cancel, of the end of its input or of
// SIGTERM while it works. It notes each start, each prompt and each part of a flood in its directory.
import { appendFileSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { agent, ndJsonStream } from "@agentclientprotocol/sdk";

appendFileSync("starts", `${process.pid}\n`);

const commands = {
  crash: () => process.exit(1),
  size: ({ say }, text) => say(`${text.length}`),
  /** `flood COUNT SIZE`, in tool results. */
  async flood({ update }, text) {
    const [, count, size] = text.split(" ").map(Number);
    const content = [{ type: "content", content: { type: "text", text: "x".repeat(size) } }];
    for (let index = 0; index < count; index++) {
      const call = { toolCallId: `${index}`, title: "Read", status: "completed", content };
      await update({ sessionUpdate: "tool_call", ...call });
      appendFileSync("sent", ".");
    }
  },
  async act({ say }) {
    process.on("SIGTERM", () => {});
    await say("acting");
    await sleep(30_000);
  },
  /** `tick COUNT`, ten a second. */
  async tick({ say }, text) {
    for (let left = Number(text.split(" ")[1]); left > 0; left--) await sleep(100, await say("."));
  },
  async ask({ client, sessionId, say }) {
    const options = [{ optionId: "go", name: "Go", kind: "allow_once" }];
    const toolCall = { toolCallId: "t", title: "Edit", kind: "edit" };
    await client.request("session/request_permission", { sessionId, toolCall, options });
    await say("asked");
  },
  /** `read PATH` and `write PATH`. */
  read: (turn, text) => useFile(turn, "fs/read_text_file", { path: text.slice(5) }),
  write: (turn, text) => useFile(turn, "fs/write_text_file", { path: text.slice(6), content: "" }),
};

async function useFile({ client, sessionId, say }, method, params) {
  const reply = await client.request(method, { sessionId, ...params }).catch((error) => error);
  await say(reply?.message ?? reply?.content ?? "written");
}

agent({ name: "worker" })
  .onRequest("initialize", () => ({ protocolVersion: 1 }))
  .onRequest("session/new", () => ({ sessionId: crypto.randomUUID() }))
  .onRequest("session/prompt", async ({ params: { sessionId, prompt }, client }) => {
    const update = (update) => client.notify("session/update", { sessionId, update });
    const say = (text) =>
      update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
    const [{ text }] = prompt;
    const [name] = text.split(" ", 1);
    appendFileSync("prompts", `${name}\n`);
    await commands[name]({ client, sessionId, update, say }, text);
    return { stopReason: "end_turn" };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
