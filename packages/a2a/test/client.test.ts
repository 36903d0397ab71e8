import { createContext, ProtoError, renderEvent } from "@proto/core";
import { runTurn } from "@proto/testing";
import { describe, expect, test } from "vitest";
import { connectA2a } from "../src/index.js";
import { agentMessage, cardAt, collect, connect, gate, host, wireAgent } from "./support.js";

// Our client, against agents that are oddly placed or badly behaved.

const hi = () => ({ message: agentMessage("Hi.") });
const task = (state, fields = {}) => ({
  id: "t",
  contextId: "c",
  status: { state: `TASK_STATE_${state}` },
  ...fields,
});
const chunks = (...texts) => ({ artifactId: "a", parts: texts.map((text) => ({ text })) });
const run = (url, context?) => runTurn(connect({ url }).port, "go", context);
const methodsOf = ({ calls }) => calls.map(({ method }) => method);

describe("finding the agent", () => {
  test("the configured card and URL win over the address in the card", async () => {
    const named = await wireAgent(hi);
    const { url } = await host((request, response) => {
      const bodies = {
        "GET /cards/v1": cardAt(named.url),
        "POST /rpc": { jsonrpc: "2.0", id: 1, result: hi() },
      };
      const body = bodies[`${request.method} ${request.url}`];
      response.writeHead(body ? 200 : 404).end(JSON.stringify(body));
    });
    const { port } = connect({ url: `${url}/rpc`, card: "/cards/v1" });
    expect((await runTurn(port, "go")).text).toBe("Hi.");
    expect(named.calls).toEqual([]);
  });

  test.for([405, 403, 200])(
    "a card on a web site that answers a call with a %i page leads on, without the credentials",
    async (status) => {
      const agent = await wireAgent(hi);
      const site = await host((request, response) => {
        if (request.method === "GET") return response.end(JSON.stringify(cardAt(agent.url)));
        response.writeHead(status, { "content-type": "text/html" }).end("<p>Hello");
      });
      const url = `${site.url.replace("//", "//ada:secret@")}/card.json`;
      const { port } = connect({ url, headers: { "x-key": "secret" } });
      expect((await runTurn(port, "go")).text).toBe("Hi.");
      expect(agent.calls[0].headers).not.toHaveProperty("x-key");
      expect(agent.calls[0].headers).not.toHaveProperty("authorization");
    },
  );

  test("an agent that labels its JSON as a page is not passed over", async () => {
    const named = await wireAgent(hi);
    const { url } = await host((request, response) => {
      const body =
        request.method === "GET" ? cardAt(named.url) : { jsonrpc: "2.0", id: 1, result: hi() };
      response.writeHead(200, { "content-type": "text/html" }).end(JSON.stringify(body));
    });
    expect((await run(url)).text).toBe("Hi.");
    expect(named.calls).toEqual([]);
  });

  test("credentials in the URL and in headers go with each call", async () => {
    const agent = await wireAgent(hi);
    const url = agent.url.replace("//", "//ada:secret@");
    await runTurn(connect({ url, headers: { "X-Key": "k" } }).port, "go");
    const authorization = `Basic ${btoa("ada:secret")}`;
    expect(agent.calls[0].headers).toMatchObject({ authorization, "x-key": "k" });
  });

  test("a missing card, an agent of another version and a bad config are each named", async () => {
    const empty = await host((_request, response) => response.writeHead(404).end());
    expect((await run(empty.url)).ending.error.message).toMatch(/"backend" has no agent card/);
    const supportedInterfaces = [{ url: "/", protocolBinding: "JSONRPC", protocolVersion: "2.0" }];
    const odd = await wireAgent(hi, { supportedInterfaces });
    expect((await run(odd.url)).ending.error.message).toMatch(/must offer .* has JSONRPC 2\.0/);
    expect(() => connectA2a({ url: "ftp://host" })).toThrow(/at url/);
  });
});

