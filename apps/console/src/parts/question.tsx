import { type OpenQuestion, waitingFor } from "@proto/core";
import type { ComponentChildren } from "preact";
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
  return (
    <div class="stack tight">
      <h2 class="text">{reveal(question.text)}</h2>
      {question.kind === "permission" && question.action && (
        <>
          {question.action.title !== question.text && question.action.title && (
            <p class="text">{reveal(question.action.title)}</p>
          )}
          <Activity activity={question.action} />
        </>
      )}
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
