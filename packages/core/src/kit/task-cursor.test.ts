import { expect, test } from "vitest";
import { textOf } from "../message.js";
import { TaskCursor } from "./task-cursor.js";

const question = { id: "q", kind: "permission", text: "May I?", options: [] };

function cursorAfter(...bodies) {
  const cursor = new TaskCursor("t");
  const seen = bodies.map((body, index) => cursor.apply({ ...body, seq: index + 2, at: index }));
  return { cursor, seen };
}

test("the caller's question is open until its answer, or the ending", () => {
  const asked = { type: "question", question };
  expect(cursorAfter(asked).cursor).toMatchObject({ question, state: "input-required" });
  const answered = cursorAfter(asked, { type: "answer" }).cursor;
  expect([answered.question, answered.state]).toEqual([undefined, "working"]);
  const ended = cursorAfter(asked, { type: "end", outcome: "cancelled" }).cursor;
  expect([ended.open, ended.state, ended.changedAt]).toEqual([undefined, "cancelled", 1]);
});

test("an operator's question is a notice to the caller, and never its question", () => {
  const { cursor, seen } = cursorAfter({
    type: "question",
    question: { ...question, operatorOnly: true },
  });
  expect([cursor.question, cursor.open.id]).toEqual([undefined, "q"]);
  expect(cursor.notice).toMatch(/^Task t is waiting for an operator to answer: May I\?/);
  expect([seen[0].type, textOf(seen[0].message.parts)]).toEqual(["status", cursor.notice]);
});

test("each warning is kept once, and only so many", () => {
  const warnings = Array.from({ length: 1000 }, (_, index) => ({
    type: "warning",
    warning: { feature: "x", message: `${index >> 1}` },
  }));
  const kept = cursorAfter(...warnings).cursor.warnings.map(({ message }) => message);
  expect([kept.length, kept[99], kept[100]]).toEqual([101, "99", expect.stringMatching(/more/)]);
});