describe("following a task", () => {
  test("a submitted task is polled to its data, past a proxy's timeout", async () => {
    const done = task("COMPLETED", {
      artifacts: [{ artifactId: "a", parts: [{ data: { n: 7 } }] }],
    });
    const replies = [{ task: task("SUBMITTED") }, undefined, task("WORKING"), done];
    const agent = await wireAgent(
      (_call, response) => replies.shift() ?? void response.writeHead(504).end(),
      { capabilities: {} },
    );
    expect((await run(agent.url)).parts).toEqual([{ type: "data", data: { n: 7 } }]);
  });

  test("streams that keep closing are followed for as long as they bring news", async () => {
    const said = [];
    const now = () =>
      task(said.length < 6 ? "WORKING" : "COMPLETED", { artifacts: [chunks(said.join(""))] });
    const agent = await wireAgent(({ method }) => {
      if (method === "GetTask") return now();
      const before = now();
      said.push(`${said.length}`);
      const artifactUpdate = { taskId: "t", artifact: chunks(said.at(-1)), append: true };
      return [{ task: before }, { artifactUpdate }];
    });
    const turn = await run(agent.url);
    expect([turn.events.map(renderEvent).join(""), turn.ending.outcome]).toEqual([
      "012345",
      "completed",
    ]);
  });

  test("a task that nothing is running any more fails", async () => {
    const agent = await wireAgent(({ method }) =>
      method === "GetTask" ? task("WORKING") : [{ task: task("WORKING") }],
    );
    const { port } = connect({ url: agent.url, reconnectTimeout: "200ms" });
    expect((await runTurn(port, "go")).ending.error.message).toMatch(/stream keeps closing/);
  });

  test("an empty stream is a failure", async () => {
    const agent = await wireAgent(() => []);
    expect((await run(agent.url)).ending.error.code).toBe("unavailable");
  });

  test("a frame that is not A2A fails the turn, and the task is not left running", async () => {
    const agent = await wireAgent(({ method }) =>
      method === "CancelTask" ? task("CANCELED") : [{ task: task("WORKING") }, { kind: "task" }],
    );
    expect((await run(agent.url)).ending.error.code).toBe("backend_failed");
    expect(methodsOf(agent)).toEqual(["SendStreamingMessage", "CancelTask"]);
  });

  test("a cancel that overtakes the task's id is sent once there is one", async () => {
    const controller = new AbortController();
    const agent = await wireAgent(({ method }) => {
      controller.abort();
      return method === "CancelTask" ? task("CANCELED") : [{ task: task("WORKING") }];
    });
    expect((await run(agent.url, { signal: controller.signal })).ending.outcome).toBe("cancelled");
    expect(agent.calls.at(-1)).toMatchObject({ method: "CancelTask", params: { id: "t" } });
  });

  test("a request for authorization is withdrawn when the agent gets it another way", async () => {
    const asked = gate();
    const withdrawn = gate();
    let now = task("AUTH_REQUIRED");
    asked.opened.then(() => (now = task("COMPLETED", { artifacts: [chunks("in")] })));
    const agent = await wireAgent(({ method }) => (method === "GetTask" ? now : [{ task: now }]));
    const ask = (_question, { signal }) =>
      new Promise((_resolve, reject) => {
        signal.addEventListener("abort", () => withdrawn.open(reject(signal.reason)));
        asked.open();
      });
    const turn = await run(agent.url, { ask });
    expect([turn.text, turn.ending.outcome]).toEqual(["in", "completed"]);
    await withdrawn.opened;
  });
});

describe("resuming under a signal that aborts", () => {
  const resume = (url, signal, warn?) => {
    const { port } = connect({ url, reconnectTimeout: "200ms" });
    return collect(port.resume({ taskId: "t" }, undefined, createContext({ signal, warn })));
  };
  const cancelled = new ProtoError("cancelled", "Stop.");
  const ending = [{ type: "end", outcome: "cancelled" }];

  test.for(["before", "while"])(
    "a cancel %s the card is fetched reaches the agent",
    async (when) => {
      const agent = await wireAgent(() => task("CANCELED"));
      const controller = new AbortController();
      if (when === "before") controller.abort(cancelled);
      const site = await host((request, response) => {
        controller.abort(cancelled);
        response
          .writeHead(request.method === "GET" ? 200 : 404)
          .end(JSON.stringify(cardAt(agent.url)));
      });
      expect(await resume(`${site.url}/card.json`, controller.signal)).toEqual(ending);
      expect(agent.calls).toMatchObject([{ method: "CancelTask", params: { id: "t" } }]);
    },
  );

  test("a cancel that cannot be told is warned of", async () => {
    const { url } = await host((_request, response) => response.writeHead(503).end());
    const warnings = [];
    const warn = ({ message }) => warnings.push(message);
    expect(await resume(url, AbortSignal.abort(cancelled), warn)).toEqual(ending);
    expect(warnings).toEqual([expect.stringContaining("could not be cancelled")]);
  });

  test("a shutdown leaves the task alone", async () => {
    const agent = await wireAgent(() => task("CANCELED"));
    const signal = AbortSignal.abort(new ProtoError("shutdown", "Bye."));
    await expect(resume(agent.url, signal)).rejects.toMatchObject({ code: "shutdown" });
    expect(agent.calls).toEqual([]);
  });
});
