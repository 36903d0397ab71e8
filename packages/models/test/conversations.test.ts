import { createHash } from "node:crypto";
import { once } from "node:events";
import { createMessage, defineAgent, textOf } from "@proto/core";
import { describe, expect, test, vi } from "vitest";
import { cluster } from "./support/nodes.js";

const question = "Deploy now?";
const ann = { id: "ann" };

/** An agent that asks before it deploys, and otherwise says "ok". It notes all that it is told. */
async function setUp() {
  const deployed = [];
  const told = [];
  const ops = defineAgent({ name: "ops" }, async (message, context) => {
    const text = textOf(message.parts);
    told.push({ text, conversation: context.conversation.id });
    if (!text.endsWith("deploy")) return "ok";
    const answer = await context.ask({ kind: "text", text: question });
    if (answer.kind === "text") deployed.push(`${text.split("\n")[0]}: ${answer.text}`);
    return "done";
  });
  const start = cluster({ agents: { ops } });
  return { deployed, told, start, ...(await start()) };
}

/** `turns` alternate between the user and the assistant. */
async function chat(client, system, turns, headers?) {
  const messages = [
    ...(system ? [{ role: "system", content: system }] : []),
    ...turns.map((content, at) => ({ role: at % 2 ? "assistant" : "user", content })),
  ];
  const reply = await client.chat.completions.create({ model: "ops", messages }, { headers });
  return reply.choices[0].message.content;
}

const respond = (client, input, more?) => client.responses.create({ model: "ops", input, ...more });

describe("a history", () => {
  test("includes the system prompt", async () => {
    const { ann, deployed } = await setUp();
    for (const target of ["STAGING", "PRODUCTION"])
      expect(await chat(ann, target, ["deploy"])).toBe(question);
    expect(await chat(ann, "STAGING", ["deploy", question, "yes"])).toBe("done");
    expect(deployed).toEqual(["STAGING: yes"]);
  });

  test("that two conversations have answers the question of neither", async () => {
    const { ann, deployed, told } = await setUp();
    await Promise.all([chat(ann, "", ["deploy"]), chat(ann, "", ["deploy"])]);
    expect(await chat(ann, "", ["deploy", question, "yes"])).toBe("ok");
    expect(deployed).toEqual([]);
    expect(told[2].text).toBe(`user: deploy\n\nassistant: ${question}\nyes`);
  });

  test("that one conversation has left is not another's", async () => {
    const { ann, told } = await setUp();
    await chat(ann, "", ["hi"]);
    await chat(ann, "", ["hi", "ok", "my card is 1234"]);
    await chat(ann, "", ["hi"]);
    await chat(ann, "", ["hi", "ok", "edited"]);
    const [first, second, ...others] = told.map(({ conversation }) => conversation);
    expect(second).toBe(first);
    expect(new Set([first, ...others]).size).toBe(3);
  });

  test("that ends with a question can be had again and again, one after another", async () => {
    const { ann, deployed } = await setUp();
    for (const answer of ["1", "2", "3"]) {
      const asked = await chat(ann, "", ["deploy"]);
      expect(await chat(ann, "", ["deploy", asked, answer])).toBe("done");
    }
    expect(deployed).toEqual(["deploy: 1", "deploy: 2", "deploy: 3"]);
  });

  test("that a named chat has too answers no question", async () => {
    const { ann, deployed } = await setUp();
    await chat(ann, "", ["deploy"]);
    await chat(ann, "", ["deploy"], { "x-conversation-id": "c" });
    await chat(ann, "", ["deploy", question, "yes"]);
    expect(deployed).toEqual([]);
  });

  test("that a stopped stream has too is not continued", async () => {
    const conversations = [];
    const ops = defineAgent({ name: "ops" }, async function* (_message, context) {
      const isSecond = conversations.push(context.conversation.id) === 2;
      yield "ok";
      if (isSecond) await once(context.signal, "abort");
    });
    const { ann, gateway } = await cluster({ agents: { ops } })();
    await chat(ann, "", ["hi"]);
    const messages = [{ role: "user", content: "hi" }];
    const stream = await ann.chat.completions.create({ model: "ops", messages, stream: true });
    for await (const { choices } of stream) if (choices[0].delta.content) break;
    await expect
      .poll(() => gateway.tasks.records("bookmarks").list())
      .toMatchObject([[expect.any(String), "ambiguous"]]);
    await chat(ann, "", ["hi", "ok", "go on"]);
    expect(new Set(conversations).size).toBe(3);
  });

  test("is continued by one of many forks at once, on any node", async () => {
    const { ann, told, start } = await setUp();
    const clients = [ann, (await start()).ann];
    await chat(ann, "", ["hi"]);
    const forks = Array.from({ length: 8 }, (_, at) => ["hi", "ok", `fork ${at}`]);
    await Promise.all(forks.map((turns, at) => chat(clients[at % 2], "", turns)));
    const conversations = told.slice(1).map(({ conversation }) => conversation);
    expect(new Set(conversations).size).toBe(8);
    expect(conversations).toContain(told[0].conversation);
  });
});

