import { type JsonObject, type ModelEnding, type ModelEvent, stringifyJson } from "@proto/core";
import { objectOf, objectsOf, stringOf, weigh } from "@proto/core/internal";
import type { ReplyReader } from "@proto/models";
import { extrasOf, reasoningText } from "../reasoning.js";
import { chat, chatUsage } from "../wire.js";
import { CallQueue, type OpenCall } from "./call-queue.js";
import { fromUsage } from "./common.js";

const reasons = new Map<string, ModelEnding["reason"]>([
  ["stop", "stop"],
  ["tool_calls", "tool-calls"],
  ["function_call", "tool-calls"],
  ["length", "length"],
  ["model_context_window_exceeded", "length"],
  ["content_filter", "refusal"],
  ["sensitive", "refusal"],
]);

export class ChatReader implements ReplyReader {
  readonly #issuer: string;
  readonly #queue = new CallQueue();
  /** The latest call at each index, and what each call had beside the API's fields. */
  readonly #calls = new Map<unknown, OpenCall>();
  readonly #extras = new Map<OpenCall, JsonObject>();
  /** The free text of each call that has it, which becomes arguments once it is whole. */
  readonly #inputs = new Map<OpenCall, string>();
  readonly #details: JsonObject[] = [];
  /** The field that the open block of reasoning came in. */
  #reasoningField?: string;
  /** Of the details and the free texts. */
  #bytes = 0;
  #hasNewDetails = false;
  #hasRefused = false;
  #usage?: JsonObject;
  #finish?: string;

  constructor(issuer: string) {
    this.#issuer = issuer;
  }

  get gatheredBytes(): number {
    return this.#queue.bytes + this.#bytes;
  }

  frame(body: JsonObject): ModelEvent[] {
    const choice = objectsOf(body.choices).find(({ index }) => !index);
    const usage = body.usage ?? choice?.usage;
    if (usage) this.#usage = objectOf(usage);
    if (!choice) return [];
    this.#finish = stringOf(choice.finish_reason) || this.#finish;
    this.#read(objectOf(choice.delta ?? choice.message));
    return this.#queue.take();
  }

  /** The usage comes after the reason for finishing, so only the stream's end is the reply's. */
  finish(): ModelEvent[] {
    if (this.#finish === undefined) return [];
    this.#endReasoning();
    for (const [call, input] of this.#inputs) this.#queue.extend(call, stringifyJson({ input }));
    const calls = [...this.#extras.values()];
    const data = {
      details: this.#takeDetails(),
      calls: calls.some((extras) => Object.keys(extras).length > 0) ? calls : undefined,
    };
    if (data.details || data.calls) this.#addState(data);
    if (this.#usage) this.#queue.add({ type: "usage", ...fromUsage(this.#usage, chatUsage) });
    return [...this.#queue.take(true), this.#ending(this.#finish)];
  }

  whole(body: JsonObject): ModelEvent[] {
    const [choice] = objectsOf(body.choices);
    if (!choice) return [];
    const message = objectOf(choice.message);
    const tool_calls = objectsOf(message.tool_calls).map((call, index) => ({ ...call, index }));
    this.#finish = "stop";
    return [
      ...this.frame({ ...body, choices: [{ ...choice, message: { ...message, tool_calls } }] }),
      ...this.finish(),
    ];
  }

  #ending(detail: string): ModelEnding {
    const reason = this.#hasRefused ? "refusal" : reasons.get(detail);
    if (!reason) return { type: "end", reason: "other", detail };
    const isPlain = reason === "stop" || reason === "tool-calls";
    return {
      type: "end",
      reason: isPlain ? (this.#queue.hasCalls ? "tool-calls" : "stop") : reason,
    };
  }

  #read(delta: JsonObject): void {
    const thought = reasoningText(delta);
    if (thought) {
      this.#reasoningField = delta.reasoning_content ? "reasoning_content" : "reasoning";
      this.#queue.add({ type: "reasoning", text: thought });
    }
    if (delta.reasoning_details)
      for (const detail of objectsOf(delta.reasoning_details)) this.#gather(detail);
    const { content, refusal } = delta;
    const text =
      stringOf(content) ||
      stringOf(refusal) ||
      objectsOf(content)
        .map((part) => part.text ?? "")
        .join("");
    this.#hasRefused ||= Boolean(refusal);
    if (text) {
      this.#endReasoning();
      this.#queue.add({ type: "text", text });
    }
    if (delta.tool_calls) for (const piece of objectsOf(delta.tool_calls)) this.#readCall(piece);
  }

  /** Some servers number no call, or each as 0. Then a new id is what begins another. */
  #readCall(piece: JsonObject): void {
    this.#endReasoning();
    const id = stringOf(piece.id) || undefined;
    const known = this.#calls.get(piece.index);
    const call = known && (!id || !known.id || id === known.id) ? known : this.#queue.open();
    const { name, arguments: given, input } = objectOf(piece.function ?? piece.custom);
    call.id ??= id;
    call.name ||= stringOf(name);
    this.#calls.set(piece.index, call);
    this.#extras.set(call, { ...this.#extras.get(call), ...extrasOf(piece) });
    if (input) this.#bytes += weigh(input);
    if (piece.custom)
      this.#inputs.set(call, (this.#inputs.get(call) ?? "") + (stringOf(input) ?? ""));
    else if (given) this.#queue.extend(call, stringOf(given) ?? stringifyJson(given));
  }

  /** The pieces of one detail share its type and index. */
  #gather(detail: JsonObject): void {
    this.#hasNewDetails = true;
    this.#bytes += weigh(detail);
    const last = this.#details.at(-1);
    const key = ["text", "summary"].find((one) => one in detail || (last && one in last));
    if (!last || !key || last.type !== detail.type || last.index !== detail.index)
      this.#details.push({ ...detail });
    else Object.assign(last, detail, { [key]: `${last[key] ?? ""}${detail[key] ?? ""}` });
  }

  #endReasoning(): void {
    const field = this.#reasoningField;
    this.#reasoningField = undefined;
    if (field) this.#addState({ field, details: this.#takeDetails() });
  }

  /** All of them so far, if any is new. */
  #takeDetails(): JsonObject[] | undefined {
    const hasNew = this.#hasNewDetails;
    this.#hasNewDetails = false;
    return hasNew ? structuredClone(this.#details) : undefined;
  }

  #addState(data: JsonObject): void {
    const state = { format: chat, issuer: this.#issuer, data };
    this.#queue.add({ type: "reasoning", text: "", state });
  }
}
