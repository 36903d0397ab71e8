import { type Answer, isApproval, type OpenQuestion, type Task } from "@proto/core";
import { useKept } from "./kept.js";

export type Asker = Pick<Task, "id" | "agent" | "caller">;

/** An answer of the visitor's that the gateway has not said that it took. */
interface Attempt {
  task: Asker;
  question: OpenQuestion;
  /** The answer itself is not kept, as it may hold a password. */
  noun: string;
  /** The gateway turned it down, as its question was no longer open. */
  isLate?: boolean;
}

const maxKept = 20;

export function nounFor(question: OpenQuestion, answer: Answer): string {
  if (question.kind !== "permission") return "answer";
  return isApproval(question, answer) ? "approval" : "refusal";
}

/** Each is kept until it is confirmed or dismissed, since one that went unseen would pass for a success. */
export function useAttempts() {
  const [all, keep] = useKept<Attempt[]>("attempts", []);
  const without = (list: Attempt[], id: string) => list.filter((one) => one.question.id !== id);
  return {
    all,
    at: (questionId: string) => all.find((one) => one.question.id === questionId),
    add: (attempt: Attempt) =>
      keep((list) => [...without(list, attempt.question.id), attempt].slice(-maxKept)),
    remove: (questionId: string) => keep((list) => without(list, questionId)),
  };
}
