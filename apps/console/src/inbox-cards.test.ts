import { expect, test } from "vitest";
import { nextCards } from "./inbox-cards.js";

const open = (...ids) => ids.map((id) => ({ id, question: { id } }));
const idsOf = (cards) => cards.map(({ question }) => question.id).join("");
const never = () => false;

test("a new question goes last, and one that a colleague closed stays for half a minute", () => {
  const first = nextCards([], open("b", "c"), 0, never);
  const second = nextCards(first, open("a", "c"), 1000, never);
  expect(idsOf(second)).toBe("bca");
  expect(idsOf(nextCards(second, open("a", "c"), 30_999, never))).toBe("bca");
  expect(idsOf(nextCards(second, open("a", "c"), 31_000, never))).toBe("ca");
  expect(idsOf(nextCards(second, open("a", "c"), 31_000, () => true))).toBe("bca");
});

test("a card that is done does not come back from a list that was read before", () => {
  const done = nextCards([], open("a"), 0, never).map((card) => ({ ...card, isDone: true }));
  expect(nextCards(done, open("a"), 1, never)).toMatchObject([{ isDone: true }]);
  expect(nextCards(done, [], 1, () => true)).toEqual([]);
});
