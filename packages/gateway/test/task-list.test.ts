import { readFileSync } from "node:fs";
import { createMessage, defineAgent, ProtoError } from "@proto/core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { files, open } from "./harness.js";

const questions = {
  ask: {},
  pass: { standsFor: "another" },
  call: { calls: [{ type: "tool-call", id: "1", name: "mine", arguments: {} }] },
};

const scripted = defineAgent({ name: "scripted" }, async ({ text }, { ask }) => {
  if (questions[text]) await ask({ kind: "text", text: "Well?", ...questions[text] });
  if (text.startsWith("fail")) throw new ProtoError("unavailable", `It broke: ${text.slice(5)}`);
  return "done";
});

const keys = {
  ann: { key: "ann" },
  bob: { key: "bob" },
  olga: { key: "olga", approve: ["one"] },
  root: { key: "root", admin: true },
};

async function serve(store = "memory") {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const agents = { one: scripted, two: scripted };
  const gateway = await open({ store, auth: { keys } }, { agents });
  const get = (key, query) =>
    gateway.fetch(
      new Request(`http://localhost/console/api/tasks?${query}`, { headers: { "x-api-key": key } }),
    );
  const list = async (key, query) => (await get(key, query)).json();
  const ids = async (key, query) => (await list(key, query)).tasks.map(({ id }) => id);
  /** Resolves once the task has ended or asked. */
  const run = async (id, name, content = "go") => {
    const caller = { id };
    const agent = gateway.backends("acp").get(name, caller);
    const message = createMessage(content);
    const task = await gateway.tasks.start({ agent, message, caller, attended: true });
    for await (const _ of gateway.tasks.follow(task.id, caller, { types: ["question"] })) break;
    vi.setSystemTime(Date.now() + 1);
    return task.id;
  };
  return { gateway, get, list, ids, run };
}

describe("the tasks that wait", () => {
  const inbox = "state=input-required&order=oldest";

  test.each(["root", "olga"])("come oldest first for %s, page by page", async (key) => {
    const { list, run } = await serve();
    const started = [];
    for (const [id, agent] of [
      ["bob", "one"],
      ["olga", "two"],
      ["olga", "one"],
      ["olga", "two"],
      ["ann", "one"],
    ]) {
      started.push(await run(id, agent, "ask"));
      await run(id, agent, "pass");
    }
    const pages = [await list(key, `${inbox}&limit=2`)];
    while (pages.at(-1).next)
      pages.push(await list(key, `${inbox}&limit=2&cursor=${pages.at(-1).next}`));
    expect(pages.map(({ tasks }) => tasks.map(({ id }) => id))).toEqual([
      started.slice(0, 2),
      started.slice(2, 4),
      started.slice(4),
    ]);
  });

  test("are not crowded out by those that wait for no person, which `all` gives too", async () => {
    const { list, ids, run } = await serve();
    await Promise.all(
      Array.from({ length: 150 }, (_, n) => run("ann", "one", n % 2 ? "pass" : "call")),
    );
    const real = await run("ann", "one", "ask");
    for (const key of ["root", "olga", "ann"])
      expect(await list(key, `${inbox}&limit=100`)).toEqual({
        tasks: [expect.objectContaining({ id: real })],
      });
    expect(await ids("root", `${inbox}&limit=200&all=true`)).toHaveLength(151);
  });

  test("are looked for among a bounded number, and the page then says where to go on", async () => {
    const { gateway, list } = await serve();
    const endless = vi.spyOn(gateway.tasks, "list").mockImplementation(async ({ limit }) => ({
      tasks: Array(limit).fill({ question: questions.pass }),
      next: "1_more",
    }));
    expect(await list("root", inbox)).toEqual({ tasks: [], next: "1_more" });
    expect(endless).toHaveBeenCalledTimes(21);
  });
});

