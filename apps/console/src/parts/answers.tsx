import type { Answer, OpenQuestion, Option, PermissionOption } from "@proto/core";
import { useRef, useState } from "preact/hooks";
import { messageOf, Refusal, request } from "../api.js";
import { type Asker, nounFor, useAttempts } from "../attempts.js";
import { useSchemaForm } from "../form/use-schema-form.js";
import { reveal } from "../format.js";
import { useAction } from "../hooks.js";
import { useKept } from "../kept.js";
import { path } from "../place.js";
import { useSteady } from "../steady.js";
import { tooLate } from "./settled.js";
import { Problem, submit } from "./ui.js";

/** An option's label is the agent's own, so what choosing it does is said in our words first. */
const effects: Record<PermissionOption["effect"], [verb: string, style: string]> = {
  allow_once: ["Approve", "primary"],
  allow_always: ["Approve always", ""],
  reject_once: ["Refuse", "danger"],
  reject_always: ["Refuse always", "danger"],
};

interface Props {
  task: Asker;
  question: OpenQuestion;
  /** Its outcome is shown, which also says what became of an answer from here. */
  isClosed: boolean;
  onAnswered?(): void;
}

/** The ways to answer a question. */
export function Answers({ task, question, isClosed, onAnswered }: Props) {
  const { run, isBusy, problem } = useAction(`Your answer to ${task.agent}`);
  const attempts = useAttempts();
  const [isSent, setSent] = useState(false);
  const isImpatient = useRef(false);
  const [wasDropped, setDropped] = useState(false);
  /** The answer to a question in words, or the reason for refusing a permission. */
  const [text, setText] = useKept(`answer:${question.id}`, "");
  const schema = question.kind === "form" ? question.schema : {};
  const schemaForm = useSchemaForm(schema, `answer:${question.id}`);
  const form = useRef<HTMLFormElement>(null);
  const isSteady = useSteady(form);

  async function send(answer: Answer): Promise<void> {
    if (isSent) return;
    const { id, agent, caller } = task;
    const made = { task: { id, agent, caller }, question, noun: nounFor(question, answer) };
    attempts.add(made);
    try {
      await request(path("tasks", id, "answer"), { body: { questionId: question.id, answer } });
    } catch (error) {
      if (!(error instanceof Refusal))
        throw new Error(`${messageOf(error)} Your answer may not have arrived. Try again.`);
      if (error.code !== "conflict") throw error;
      attempts.add({ ...made, isLate: true });
      throw new Error(tooLate(made.noun));
    }
    attempts.remove(question.id);
    setSent(true);
    setText(undefined);
    schemaForm.clear();
    // One who keeps clicking would hit the question that took the place of this one.
    if (!isImpatient.current) onAnswered?.();
  }

  function sendForm() {
    if (question.kind !== "form") return run(() => send({ kind: "text", text }));
    const values = schemaForm.read();
    return values && run(() => send({ kind: "form", values }));
  }
  const attempt = attempts.at(question.id);
  const unconfirmed = attempt && !isBusy && `Your ${attempt.noun} has not been confirmed.`;
  const isPermission = question.kind === "permission";
  const reason = (isPermission && text.trim()) || undefined;
  const choose = (answer: Answer) => () => run(() => send({ ...answer, reason }));
  /**
   * A click on a button that has only just come under the pointer was meant for another, and so was
   * the second half of a double click. A key has no `detail`, and goes to the button that it meant.
   */
  const guard = (event: MouseEvent) => {
    if (isBusy && event.detail === 1) isImpatient.current = true;
    const isStray = event.detail > (isSteady ? 1 : 0);
    setDropped(isStray && !isBusy && !isSent);
    if (!isStray) return;
    event.preventDefault();
    event.stopPropagation();
  };
  const options: (Option & Partial<PermissionOption>)[] =
    "options" in question ? question.options : [];
  const isDisabled = !isSteady || isSent;
  const typed = {
    value: text,
    onInput: (event: { currentTarget: HTMLTextAreaElement }) => setText(event.currentTarget.value),
  };

  return (
    <form ref={form} class="stack tight" onSubmit={submit(sendForm)} aria-busy={isBusy}>
      {question.kind === "form" && schemaForm.fields}
      {question.kind === "text" && (
        <textarea {...typed} rows={2} aria-label="Your answer" placeholder="Your answer" />
      )}
      {isPermission && (
        <textarea
          {...typed}
          rows={1}
          maxLength={4000}
          aria-label="Reason"
          placeholder="A reason, if you refuse (optional)"
        />
      )}
      <div class="row answers" onClickCapture={guard}>
        {options.map(({ id, label, effect }) => {
          const [verb, style] = effect ? effects[effect] : [reveal(label)];
          const onClick = choose({ kind: "option", optionId: id });
          return (
            <button
              key={id}
              type="button"
              class={style}
              aria-disabled={isDisabled}
              onClick={onClick}
            >
              {verb} {effect && label !== verb && <small>{reveal(label)}</small>}
            </button>
          );
        })}
        {!("options" in question) && (
          <button type="submit" class="primary" aria-disabled={isDisabled}>
            Answer
          </button>
        )}
        {!options.some(({ effect }) => effect === "reject_once") && (
          <button
            type="button"
            class="danger"
            aria-disabled={isDisabled}
            onClick={choose({ kind: "declined" })}
          >
            {isPermission ? "Refuse" : "Decline"}
          </button>
        )}
        {(isBusy || isSent) && <small role="status">{isSent ? "Sent." : "Sending…"}</small>}
      </div>
      {wasDropped && (
        <p class="note wait" role="status">
          Nothing was sent for this question: your click may have been meant for what was here a
          moment before.
        </p>
      )}
      {!isClosed && <Problem error={problem ?? unconfirmed} />}
    </form>
  );
}
