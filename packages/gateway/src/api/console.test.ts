import { defineAgent, defineToolset, ProtoError, Registry } from "@proto/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { createGateway } from "../index.js";

const keyOf = (id) => `${id}-0123456789abcdef0123`;
const asker = defineAgent({ name: "asker", description: "Asks." }, async (_message, { ask }) => {
  await ask({ kind: "text", text: "Well?" });
});
const tools = defineToolset({
  read: {
    call({ n }, { progress }) {
      progress({ done: 1 });
      return `read ${n}`;
    },
  },
  write: { call: () => Promise.reject(new ProtoError("unavailable", "The disk is gone.")) },
});
const echo = {
  async *generate({ turns }) {
    yield turns.at(-1).parts[0];
    yield { type: "end", reason: "stop" };
  },
};
const rights = {
  alice: { allow: ["one", "files/read"] },
  bob: {},
  olga: { approve: ["one"] },
  root: { admin: true },
  slow: { limits: { rate: "1/m" } },
};

async function open(options = {}) {
  const keys = Object.entries(rights).map(([id, own]) => [id, { key: keyOf(id), ...own }]);
  const gateway = await createGateway({
    registry: new Registry([]),
    config: { store: "memory", auth: { keys: Object.fromEntries(keys) } },
    agents: { one: asker, two: asker },
    tools: { files: tools },
    models: { echo },
    ...options,
  });
  onTestFinished(gateway.close);
  const get = (path, init) => gateway.fetch(new Request(`http://localhost${path}`, init));
  const send = (id, path, body) =>
    get(`/console/api${path}`, {
      headers: { "x-api-key": keyOf(id) },
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
  const json = async (...given) => (await send(...given)).json();
  const events = async (...given) =>
    [...(await (await send(...given)).text()).matchAll(/^data: (.*)$/gm)].map(([, data]) =>
      JSON.parse(data),
    );
  return { get, send, json, events };
}

test("the page is imported when asked for, and served under a prefix to anyone, but not into a frame", async () => {
  const load = vi.fn(async () => ({ files: { "index.html": { type: "text/html", text: "hi" } } }));
  const { get } = await open({ console: load, basePath: "/under" });
  expect((await get("/under/console/api/me")).status).toBe(401);
  expect(load).not.toHaveBeenCalled();
  const page = await get("/under/console");
  expect(await page.text()).toBe("hi");
  expect(page.headers.get("content-security-policy")).toMatch(
    /^default-src 'none'.*frame-ancestors 'none'/,
  );
  const location = (await get("/under/console/")).headers.get("location");
  expect(new URL(location, "http://localhost/under/console/").pathname).toBe("/under/console");
  expect((await get("/under/console/constructor")).status).toBe(404);
});

test("a file of the page is sent again only if it has changed", async () => {
  const serving = (text) =>
    open({ console: async () => ({ files: { "app.js": { type: "text/javascript", text } } }) });
  const [old, upgraded] = await Promise.all([serving("1"), serving("2")]);
  const etag = (await old.get("/console/app.js")).headers.get("etag");
  const headers = { "if-none-match": `W/${etag}` };
  expect((await old.get("/console/app.js", { headers })).status).toBe(304);
  expect(await (await upgraded.get("/console/app.js", { headers })).text()).toBe("2");
});

test("a caller is shown who it is, and only what it may use", async () => {
  const { json, send } = await open();
  expect(await json("olga", "/me")).toMatchObject({ id: "olga", admin: false, approve: ["one"] });
  expect((await json("alice", "/backends")).backends.map(({ name }) => name)).toEqual([
    "one",
    "files",
  ]);
  expect((await json("alice", "/backends/files")).tools.map(({ name }) => name)).toEqual(["read"]);
  expect(await json("alice", "/backends/one")).toMatchObject({ description: "Asks." });
  const turns = [{ role: "user", text: "hi" }];
  for (const [path, body] of [
    ["/backends/two"],
    ["/backends/echo/generate", { turns }],
    ["/tasks", { agent: "two", text: "hi" }],
  ]) {
    expect((await send("alice", path, body)).status).toBe(404);
    expect((await send("nobody", path, body)).status).toBe(401);
    expect((await send("bob", path, body)).status).toBe(200);
  }
});

test("tools and models stream, within the caller's rights and limits", async () => {
  const { events, json } = await open();
  const call = (id, tool) => events(id, "/backends/files/call", { tool, arguments: { n: 1 } });
  expect(await call("alice", "read")).toEqual([
    { type: "progress", done: 1 },
    { type: "result", parts: [{ type: "text", text: "read 1" }] },
  ]);
  expect(await call("alice", "write")).toMatchObject([{ error: { code: "not_found" } }]);
  expect(await call("slow", "read")).toHaveLength(2);
  expect(await call("slow", "read")).toMatchObject([{ error: { code: "rate_limited" } }]);
  const turns = [{ role: "user", text: "hi" }];
  expect(await events("bob", "/backends/echo/generate", { turns })).toMatchObject([
    { text: "hi" },
    { type: "end" },
  ]);
  const wrong = await json("bob", "/backends/files/call", { tool: "read", arguments: [] });
  expect(wrong.error.message).toBe("Invalid body at arguments: Expected an object");
  expect((await json("bob", "/backends/one/generate", { turns })).error.code).toBe(
    "invalid_request",
  );
});

test("only an operator reads why another's call failed", async () => {
  const { events, json } = await open();
  await events("bob", "/backends/files/call", { tool: "write" });
  const files = async (id) =>
    (await json(id, "/backends")).backends.find(({ name }) => name === "files");
  expect(await files("root")).toMatchObject({ state: "failed", problem: "The disk is gone." });
  expect(await files("alice")).not.toHaveProperty("problem");
});

test("an operator of one agent lists its tasks among her own, page by page", async () => {
  const { json } = await open();
  const start = async (id, agent) => (await json(id, "/tasks", { agent, text: "go" })).id;
  const hers = [await start("bob", "one"), await start("olga", "one"), await start("olga", "two")];
  await start("bob", "two");
  const waiting = "/tasks?state=input-required";
  await expect.poll(async () => (await json("root", waiting)).tasks).toHaveLength(4);
  const first = await json("olga", `${waiting}&limit=2`);
  const second = await json("olga", `${waiting}&limit=2&cursor=${first.next}`);
  expect([...first.tasks, ...second.tasks].map(({ id }) => id).sort()).toEqual(hers.sort());
  expect(second.next).toBeUndefined();
  expect((await json("alice", waiting)).tasks).toEqual([]);
});

test("the start-up token of another start is refused by the API, also where no key is needed", async () => {
  const config = { store: "memory" };
  const earlier = await createGateway({ registry: new Registry([]), config });
  await earlier.close();
  const headers = { authorization: `Bearer ${earlier.operatorToken}` };
  for (const { get } of [await open(), await open({ config })]) {
    const response = await get("/console/api/me", { headers });
    expect(response.status).toBe(401);
    expect((await response.json()).error.message).toContain("token is no longer valid");
  }
});

test("a task's events are read from a number on, a few at a time, or only its changes of state", async () => {
  const { json } = await open();
  const { id } = await json("bob", "/tasks", { agent: "one", text: "Go." });
  await expect.poll(async () => (await json("bob", `/tasks/${id}`)).state).toBe("input-required");
  await json("bob", `/tasks/${id}/cancel`, {});
  const typesFor = async (query) =>
    (await json("bob", `/tasks/${id}/events?${query}`)).events.map(({ type }) => type);
  expect(await typesFor("limit=2")).toEqual(["message", "question"]);
  expect(await typesFor("after=2")).toEqual(["end"]);
  expect(await typesFor("after=3")).toEqual([]);
  expect(await typesFor("only=changes")).toEqual(["question", "end"]);
});