describe("a filter", () => {
  test("by caller stays within what the reader may see", async () => {
    const { gateway, ids, run } = await serve();
    const bobs = [await run("bob", "one"), await run("bob", "two")];
    const anns = await run("ann", "one");
    const olgas = await run("olga", "two");
    expect(await ids("root", "caller=bob&order=oldest")).toEqual(bobs);
    expect(await ids("root", "caller=bob&agent=two")).toEqual([bobs[1]]);
    expect(await ids("olga", "caller=bob")).toEqual([bobs[0]]);
    expect(await ids("olga", "caller=bob&agent=two")).toEqual([]);
    expect(await ids("olga", "caller=olga")).toEqual([olgas]);
    expect(await ids("ann", "caller=ann")).toEqual([anns]);
    expect(await ids("ann", "caller=bob")).toEqual([]);
    expect(await ids("ann", "caller=bob&agent=one")).toEqual([]);
    expect(await gateway.tasks.count({ caller: "bob" }, { id: "ann" })).toBe(0);
  });

  test("by time takes dates, times and durations, and a last date is included", async () => {
    const { ids, run } = await serve();
    const tasks = [];
    for (const time of ["2040-01-01T00:00:00Z", "2040-01-02T23:59:59Z", "2040-01-03T00:00:00Z"]) {
      vi.setSystemTime(time);
      tasks.unshift(await run("ann", "one"));
    }
    expect(await ids("olga", "since=2040-01-02")).toEqual(tasks.slice(0, 2));
    expect(await ids("olga", "since=2040-01-02&until=2040-01-02")).toEqual([tasks[1]]);
    expect(await ids("ann", "since=1h")).toEqual(tasks.slice(0, 2));
    expect(await ids("ann", "until=1d")).toEqual([tasks[2]]);
    expect(await ids("ann", "until=2040-01-03T00:00:00Z")).toEqual(tasks.slice(1));
    expect(await ids("root", "until=2040-01-02T01:00+01:00")).toEqual([tasks[2]]);
  });

  test.each([
    ["since=yesterday", "since: expected a date"],
    ["until=2040-02-30", "until: expected a date"],
    ["order=up", "order: "],
  ])("%s is refused", async (query, expected) => {
    const response = await (await serve()).get("ann", query);
    expect(response.status).toBe(400);
    expect((await response.json()).error.message).toContain(expected);
  });
});

describe("a preview", () => {
  const previewsOf = ({ tasks }) => tasks.map(({ preview }) => preview);
  const file = { type: "file", name: "plan.pdf", bytes: "AAAA" };
  const call = { type: "tool-call", id: "1", name: "write", arguments: { path: "a.txt" } };

  test.each([
    ["one line", `${" ".repeat(9000)}Fix\n\n  the build `, { request: "Fix the build" }],
    ["text before files", [file, { type: "text", text: "Read it" }], { request: "Read it" }],
    [
      "what was said after long instructions",
      ["Be brief. ".repeat(99), "Fix it"].map((text) => ({ type: "text", text })),
      { request: `${"Be brief. ".repeat(4)}… Fix it` },
    ],
    ["a file's name", [{ type: "text", text: " " }, file], { request: "[file plan.pdf]" }],
    ["a tool's call", [call], { request: 'write {"path":"a.txt"}' }],
    ["data", [{ type: "data", data: { n: 1 } }], { request: '{"n":1}' }],
    ["an error", "fail twice", { request: "fail twice", error: "It broke: twice" }],
    [
      "only a start",
      `fail ${"x".repeat(1e6)}`,
      { request: `fail ${"x".repeat(195)}…`, error: `It broke: ${"x".repeat(190)}…` },
    ],
  ])("has %s", async (_what, content, expected) => {
    const { list, run } = await serve();
    await run("ann", "one", content);
    expect(previewsOf(await list("olga", "previews=true"))).toEqual([expected]);
  });

  test("is there for tasks that the first release stored", async () => {
    const fixture = new URL("../../tasks-sqlite/test/fixtures/v1.db", import.meta.url);
    const { list } = await serve(`sqlite:${files({ "tasks.db": readFileSync(fixture) })}`);
    expect(previewsOf(await list("root", "previews=true"))).toEqual(
      expect.arrayContaining([{ request: "restarted" }, { request: "failed", error: "No." }]),
    );
  });

  test("is read only when it is asked for, and only once", async () => {
    const { gateway, list, run } = await serve();
    await run("ann", "one", "fail once");
    const follow = vi.spyOn(gateway.tasks, "follow");
    expect(previewsOf(await list("root", ""))).toEqual([undefined]);
    expect(follow).not.toHaveBeenCalled();
    const first = await list("root", "previews=true");
    expect(await list("ann", "previews=true")).toEqual(first);
    expect(await list("bob", "previews=true")).toEqual({ tasks: [] });
    expect(follow).toHaveBeenCalledTimes(2);
  });

  test("that cannot be read, or not in time, is left to the next list", async () => {
    const { gateway, list, run } = await serve();
    for (const text of ["third", "second", "first"]) await run("ann", "one", text);
    const time = new AbortController();
    const timeout = vi.spyOn(AbortSignal, "timeout").mockReturnValue(time.signal);
    onTestFinished(() => timeout.mockRestore());
    const follow = gateway.tasks.follow.bind(gateway.tasks);
    vi.spyOn(gateway.tasks, "follow")
      .mockImplementationOnce((_id, ...rest) => follow("expired", ...rest))
      .mockImplementationOnce(async function* (...given) {
        yield* follow(...given);
        time.abort();
      });
    const requests = async () =>
      previewsOf(await list("ann", "previews=true")).map(({ request }) => request);
    expect(await requests()).toEqual([undefined, "second", undefined]);
    timeout.mockRestore();
    expect(await requests()).toEqual(["first", "second", "third"]);
  });
});
