import { setImmediate as settle } from "node:timers/promises";
import { AIMessageChunk } from "@langchain/core/messages";
import { createContext, createMessage } from "@proto/core";
import { budget } from "@proto/core/internal";
import { fromModel, fromRunnable, toChatModel, toRunnable } from "@proto/langchain";
import { describe, expect, onTestFinished, test } from "vitest";
import { collect, graphOf, modelOf, text } from "./fixtures.js";

const request = { turns: [{ role: "user", parts: [text("Go.")] }] };
const piece = "x".repeat(500_000);

describe("a call whose arguments are lost", () => {
  const chatOf = (fields) => ({
    stream: async () => [new AIMessageChunk({ content: "", ...fields })],
  });
  const empty = { tool_call_chunks: [{ id: "1", name: "delete_rows", args: "", index: 0 }] };

  test.for([
    ["length", ""],
    ["tool_calls", undefined],
  ])(
    "with no text, and the finish reason %s, has unparsed %j",
    async ([finish_reason, unparsed]) => {
      const chat = chatOf({ ...empty, response_metadata: { finish_reason } });
      const [call] = await collect(fromModel({ chat }).generate(request, createContext()));
      expect([call.name, call.unparsed]).toEqual(["delete_rows", unparsed]);
    },
  );

  test("is shown to their model with its text", async () => {
    const model = modelOf();
    const call = {
      type: "tool-call",
      id: "1",
      name: "delete_rows",
      arguments: {},
      unparsed: '{"wh',
    };
    const turns = [...request.turns, { role: "assistant", parts: [call] }];
    await collect(fromModel({ chat: toChatModel(model) }).generate({ turns }, createContext()));
    expect(model.requests[0].turns[1].parts[0].arguments).toEqual({ INVALID_JSON: '{"wh' });
  });
});

describe("output", () => {
  test.for([
    ["model", (chat) => fromModel({ chat }).generate(request, createContext())],
    [
      "graph",
      (chat) => {
        const graph = graphOf(async ({ messages }) => ({
          messages: [await chat.invoke(messages)],
        }));
        return fromRunnable(graph).run(createMessage("Go."), createContext());
      },
    ],
  ])("of their %s waits for its reader", async ([, start]) => {
    let given = 0;
    const chat = toChatModel({
      async *generate() {
        for (; given < 20; given++) yield text(piece);
        yield { type: "end", reason: "stop" };
      },
    });
    let length = 0;
    for await (const event of start(chat)) {
      if (event.type !== "text") continue;
      if (length === 0) {
        // The model waits on nothing but its reader, so it is held once a turn of the loop adds nothing.
        for (let before = -1; before !== given; await settle()) before = given;
        expect(given).toBeLessThan(10);
      }
      length += event.text.length;
    }
    expect(length).toBe(20 * piece.length);
  });

  test("of our agent is refused once it could never fit", async () => {
    const { heapBytes } = budget();
    budget().resize(32 * 1024 * 1024);
    onTestFinished(() => budget().resize(heapBytes));
    const agent = {
      describe: () => ({ name: "talker" }),
      async *run() {
        for (let count = 0; count < 8; count++) yield text(piece);
        yield { type: "end", outcome: "completed" };
      },
    };
    await expect(toRunnable(agent).invoke("Go.")).rejects.toMatchObject({ code: "too_large" });
  });

  test("of our agent counts an artifact once, however often it was replaced", async () => {
    const { heapBytes } = budget();
    budget().resize(32 * 1024 * 1024);
    onTestFinished(() => budget().resize(heapBytes));
    const agent = {
      describe: () => ({ name: "reviser" }),
      async *run() {
        for (const version of [...Array(8).fill(piece), "Final."])
          yield { type: "artifact", artifact: { id: "draft", parts: [text(version)] } };
        yield { type: "end", outcome: "completed" };
      },
    };
    expect((await toRunnable(agent).invoke("Go.")).content).toBe("Final.");
  });
});
