import {
  type Answer,
  importQuestion,
  isApproval,
  isJsonObject,
  type Json,
  type JsonObject,
  type PermissionOption,
  parseJson,
  type Question,
  renderAnswer,
  stringifyJson,
} from "@proto/core";
import { readApproval } from "@proto/core/internal";
import * as z from "zod";
import { toText } from "../from-wire.js";

export type Interrupt = { id: string; value?: Json; response_schema?: JsonObject };

/** A question, and what its answer is to the graph. With `undefined`, the graph must not go on. */
interface Prompt {
  question: Question;
  read(answer: Answer): Json | undefined;
}

/** The questions of one interrupt, and how their answers become the value that it returns. */
export interface Pause {
  prompts: Prompt[];
  resume(values: Json[]): Json | undefined;
}

const approve: PermissionOption = { id: "approve", label: "Approve", effect: "allow_once" };
const reject: PermissionOption = { id: "reject", label: "Reject", effect: "reject_once" };

const action = z.object({
  name: z.string(),
  args: z.custom<JsonObject>(isJsonObject),
  description: z.string().optional(),
});

// The two modes of `humanInTheLoopMiddleware`: a step's calls together, or each by itself.
const batch = z.object({
  actionRequests: z.array(action),
  reviewConfigs: z.array(
    z.object({ actionName: z.string(), allowedDecisions: z.array(z.string()) }),
  ),
});
const perCall = action.extend({ type: z.literal("tool_approval"), tool_call_id: z.string() });
const decision = z.object({ properties: z.object({ type: z.object({ const: z.string() }) }) });

export function readInterrupt({ id, value, response_schema: schema }: Interrupt): Pause {
  const { data: many } = batch.safeParse(value);
  if (many) {
    const prompts = many.actionRequests.map((request, index) => {
      const config = many.reviewConfigs.find(({ actionName }) => actionName === request.name);
      return review(`${id}-${index}`, request, config?.allowedDecisions ?? []);
    });
    return { prompts, resume: (decisions) => ({ decisions }) };
  }
  const { data: call } = perCall.safeParse(value);
  if (!call) return { prompts: [plain(value, schema)], resume: ([only]) => only };
  const allowed = [schema?.oneOf ?? schema?.anyOf ?? schema]
    .flat()
    .flatMap((one) => decision.safeParse(one).data?.properties.type.const ?? []);
  return { prompts: [review(call.tool_call_id, call, allowed)], resume: ([only]) => only };
}

/** A stop that the graph was compiled with, before or after a node. */
export function breakpoint(next: string[]): Pause {
  const text = `Continue with ${next.join(", ")}?`;
  const question: Question = { kind: "permission", text, options: [approve, reject] };
  const read = (answer: Answer) => isApproval(question, answer) || undefined;
  return { prompts: [{ question, read }], resume: () => undefined };
}

function review(id: string, request: z.output<typeof action>, allowed: string[]): Prompt {
  const { name, args, description = "" } = request;
  // A description of the graph's own need not say what would run.
  const text = description.includes(stringifyJson(args, 2))
    ? description
    : `${description}\nRun ${name} with ${stringifyJson(args)}?`.trim();
  const refusal = allowed.includes("reject") ? { type: "reject" } : undefined;
  if (!allowed.includes("approve") && allowed.includes("respond")) {
    return {
      question: { kind: "text", text: description || text },
      read: (answer) =>
        answer.kind === "text" ? { type: "respond", message: answer.text } : refusal,
    };
  }
  const question: Question = {
    kind: "permission",
    text,
    action: { id, title: name, input: args },
    options: allowed.includes("approve") ? [approve, reject] : [reject],
  };
  return {
    question,
    read: (answer) => (isApproval(question, answer) ? { type: "approve" } : refusal),
  };
}

/** An `interrupt` of the graph's own. */
function plain(value: Json | undefined, schema: JsonObject | undefined): Prompt {
  const question = importQuestion({ "proto/question": value });
  if (question)
    return { question, read: ({ message: _message, native: _native, ...rest }) => rest };

  const text = toText(value);
  const approval = schema && readApproval(schema);
  if (approval) {
    const question: Question = { kind: "permission", text, options: [approve, reject] };
    return { question, read: (answer) => approval(isApproval(question, answer)) };
  }
  if (schema?.type === "object") {
    return {
      question: { kind: "form", text, schema },
      read: (answer) => (answer.kind === "form" ? answer.values : undefined),
    };
  }
  if (Array.isArray(schema?.enum)) {
    const values = new Map(schema.enum.map((one) => [toText(one), one]));
    return {
      question: {
        kind: "choice",
        text,
        options: [...values.keys()].map((id) => ({ id, label: id })),
      },
      read: (answer) => (answer.kind === "option" ? values.get(answer.optionId) : undefined),
    };
  }
  return {
    question: { kind: "text", text },
    read(answer) {
      if (answer.kind === "declined") return undefined;
      const said = renderAnswer(answer);
      if (schema?.type === "string") return said;
      const data = answer.message?.parts.find((part) => part.type === "data")?.data;
      if (data !== undefined) return data;
      try {
        return schema || /^\s*(true\b|false\b|[[{])/.test(said) ? parseJson(said) : said;
      } catch {
        return said;
      }
    },
  };
}
