import type { OpenQuestion, Task } from "@proto/core";
import type { Asker } from "./attempts.js";

export interface Card {
  task: Asker & Partial<Pick<Task, "seq" | "updatedAt">>;
  question: OpenQuestion;
  /** When it was first missed among the open questions. */
  goneAt?: number;
  /** The visitor has answered or dismissed it. It is remembered while an old list still has it. */
  isDone?: boolean;
}

const lingerMs = 30_000;

/**
 * Brings the cards up to date with the open questions, and moves none: a new one goes last, and one
 * that was closed by someone else stays for a while, and for as long as `mustStay`.
 */
export function nextCards(
  cards: Card[],
  open: Task[],
  now: number,
  mustStay: (card: Card) => boolean,
): Card[] {
  const listed = new Map<string, Card>();
  for (const { question, ...task } of open)
    if (question) listed.set(question.id, { task, question });
  const kept = cards.flatMap((card) => {
    if (listed.delete(card.question.id)) return { ...card, goneAt: undefined };
    const { goneAt = now } = card;
    const stays = !card.isDone && (now - goneAt < lingerMs || mustStay(card));
    return stays ? { ...card, goneAt } : [];
  });
  return [...kept, ...listed.values()];
}
