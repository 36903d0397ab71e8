import { type Answer, isApproval, type OpenQuestion, renderAnswer } from "@proto/core";
import { reveal } from "../format.js";
import { Activity } from "./content.js";
import { Badge, Folded, Time, type Tone } from "./ui.js";

type Closed = { answer: Answer; by?: string; at: number };

/** A question that is over: what was asked, and who decided what. */
export function Settled({ question, closed }: { question: OpenQuestion; closed?: Closed }) {
  const action = question.kind === "permission" ? question.action : undefined;
  const text = reveal(question.text);
  const asked = action ? (
    <Folded summary={text} body={<Activity activity={action} />} />
  ) : (
    <p class="text">{text}</p>
  );
  const { by, at } = closed ?? {};
  const answer: Answer = closed?.answer ?? { kind: "declined" };
  const [verdict, tone]: [string, Tone] = isApproval(question, answer)
    ? ["Approved", "good"]
    : question.kind === "permission"
      ? ["Refused", "bad"]
      : [answer.kind === "declined" ? "Declined" : "Answered", "plain"];
  const given = answer.kind === "declined" ? "" : renderAnswer(answer);
  const option =
    "options" in question ? question.options.find(({ id }) => id === given) : undefined;
  return (
    <>
      {asked}
      <p class="row">
        {by ? (
          <Badge tone={tone}>{`${verdict} by ${by}`}</Badge>
        ) : (
          <Badge tone="plain">Nobody answered</Badge>
        )}
        <span class="text">{option?.label ?? given}</span>
        {at && <Time at={at} />}
      </p>
      {answer.reason && <p class="text">{answer.reason}</p>}
    </>
  );
}
