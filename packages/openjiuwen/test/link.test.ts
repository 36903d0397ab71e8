import { once } from "node:events";
import { connect, createServer } from "node:net";
import { Channel } from "@proto/core";
import { runTurn, Script } from "@proto/testing";
import { expect, onTestFinished, test } from "vitest";
import {
  connectOpenJiuwen,
  createFrameBDecoder,
  encodeFrameB,
  listenOpenJiuwen,
} from "../src/index.js";

async function serve(one = new Script().agent) {
  const { port, close } = await listenOpenJiuwen({ agents: { one }, listen: 0 });
  onTestFinished(close);
  return port;
}

function client(config) {
  const { port, close } = connectOpenJiuwen(config);
  onTestFinished(close);
  return port;
}

/** Sends the frames as a peer of plain text, and gives each reply's id, type and text. */
async function exchange(port, frames) {
  const socket = connect(port, "127.0.0.1");
  const replies = new Channel();
  const decoder = createFrameBDecoder(({ messageId, type, payload }) =>
    replies.push([messageId, type, `${payload}`]),
  );
  socket.on("data", (chunk) => decoder.push(chunk)).on("close", () => replies.close());
  socket.end(Buffer.concat(frames));
  const seen = [];
  for await (const reply of replies) seen.push(reply);
  return seen;
}

const requests = (...lines) =>
  lines.map((payload, index) => encodeFrameB({ messageId: index + 1, payload }));

test("a peer of plain text has a conversation, in order, with questions and heartbeats", async () => {
  const seen = await exchange(await serve(), [
    encodeFrameB({ messageId: 9, type: 4 }),
    ...requests("count", "count", "ask text", "Ada", "fail"),
  ]);
  expect(seen).toEqual([
    [9, 4, ""],
    [1, 2, "turn 1"],
    [2, 2, "turn 2"],
    [3, 2, "What is your name?"],
    [4, 2, "answer: Ada"],
    [5, 5, "It broke."],
  ]);
});

test.each([
  ["goes on", [], "lo"],
  ["begins again with the same words", [{ type: "restart" }, { type: "text", text: "Hel" }], "lo"],
  [
    "begins again with others",
    [{ type: "restart" }, { type: "text", text: "Ha" }],
    "An earlier piece of output was replaced. Its new version follows.\nHalo",
  ],
])("a peer of plain text is told what is new, when a task %s", async (_name, events, reply) => {
  const port = await serve({
    describe: () => ({ name: "one" }),
    async *run(_message, context) {
      yield { type: "text", text: "Hel" };
      await context.ask({ kind: "text", text: "More?" });
      yield* events;
      yield { type: "text", text: "lo" };
      yield { type: "end", outcome: "completed" };
    },
  });
  expect(await exchange(port, requests("go", "yes"))).toEqual([
    [1, 2, "Hel\nMore?"],
    [2, 2, reply],
  ]);
});

test("a message of many frames crosses both ways", async () => {
  const text = "网".repeat(100_000);
  expect((await runTurn(client({ address: await serve() }), `echo ${text}`)).text).toBe(text);
});

test.each([true, undefined])("a server of plain text is called, with plain: %s", async (plain) => {
  const heard = [];
  const server = createServer((socket) => {
    const decoder = createFrameBDecoder(({ payload }) => {
      heard.push(`${payload}`);
      socket.write(encodeFrameB({ messageId: 77, payload: `Got ${payload}` }));
    });
    socket.on("data", (chunk) => decoder.push(chunk));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const agent = client({ address: server.address().port, plain });
  for (const word of ["a", "b"]) expect((await runTurn(agent, word)).text).toBe(`Got ${word}`);
  expect(heard).toEqual([...(plain ? [] : [expect.stringContaining("proto.hello")]), "a", "b"]);
});
