import { once } from "node:events";
import { ProtoError } from "@proto/core";
import { expect, test } from "vitest";
import { createHttpHandler } from "./handler.js";
import { createHttpService } from "./service.js";

const echo = ({ params, caller }) => ({
  status: 200,
  body: JSON.stringify({ ...params, by: caller.id }),
});

function serve(more = {}) {
  const service = createHttpService({
    routes: {
      "GET,HEAD /card.json": { public: echo },
      "POST /tasks/{id}:cancel": echo,
      "GET /tasks/{id:[^/:]+}": echo,
      "GET /files/{path:.+}": echo,
      ...more,
    },
    authenticate(request) {
      if (request.header("x-api-key")) return { id: "ann" };
      throw new ProtoError("unauthenticated", "No key.");
    },
  });
  const { fetch } = createHttpHandler(service);
  const send = (line, init = { headers: { "x-api-key": "k" } }) => {
    const [method, path] = line.split(" ");
    return fetch(new Request(`http://localhost${path}`, { method, ...init }));
  };
  return { service, send };
}

test.each([
  ["GET /tasks/a%2Fb%20c/", { id: "a/b c", by: "ann" }],
  ["GET /tasks/100%", { id: "100%", by: "ann" }],
  ["POST /tasks/7:cancel", { id: "7", by: "ann" }],
  ["GET /files/a/b", { path: "a/b", by: "ann" }],
  ["GET /card.json", { by: "anonymous" }],
])("%s reaches its route", async (line, given) => {
  expect(await (await serve().send(line)).json()).toEqual(given);
});

test("a wrong path is 404 and a wrong method 405, which takes a key to learn", async () => {
  const { service, send } = serve();
  const wrong = ["GET /cardxjson", "GET /tasks/7:cancel"];
  const replies = await Promise.all(wrong.map((line) => send(line)));
  expect(replies.map(({ status, headers }) => [status, headers.get("allow")])).toEqual([
    [404, null],
    [405, "POST"],
  ]);
  expect((await send("GET /tasks/7:cancel", {})).status).toBe(401);
  expect([service.owns("/tasks/7"), service.owns("/tasks")]).toEqual([true, false]);
});

test.each(["cancelled", "shutdown"])("a request's signal aborts as %s", async (code) => {
  const { promise: arrived, resolve } = Promise.withResolvers();
  async function wait({ signal }) {
    resolve(signal);
    await once(signal, "abort");
    throw signal.reason;
  }
  const { service, send } = serve({ "GET /wait": { public: wait } });
  const caller = new AbortController();
  const reply = send("GET /wait", { signal: caller.signal });
  const signal = await arrived;
  if (code === "cancelled") caller.abort();
  else await service.close();
  await reply;
  expect(signal.reason.code).toBe(code);
  expect((await send("GET /card.json")).status).toBe(code === "shutdown" ? 503 : 200);
});
