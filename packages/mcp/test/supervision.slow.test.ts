import { rmSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { sdk2Modern } from "./hosts.js";
import { mock, saying, served } from "./mocked.js";
import { openSession } from "./support.js";

const elicit = () => saying("yes");
const pidsOf = (clients) => Promise.all(clients.map(async (client) => (await client).say("pid")));
const distinct = (values) => values.map((value) => values.indexOf(value));

describe("who shares a child", () => {
  test.each([
    [undefined, [0, 0, 2, 3, 4]],
    ["per-caller", [0, 0, 2, 3, 3]],
    ["per-session", [0, 1, 2, 3, 4]],
    ["shared", [0, 0, 0, 0, 0]],
  ])("%s", async (isolation, expected) => {
    const { join } = await served({ isolation });
    const clients = [join(), join(), join({ user: "bob" }), join({ elicit }), join({ elicit })];
    expect(distinct(await pidsOf(clients))).toEqual(expected);
  });

  test("a session's own child stops with the session, and shaking hands starts no more", async () => {
    const { join, started, running } = await served({ isolation: "per-session" });
    const first = await join();
    await Promise.all([join(), join(), join()]);
    expect(started()).toHaveLength(1);
    await first.say("pid");
    await first.transport.terminateSession();
    await expect.poll(running).toEqual([]);
  });

  test.each(["per-caller", "shared"])(
    "with %s, each caller has its own credentials",
    async (isolation) => {
      const callers = { bob: { env: { SECRET: "bob's" } } };
      const { join } = await served({ isolation, env: { SECRET: "common" }, callers });
      expect(await (await join({ user: "bob" })).say("secret")).toBe("bob's");
      expect(await (await join({ user: "constructor" })).say("secret")).toBe("common");
    },
  );
});

describe("roots", () => {
  const rooted = (name) => ({ roots: () => ({ roots: [{ uri: `file:///${name}` }] }) });

  test("do not reach a server unless that is configured", async () => {
    const client = await (await served()).join({ ...rooted("a"), sample: () => {} });
    expect(JSON.parse(await client.say("declared"))).toEqual({ sampling: {} });
    expect(JSON.parse(await client.say("roots"))).toMatchObject({ error: { code: -32601 } });
  });

  test.each([
    ["session", undefined, [0, 1, 2]],
    ["set of roots, for a client without a session", sdk2Modern, [0, 1, 0]],
  ])("come with a child for each %s", async (_name, host, expected) => {
    const { join } = await served({ roots: true });
    const clients = await Promise.all(
      ["a", "b", "a"].map((name) => join({ host, ...rooted(name) })),
    );
    expect(distinct(await pidsOf(clients))).toEqual(expected);
    expect(await clients[1].say("roots")).toContain("file:///b");
  });
});

describe("a child's life", () => {
  test("it stops when idle, though a client is listening, and the next call starts another", async () => {
    const { join, started, running } = await served({ idleTimeout: "200ms" });
    const { say } = await join();
    expect(await say("echo", { text: "slow", delayMs: 600 })).toBe("slow");
    await expect.poll(running).toEqual([]);
    expect(await say("echo", { text: "again" })).toBe("again");
    expect(started()).toHaveLength(2);
  });

  test("a call that it dies in is marked as dispatched, and is not repeated", async () => {
    const { call, started } = mock();
    await expect(call("crash")).rejects.toMatchObject({ code: "unavailable", dispatched: true });
    expect(started()).toHaveLength(1);
  });

  test("one that cannot start is tried less and less often", async () => {
    const { call, started, brokenFile } = mock();
    writeFileSync(brokenFile, "");
    const fail = () => call("echo").catch((error) => error);
    let error;
    for (let count = 0; count < 8 && !/tried again/.test(error?.message); count++)
      error = await fail();
    expect(error).toMatchObject({
      dispatched: false,
      message: expect.stringMatching(/code 3\. .* again in 2 s/),
    });
    const before = started().length;
    await Promise.all([fail(), fail(), fail()]);
    expect(started()).toHaveLength(before);
  });

  test("it is restarted for a client that is listening, which hears that the lists may have changed", async () => {
    const { join, brokenFile, started } = await served();
    const { client, call, heard } = await join();
    writeFileSync(brokenFile, "");
    await expect(call("crash")).rejects.toThrow("exited");
    await expect.poll(() => started().length).toBeGreaterThan(1);
    rmSync(brokenFile);
    await expect.poll(() => heard("tools/list_changed")).toHaveLength(1);
    expect((await client.listTools()).tools).toHaveLength(10);
  });

  test("abandoned sessions expire, and take their children with them", async () => {
    const { url, running } = await served({ isolation: "per-session" }, { sessionTimeoutMs: 1000 });
    const sessions = await Promise.all([1, 2, 3].map(() => openSession(url)));
    await Promise.all(
      sessions.map(({ send }) => send({ id: 1, method: "tools/call", params: { name: "pid" } })),
    );
    expect(running()).toHaveLength(3);
    await expect.poll(running).toEqual([]);
    expect((await sessions[0].send({ id: 2, method: "ping" })).status).toBe(404);
  });
});
