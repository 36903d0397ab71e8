import {
  type Answer,
  importQuestion,
  isApproval,
  isJsonObject,
  type Json,
  type JsonObject,
  type Question,
  renderAnswer,
  stringifyJson,
} from "@proto/core";
import { fieldsOf, hasType, objectOf, readApproval, resolveSchema } from "@proto/core/internal";
import { toResume } from "../to-wire.js";
import { type Descriptor, present } from "../wire.js";
import { jsonIn } from "./input.js";

/** An interrupt as a question. `resume` gives nothing for an answer that the agent has no way to take. */
export interface Interrupt {
  question: Question;
  resume(answer: Answer): Json | undefined;
}

const textFields = ["text", "question", "message", "prompt"];

export function readInterrupt(interrupt: Json, specs: Descriptor["specs"]): Interrupt {
  const ours = importQuestion(interrupt);
  if (ours) return { question: ours, resume: (answer) => toResume(ours, answer) };

  const { interrupt_type: type } = objectOf(interrupt);
  const kinds = specs.interrupts ?? [];
  const kind = kinds.length === 1 ? kinds[0] : kinds.find((one) => one.interrupt_type === type);
  const root = kind?.resume_payload ?? {};
  const schema = resolveSchema(root, root);
  const base = { text: textOf(interrupt), native: { agntcy: { interrupt } } };
  // The type tells a server which kind of payload this is, unless the schema leaves it no room.
  const hasRoom =
    schema.additionalProperties !== false || "interrupt_type" in objectOf(schema.properties);
  const typed = (values: JsonObject) => ({
    ...(hasRoom && present({ interrupt_type: type })),
    ...values,
  });

  const approval = readApproval(root, ["interrupt_type"]);
  if (approval) {
    const question: Question = {
      ...base,
      kind: "permission",
      options: [
        { id: "allow", label: "Allow", effect: "allow_once" },
        { id: "deny", label: "Deny", effect: "reject_once" },
      ],
    };
    const resume = (answer: Answer) => {
      const value = approval(isApproval(question, answer));
      return typeof value === "boolean" ? value : typed(value);
    };
    return { question, resume };
  }
  const fields = fieldsOf(root, schema).filter(({ name }) => name !== "interrupt_type");
  if (fields.length > 0 || hasType(schema, "object")) {
    const question: Question = {
      ...base,
      kind: "form",
      schema: withoutType({ ...root, ...schema, $ref: undefined }),
    };
    return {
      question,
      resume: (answer) => (answer.kind === "form" ? typed(answer.values) : undefined),
    };
  }
  const choices = Array.isArray(schema.enum) ? schema.enum : [];
  const options = choices.map(show).map((id) => ({ id, label: id }));
  return {
    question: options.length > 0 ? { ...base, kind: "choice", options } : { ...base, kind: "text" },
    resume(answer) {
      if (answer.kind === "declined") return undefined;
      const text = renderAnswer(answer);
      if (options.length > 0) return choices.find((one) => show(one) === text);
      return hasType(schema, "string") ? text : (jsonIn(text) ?? text);
    },
  };
}

const show = (value: Json) => (typeof value === "string" ? value : stringifyJson(value));

/** Whoever answers must see all of it, such as the draft that they are to approve. */
function textOf(interrupt: Json): string {
  if (!isJsonObject(interrupt)) return show(interrupt);
  const name = textFields.find((one) => typeof interrupt[one] === "string") ?? "interrupt_type";
  const rest = present({ ...interrupt, interrupt_type: undefined, [name]: undefined });
  const lines = [interrupt[name], rest].flatMap((line) => (line == null ? [] : show(line)));
  return lines.join("\n") || "The agent is waiting for an answer.";
}

/** We fill that field in, so the person is not asked for it. */
function withoutType({ properties, required, ...rest }: JsonObject): JsonObject {
  const { interrupt_type: _type, ...fields } = objectOf(properties);
  const names = Array.isArray(required) ? required.filter((name) => name !== "interrupt_type") : [];
  return { ...present(rest), properties: fields, required: names };
}
