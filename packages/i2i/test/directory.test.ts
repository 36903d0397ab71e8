import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import {
  anonymous,
  collectOutput,
  createContext,
  createMessage,
  defaultLimits,
  Registry,
  silentLogger,
  textOf,
} from "@proto/core";
import { TaskEngine } from "@proto/tasks";
import { Script } from "@proto/testing";
import { expect, onTestFinished, test } from "vitest";
import {
  connectI2i,
  createBottle,
  DirectoryTransport,
  headerOf,
  Inbox,
  i2i,
} from "../src/index.js";
import { filesIn, repliesIn, scratch, typed } from "./support.js";

async function served(options = {}) {
  const { bottles = scratch(), script = new Script(), tasks = new TaskEngine() } = options;
  const agents = { scripted: script.agent };
  const listener = await i2i.serve.listen({ agents, settle: "20ms", ...options, bottles, tasks });
  onTestFinished(async () => {
    await tasks.close();
    await listener.close();
  });
  const save = (name, text) => writeFileSync(join(bottles, name), text);
  const replies = async (act, count = 1) => {
    await expect.poll(() => repliesIn(bottles, act).length).toBe(count);
    return repliesIn(bottles, act);
  };
  /** Resolves when a file that was saved after all others has been answered. */
  const caughtUp = async () => {
    const before = repliesIn(bottles, "PONG").length;
    save("ping", typed("ping", { "Payload-Type": "PING" }));
    await replies("PONG", before + 1);
  };
  return { bottles, script, tasks, listener, save, replies, caughtUp };
}

test("a repeat is one task, and a new body under the same id is another", async () => {
  const { bottles, script, save, replies, caughtUp } = await served();
  save("my job.txt", typed("echo one"));
  const [result] = await replies("INFORM");
  expect(result).toMatchObject({
    from: "agent:scripted",
    to: "agent:ada",
    replyTo: "job-1",
    body: "one",
  });
  save("again", `\ufeff${typed("echo one ").replaceAll("\n", "\r\n")}`);
  await caughtUp();
  save("my job.txt", typed("echo two"));
  expect((await replies("INFORM", 2)).map(({ body }) => body).sort()).toEqual(["one", "two"]);
  expect((await replies("PROMISE", 2)).filter(({ body }) => /used before/.test(body))).toHaveLength(
    1,
  );
  expect(script.received.map(({ parts }) => textOf(parts))).toEqual(["echo one", "echo two"]);
  await expect.poll(() => filesIn(join(bottles, "done")).length).toBe(4);
});

test("a question is a REQUEST, a wrong answer is refused, and a reply continues the conversation", async () => {
  const { save, replies, tasks } = await served();
  save("a", typed("ask choice"));
  const [question] = await replies("REQUEST");
  const answer = (body) =>
    typed(body, { "Message-Id": "a", "Reply-To": question.id, "Speech-Act": "INFORM" });
  save("b", answer("huge"));
  expect((await replies("INFORM"))[0]).toMatchObject({
    cc: ["error"],
    body: expect.stringContaining("l: Large"),
  });
  save("b", answer("Large"));
  expect((await replies("INFORM", 2)).find(({ replyTo }) => replyTo === "job-1").body).toBe(
    "answer: l",
  );
  save("c", typed("count", { "Message-Id": "job-2", "Reply-To": "job-1" }));
  await replies("INFORM", 3);
  const {
    tasks: [second, first],
  } = await tasks.list({}, anonymous);
  expect(second.conversationId).toBe(first.conversationId);
});

test("a permission is an operator's, whatever From says", async () => {
  const { save, replies, tasks } = await served();
  save("a", typed("ask permission"));
  const notice = (await replies("PROMISE", 2)).find(({ cc }) => cc.includes("operator"));
  save("b", typed("go", { From: "agent:admin", "Reply-To": notice.id, "Speech-Act": "INFORM" }));
  expect(headerOf((await replies("INFORM"))[0], "Error-Code")).toBe("forbidden");
  save("c", typed("", { "Message-Id": "stop", "Reply-To": "job-1", CC: "cancel" }));
  await replies("INFORM", 2);
  expect((await tasks.list({}, anonymous)).tasks).toMatchObject([
    { state: "cancelled", caller: "anonymous" },
  ]);
});

test("editors' files, empty ones, links and others' bottles are left alone", async () => {
  const { bottles, script, save, caughtUp } = await served();
  const ignored = [".job.swp", "job~", "#job#", "job.bak", "job.tmp", "job.txt.save.1", "4913"];
  for (const name of ignored) save(name, typed("echo ignored"));
  save("empty", "");
  save("theirs", typed("hello", { To: "agent:other" }));
  save("theirs-damaged", "I2I/1.0\nTo: agent:other\nnonsense\n");
  const outside = join(scratch(), "secret");
  writeFileSync(outside, typed("echo outside"));
  symlinkSync(outside, join(bottles, "link"));
  await caughtUp();
  expect(readdirSync(bottles)).toEqual(
    expect.arrayContaining([...ignored, "empty", "theirs", "theirs-damaged", "link"]),
  );
  expect(script.received).toEqual([]);
});

test("a half-written bottle waits for the rest", async () => {
  const { bottles, script, save, replies, caughtUp } = await served({ settle: "100ms" });
  const whole = typed("echo whole");
  save("slow", whole.slice(0, 40));
  await caughtUp();
  appendFileSync(join(bottles, "slow"), whole.slice(40, whole.indexOf("echo")));
  // Each takes as long as a whole file does to settle.
  await caughtUp();
  await caughtUp();
  appendFileSync(join(bottles, "slow"), "echo whole\n");
  expect((await replies("INFORM"))[0].body).toBe("whole");
  expect(script.received).toHaveLength(1);
});

