import {
  type Answer,
  type OpenQuestion,
  type Option,
  type PermissionOption,
  type Task,
  waitingFor,
} from "@proto/core";
import { useRef } from "preact/hooks";
import { request } from "../api.js";
import { reveal } from "../format.js";
import { useAction, useMe } from "../hooks.js";
import { href, path } from "../place.js";
import { Activity } from "./content.js";
import { Fields, readFields } from "./fields.js";
import { Problem, submit } from "./ui.js";

/** An option's label is the agent's own, so what choosing it does is said in our words first. */
const effects: Record<PermissionOption["effect"], [verb: string, style: string]> = {
  allow_once: ["Approve", "primary"],
  allow_always: ["Approve always", ""],
  reject_once: ["Refuse", "danger"],
  reject_always: ["Refuse always", "danger"],
};

interface Props {
  task: Pick<Task, "id" | "agent">;
  question: OpenQuestion;
  onAnswered?(): void;
}

/** An open question, with what it is about and the ways to answer it. */
export function Question({ task, question, onAnswered }: Props) {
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
      {mayAnswer ? (
        <Answers task={task} question={question} onAnswered={onAnswered} />
      ) : (
        <p class="note wait">
          Only an operator of {task.agent} may answer this permission, and you are here as {me.id}.
          Open the link that <code>proto serve</code> printed, or{" "}
          <a href={href("key")}>sign in with an operator's key</a>.
        </p>
      )}
    </div>
  );
}

function Answers({ task, question, onAnswered }: Props) {
  const { run, isBusy, problem } = useAction();
  const reason = useRef<HTMLTextAreaElement>(null);
  const send = (read: () => Answer) =>
    run(async () => {
      const body = { questionId: question.id, answer: read() };
      await request(path("tasks", task.id, "answer"), { body });
      onAnswered?.();
    });
  const sendForm = (form: HTMLFormElement) =>
    send(() =>
      question.kind === "form"
        ? { kind: "form", values: readFields(form, question.schema) }
        : { kind: "text", text: `${new FormData(form).get("text")}` },
    );
  // The second half of a double click could land on the question that takes this one's place.
  const choose = (answer: Answer) => (event: MouseEvent) =>
    event.detail < 2 &&
    send(() => ({ ...answer, reason: reason.current?.value.trim() || undefined }));
  const options: (Option & Partial<PermissionOption>)[] =
    "options" in question ? question.options : [];
  const isPermission = question.kind === "permission";

  return (
    <form class="stack tight" onSubmit={submit(sendForm)} aria-busy={isBusy}>
      {question.kind === "form" && <Fields schema={question.schema} />}
      {question.kind === "text" && (
        <textarea name="text" rows={2} aria-label="Your answer" placeholder="Your answer" />
      )}
      {isPermission && (
        <textarea
          ref={reason}
          rows={1}
          maxLength={4000}
          aria-label="Reason"
          placeholder="A reason, if you refuse (optional)"
        />
      )}
      <div class="row">
        {options.map(({ id, label, effect }) => {
          const [verb, style] = effect ? effects[effect] : [label];
          const onClick = choose({ kind: "option", optionId: id });
          return (
            <button key={id} type="button" class={style} onClick={onClick}>
              {verb} {label !== verb && <small>{reveal(label)}</small>}
            </button>
          );
        })}
        {!("options" in question) && (
          <button type="submit" class="primary">
            Answer
          </button>
        )}
        {!options.some(({ effect }) => effect === "reject_once") && (
          <button type="button" class="danger" onClick={choose({ kind: "declined" })}>
            {isPermission ? "Refuse" : "Decline"}
          </button>
        )}
      </div>
      <Problem error={problem} />
    </form>
  );
}
