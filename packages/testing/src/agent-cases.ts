import assert from "node:assert/strict";
import {
  type Agent,
  type AgentEvent,
  type Context,
  collectOutput,
  createContext,
  createMessage,
  type Json,
  type Message,
  outputParts,
  type Part,
  ProtoError,
  renderEvent,
  textOf,
} from "@proto/core";
import type { PortCase } from "./port-case.js";
import { questionCases } from "./question-cases.js";
import { scriptedData, scriptedImage } from "./scripted.js";

/** Runs one turn and collects it. What the agent throws becomes a failed ending, as in a task. */
export async function runTurn(
  agent: Agent,
  input: string | Part[],
  context: Partial<Context> = {},
  onEvent?: (event: AgentEvent) => void,
) {
  const events: AgentEvent[] = [];
  try {
    for await (const event of agent.run(createMessage(input), createContext(context))) {
      assert.notEqual(events.at(-1)?.type, "end", "Nothing follows the ending.");
      events.push(event);
      onEvent?.(event);
    }
  } catch (thrown) {
    if (thrown instanceof assert.AssertionError) throw thrown;
    const error = ProtoError.from(thrown).toJSON();
    events.push({
      type: "end",
      outcome: error.code === "cancelled" ? "cancelled" : "failed",
      error,
    });
  }
  const output = collectOutput(events);
  const parts = outputParts(output);
  const state = events.findLast((event) => event.type === "conversation")?.state;
  return { events, parts, state, text: textOf(parts), ending: output.ending };
}

const fileOf = (parts: Part[] | undefined) => {
  const file = parts?.find((part) => part.type === "file");
  return [file?.mediaType, file?.bytes];
};

export const agentCases: PortCase<Agent>[] = [
  {
    name: "describes itself",
    async run({ port }) {
      assert.ok((await port.describe()).name);
    },
  },
  {
    name: "text crosses unchanged, and the turn is counted",
    async run(connection) {
      const text = 'a "line"\r\nand\u2028another: 代理 🎉';
      const turn = await runTurn(connection.port, `echo ${text}`);
      assert.deepEqual([turn.text, turn.ending?.outcome], [text, "completed"]);
      assert.equal(connection.state, "connected");
      assert.deepEqual([connection.stats().calls, connection.stats().active], [1, 0]);
    },
  },
  {
    name: "a failure is a failure, with its reason",
    async run({ port }) {
      const { ending, text } = await runTurn(port, "fail");
      assert.equal(ending?.outcome, "failed");
      assert.match(`${ending.error?.message} ${text}`, /It broke\./);
    },
  },
  {
    name: "turns at the same time do not cross",
    async run({ port }) {
      const words = ["a", "b", "c", "d"];
      const turns = await Promise.all(words.map((word) => runTurn(port, `echo ${word}`)));
      assert.deepEqual(
        turns.map(({ text }) => text),
        words,
      );
    },
  },
  {
    name: "a closed connection refuses work",
    async run(connection) {
      await connection.close();
      assert.equal(connection.state, "closed");
      assert.equal((await runTurn(connection.port, "echo late")).ending?.outcome, "failed");
    },
  },
  {
    name: "output arrives before the turn is over",
    flag: "streaming",
    async run({ port }, script) {
      const turn = await runTurn(port, "stream", {}, (event) => {
        if (renderEvent(event) === "one ") script.release();
      });
      assert.equal(turn.text, "one two");
    },
  },
  ...questionCases<Agent>(
    async (port, kind, context) => (await runTurn(port, `ask ${kind}`, context)).text,
  ),
  {
    name: "a cancel stops the backend, and the turn ends as cancelled",
    flag: "cancellation",
    async run({ port }, script) {
      const controller = new AbortController();
      const turn = await runTurn(port, "hang", { signal: controller.signal }, (event) => {
        if (renderEvent(event)) controller.abort(new ProtoError("cancelled", "Stop."));
      });
      assert.equal(turn.ending?.outcome, "cancelled");
      assert.equal((await script.aborted).code, "cancelled");
    },
  },
  {
    name: "a second turn keeps its conversation, and another has its own",
    flag: "conversations",
    async run({ port }) {
      const count = (id: string, state?: Json) =>
        runTurn(port, "count", { conversation: { id, state } });
      const first = await count("a");
      const second = await count("a", first.state);
      const other = await count("b");
      assert.deepEqual([first.text, second.text, other.text], ["turn 1", "turn 2", "turn 1"]);
    },
  },
  {
    name: "a file crosses in both directions",
    flag: "files",
    async run({ port }, script) {
      const file: Part = { type: "file", mediaType: "image/png", bytes: scriptedImage };
      const turn = await runTurn(port, [{ type: "text", text: "file" }, file]);
      assert.deepEqual(fileOf((script.received[0] as Message).parts), fileOf([file]));
      assert.deepEqual(fileOf(turn.parts), fileOf([file]));
    },
  },
  {
    name: "data crosses in both directions, with every digit",
    flag: "data",
    async run({ port }, script) {
      const dataOf = (parts: Part[]) => parts.find((part) => part.type === "data")?.data;
      const turn = await runTurn(port, [
        { type: "text", text: "data" },
        { type: "data", data: scriptedData },
      ]);
      assert.deepEqual(dataOf((script.received[0] as Message).parts), scriptedData);
      assert.deepEqual(dataOf(turn.parts), scriptedData);
    },
  },
  {
    name: "a run that was left at a question is continued from its handle",
    flag: "resume",
    async run({ port }, script) {
      const controller = new AbortController();
      const ask = async () => {
        controller.abort(new ProtoError("shutdown", "Stopping."));
        throw controller.signal.reason;
      };
      const left = await runTurn(port, "ask text", { signal: controller.signal, ask });
      const handle = left.events.findLast((event) => event.type === "handle")?.handle;
      assert.ok(handle !== undefined && port.resume);
      const events: AgentEvent[] = [];
      for await (const event of port.resume(handle, { kind: "text", text: "Ada" }, createContext()))
        events.push(event);
      assert.equal(textOf(outputParts(collectOutput(events))), "answer: Ada");
      assert.equal(script.received.length, 1);
    },
  },
];
