import assert from "node:assert/strict";
import {
  type Context,
  createContext,
  type Model,
  type ModelEvent,
  type ModelRequest,
  type Part,
  ProtoError,
} from "@proto/core";
import type { PortCase } from "./port-case.js";
import { scriptedData, scriptedImage } from "./scripted.js";

type Given = Partial<ModelRequest> & { context?: Partial<Context>; onText?(): void };

async function generate(
  port: Model,
  said: string | Part[],
  { context, onText, ...rest }: Given = {},
) {
  const parts: Part[] = typeof said === "string" ? [{ type: "text", text: said }] : said;
  const request: ModelRequest = {
    ...rest,
    turns: [...(rest.turns ?? []), { role: "user", parts }],
  };
  const events: ModelEvent[] = [];
  for await (const event of port.generate(request, createContext(context))) {
    events.push(event);
    if (event.type === "text") onText?.();
  }
  const text = events.map((event) => (event.type === "text" ? event.text : "")).join("");
  return { text, calls: events.filter((event) => event.type === "tool-call"), events };
}

const partsOf = (request: unknown) => (request as ModelRequest).turns.flatMap(({ parts }) => parts);

export const modelCases: PortCase<Model>[] = [
  ...[true, false].map(
    (stream): PortCase<Model> => ({
      name: `text and usage cross unchanged, ${stream ? "streamed" : "whole"}, and the call is counted`,
      async run(connection) {
        const said = 'a "line"\r\nand\u2028another: 代理 🎉';
        const { text, events } = await generate(connection.port, `echo ${said}`, { stream });
        const [usage, ending] = events.slice(-2);
        assert.equal(text, said);
        assert.ok(usage?.type === "usage" && ending?.type === "end");
        assert.deepEqual([usage.inputTokens, usage.outputTokens, ending.reason], [3, 5, "stop"]);
        assert.equal(connection.state, "connected");
        assert.deepEqual([connection.stats().calls, connection.stats().active], [1, 0]);
      },
    }),
  ),
  {
    name: "a tool's call comes back under its own name, and its result is paired with it",
    async run({ port }, script) {
      const tools = [{ name: "shop.orders/find", inputSchema: { type: "object" } }];
      const { calls } = await generate(port, "call", { tools });
      assert.deepEqual(
        calls.map((call) => [call.name, call.arguments]),
        [["shop.orders/find", scriptedData]],
      );
      const parts: Part[] = [{ type: "text", text: "found" }];
      await generate(
        port,
        calls.map(({ id }) => ({ type: "tool-result", id, parts })),
        {
          tools,
          turns: [
            { role: "user", parts: [{ type: "text", text: "call" }] },
            { role: "assistant", parts: calls },
          ],
        },
      );
      const [, call, result] = partsOf(script.received[1]);
      assert.ok(call?.type === "tool-call" && result?.type === "tool-result");
      assert.deepEqual([result.id, result.parts], [call.id, parts]);
    },
  },
  {
    name: "a failure is an error, with its message",
    run: ({ port }) => assert.rejects(generate(port, "fail"), /It broke/),
  },
  {
    name: "text arrives as it is produced",
    flag: "streaming",
    async run({ port }, script) {
      assert.equal(
        (await generate(port, "stream", { onText: () => script.release() })).text,
        "one two",
      );
    },
  },
  {
    name: "a cancel reaches the model",
    flag: "cancellation",
    async run({ port }, script) {
      const controller = new AbortController();
      const onText = () => controller.abort(new ProtoError("cancelled", "Stop."));
      await assert.rejects(
        generate(port, "hang", { context: { signal: controller.signal }, onText }),
        /Stop/,
      );
      assert.equal((await script.aborted).code, "cancelled");
    },
  },
  {
    name: "a picture arrives as one",
    flag: "files",
    async run({ port }, script) {
      await generate(port, [
        { type: "text", text: "echo" },
        { type: "file", mediaType: "image/png", bytes: scriptedImage },
      ]);
      const [, file] = partsOf(script.received[0]);
      assert.ok(file?.type === "file");
      assert.deepEqual([file.mediaType, file.bytes], ["image/png", scriptedImage]);
    },
  },
];
