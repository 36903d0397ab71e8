import { abortable, defineAgent, defineToolset, ProtoError } from "@proto/core";
import { afterEach, describe, expect, test, vi } from "vitest";
import { newStore, office } from "./records.js";

afterEach(() => vi.useRealTimers());
const at = (time) => vi.useFakeTimers({ toFake: ["Date"], now: new Date(time) });
const never = (_input, { signal }) => abortable(new Promise(() => {}), signal);
const ignore = () => {};

describe("a record", () => {
  test("says who called what, how it went and what it cost, and has no prompt", async () => {
    const { ann, calls, logs } = await office();
    await ann.tool("echo", { text: "a private prompt" });
    await ann.tool("wrong");
    await ann.tool("broken", { text: "a private prompt" }).catch(ignore);
    await ann.generate("gpt");
    await ann.generate("local");
    const { id: taskId } = await ann.run();

    const common = {
      time: expect.any(String),
      caller: "ann",
      protocol: "lab",
      ms: expect.any(Number),
    };
    const used = { inputTokens: 1_000_000, outputTokens: 2 };
    expect(await calls()).toEqual([
      { ...common, backend: "files", tool: "echo", outcome: "ok" },
      { ...common, backend: "files", tool: "wrong", outcome: "error" },
      { ...common, backend: "files", tool: "broken", outcome: "error", reason: "backend_failed" },
      { ...common, backend: "gpt", outcome: "ok", ...used, cost: 1 },
      { ...common, backend: "local", outcome: "ok", ...used },
      { ...common, backend: "helper", outcome: "ok", taskId },
    ]);
    expect(logs).toContainEqual(
      expect.objectContaining({ tool: "wrong", message: "callTool error" }),
    );
  });

  test("is not made for a list", async () => {
    const { api, calls } = await office();
    expect((await api("backends/files", "ann")).tools).toHaveLength(3);
    await api("backends/helper", "ann");
    expect(await calls()).toEqual([]);
  });

  test("that waits is written at a stop, as is that of a task which the stop ends", async () => {
    const store = newStore();
    const first = await office(
      { store },
      { agents: { slow: defineAgent({ name: "slow" }, never) } },
    );
    await first.ann.tool("echo");
    await first.ann.start("slow");
    await first.gateway.close();
    expect(await (await office({ store })).calls()).toMatchObject([
      { tool: "echo" },
      { backend: "slow", outcome: "error", reason: "shutdown" },
    ]);
  });

  test("reaches another node by itself", async () => {
    const store = newStore();
    const [one, other] = [await office({ store }), await office({ store })];
    await one.ann.tool("echo");
    await expect.poll(() => other.calls(), { timeout: 5000 }).toHaveLength(1);
  });

  test("has the arguments only while audit.arguments is set, as they were sent", async () => {
    const spoil = { call: (args) => Object.assign(args, { path: "changed" }) };
    const { ann, calls, reload } = await office(
      { keys: { carol: { key: "a-key-in-the-config" } } },
      { tools: { files: defineToolset({ spoil }) } },
    );
    const args = () => ({ path: "a.txt", password: "pw", note: "Use a-key-in-the-config." });
    await ann.tool("spoil", args());
    await ann.tool("spoil", args(), { origin: { taskId: "t", isApproved: true } });
    await reload({ audit: { arguments: true } });
    await ann.tool("spoil", args());
    await ann.generate();
    await ann.run();
    const kept = { path: "a.txt", password: "[secret]", note: "Use [secret]." };
    expect((await calls()).map((call) => call.arguments)).toEqual([
      undefined,
      kept,
      kept,
      undefined,
      undefined,
    ]);
  });

  test("takes a name of any length and characters, and is found by it", async () => {
    const { ann, calls } = await office({ store: newStore() });
    const long = "x".repeat(100_000);
    for (const name of ["a\0b", "\ud800", long]) await ann.tool(name).catch(ignore);
    expect((await calls()).map(({ tool }) => tool)).toEqual([
      "a\0b",
      "\ud800",
      `${long.slice(0, 200)}…`,
    ]);
    expect(await calls(`tool=${long.slice(0, 300)}`)).toHaveLength(1);
  });

  test("is deleted after audit.retention, and its totals are kept", async () => {
    const config = { store: newStore(), audit: { retention: "1s" }, tasks: { retention: "1s" } };
    const { ann, calls, api } = await office(config);
    await ann.generate();
    expect(await calls()).toHaveLength(1);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 2000 });
    await expect.poll(() => calls(), { timeout: 5000 }).toEqual([]);
    expect((await api("usage")).rows).toMatchObject([{ key: "ann", cost: 1 }]);
  });
});

