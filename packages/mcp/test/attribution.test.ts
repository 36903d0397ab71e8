// A legacy child does not say which call its question or log line belongs to.
import { ProtoError } from "@proto/core";
import { describe, expect, test } from "vitest";
import { sdk1, sdk2Modern } from "./hosts.js";
import { mock, saying, served } from "./mocked.js";

const names = ["a", "b", "c"];

/** Clients of one caller, each of which answers only when all of them are being asked. */
async function crowd(join, host) {
  let arrivals = [];
  const elicit =
    (name) =>
    ({ message }) =>
      new Promise((resolve) => {
        if (arrivals.push(() => resolve(saying(`${name} heard ${message}`))) < names.length) return;
        for (const release of arrivals) release();
        arrivals = [];
      });
  return Promise.all(names.map((name) => join({ host, elicit: elicit(name) })));
}

test.each([
  ["legacy", sdk1],
  ["modern", sdk2Modern],
])("%s clients of one caller are each asked their own questions at one moment", async (_, host) => {
  const clients = await crowd((await served()).join, host);
  const asking = clients.map(({ say }, index) => say("ask", { text: names[index], times: 2 }));
  expect(await Promise.all(asking)).toEqual(
    names.map((name) => `${name} heard ${name},${name} heard ${name}`),
  );
});

/** A client that notes what it is asked, and answers with its name. */
async function person(join, name, options) {
  const asked = [];
  const elicit = ({ message }) => asked.push(message) && saying(name);
  return { asked, ...(await join({ elicit, ...options })) };
}

/** The job that `a` starts asks its question while only `b` has a call running. */
async function overlap(a, b) {
  await b.say("echo", { text: "" });
  const job = { text: "overwrite prod?", until: "b", ends: "asked" };
  await a.say("background", { tool: "ask", job });
  await b.say("echo", { text: "", begins: "b", until: "asked" });
}

describe("the question of a job that outlasts its call", () => {
  test("goes to the session that started it", async () => {
    const { join } = await served();
    const a = await person(join, "a");
    const b = await person(join, "b");
    await overlap(a, b);
    await expect.poll(() => a.say("jobResult")).toBe("a");
    expect([a.asked, b.asked]).toEqual([["overwrite prod?"], []]);
  });

  test.each([
    ["shared", sdk1],
    ["shared", sdk2Modern],
    ["per-caller", sdk1],
  ])("is refused with isolation: %s", async (isolation, host) => {
    const { join, started } = await served({ isolation });
    const a = await person(join, "a", { host });
    const b = await person(join, "b", { host });
    await overlap(a, b);
    await expect.poll(() => a.say("jobResult")).toContain("A question was refused");
    expect([a.asked, b.asked, started().length]).toEqual([[], [], 1]);
  });

  test("does not reach another client without a session", async () => {
    const { join } = await served();
    const named = (name) => person(join, name, { host: sdk2Modern, name });
    const a = await named("a");
    const b = await named("b");
    await overlap(a, b);
    await expect.poll(() => a.say("jobResult")).toContain("A question was refused");
    expect(b.asked).toEqual([]);
  });

  test("does not reach another conversation of the same caller", async () => {
    const { say } = mock();
    const asked = [];
    const ask = async ({ text }) => asked.push(text) && { kind: "declined" };
    const [a, b] = ["a", "b"].map((id) => ({
      say: (name, args) => say(name, args, { ask, conversation: { id } }),
    }));
    await overlap(a, b);
    await expect.poll(() => a.say("jobResult")).toContain("A question was refused");
    expect(asked).toEqual([]);
  });
});

test("a shared child's only session is asked, until another has used the child", async () => {
  const { join } = await served({ isolation: "shared" });
  const a = await person(join, "a");
  const b = await person(join, "b");
  await b.client.listTools();
  expect(await a.say("ask", { text: "?" })).toBe("a");
  await b.say("echo", { text: "" });
  expect(await a.say("ask", { text: "?" })).toContain("has served others too");
});

test("a shared child's second call without a session is not asked, and is told why", async () => {
  const { join } = await served({ isolation: "per-caller" });
  const { say } = await person(join, "a", { host: sdk2Modern });
  expect(await say("ask", { text: "?" })).toBe("a");
  expect(await say("ask", { text: "?" })).toContain("other calls that came without a session");
});

