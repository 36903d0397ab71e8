import { agentAsModel, createContext, renderEvent, sleep } from "@proto/core";
import { TaskEngine } from "@proto/tasks";
import { runTurn } from "@proto/testing";
import { expect, onTestFinished, test } from "vitest";
import { sdkAgent } from "./sdk-agent.js";
import { collect, connect } from "./support.js";

// Our client with its default settings, when the official SDK's server is away or changes its mind.

test("an agent that is out of reach for 5 s is waited for, and is sent no cancel", async () => {
  const agent = await sdkAgent();
  const turn = await runTurn(connect({ url: agent.url }).port, "stream", {}, (event) => {
    if (renderEvent(event) !== "one ") return;
    agent.refuse(502);
    agent.release();
    void sleep(5000).then(() => agent.refuse(undefined));
  });
  expect(turn.events.map(renderEvent).filter(Boolean)).toEqual(["one ", "two"]);
  expect(turn.ending.outcome).toBe("completed");
  expect(agent.methods).toEqual(["SendStreamingMessage", "GetTask"]);
});

test.for([502, 503, 429])(
  "an answer that meets a %i is given once when that is over",
  async (status) => {
    const agent = await sdkAgent();
    let asked = 0;
    const ask = async () => {
      asked++;
      agent.refuse(status, 3);
      return { kind: "text", text: "large" };
    };
    const turn = await runTurn(connect({ url: agent.url }).port, "ask", { ask });
    expect([turn.text, asked, agent.received.length]).toEqual(["got large", 1, 2]);
  },
);

test("a question that times out for its caller is not taken for an outage", async () => {
  const agent = await sdkAgent();
  const ask = () => Promise.reject(new DOMException("Nobody answered.", "TimeoutError"));
  const turn = await runTurn(connect({ url: agent.url }).port, "ask", { ask });
  expect(turn.ending.error).toMatchObject({ code: "timeout", message: "Nobody answered." });
  expect(agent.methods).toEqual(["SendStreamingMessage", "CancelTask"]);
});

test.for(["out", "proto/reply"])(
  "the artifact %s, given in chunks and then whole, is read once",
  async (artifactId) => {
    const { port } = connect({ url: (await sdkAgent()).url });
    const text = `laugh ${artifactId}`;
    expect((await runTurn(port, text)).text).toBe("haha");

    // A model's stream cannot take text back.
    const tasks = new TaskEngine();
    onTestFinished(() => tasks.close());
    const model = agentAsModel({ kind: "agent", name: "peer", port }, tasks);
    const turns = [{ role: "user", parts: [{ type: "text", text }] }];
    const events = await collect(model.generate({ turns }, createContext()));
    expect(events.map((event) => (event.type === "text" ? event.text : "")).join("")).toBe("haha");
  },
);
