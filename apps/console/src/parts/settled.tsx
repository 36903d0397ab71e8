import { type Answer, isApproval, type OpenQuestion, renderAnswer } from "@proto/core";
import { reveal } from "../format.js";
import { useLateAnswers } from "../late.js";
import { Activity } from "./content.js";
import { Badge, Folded, Time, type Tone } from "./ui.js";

/** How a question ended. Without `by`, it timed out, or its task ended first. */
export type Closed = { answer: Answer; by?: string; at: number };

interface Props {
  question: OpenQuestion;
  closed?: Closed;
}

/** A question that is over: what was asked, and who decided what. */
export function Settled({ question, closed }: Props) {
  const action = question.kind === "permission" ? question.action : undefined;
  const text = reveal(question.text);
  return (
    <>
      {action ? (
        <Folded summary={text} body={<Activity activity={action} />} />
      ) : (
        <p class="text">{text}</p>
      )}
      <Verdict question={question} closed={closed} />
      <TooLate question={question} />
    </>
  );
}

export function Verdict({ question, closed }: Props) {
  const { by, at } = closed ?? {};
  const answer: Answer = closed?.answer ?? { kind: "declined" };
  const { done, tone } = wordsFor(question, answer);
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
      {answer.reason && <p class="text">{answer.reason}</p>}
    </>
  );
}

/** Says that the visitor's own answer did not count, if it did not. */
export function TooLate({ question }: Pick<Props, "question">) {
  const answer = useLateAnswers().to(question.id);
  if (!answer) return null;
  return (
    <p class="note bad" role="alert">
      Your {wordsFor(question, answer).noun} came too late and had no effect: this was already
      closed.
    </p>
  );
}

function wordsFor(
  question: OpenQuestion,
  answer: Answer,
): { done: string; noun: string; tone: Tone } {
  if (isApproval(question, answer)) return { done: "Approved", noun: "approval", tone: "good" };
  if (question.kind === "permission") return { done: "Refused", noun: "refusal", tone: "bad" };
  const done = answer.kind === "declined" ? "Declined" : "Answered";
  return { done, noun: "answer", tone: "plain" };
}