test("the questions of one session's parallel calls are each put once, whichever call ends first", async () => {
  const asked = [];
  // The calls end in the order a, c, b.
  const answeredAfter = { b: 2, c: 0 };
  const elicit = async ({ message }) => {
    asked.push(message);
    await answers[answeredAfter[message]];
    return saying(message);
  };
  const { say } = await (await served()).join({ elicit });
  const answers = names.map((text) => say("ask", { text, begins: text, until: names }));
  expect(await Promise.all(answers)).toEqual(names);
  expect(asked.sort()).toEqual(names);
});

describe("calls without a session", () => {
  const ask = async () => ({ kind: "form", values: { said: "yes" } });

  test("find the same child one after the other, and are asked on it", async () => {
    const { say, started } = mock();
    const pid = await say("pid", {}, { ask });
    for (const text of names) expect(await say("ask", { text }, { ask })).toBe("yes");
    expect(started()).toEqual([Number(pid)]);
  });

  test("are not asked the question of one that was cancelled", async () => {
    const { say, raise, raised } = mock();
    const asked = [];
    const context = { ask: (question) => asked.push(question.text) && ask() };
    await say("pid", {}, context);
    const stop = new AbortController();
    const late = { text: "late", begins: "running", until: "next", ends: "asked" };
    const cancelled = say("ask", late, { ask, signal: stop.signal });
    await raised("running");
    stop.abort(new ProtoError("cancelled", "Stop."));
    await expect(cancelled).rejects.toMatchObject({ code: "cancelled" });
    // The question comes as soon as the next call is waiting, or has been sent.
    const queued = () => raise("next") ?? (() => {});
    await say("echo", { text: "", begins: "next", until: "asked" }, { ...context, queued });
    expect(await say("ask", { text: "own" }, context)).toBe("yes");
    expect(asked).toEqual(["own"]);
  });
});

describe("a log line", () => {
  const logsOf = ({ heard }) => heard("message").map(({ data }) => data);

  test("goes to the session whose call wrote it, at that session's level", async () => {
    const { join } = await served();
    const [a, b] = await Promise.all([join(), join()]);
    await Promise.all([a.client.setLoggingLevel("debug"), b.client.setLoggingLevel("error")]);
    for (const level of ["debug", "error"]) {
      await Promise.all([
        a.say("log", { text: `a ${level}`, level, begins: `a ${level}`, until: `b ${level}` }),
        b.say("log", { text: `b ${level}`, level, begins: `b ${level}`, until: `a ${level}` }),
      ]);
    }
    await expect.poll(() => [logsOf(a), logsOf(b)]).toEqual([["a debug", "a error"], ["b error"]]);
  });

  test("reaches each session that sets a level, however late, and the first keeps its child", async () => {
    const { join } = await served();
    const plain = () => join().then(async (host) => ({ ...host, pid: await host.say("pid") }));
    const hearsItself = async (host) => {
      await host.client.setLoggingLevel("info");
      await host.say("log", { text: "own" });
      await expect.poll(() => logsOf(host)).toEqual(["own"]);
    };
    const first = await plain();
    await hearsItself(first);
    expect(await first.say("pid")).toBe(first.pid);
    const second = await plain();
    const third = await plain();
    expect(second.pid).toBe(third.pid);
    await hearsItself(third);
  });

  test("reaches a modern client that names a level, whose other calls find the same child", async () => {
    const { join } = await served();
    await (await join()).say("pid");
    const host = await join({ host: sdk2Modern });
    const _meta = { "io.modelcontextprotocol/logLevel": "info" };
    await host.client.callTool({ name: "log", arguments: { text: "own" }, _meta });
    expect(logsOf(host)).toEqual(["own"]);
    const { content } = await host.client.callTool({ name: "pid", _meta });
    expect(await host.say("pid")).toBe(content[0].text);
  });

  test("goes to the one session that has used the child, and else to none", async () => {
    const { join, raise } = await served();
    const [a, b] = await Promise.all([join(), join()]);
    await a.say("background", { tool: "log", job: { text: "alone", until: "returned" } });
    raise("returned");
    await expect.poll(() => logsOf(a)).toEqual(["alone"]);
    await b.say("echo", { text: "" });
    const job = { text: "during the call of b", until: "b", ends: "logged" };
    await a.say("background", { tool: "log", job });
    await b.say("echo", { text: "", begins: "b", until: "logged" });
    expect([logsOf(a), logsOf(b)]).toEqual([["alone"], []]);
  });
});
