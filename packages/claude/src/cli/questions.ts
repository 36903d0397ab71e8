import { type Answer, isApproval, type JsonObject, type Question } from "@proto/core";
import { objectOf, objectsOf, stringOf } from "@proto/core/internal";
import { checkToolCall } from "./permission-mode.js";
import { fromCall } from "./tools.js";

type Ask = (question: Question) => Promise<Answer>;

/** The response to a control request, or nothing if it is of a kind that we do not take. */
export async function respond(request: JsonObject, ask: Ask): Promise<JsonObject | undefined> {
  if (request.subtype === "hook_callback") return checkToolCall(request);
  if (request.subtype === "elicitation") return elicit(request, ask);
  if (request.subtype !== "can_use_tool") return undefined;
  const input = objectOf(request.input);
  if (request.tool_name === "AskUserQuestion") return askEach(input, ask);

  const action = fromCall(`${request.tool_use_id}`, `${request.tool_name}`, input);
  const question: Question = {
    kind: "permission",
    text: `${action.title}`,
    action,
    // A lasting grant is a rule in a settings file, which would hold for every other caller too.
    options: [
      { id: "allow", label: "Allow", effect: "allow_once" },
      { id: "reject", label: "Reject", effect: "reject_once" },
    ],
  };
  return isApproval(question, await ask(question))
    ? { behavior: "allow", updatedInput: input }
    : { behavior: "deny", message: "Permission for this was refused." };
}

/** The tool is answered by allowing it, with the answers added to its input under their questions. */
async function askEach(input: JsonObject, ask: Ask): Promise<JsonObject> {
  const answers: [string, string][] = [];
  for (const one of objectsOf(input.questions)) {
    const answer = await askOne(one, ask);
    if (answer !== undefined) answers.push([`${one.question}`, answer]);
  }
  return answers.length > 0
    ? { behavior: "allow", updatedInput: { ...input, answers: Object.fromEntries(answers) } }
    : { behavior: "deny", message: "The user did not answer." };
}

async function askOne(asked: JsonObject, ask: Ask): Promise<string | undefined> {
  const offered = objectsOf(asked.options);
  const labels = offered.map(({ label }) => `${label}`);
  const notes = offered.flatMap(({ label, description }) =>
    description ? `${label}: ${description}` : [],
  );
  const text = [asked.question, ...notes].join("\n");

  if (asked.multiSelect) {
    const choices = { type: "array", items: { type: "string", enum: labels } };
    const schema = { type: "object", properties: { choices }, required: ["choices"] };
    const answer = await ask({ kind: "form", text, schema });
    return answer.kind === "form" ? [answer.values.choices].flat().join(", ") : undefined;
  }
  if (labels.length > 0) {
    const options = labels.map((label, index) => ({ id: `${index + 1}`, label }));
    // The model is told to leave this option out, because Claude Code's own dialog adds it.
    options.push({ id: "other", label: "Something else" });
    const answer = await ask({ kind: "choice", text, options });
    if (answer.kind !== "option") return undefined;
    if (answer.optionId !== "other") return labels[Number(answer.optionId) - 1];
  }
  const answer = await ask({ kind: "text", text: `${asked.question}` });
  return answer.kind === "text" ? answer.text : undefined;
}

/** A form from one of Claude Code's MCP servers. */
async function elicit(request: JsonObject, ask: Ask): Promise<JsonObject> {
  if (request.mode === "url") return { action: "decline" };
  const text = stringOf(request.message) ?? "";
  const schema = objectOf(request.requested_schema);
  const answer = await ask({ kind: "form", text, schema });
  return answer.kind === "form"
    ? { action: "accept", content: answer.values }
    : { action: "decline" };
}