test("an answer is not taken for a question that its caller has not seen", async () => {
  const answers = [];
  const ops = defineAgent({ name: "ops" }, async (_message, { ask }) => {
    for (const text of ["Back up?", "Delete all?"]) answers.push(await ask({ kind: "text", text }));
    return "done";
  });
  const node = await cluster({ agents: { ops } })();
  const headers = { "x-conversation-id": "c" };
  await chat(node.ann, "", ["go"], headers);
  const open = async () => (await node.gateway.tasks.list({}, ann)).tasks[0];
  const { id, question } = await open();
  const answer = { kind: "text", text: "no" };
  await node.gateway.tasks.answer(id, ann, { questionId: question.id, answer, attended: true });
  await expect.poll(async () => (await open()).question?.text).toBe("Delete all?");
  expect(await chat(node.ann, "", ["go", "Back up?", "yes"], headers)).toBe("Delete all?");
  expect(answers).toEqual([answer]);
});

describe("previous_response_id", () => {
  test("wins over a history that is the same", async () => {
    const { ann, gateway } = await setUp();
    const first = await respond(ann, "deploy");
    const [own] = (await gateway.tasks.list({}, { id: "ann" })).tasks;
    await respond(ann, "deploy");
    const reply = await respond(ann, "yes", { previous_response_id: first.id });
    expect(reply.output_text).toBe("done");
    const { tasks } = await gateway.tasks.list({ state: "completed" }, { id: "ann" });
    expect(tasks.map(({ id }) => id)).toEqual([own.id]);
  });

  test("that is used twice forks from the transcript, and answers nothing", async () => {
    const { ann, deployed, told } = await setUp();
    const { id } = await respond(ann, "deploy");
    for (const input of ["yes", "no"]) await respond(ann, input, { previous_response_id: id });
    expect(deployed).toEqual(["deploy: yes"]);
    expect(told[1].text).toBe(`user: deploy\n\nassistant: ${question}\nno`);
  });

  test("forks once its conversation has gone on by name", async () => {
    const { ann, told } = await setUp();
    const headers = { "x-conversation-id": "c" };
    const { id } = await ann.responses.create({ model: "ops", input: "one" }, { headers });
    await chat(ann, "", ["two"], headers);
    await respond(ann, "three", { previous_response_id: id });
    const [first, second, third] = told.map(({ conversation }) => conversation);
    expect([second === first, third === first]).toEqual([true, false]);
  });

  test("may give way to the whole history", async () => {
    const { ann, told } = await setUp();
    await respond(ann, "two", { previous_response_id: (await respond(ann, "one")).id });
    await chat(ann, "", ["one", "ok", "two", "ok", "three"]);
    expect(told.map(({ text }) => text)).toEqual(["one", "two", "three"]);
  });

  test("reads as many rows at turn 20 as at turn 2", async () => {
    const { ann, gateway } = await setUp();
    const records = gateway.tasks.records.bind(gateway.tasks);
    const get = vi.fn((inner, key) => inner.get(key));
    gateway.tasks.records = (...given) => {
      const inner = records(...given);
      return { ...inner, get: (key) => get(inner, key) };
    };
    const reads = [];
    for (let turn = 0, id = null; turn < 20; turn++) {
      get.mockClear();
      ({ id } = await respond(ann, `turn ${turn}`, { previous_response_id: id }));
      reads.push(get.mock.calls.length);
    }
    expect(reads[1]).toBeGreaterThan(0);
    expect(reads[19]).toBe(reads[1]);
  });
});

describe("a conversation in a store of version 1", () => {
  /** Stores a first turn, and its place under the hash of caller, agent and `history`. */
  async function store({ gateway }, texts, history) {
    const agent = gateway.backends("").get("ops", ann);
    const message = createMessage(texts.map((text) => ({ type: "text", text })));
    const { id } = await gateway.tasks.start({ agent, message, caller: ann, attended: false });
    await expect.poll(async () => (await gateway.tasks.get(id, ann)).question).toBeDefined();
    const key = createHash("sha256").update(JSON.stringify(["ann", "ops", history]));
    await gateway.tasks.records("agent-as-model").put(key.digest("hex"), { id });
  }
  const history = [
    ["user", ["deploy"]],
    ["assistant", [question]],
  ];

  test("goes on by its history, under its own system prompt alone", async () => {
    const node = await setUp();
    await store(node, ["STAGING", "deploy"], history);
    for (const system of ["", "PRODUCTION", "STAGING"])
      await chat(node.ann, system, ["deploy", question, `yes to ${system}`]);
    expect(node.deployed).toEqual(["STAGING: yes to STAGING"]);
  });

  test("goes on by its name", async () => {
    const node = await setUp();
    await store(node, ["deploy"], "c");
    expect(await chat(node.ann, "", ["yes"], { "x-conversation-id": "c" })).toBe("done");
  });
});
