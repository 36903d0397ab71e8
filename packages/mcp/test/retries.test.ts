// What a caller is told when a server is busy or away, and what is tried again for it.
import { EventEmitter } from "node:events";
import { text } from "node:stream/consumers";
import { createContext, defineToolset, ProtoError } from "@proto/core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createMcpServer } from "../src/index.js";
import { servers } from "./sdk-servers.js";
import { connect, overHttp, serve } from "./support.js";

const tooMany = (response) => response.writeHead(429, { "retry-after": "60" }).end();
const rateLimited = { code: "rate_limited", retryAfterMs: 60_000, dispatched: false };

/** Our server, behind a proxy. `interfere` gets each request's body, and is truthy if it has answered. */
async function proxied(tools, interfere) {
  const server = createMcpServer({ tools: { kit: defineToolset(tools) } });
  onTestFinished(() => server.close());
  const { url } = await overHttp(async (request, response) => {
    request.body = await text(request);
    if (!interfere(request.body, response)) server.node(request, response);
  });
  return `${url}/kit`;
}

test.each(["server/discover", "tools/list"])(
  "a 429 for the %s before a call keeps its Retry-After",
  async (method) => {
    const tools = { ping: { call: () => "pong" } };
    const url = await proxied(
      tools,
      (body, response) => body.includes(method) && tooMany(response),
    );
    await expect(connect({ url }).say("ping")).rejects.toMatchObject(rateLimited);
  },
);

test("a 429 for a token keeps its Retry-After", async () => {
  const { url } = await overHttp((request, response) => {
    if (request.url === "/token") return tooMany(response);
    if (request.url === "/mcp") return response.writeHead(401).end();
    response.end(JSON.stringify({ issuer: url, token_endpoint: `${url}/token` }));
  });
  const oauth = { grant: "client_credentials", clientId: "id", clientSecret: "secret" };
  await expect(connect({ url: `${url}/mcp`, oauth }).say("ping")).rejects.toMatchObject(
    rateLimited,
  );
});

test.each(["stdio", "legacyHttp"])("the time to wait crosses two gateways over %s", async (way) => {
  const callTool = () => Promise.reject(new ProtoError("rate_limited", "Busy.", rateLimited));
  const { config } = await serve[way]({ tools: { kit: { callTool } } });
  await expect(connect(config).say("kit__ping")).rejects.toMatchObject({ retryAfterMs: 60_000 });
});

test("over HTTP+SSE, a 429 for one call leaves the others running", async () => {
  const server = await servers["1.x over http+sse"](new EventEmitter());
  let isBusy = false;
  const { url } = await overHttp((request, response) =>
    isBusy ? tooMany(response) : server.listener(request, response),
  );
  const { say } = connect({ url, transport: "sse" });
  const ask = async () => {
    isBusy = true;
    await expect(say("echo", { text: "" }, context)).rejects.toMatchObject(rateLimited);
    isBusy = false;
    return { kind: "option", optionId: "s" };
  };
  const context = { ask, conversation: { id: "one" } };
  expect(await say("ask", { message: "Size?" }, context)).toBe("accept s");
});

describe("a server's task", () => {
  /** Its polls are refused until `refuse` no longer does that, and then it ends. */
  async function follow(refuse, settings) {
    const { promise, resolve } = Promise.withResolvers();
    const work = { call: (_args, { detach }) => detach() ?? promise };
    const url = await proxied(
      { work },
      (body, response) => body.includes("tasks/get") && (refuse(response) || resolve("done")),
    );
    return connect({ url, ...settings }).say("work", {}, { detach() {} });
  }

  test("is followed through an outage", async () => {
    let polls = 0;
    expect(await follow((response) => ++polls < 3 && response.writeHead(502).end())).toBe("done");
  });

  test("is given up after reconnectTimeout, as work that is not to be sent elsewhere", async () => {
    const following = follow(tooMany, { reconnectTimeout: "50ms" });
    await expect(following).rejects.toMatchObject({ ...rateLimited, dispatched: true });
  });
});

describe("a connection that is opened again for its watchers", () => {
  /** How often a server is dialled in a minute, if each handshake fails with `code`. */
  async function dialsInAMinute(code, contexts) {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
    onTestFinished(() => vi.useRealTimers());
    let dials = 0;
    const dial = () => ({
      listen: ({ closed }) => {
        dials++;
        setTimeout(closed, 50, new ProtoError(code, "No."));
      },
      send: () => {},
      drained: async () => {},
      close: async () => {},
    });
    const { port } = connect({}, { dial });
    for (const context of contexts) void port.watch({}, () => {}, context);
    await vi.advanceTimersByTimeAsync(20);
    port.callTool({ name: "any" }, contexts[0]).catch(() => {});
    await vi.advanceTimersByTimeAsync(60_000);
    return dials;
  }

  const inSession = (id) => {
    const session = { id, closed: new AbortController().signal, listen: () => () => {} };
    return createContext({ canAsk: true, peer: { protocol: "other", session } });
  };

  test.each(["unauthenticated", "unavailable"])("backs off after %s", async (code) => {
    const dials = await dialsInAMinute(code, [createContext()]);
    expect(dials).toBeGreaterThan(10);
    expect(dials).toBeLessThan(100);
  });

  test("backs off though another session watches a spare that it could take over", async () => {
    const dials = await dialsInAMinute("unavailable", [inSession("a"), inSession("b")]);
    expect(dials).toBeGreaterThan(10);
    expect(dials).toBeLessThan(100);
  });
});
