import { defineToolset, ProtoError } from "@proto/core";
import { Script } from "@proto/testing";
import { describe, expect, test } from "vitest";
import { hosts, sdk1 } from "./hosts.js";
import { mock } from "./mocked.js";
import { connect, modern, openSession, overHttp, serve } from "./support.js";

/** A toolset whose every answer names it. */
function shelf(owner, { tools = ["get"], uris = ["doc://same", `doc://${owner}`] } = {}) {
  const watchers = new Set();
  const link = (uri) => ({ type: "file", uri, name: uri });
  const has = (uri) =>
    uris.includes(uri) || uri.startsWith("item://") || uri === `hidden://${owner}`;
  return {
    ...defineToolset({
      ...Object.fromEntries(tools.map((name) => [name, { call: () => `${owner} ${name}` }])),
      links: { call: () => ({ parts: [...uris, "item://7"].map(link) }) },
    }),
    listResources: async () => uris.map((uri) => ({ uri, name: uri })),
    listResourceTemplates: async () => [{ uriTemplate: "item://{id}", name: "item" }],
    async readResource({ uri }) {
      if (!has(uri)) throw new ProtoError("not_found", "Not here.");
      return { contents: [{ uri, text: `${owner} ${uri}` }] };
    },
    listPrompts: async () => tools.map((name) => ({ name })),
    getPrompt: async ({ name }) => ({
      messages: [{ role: "user", part: { type: "text", text: `${owner} ${name}` } }],
    }),
    complete: async ({ subject }) => ({
      values: [`${owner} ${subject.name ?? subject.uriTemplate}`],
    }),
    async watch({ uri }, listener, { signal }) {
      const watcher = { uri, listener };
      watchers.add(watcher);
      signal.addEventListener("abort", () => watchers.delete(watcher));
    },
    watchers,
    emit(change) {
      for (const { uri, listener } of watchers) if (uri === change.uri) listener(change);
    },
  };
}

const join = async (options, host = sdk1) => host((await serve.http(options)).config);

describe("names", () => {
  const long = "x".repeat(70);
  const awkward = [
    "get",
    "a b",
    "a/b",
    "a_b",
    "b__c",
    "_c",
    "c",
    "天气",
    "预报",
    `${long}1`,
    `${long}2`,
    "x_0123abcd",
  ];
  const owners = ["a", "a__b", "a_", "my tools", long];
  const all = (names) =>
    Object.fromEntries(names.map((owner) => [owner, shelf(owner, { tools: awkward })]));

  test("are legal and distinct, and each leads to its own tool and prompt, listed before or not", async () => {
    const options = { tools: all(owners), agents: { a__get: new Script().agent } };
    const { client } = await join(options);
    const names = (await client.listTools()).tools.map(({ name }) => name);
    expect(new Set(names).size).toBe(owners.length * (awkward.length + 1) + 1);
    for (const name of names) expect(name).toMatch(/^[\w.-]{1,64}$/);
    expect(names).toEqual(expect.arrayContaining(["a__get", "a__a_b", "a__b__c", "a___c"]));

    const fresh = await join(options);
    const expected = owners.flatMap((owner) => awkward.map((tool) => `${owner} ${tool}`));
    const prompts = (await client.listPrompts()).prompts.map(({ name }) => name);
    expect(await Promise.all(prompts.map((name) => fresh.say(name)))).toEqual(expected);
    const texts = prompts.map(
      async (name) => (await fresh.client.getPrompt({ name })).messages[0].content.text,
    );
    expect(await Promise.all(texts)).toEqual(expected);
    expect(await fresh.say(names[0], { message: "echo hi" })).toBe("hi");
  });

  test("do not depend on what else is served", async () => {
    const namesOf = async (names) =>
      (await (await join({ tools: all(names) })).client.listTools()).tools;
    expect(await namesOf(owners.toReversed())).toEqual(
      expect.arrayContaining(await namesOf(["a_"])),
    );
  });
});

