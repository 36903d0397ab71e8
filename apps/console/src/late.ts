import type { Answer, OpenQuestion, Task } from "@proto/core";
import { useKept } from "./kept.js";

export type Asker = Pick<Task, "id" | "agent" | "caller">;

/** An answer of the visitor's that the gateway turned down, as its question was no longer open. */
export interface LateAnswer {
  task: Asker;
  question: OpenQuestion;
  answer: Answer;
}

const maxKept = 20;

/** They are kept until dismissed, since one that went unseen would pass for a success. */
export function useLateAnswers() {
  const [all, keep] = useKept<LateAnswer[]>("late-answers", []);
  const without = (list: LateAnswer[], id: string) => list.filter((one) => one.question.id !== id);
  return {
    all,
    to: (questionId: string) => all.find((one) => one.question.id === questionId)?.answer,
    add: (late: LateAnswer) =>
      keep((list) => [...without(list, late.question.id), late].slice(-maxKept)),
    dismiss: (questionId: string) => keep((list) => without(list, questionId)),
  };
}
