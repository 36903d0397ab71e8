import {
  type AgentEvent,
  createMessage,
  type JsonObject,
  type Part,
  textOf,
  type Warning,
} from "@proto/core";
import * as z from "zod";
import { fromResult, type Result } from "../errors.js";
import { fromContent, type Warn } from "../from-wire.js";
import { json, keys } from "../wire.js";

const text = z.string();
const warningsSchema = z.array(z.object({ feature: text, message: text }));

/** Those of our own updates that the values do not repeat. */
const updateSchema = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["thought", "status"]), text }),
  z.object({
    type: z.literal("tool"),
    id: text,
    title: text.optional(),
    kind: text.optional(),
    status: z.enum(["pending", "running", "completed", "failed"]).optional(),
    input: json.optional(),
    output: json.optional(),
  }),
]);

/**
 * Turns outputs that are each the whole so far into events. The reply is an artifact, since a later
 * output may take back what an earlier one said, and only an artifact can be replaced.
 */
export class OutputReader {
  readonly #field: string | undefined;
  readonly #warn: Warn;
  #text = "";
  #others: Part[] = [];
  #warned = 0;

  constructor(field: string | undefined, warn: Warn) {
    this.#field = field;
    this.#warn = warn;
  }

  *read(result: Result & JsonObject): Generator<AgentEvent> {
    const warnings: Warning[] = warningsSchema.safeParse(result[keys.warnings]).data ?? [];
    for (const warning of warnings.slice(this.#warned)) this.#warn(warning);
    this.#warned = Math.max(this.#warned, warnings.length);

    const parts = fromResult(result, this.#field);
    this.#others = parts.filter(({ type }) => type !== "text");
    const earlier = this.#text;
    const whole = textOf(parts);
    if (whole === earlier || whole === "") return;
    this.#text = whole;
    const append = earlier !== "" && whole.startsWith(earlier);
    const piece: Part = { type: "text", text: append ? whole.slice(earlier.length) : whole };
    yield { type: "artifact", artifact: { id: "reply", parts: [piece] }, append };
  }

  /** Data and files are not given in pieces, so they wait for the run's end. */
  *finish(): Generator<AgentEvent> {
    if (this.#others.length > 0)
      yield { type: "artifact", artifact: { id: "output", parts: this.#others }, last: true };
  }
}

export function* readUpdate(given: JsonObject, isOurs: boolean): Generator<AgentEvent> {
  const status = (content: string | Part[]): AgentEvent => ({
    type: "status",
    message: createMessage(content, { direction: "notification" }),
  });
  if (!isOurs) return yield status([{ type: "data", data: given }]);
  const update = updateSchema.safeParse(given).data;
  if (update?.type === "tool") {
    const { type, output, ...activity } = update;
    yield {
      type,
      activity: output === undefined ? activity : { ...activity, output: fromContent(output) },
    };
  } else if (update) {
    yield update.type === "thought" ? { type: "thought", text: update.text } : status(update.text);
  }
}