test("a URI stays as it is unless an earlier toolset has it too, in lists, links and reads", async () => {
  const { client, call } = await join({ tools: { a: shelf("a"), b: shelf("b") } });
  const read = async (uri) => (await client.readResource({ uri })).contents[0];
  const { content } = await call("b__links");
  expect(await Promise.all(content.map(({ uri }) => read(uri)))).toEqual([
    { uri: "proto://b/doc://same", text: "b doc://same" },
    { uri: "doc://b", text: "b doc://b" },
    { uri: "proto://b/item://7", text: "b item://7" },
  ]);
  const { resources } = await client.listResources();
  expect(resources.map(({ uri }) => uri)).toEqual([
    "doc://same",
    "doc://a",
    "proto://b/doc://same",
    "doc://b",
  ]);
  const { resourceTemplates } = await client.listResourceTemplates();
  const completions = resourceTemplates.map(async ({ uriTemplate: uri }) => {
    const params = { ref: { type: "ref/resource", uri }, argument: { name: "id", value: "" } };
    return (await client.complete(params)).completion.values;
  });
  expect(await Promise.all(completions)).toEqual([["a item://{id}"], ["b item://{id}"]]);
  expect((await read("hidden://b")).text).toBe("b hidden://b");
  await expect(read("hidden://c")).rejects.toMatchObject({
    code: -32002,
    data: { uri: "hidden://c" },
  });
});

test("a resource that is refused is not just said to be missing", async () => {
  const refuse = (code, message) => () => Promise.reject(new ProtoError(code, message));
  const locked = {
    ...shelf("b"),
    readResource: refuse("backend_failed", "Permission denied."),
    watch: refuse("unsupported", "No subscriptions."),
  };
  const { client } = await join({ tools: { a: shelf("a"), b: locked, mock: mock().port } });
  await expect(client.subscribeResource({ uri: "doc://b" })).rejects.toThrow("No subscriptions.");
  await expect(client.readResource({ uri: "hidden://b" })).rejects.toMatchObject({
    code: -32002,
    message: expect.stringMatching(/"hidden:\/\/b"\. "b" failed: Permission denied\.$/),
  });
});

test("a prompt or resource of a server that has none is not found", async () => {
  const { url } = await serve.http({ tools: { mock: mock().port } });
  for (const [at, name] of [
    [url, "mock__hello"],
    [`${url}/mock`, "hello"],
  ]) {
    const { client } = await sdk1({ url: at });
    await expect(client.getPrompt({ name })).rejects.toThrow(/-32602.*no prompt named/);
    await expect(client.readResource({ uri: "doc://a" })).rejects.toMatchObject({ code: -32002 });
  }
});

test("links to what two toolsets have just made under one URI lead to each one's own", async () => {
  const maker = (owner) => ({
    ...defineToolset({ make: { call: () => ({ parts: [{ type: "file", uri: "made://1" }] }) } }),
    readResource: async ({ uri }) => ({ contents: [{ uri, text: owner }] }),
  });
  const { client, call } = await join({ tools: { a: maker("a"), b: maker("b") } });
  for (const owner of ["b", "a"]) {
    const [{ uri }] = (await call(`${owner}__make`)).content;
    expect((await client.readResource({ uri })).contents[0].text).toBe(owner);
  }
});

test("a toolset that is down is left out, and the URIs of the others stay", async () => {
  const a = shelf("a");
  const { client } = await join({ tools: { a, b: shelf("b") } });
  await client.listResources();
  a.listTools =
    a.listResources =
    a.listPrompts =
      () => Promise.reject(new ProtoError("unavailable", "Down."));
  expect((await client.listResources()).resources).toMatchObject([
    { uri: "proto://b/doc://same" },
    { uri: "doc://b" },
  ]);
  expect((await client.listTools()).tools).toMatchObject([
    { name: "b__get" },
    { name: "b__links" },
  ]);
  expect((await client.listPrompts()).prompts).toEqual([{ name: "b__get" }]);
});

const backends = {
  "in process": async (toolset) => toolset,
  "modern over stdio": async (toolset) =>
    connect((await serve.stdio({ tools: { toolset }, name: "toolset" })).config).port,
  "modern over HTTP": async (toolset) =>
    connect({ url: `${(await serve.http({ tools: { toolset } })).url}/toolset` }).port,
  "legacy over HTTP": async (toolset) =>
    connect({ url: `${(await serve.legacyHttp({ tools: { toolset } })).url}/toolset` }).port,
};
const crossings = Object.keys(hosts).flatMap((host) =>
  Object.keys(backends).map((backend) => [host, backend]),
);

