import { budget } from "@proto/core/internal";
import { expect, onTestFinished, test } from "vitest";
import { Reply } from "../../models/src/server/reply.js";
import { ResponsesWriter } from "../src/to-wire/responses-reply.js";

test("the events that repeat a block's text are written one at a time", () => {
  const reply = new Reply(new ResponsesWriter("m"));
  const copiesIn = (frames) => [...frames].map((frame) => frame.split("Hello").length - 1);
  expect(copiesIn(reply.add({ type: "text", text: "Hello" }))).toEqual([0, 1]);
  expect(copiesIn(reply.add({ type: "end", reason: "stop" }))).toEqual([1, 1, 1]);
});

test.for([
  ["a two-byte character", { type: "text", text: "—" }],
  ["characters that JSON escapes", { type: "text", text: "\x01".repeat(70_000) }],
  ["the state of its reasoning", { type: "reasoning", text: "", state: { data: "x".repeat(5e5) } }],
  ["the name of a call", { type: "tool-delta", id: "1", name: "x".repeat(5e5), text: "" }],
])("a reply may grow too large by %s", ([, event]) => {
  const { heapBytes } = budget();
  budget().resize(10_000_000);
  onTestFinished(() => budget().resize(heapBytes));
  const reply = new Reply();
  reply.add({ type: "text", text: "x".repeat(600_000) });
  expect(() => reply.add(event)).toThrow(/can hold at once/);
});