describe("an agent's task", () => {
  const asker = defineAgent({ name: "asker", durable: true }, async function* (_message, context) {
    await context.ask({ kind: "text", text: "One?" });
    await context.ask({ kind: "text", text: "Two?" });
    yield "Done";
  });
  const caller = { id: "ann" };
  const questionOf = ({ tasks }, id, text) =>
    vi.waitUntil(async () => {
      const { question } = await tasks.get(id, caller);
      return question?.text === text && question;
    });

  test("has one record, however often it is parked and wherever it ends", async () => {
    const store = newStore();
    let node = await office({ store }, { agents: { asker } });
    const [answered, dropped] = [await node.ann.start("asker"), await node.ann.start("asker")];
    for (const text of ["One?", "Two?"]) {
      const { id: questionId } = await questionOf(node.gateway, answered.id, text);
      await node.gateway.close();
      node = await office({ store }, { agents: { asker } });
      const answer = { kind: "text", text: "Yes" };
      await node.gateway.tasks.answer(answered.id, caller, { questionId, answer, attended: true });
    }
    await Array.fromAsync(node.gateway.tasks.follow(answered.id, caller));
    await node.gateway.tasks.cancel(dropped.id, caller);
    await node.gateway.tasks.cancel(dropped.id, caller);
    await node.gateway.close();
    expect(await (await office({ store })).calls()).toMatchObject([
      { backend: "asker", protocol: "lab", outcome: "ok", taskId: answered.id },
      { backend: "asker", protocol: "lab", outcome: "cancelled", taskId: dropped.id },
    ]);
  });

  test("that its agent rejects is refused, in the record and in the log", async () => {
    const picky = {
      describe: () => ({ name: "picky" }),
      async *run() {
        yield { type: "end", outcome: "rejected" };
      },
    };
    const { ann, calls, logs } = await office({}, { agents: { picky } });
    await ann.run("picky");
    expect(await calls()).toMatchObject([{ outcome: "refused", reason: "rejected" }]);
    expect(logs.map(({ message }) => message)).toEqual(["run refused"]);
  });

  test("is recorded under the agent that ran it, and that agent's own calls have its id", async () => {
    const down = defineAgent({ name: "down" }, () => {
      throw new ProtoError("unavailable", "It is down.");
    });
    const config = {
      agents: { writer: { model: "gpt" } },
      routes: [{ match: { name: "any-*" }, target: "down", fallback: ["writer"] }],
    };
    const { ann, calls } = await office(config, { agents: { down } });
    const { id: taskId } = await ann.run("any-name");
    expect(await calls()).toMatchObject([
      { backend: "gpt", caller: "ann", protocol: "lab", taskId, cost: 1 },
      { backend: "writer", outcome: "ok", taskId },
    ]);
  });
});

describe("a refusal", () => {
  test("by a limit is recorded once, under a name that the config has", async () => {
    const { ann, bob, calls } = await office({
      keys: { ann: { limits: { rate: "1/h" } } },
      agents: { writer: { model: "local", limits: { rate: "1/h" } } },
      routes: [{ match: { name: "gpt-*" }, target: "gpt" }],
    });
    await ann.tool("echo");
    await bob.run("writer");
    const attempts = [
      () => ann.tool("echo"),
      () => ann.generate("gpt-made-up"),
      ann.run,
      () => bob.run("writer"),
    ];
    for (const attempt of attempts)
      await expect(attempt()).rejects.toMatchObject({ code: "rate_limited" });
    const refusal = { reason: "limit", protocol: "lab" };
    expect(await calls("outcome=refused")).toMatchObject([
      { ...refusal, caller: "ann", backend: "files", tool: "echo" },
      { ...refusal, caller: "ann", backend: "gpt" },
      { ...refusal, caller: "ann", backend: "helper" },
      { ...refusal, caller: "bob", backend: "writer" },
    ]);
  });

  test("of a backend that the key may not use is seen by admins, and not by its caller", async () => {
    const { ann, calls, api } = await office({ keys: { ann: { allow: ["files/echo"] } } });
    for (const name of ["gpt", "made-up"]) await ann.generate(name).catch(ignore);
    expect(await calls("outcome=refused")).toMatchObject([
      { caller: "ann", backend: "gpt", outcome: "refused", reason: "not_allowed" },
    ]);
    expect(await calls("", "ann")).toEqual([]);
    expect((await api("usage?by=backend", "ann")).rows).toEqual([]);
  });

  test("of a tool that the key may not use names the tool", async () => {
    const { ann, calls } = await office({ keys: { ann: { allow: ["files/echo"] } } });
    await ann.tool("wrong").catch(ignore);
    expect(await calls()).toMatchObject([
      {
        backend: "files",
        tool: "wrong",
        protocol: "lab",
        outcome: "refused",
        reason: "not_allowed",
      },
    ]);
  });

  test("in a flood counts only in the totals, and hides no other", async () => {
    at("2030-01-01T10:00Z");
    const { ann, api, calls, logs } = await office({ keys: { ann: { allow: ["files"] } } });
    for (let n = 0; n < 1100; n++) await ann.generate("gpt").catch(ignore);
    await ann.generate("local").catch(ignore);
    const page = await api("calls?backend=gpt&limit=1000");
    expect([page.calls.length, page.next]).toEqual([1000, undefined]);
    expect(await calls("backend=local")).toHaveLength(1);
    expect((await api("usage")).rows).toMatchObject([{ key: "ann", calls: 1101 }]);
    expect(logs.filter(({ message }) => message.startsWith("Over 1000"))).toHaveLength(1);
  });
});

