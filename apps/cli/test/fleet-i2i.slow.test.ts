// I2I through the built CLI. Bottles are plain text here, and the other end is an official SDK.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { mcpCaller } from "./clients/mcp.js";
import { directory, freshPath, listening, peer, serve, start } from "./processes.js";

const bottle = (to, id, body, more = "Speech-Act: REQUEST") =>
  `I2I/1.0\nFrom: agent:me\nTo: agent:${to}\nMessage-Id: ${id}\nPayload-Type: SPEECH_ACT\n${more}\n\n${body}\n`;
const field = (text, name) => new RegExp(`^${name}: (.*)`, "m").exec(text)[1];
const bodyOf = (text) => text.slice(text.indexOf("\n\n") + 2);

let cwd;
let gateway;
const save = (name, text) => writeFileSync(join(cwd, "bottles", name), text);

async function reply(id, act) {
  const find = () =>
    readdirSync(join(cwd, "bottles")).filter((name) => name.startsWith(`to-me.re-${id}.${act}.`));
  await expect.poll(find, { timeout: 25_000 }).toHaveLength(1);
  return readFileSync(join(cwd, "bottles", find()[0]), "utf8");
}

beforeAll(async () => {
  const { url } = await listening(start(peer("a2a-agent")));
  const agents = {
    coder: { protocol: "acp", command: peer("acp-agent") },
    planner: { protocol: "a2a", url },
  };
  cwd = directory({
    "proto.json": { agents, serve: { i2i: { directory: "bottles", settle: "50ms" } } },
  });
  gateway = await serve(cwd);
});

test("a bottle dropped by hand starts a task on an ACP agent, and the reply appears as a file", async () => {
  save(
    "New Document.txt",
    `\ufeff${bottle("coder", "hello", "Good morning").replaceAll("\n", "\r\n")}`,
  );
  const promise = await reply("hello", "PROMISE");
  const result = await reply("hello", "INFORM");
  expect([field(result, "Reply-To"), bodyOf(result)]).toEqual(["hello", "Good morning"]);
  const task = await fetch(`${gateway.url}/console/api/tasks/${field(promise, "Task-Id")}`);
  expect(await task.json()).toMatchObject({ agent: "coder", state: "completed" });
});

test("I2I calls an A2A agent, whose question is a REQUEST", async () => {
  save("ask", bottle("planner", "size", "ask"));
  const question = await reply("size", "REQUEST");
  expect(bodyOf(question)).toContain("Which size?");
  save(
    "answer",
    bottle(
      "planner",
      "l",
      "large",
      `Speech-Act: INFORM\nReply-To: ${field(question, "Message-Id")}`,
    ),
  );
  expect(bodyOf(await reply("size", "INFORM"))).toBe("answer: large");
});

test("a bottle is POSTed to /i2i, or to /auto/NAME whatever its To", async () => {
  for (const [path, to] of [
    ["/i2i", "coder"],
    ["/auto/coder", "anyone"],
  ]) {
    const response = await fetch(gateway.url + path, {
      method: "POST",
      body: bottle(to, path, "hi"),
    });
    const text = await response.text();
    expect([field(text, "From"), bodyOf(text)]).toEqual(["agent:coder", "hi"]);
  }
});

test("an MCP client calls an agent that is behind I2I, and answers its question", async () => {
  const planner = { protocol: "i2i", directory: join(cwd, "bottles") };
  const front = await serve(directory({ "proto.json": { agents: { planner } } }));
  const caller = await mcpCaller("modern")({ url: front.url, name: "planner" });
  const result = await caller.turn("ask", { onOutput() {}, onQuestion: () => "small" });
  expect(result).toEqual({ outcome: "completed", text: "answer: small" });
  await caller.close();
});

test("the result of a task that was running at a restart is still written", async () => {
  const release = freshPath();
  save("long", bottle("planner", "long", `stream ${release}`));
  const id = field(await reply("long", "PROMISE"), "Task-Id");
  const events = async () => (await fetch(`${gateway.url}/console/api/tasks/${id}/events`)).text();
  await expect.poll(events).toContain("one ");
  await gateway.stop("SIGINT");
  save("long again", bottle("planner", "long", `stream ${release}`));
  gateway = await serve(cwd);
  writeFileSync(release, "");
  const result = await reply("long", "INFORM");
  expect([field(result, "Task-Id"), bodyOf(result)]).toEqual([id, "one two"]);
});
