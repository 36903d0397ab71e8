import { type OpenQuestion, waitingFor } from "@proto/core";
import type { ComponentChildren } from "preact";
import { wordsOf } from "../asked.js";
import type { Asker } from "../attempts.js";
import { reveal } from "../format.js";
import { useMe } from "../hooks.js";
import { signInHref } from "../place.js";
import { Answers } from "./answers.js";
import { Activity } from "./content.js";

interface Props {
  task: Asker;
  question: OpenQuestion;
  onAnswered?(): void;
  /** Covers the ways to answer, which keep their room so that nothing below them moves. */
  outcome?: ComponentChildren;
}

/** A question, with what it is about and the ways to answer it. */
export function Question({ task, question, onAnswered, outcome }: Props) {
  const me = useMe();
  const isCallers = waitingFor({ id: task.id, question }).question !== undefined;
  const mayAnswer = isCallers || me.admin || me.approve.includes(task.agent);
  const action = question.kind === "permission" ? question.action : undefined;
  return (
    <div class="stack tight">
      <h2 class="text">{wordsOf(question)}</h2>
      {action?.title && !question.text.includes(action.title) && (
        <p class="text">{reveal(action.title)}</p>
      )}
      {action && <Activity activity={action} />}
      <div class="covered">
        <div inert={Boolean(outcome)}>
          {mayAnswer ? (
            <Answers
              task={task}
              question={question}
              isClosed={Boolean(outcome)}
              onAnswered={onAnswered}
            />
          ) : (
            <p class="note wait">
              Only an operator of {task.agent} may answer this permission, and you are here as{" "}
              {me.id}. Open the link that <code>proto serve</code> printed, or{" "}
              <a href={signInHref()}>sign in with an operator's key</a>.
            </p>
          )}
        </div>
        {outcome && <div class="stack tight">{outcome}</div>}
      </div>
    </div>
  );
}
