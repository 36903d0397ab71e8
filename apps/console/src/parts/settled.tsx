import { type Answer, isApproval, type OpenQuestion, renderAnswer } from "@proto/core";
import { wordsOf } from "../asked.js";
import { nounFor, useAttempts } from "../attempts.js";
import { reveal } from "../format.js";
import { useMe } from "../hooks.js";
import { Activity } from "./content.js";
import { Badge, Folded, Problem, Time, type Tone } from "./ui.js";

/** How a question ended. Without `by`, it timed out, or its task ended first. */
export type Closed = { answer: Answer; by?: string; at: number };

interface Props {
  question: OpenQuestion;
  closed?: Closed;
}

/** A question that is over: what was asked, and who decided what. */
export function Settled({ question, closed }: Props) {
  const action = question.kind === "permission" ? question.action : undefined;
  const text = wordsOf(question);
  return (
    <>
      {action ? (
        <Folded summary={text} body={<Activity activity={action} />} />
      ) : (
        <p class="text">{text}</p>
      )}
      <Verdict question={question} closed={closed} />
    </>
  );
}

export function Verdict({ question, closed }: Props) {
  const { by, at } = closed ?? {};
  const answer: Answer = closed?.answer ?? { kind: "declined" };
  const [done, tone] = verdictOn(question, answer);
  const given = answer.kind === "declined" ? "" : renderAnswer(answer);
  const option =
    "options" in question ? question.options.find(({ id }) => id === given) : undefined;
  return (
    <>
      <p class="row">
        {by ? (
          <Badge tone={tone}>{`${done} by ${by}`}</Badge>
        ) : (
          <Badge tone="plain">Nobody answered</Badge>
        )}
        <span class="text">{reveal(option?.label ?? given)}</span>
        {at && <Time at={at} />}
      </p>
      {answer.reason && <p class="text">{reveal(answer.reason)}</p>}
      <OwnAttempt question={question} closed={closed} />
    </>
  );
}

/** Says that the visitor's own answer did not count, if it did not. */
function OwnAttempt({ question, closed }: Props) {
  const me = useMe();
  const attempt = useAttempts().at(question.id);
  if (!attempt) return null;
  const { noun, isLate } = attempt;
  // An answer may arrive though its reply is lost, and two people may share a key.
  if (closed?.by === me.id && nounFor(question, closed.answer) === noun)
    return isLate ? <p class="note wait">This had already been answered in your name.</p> : null;
  return (
    <Problem
      error={isLate ? tooLate(noun) : `Your ${noun} did not get through, and had no effect.`}
    />
  );
}

export const tooLate = (noun: string) =>
  `Your ${noun} came too late and had no effect: the question was already closed.`;

function verdictOn(question: OpenQuestion, answer: Answer): [done: string, tone: Tone] {
  if (isApproval(question, answer)) return ["Approved", "good"];
  if (question.kind === "permission") return ["Refused", "bad"];
  return [answer.kind === "declined" ? "Declined" : "Answered", "plain"];
}