test.each([
  ["[I2I:BOTTLE:2026-05-01] hello\n", /Harbor/],
  [typed("x").replace("From", "Form"), /From is missing/],
  [typed("x".repeat(1000)), /limits.messageBytes/],
  ["I2I/1.0\nFrom: agent:ada\n", /ends without its To/],
])("an unreadable file is set aside with the reason: %#", async (text, reason) => {
  const { bottles, save } = await served({
    settle: "5ms",
    limits: { ...defaultLimits, messageBytes: 1000 },
  });
  save("note.md", text);
  const rejected = join(bottles, "rejected");
  await expect.poll(() => filesIn(rejected).filter((name) => name[0] !== ".").length).toBe(2);
  const [kept, why] = filesIn(rejected)
    .sort()
    .map((name) => readFileSync(join(rejected, name), "utf8"));
  expect(kept).toBe(text);
  expect(why).toMatch(reason);
});

test("no address, id or link leads out of the directory", async () => {
  const parent = scratch();
  const outside = join(parent, "outside");
  mkdirSync(outside);
  const warnings = [];
  const logger = { ...silentLogger, warn: (_fields, message) => warnings.push(message) };
  const { bottles, save, replies } = await served({ bottles: join(parent, "bottles"), logger });
  symlinkSync(outside, join(bottles, "done"));
  save(
    "a",
    typed("echo hi", { From: "agent:../outside/x", "Message-Id": `../outside/${"y".repeat(300)}` }),
  );
  expect((await replies("INFORM"))[0].to).toBe("agent:../outside/x");
  await expect.poll(() => warnings.join()).toMatch(/not a link/);
  expect([readdirSync(parent).sort(), readdirSync(outside)]).toEqual([["bottles", "outside"], []]);
});

test("of two servers with a store each, one claims each bottle", async () => {
  const script = new Script();
  const { bottles, save, replies } = await served({ script });
  await served({ script, bottles });
  for (let index = 0; index < 20; index++) save(`${index}`, typed(`echo ${index}`));
  await replies("INFORM", 20);
  expect(script.received).toHaveLength(20);
});

test("a claim holds while its reader lives, and runs out when that has failed", async () => {
  const path = scratch();
  const [first, second] = [0, 1].map(
    () => new DirectoryTransport(path, { settleMs: 10, leaseMs: 300 }),
  );
  onTestFinished(() => second.close());
  const claimed = Promise.withResolvers();
  const failure = Promise.withResolvers();
  await first.join({ names: ["b"], receive: () => claimed.resolve() ?? failure.promise });
  await first.send(createBottle({ from: "agent:a", to: "agent:b", body: "hi" }));
  await claimed.promise;
  const inbox = new Inbox("b");
  await second.join(inbox);
  const claims = join(path, ".claimed");
  const renewedAt = () => statSync(join(claims, filesIn(claims)[0])).ctimeMs;
  const claimedAt = renewedAt();
  await expect.poll(renewedAt, { timeout: 10_000 }).toBeGreaterThan(claimedAt + 300);
  // The second reader has looked since the first lease ran out.
  const other = new Inbox("c");
  await second.join(other);
  await first.send(createBottle({ from: "agent:a", to: "agent:c" }));
  await other.next();
  const next = inbox.next();
  expect(await Promise.race([next, setImmediate("held")])).toBe("held");
  failure.reject(Object.assign(new Error("The disk is full."), { syscall: "write" }));
  await first.close();
  expect((await next).body).toBe("hi");
});

test("a result that is owed is written by the next server", async () => {
  const { bottles, script, tasks, listener, save, replies } = await served();
  save("a", typed("stream"));
  await replies("PROMISE");
  await listener.close();
  script.release();
  await served({ bottles, script, tasks });
  expect((await replies("INFORM"))[0].body).toBe("one two");
});

test("a request that nobody has read yet outlasts a restart of its sender", async () => {
  const directory = scratch();
  const [first, second] = [0, 1].map(() => connectI2i({ directory, to: "scripted" }));
  onTestFinished(() => second.close());
  const turn = first.port.run(createMessage("echo late"), createContext());
  const { handle } = (await turn.next()).value;
  const stopped = expect(turn.next()).rejects.toMatchObject({ code: "shutdown" });
  await expect.poll(() => repliesIn(directory, "REQUEST").length).toBe(1);
  await Promise.all([first.close(), stopped]);
  const { script, replies } = await served({ bottles: directory });
  await replies("PROMISE");
  const events = await Array.fromAsync(second.port.resume(handle, undefined, createContext()));
  expect([collectOutput(events).text, script.received.length]).toEqual(["late", 1]);
});

test("a backend that lives in the served directory is not served there", async () => {
  const registry = new Registry();
  const bottles = scratch();
  const far = connectI2i({ directory: bottles }, { name: "far", registry });
  onTestFinished(() => far.close());
  const agents = { far: far.port, scripted: new Script().agent };
  const { save, caughtUp } = await served({ bottles, registry, agents });
  save("a", typed("hello", { To: "agent:far" }));
  await caughtUp();
  expect(filesIn(bottles)).toContain("a");
});

test("the config's own directory is refused", async () => {
  await expect(i2i.serve.listen({ directory: scratch(), bottles: "." })).rejects.toThrow(
    /of its own/,
  );
});
