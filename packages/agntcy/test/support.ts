import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { ProtoError } from "@proto/core";
import { listen, Script } from "@proto/testing";
import { readSse } from "@proto/wire";
import Ajv from "ajv/dist/2020.js";
import { expect, onTestFinished } from "vitest";
import { connectAgntcy, createAgntcyServer } from "../src/index.js";

export const spec = JSON.parse(
  readFileSync(new URL("../schemas/openapi.json", import.meta.url), "utf8"),
);

const formats = {
  uuid: /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/,
  "date-time": /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/,
  uri: (value) => URL.canParse(value),
};
const ajv = new Ajv({ strict: false, formats, inlineRefs: false, code: { optimize: false } });
ajv.addSchema({ components: spec.components }, "spec");
const validators = new Map();

export function expectValid(schema, value) {
  const key = JSON.stringify(schema).replaceAll('"#/components', '"spec#/components');
  if (!validators.has(key)) validators.set(key, ajv.compile(JSON.parse(key)));
  const validate = validators.get(key);
  expect(validate(value) || validate.errors, JSON.stringify(value).slice(0, 500)).toBe(true);
}

export const named = (name) => ({ $ref: `#/components/schemas/${name}` });

export function operationAt(method, path) {
  const fits = (form) =>
    new RegExp(`^${form.replace(/\{\w+\}/g, "[^/]+")}$`).test(path.split("?")[0]);
  const forms = Object.keys(spec.paths).filter(
    (form) => fits(form) && spec.paths[form][method.toLowerCase()],
  );
  return spec.paths[forms.sort((a, b) => a.split("{").length - b.split("{").length)[0]]?.[
    method.toLowerCase()
  ];
}

/** The operations that have answered with success. */
export const answered = new Set();

/** A caller that holds every reply to the OpenAPI file. */
export function callerOf(url, key = "alice") {
  const send = (method, path, body, { headers, signal } = {}) =>
    fetch(url + path, {
      method,
      signal,
      headers: { authorization: key, ...headers },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
  async function call(method, path, given, options) {
    const reply = await send(method, path, given, options);
    const { status } = reply;
    const body = status === 204 ? undefined : await reply.json();
    if (status >= 400) expectValid(named("ErrorResponse"), body);
    else {
      const { operationId, responses } = operationAt(method, path);
      const { content } = responses[status];
      if (content) expectValid(content["application/json"].schema, body);
      answered.add(operationId);
    }
    return { status, body };
  }
  async function ok(method, path, given) {
    const { status, body } = await call(method, path, given);
    expect(status, body).toBeLessThan(300);
    return body;
  }
  async function* stream(path, body, options) {
    const method = body ? "POST" : "GET";
    const reply = await send(method, path, body, options);
    expect(reply.headers.get("content-type")).toBe("text/event-stream");
    answered.add(operationAt(method, path).operationId);
    for await (const event of readSse(reply.body)) {
      const data = JSON.parse(event.data);
      expectValid(named("RunOutputStream"), { ...event, data });
      yield data;
    }
  }
  return {
    send,
    call,
    stream,
    ok,
    get: (path) => ok("GET", path),
    post: (path, body = {}) => ok("POST", path, body),
  };
}

export async function all(events) {
  const list = [];
  for await (const event of events) list.push(event);
  return list;
}

function authenticate(request) {
  const id = request.header("authorization");
  if (!id) throw new ProtoError("unauthenticated", "Give a key.");
  return { id, admin: id === "root" };
}

export async function serve(options = {}) {
  const script = new Script();
  const server = createAgntcyServer({
    agents: { scripted: script.agent },
    authenticate,
    ...options,
  });
  const http = await listen(server.node);
  const close = async () => {
    await server.close();
    await http.close();
  };
  onTestFinished(close);
  return { ...callerOf(http.url), url: http.url, script, server, close };
}

export function connect(config) {
  const connection = connectAgntcy({ headers: { authorization: "alice" }, ...config });
  onTestFinished(() => connection.close());
  return connection;
}

export const say = (message, more = {}) => ({ input: { message }, ...more });

/** It answers with `statuses` in turn, and then with 200. */
export async function webhook(...statuses) {
  const heard = [];
  const { url, close } = await listen(async (request, response) => {
    heard.push(JSON.parse(await text(request)));
    response.writeHead(statuses.shift() ?? 200).end();
  });
  onTestFinished(close);
  return { url, heard, statuses: () => heard.map(({ status }) => status) };
}

export function deferred() {
  let resolve;
  const promise = new Promise((given) => (resolve = given));
  return { promise, resolve };
}
