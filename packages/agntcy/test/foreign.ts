// A server that shares no code with ours. It holds each request, and its own replies, to the OpenAPI file.
import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { listen } from "@proto/testing";
import { expect, onTestFinished } from "vitest";
import { deferred, expectValid, operationAt } from "./support.js";

/**
 * `agent(input, {interrupt, emit})` gives the run's values. Its stream replays nothing, and never ends.
 * `intercept(operationId, response, act)` may answer a request itself, by returning true. `act` has
 * the server act on the request all the same.
 */
export async function foreign(specs, agent, intercept = () => false) {
  const agent_id = randomUUID();
  const metadata = { ref: { name: "other", version: "2.0.0" }, description: "Not ours." };
  const descriptor = { metadata, specs: { capabilities: {}, output: {}, config: {}, ...specs } };
  const requests = [];
  const problems = [];
  const threads = new Set();
  const runs = new Map();
  let clock = Date.now();
  const now = () => new Date(clock++).toISOString();

  function start(creation, thread_id) {
    const run = { run_id: randomUUID(), agent_id, thread_id, creation, created_at: now() };
    const state = { run, joined: deferred() };
    const become = (status, output) => {
      Object.assign(run, { status, updated_at: now() });
      if (output) state.stop.resolve(output);
      else state.stop = deferred();
    };
    become("pending");
    const interrupt = (payload) =>
      new Promise((resolve) => {
        state.resume = (answer) => resolve(become("pending") ?? answer);
        become("interrupted", { type: "interrupt", interrupt: payload });
      });
    async function emit(values) {
      const data = JSON.stringify({
        type: "values",
        run_id: run.run_id,
        status: "pending",
        values,
      });
      (await state.joined.promise).write(`id: 1\r\nevent: agent_event\r\ndata: ${data}\r\n\r\n`);
    }
    (async () => agent(creation.input, { interrupt, emit }))().then(
      (values) => become("success", { type: "result", values }),
      ({ message }) =>
        become("error", { type: "error", run_id: run.run_id, errcode: 7, description: message }),
    );
    runs.set(run.run_id, state);
    return run;
  }

  async function answer(method, path, body, response) {
    if (path === "/agents/search") return [200, [{ agent_id, metadata }]];
    if (path === `/agents/${agent_id}/descriptor`) return [200, descriptor];
    if (path === "/threads") {
      const thread_id = randomUUID();
      threads.add(thread_id);
      return [
        200,
        { thread_id, created_at: now(), updated_at: now(), metadata: {}, status: "idle" },
      ];
    }
    const [, thread, id, verb] = /^(?:\/threads\/([^/]+))?\/runs\/?([^/]*)\/?(.*)$/.exec(path);
    if (thread && !threads.has(thread)) return [404, "No such thread."];
    if (!id) expectValid(descriptor.specs.input, body.input);
    if (!id) return [200, start(body, thread)];
    const state = runs.get(id);
    if (verb === "cancel") return [204];
    if (verb === "wait") return [200, { output: await state.stop.promise, run: state.run }];
    if (method === "POST") return [200, state.resume(body) ?? state.run];
    if (!verb) return [200, state.run];
    return state.joined.resolve(response.writeHead(200, { "content-type": "text/event-stream" }));
  }

  const { url, close } = await listen(async (request, response) => {
    try {
      const { method, url: path } = request;
      const sent = await text(request);
      const body = sent ? JSON.parse(sent) : undefined;
      const { operationId, requestBody, responses } = operationAt(method, path);
      requests.push({ operationId, body });
      if (requestBody) expectValid(requestBody.content["application/json"].schema, body);
      const act = () => answer(method, path, body, response);
      if (intercept(operationId, response, act)) return;
      const [status, reply] = (await answer(method, path, body, response)) ?? [];
      if (reply) expectValid(responses[status].content["application/json"].schema, reply);
      if (status) response.writeHead(status).end(JSON.stringify(reply));
    } catch (error) {
      problems.push(error);
      response.writeHead(500).end();
    }
  });
  onTestFinished(async () => {
    await close();
    expect(problems).toEqual([]);
  });
  const sent = (pattern) =>
    requests.filter(({ operationId }) => pattern.test(operationId)).map(({ body }) => body);
  return { url, threads, sent };
}
