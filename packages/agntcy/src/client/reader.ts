import { type AgentEvent, createMessage, type JsonObject, type Part, textOf } from "@proto/core";
import * as z from "zod";
import { fromError } from "../errors.js";
import { fromContent, fromResult } from "../from-wire.js";
import type { Warn } from "../to-wire.js";
import { json, keys, present, type Result, type RunOutput } from "../wire.js";

const text = z.string();
const warningsSchema = z.array(z.object({ feature: text, message: text }));

/** Those of our own updates that the values do not repeat. */
const updateSchema = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["thought", "status"]), text }),
  z.object({ type: z.literal("restart") }),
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

interface ReaderOptions {
  /** The field of the values that holds the reply, if the config names one. */
  field: string | undefined;
  warn: Warn;
  /** The run is served by this package. */
  isOurs: boolean;
  /** Another process has given some of the output, and how much is not known. */
  isResumed: boolean;
}

/**
 * Turns outputs that are each the whole so far into events. The reply is an artifact, so that a run
 * that is resumed can replace what was given of it before.
 */
export class OutputReader {
  readonly #options: ReaderOptions;
  /** The reply as it was last given, if that is known. */
  #text: string | undefined;
  /** Data and files are not given in pieces, so they wait for the run's end. */
  #others: Part[] = [];
  #warned = 0;

  constructor(options: ReaderOptions) {
    this.#options = options;
    this.#text = options.isResumed ? undefined : "";
  }

  *read(result: Result & JsonObject, isFinal = false): Generator<AgentEvent> {
    const { field, warn } = this.#options;
    const warnings = warningsSchema.safeParse(result[keys.warnings]).data ?? [];
    for (const warning of warnings.slice(this.#warned)) warn(warning);
    this.#warned = Math.max(this.#warned, warnings.length);

    const parts = fromResult(result, field);
    this.#others = parts.filter(({ type }) => type !== "text");
    const whole = textOf(parts);
    // The values of a step need not hold the reply. Only a result without one takes it back.
    if (whole === this.#text || (whole === "" && !isFinal)) return;
    if (whole === "" || !whole.startsWith(this.#text ?? "")) yield* this.#restart();
    const earlier = this.#text ?? "";
    this.#text = whole;
    if (whole === "") return;
    const piece: Part = { type: "text", text: whole.slice(earlier.length) };
    yield { type: "artifact", artifact: { id: "reply", parts: [piece] }, append: earlier !== "" };
  }

  *readUpdate(given: JsonObject): Generator<AgentEvent> {
    if (!this.#options.isOurs) return yield statusOf([{ type: "data", data: given }]);
    const update = updateSchema.safeParse(given).data;
    if (update?.type === "restart") yield* this.#restart();
    else if (update?.type === "thought") yield { type: "thought", text: update.text };
    else if (update?.type === "status") yield statusOf(update.text);
    else if (update?.type === "tool") {
      const { type, output, ...activity } = update;
      yield {
        type,
        activity: output === undefined ? activity : { ...activity, output: fromContent(output) },
      };
    }
  }

  /** The last events, for the output at which the run has ended. */
  *finish(output: RunOutput, status: unknown): Generator<AgentEvent> {
    const isResult = output.type === "result" || output.type === "values";
    if (isResult) yield* this.read(output, (output.values ?? output.messages) != null);
    if (this.#others.length > 0)
      yield { type: "artifact", artifact: { id: "output", parts: this.#others }, last: true };
    if (!isResult) return yield fromError(output, `${status}`);
    // For a caller of this protocol, the result keeps the shape of the agent's own schema.
    const {
      type: _type,
      run_id: _id,
      status: _status,
      [keys.warnings]: _warnings,
      ...own
    } = output;
    const agntcy = { ...present(own), values: own.values ?? {} };
    yield {
      type: "end",
      outcome: "completed",
      ...(!this.#options.isOurs && { native: { agntcy } }),
    };
  }

  *#restart(): Generator<AgentEvent> {
    if (this.#text !== "") yield { type: "restart" };
    this.#text = "";
  }
}

function statusOf(content: string | Part[]): AgentEvent {
  return { type: "status", message: createMessage(content, { direction: "notification" }) };
}