test.each(crossings)(
  "the client %s hears of changes from a backend that is %s",
  async (host, backend) => {
    const b = shelf("b");
    const { client, heard } = await join(
      { tools: { a: shelf("a"), b: await backends[backend](b) } },
      hosts[host],
    );
    const uri = "proto://b/doc://same";
    await client.listTools();
    const subscription = host.includes(modern)
      ? await client.listen({ toolsListChanged: true, resourceSubscriptions: [uri] })
      : await client
          .subscribeResource({ uri })
          .then(() => ({ close: () => client.unsubscribeResource({ uri }) }));
    const watched = () => new Set([...b.watchers].map(({ uri }) => uri));
    await expect.poll(watched).toEqual(new Set([undefined, "doc://same"]));
    // A subscription that is being replaced overlaps with the next.
    await expect.poll(() => b.watchers.size).toBe(2);

    b.emit({ type: "resource", uri: "doc://same" });
    b.emit({ type: "list", list: "tools" });
    await expect.poll(() => heard("tools/list_changed")).toHaveLength(1);
    expect(heard("resources/updated")).toMatchObject([{ uri }]);
    await subscription.close();
    await expect.poll(() => watched().has("doc://same")).toBe(false);
  },
);

test.each(["http", "legacyHttp"])(
  "a client is told to list again when a backend over %s is back",
  async (way) => {
    const b = shelf("b");
    const handler = await serve[way]({ tools: { b } });
    let isDown = false;
    let refusals = 0;
    const proxy = await overHttp((request, response) =>
      isDown ? ++refusals && response.destroy() : handler.listener(request, response),
    );
    const { client, heard } = await join({ tools: { b: connect({ url: `${proxy.url}/b` }).port } });
    await expect.poll(() => b.watchers.size).toBe(1);
    isDown = true;
    proxy.kill();
    expect((await client.listTools()).tools).toEqual([]);
    // It has to keep trying, not only to try once.
    const before = refusals;
    await expect.poll(() => refusals).toBeGreaterThan(before + 1);
    isDown = false;
    await expect.poll(() => heard("tools/list_changed")).not.toEqual([]);
    expect((await client.listTools()).tools).toHaveLength(2);
  },
);

test("a client that has set a log level is told what was left out", async () => {
  const listTools = () => Promise.reject(new ProtoError("unavailable", "Down."));
  const { client, heard } = await join({ tools: { a: { listTools } } });
  await client.setLoggingLevel("warning");
  await client.listTools();
  expect(heard("message")).toMatchObject([
    { data: '"a" was left out of the list of tools. Down.' },
  ]);
});

test("include and exclude decide what is listed, and what can be called", async () => {
  const { client, say } = await join({
    tools: { m: mock({ include: ["e*", "c*"], exclude: ["crash"] }).port },
  });
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual([
    "m__echo",
    "m__cancelled",
  ]);
  for (const name of ["m__crash", "m__pid"])
    await expect(say(name)).rejects.toMatchObject({ code: -32602 });
});

describe("pages", () => {
  test("a list is whole by default, and paged on request", async () => {
    const tools = { m: mock().port };
    expect(await (await join({ tools })).client.listTools()).toEqual({
      tools: expect.objectContaining({ length: 10 }),
    });
    const { send } = await openSession((await serve.http({ tools, pageSize: 6 })).url);
    const list = (cursor) => send({ id: 1, method: "tools/list", params: { cursor } });
    const { result: first } = await list();
    const { result: second } = await list(first.nextCursor);
    expect([first.tools.length, second.tools.length, second.nextCursor]).toEqual([6, 4, undefined]);
    expect((await list("nonsense")).error.code).toBe(-32602);
  });

  test("a backend whose cursor goes round in a circle fails at once", async () => {
    const { config } = await overHttp(async (request, response) => {
      const { id } = JSON.parse(Buffer.concat(await request.toArray()));
      const result = { supportedVersions: [modern], tools: [], nextCursor: "again" };
      response.end(JSON.stringify({ jsonrpc: "2.0", id, result }));
    });
    const { url } = await serve.http({ tools: { loop: connect(config).port } });
    await expect((await sdk1({ url: `${url}/loop` })).client.listTools()).rejects.toThrow(
      "no last page",
    );
  });
});
