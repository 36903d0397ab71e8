import type { JsonObject, ModelEnding, ModelEvent } from "@proto/core";
import { numberOf, objectOf, objectsOf, stringOf, weigh } from "@proto/core/internal";
import type { ReplyReader } from "@proto/models";
import { callFrom } from "@proto/models/internal";
import { format } from "../wire.js";

const reasons = new Map<string, ModelEnding["reason"]>([
  ["end_turn", "stop"],
  ["stop_sequence", "stop"],
  ["tool_use", "tool-calls"],
  ["max_tokens", "length"],
  ["model_context_window_exceeded", "length"],
  ["refusal", "refusal"],
]);

export class MessagesReader implements ReplyReader {
  gatheredBytes = 0;
  readonly #issuer: string;
  /** The block that is being streamed, and what its deltas have brought: a signature, or arguments. */
  #block: JsonObject = {};
  #gathered = "";
  #usage: JsonObject = {};
  #stop: JsonObject = {};
  #hasCalls = false;

  constructor(issuer: string) {
    this.#issuer = issuer;
  }

  frame(body: JsonObject): ModelEvent[] {
    switch (body.type) {
      case "message_start":
        this.#count(objectOf(body.message).usage);
        return [];
      case "content_block_start":
        return [...this.#close(), ...this.#open(objectOf(body.content_block))];
      case "content_block_delta":
        return this.#extend(objectOf(body.delta));
      case "content_block_stop":
        return this.#close();
      case "message_delta":
        this.#stop = { ...this.#stop, ...objectOf(body.delta) };
        this.#count(body.usage);
        return [];
      case "message_stop":
        return [...this.#close(), fromUsage(this.#usage), this.#ending(this.#stop)];
      default:
        return [];
    }
  }

  whole(body: JsonObject): ModelEvent[] {
    if (!Array.isArray(body.content)) return [];
    const events = objectsOf(body.content).flatMap((block) => [
      ...this.#open(block),
      ...this.#close(),
    ]);
    return [...events, fromUsage(objectOf(body.usage)), this.#ending(body)];
  }

  #ending({ stop_reason, stop_sequence }: JsonObject): ModelEnding {
    const given = stringOf(stop_reason) ?? "end_turn";
    const reason = reasons.get(given);
    if (!reason) return { type: "end", reason: "other", detail: given };
    // Some servers say `end_turn` after calls, which a client would then not run.
    if (this.#hasCalls && reason === "stop") return { type: "end", reason: "tool-calls" };
    return { type: "end", reason, detail: stringOf(stop_sequence) };
  }

  /** The counts are running totals, and a later frame may give null for one that it leaves alone. */
  #count(usage: unknown): void {
    for (const [key, value] of Object.entries(objectOf(usage)))
      this.#usage[key] = value ?? this.#usage[key];
  }

  #open(block: JsonObject): ModelEvent[] {
    this.#block = block;
    this.#gathered = "";
    if (block.type === "tool_use") return [this.#toolDelta("")];
    const text = stringOf(block.type === "text" ? block.text : block.thinking);
    return text ? [{ type: block.type === "text" ? "text" : "reasoning", text }] : [];
  }

  #extend({ type, text, thinking, signature, partial_json }: JsonObject): ModelEvent[] {
    if (type === "text_delta") return [{ type: "text", text: stringOf(text) ?? "" }];
    if (type === "thinking_delta") return [{ type: "reasoning", text: stringOf(thinking) ?? "" }];
    const piece = stringOf(signature ?? partial_json) ?? "";
    this.gatheredBytes += weigh(piece);
    this.#gathered += piece;
    return piece && this.#block.type === "tool_use" ? [this.#toolDelta(piece)] : [];
  }

  #close(): ModelEvent[] {
    const { type, id, name, input, signature, data: redacted } = this.#block;
    const gathered = this.#gathered;
    this.#block = {};
    if (type === "tool_use") {
      this.#hasCalls = true;
      return [callFrom(`${id}`, `${name}`, gathered || input)];
    }
    if (type !== "thinking" && type !== "redacted_thinking") return [];
    const data = type === "thinking" ? { signature: gathered || signature } : { redacted };
    return [{ type: "reasoning", text: "", state: { format, issuer: this.#issuer, data } }];
  }

  #toolDelta(text: string): ModelEvent {
    return { type: "tool-delta", id: `${this.#block.id}`, name: `${this.#block.name}`, text };
  }
}

/** This API counts cached input apart from the rest. */
function fromUsage(usage: JsonObject): ModelEvent {
  const cacheReadTokens = numberOf(usage.cache_read_input_tokens);
  const cacheWriteTokens = numberOf(usage.cache_creation_input_tokens);
  return {
    type: "usage",
    inputTokens:
      (numberOf(usage.input_tokens) ?? 0) + (cacheReadTokens ?? 0) + (cacheWriteTokens ?? 0),
    outputTokens: numberOf(usage.output_tokens) ?? 0,
    cacheReadTokens,
    cacheWriteTokens,
    reasoningTokens: numberOf(objectOf(usage.output_tokens_details).thinking_tokens),
  };
}
