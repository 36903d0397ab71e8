import { expect, test } from "vitest";
import { piecesOf } from "./pieces.js";

test.each([
  ["lines", "one two\n", /\n$/],
  ["words", "one two ", / $/],
  ["pairs of surrogates", "a😀😀😀", /(a|😀)$/u],
])("a text of %s is cut between them, at places that stay as it grows", (_what, unit, ending) => {
  const text = `a${unit.repeat(10_000)}`;
  const pieces = piecesOf(text);
  expect(pieces.join("")).toBe(text);
  expect(pieces.length).toBeGreaterThan(5);
  for (const piece of pieces) expect(piece.slice(-4)).toMatch(ending);
  for (let length = 1; length < text.length; length += 997) {
    const closed = piecesOf(text.slice(0, length)).slice(0, -1);
    expect(closed).toEqual(pieces.slice(0, closed.length));
  }
});