describe("the API", () => {
  test("pages without a gap or a repeat while calls go on", async () => {
    at("2030-01-01");
    const { ann, api } = await office({ store: newStore() });
    for (let n = 1; n <= 5; n++) await ann.generate("gpt", `${n}`);
    const seen = [];
    for (let cursor = ""; cursor !== undefined; ) {
      const { calls, next } = await api(`calls?limit=2${cursor}`);
      seen.push(...calls.map(({ inputTokens }) => inputTokens));
      cursor = next && `&cursor=${next}`;
      await ann.generate();
    }
    expect(seen).toEqual([5, 4, 3, 2, 1]);
  });

  test("shows a caller that is no admin only its own", async () => {
    const { ann, bob, api, get, calls } = await office();
    await ann.generate();
    await bob.generate();
    expect(await calls("", "bob")).toMatchObject([{ caller: "bob" }]);
    for (const by of ["caller", "backend", "day"])
      expect((await api(`usage?by=${by}`, "bob")).rows).toMatchObject([{ calls: 1, cost: 1 }]);
    for (const path of ["calls", "usage"]) {
      expect((await get(`/console/api/${path}?caller=ann`, "bob")).status).toBe(403);
      expect((await get(`/console/api/${path}`, "nobody")).status).toBe(401);
    }
  });

  test("takes since and until as a date or a time, and counts usage from the start of that day", async () => {
    const { ann, api, calls } = await office();
    for (const time of ["2030-01-01T23:59:59Z", "2030-01-02T08:00Z", "2030-01-02T10:00Z"]) {
      at(time);
      await ann.generate();
    }
    const counts = {
      "2030-01-02": 2,
      "2030-01-02T09:00:00Z": 1,
      "2030-01-02T09:00": 1,
      "2030-01-02T09:00:00+01:00": 2,
      "2030-01-02T09:00Z": 1,
      "2030-01-02T09:00+01:00": 2,
      [Date.parse("2030-01-02")]: 2,
      [Date.parse("2030-01-02") / 1000]: 2,
      0: 3,
    };
    for (const [since, count] of Object.entries(counts))
      expect(await calls(`since=${since}`), since).toHaveLength(count);
    expect(await calls("until=2030-01-01")).toHaveLength(1);
    expect(await calls("since=2030-01-02&until=2030-01-02T10:00Z")).toHaveLength(1);
    const { next } = await api("calls?limit=1");
    expect(await calls(`cursor=${next}&until=2030-01-02`)).toHaveLength(2);
    expect(await calls(`cursor=${next}&until=2030-01-01`)).toHaveLength(1);
    expect((await api("usage?by=day&since=2030-01-02T09:00:00Z")).rows).toEqual([
      { key: "2030-01-02", calls: 2, inputTokens: 2_000_000, outputTokens: 4, cost: 2 },
    ]);
  });

  test.each([
    "calls?since=yesterday",
    "calls?since=2030-02-31",
    "calls?cursor=x",
    "calls?limit=0",
    "calls?outcome=unserved",
    "calls?calller=ann",
    "usage?by=tool",
  ])("refuses %s", async (path) =>
    expect((await (await office()).get(`/console/api/${path}`)).status).toBe(400),
  );

  test("sums costs exactly, and never gives an unknown one as zero", async () => {
    const { ann, bob, api } = await office();
    for (const tokens of ["100000", "200000", "1"]) await ann.generate("gpt", tokens);
    await ann.generate("local");
    await bob.tool("echo");
    const costs = async (by) =>
      (await api(`usage?by=${by}`)).rows.map(({ key, cost, unpricedCalls }) => [
        key,
        cost,
        unpricedCalls,
      ]);
    expect(await costs("backend")).toEqual([
      ["files", 0, undefined],
      ["gpt", 0.300001, undefined],
      ["local", null, 1],
    ]);
    expect((await costs("caller"))[0]).toEqual(["ann", 0.300001, 1]);
  });
});
