import { type JsonObject, type ModelEvent, weigh } from "@proto/core";
import { callFrom, objectOf, objectsOf, type ReplyReader, stringOf } from "@proto/models";
import { format, fromStop, fromUsage } from "../wire.js";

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
        return [
          ...this.#close(),
          { type: "usage", ...fromUsage(this.#usage) },
          this.#ending(this.#stop),
        ];
      default:
        return [];
    }
  }

  finish(): ModelEvent[] {
    return [];
  }

  whole(body: JsonObject): ModelEvent[] {
    if (!Array.isArray(body.content)) return [];
    const events: ModelEvent[] = [];
    for (const block of objectsOf(body.content))
      events.push(...this.#open(block), ...this.#close());
    events.push({ type: "usage", ...fromUsage(objectOf(body.usage)) }, this.#ending(body));
    return events;
  }

  /** Some servers say `end_turn` after calls, which a client would then not run. */
  #ending(stop: JsonObject): ModelEvent {
    const ending = fromStop(stop);
    return this.#hasCalls && ending.reason === "stop"
      ? { type: "end", reason: "tool-calls" }
      : ending;
  }

  /** The counts are running totals, and a later frame may give null for one that it leaves alone. */
  #count(usage: unknown): void {
    for (const [key, value] of Object.entries(objectOf(usage)))
      this.#usage[key] = value ?? this.#usage[key];
  }

  #open(block: JsonObject): ModelEvent[] {
    this.#block = block;
    this.#gathered = "";
    if (block.type === "tool_use") return [this.#preview("")];
    const text = stringOf(block.type === "text" ? block.text : block.thinking);
    return text ? [{ type: block.type === "text" ? "text" : "reasoning", text }] : [];
  }

  #extend({ type, text, thinking, signature, partial_json }: JsonObject): ModelEvent[] {
    if (type === "text_delta") return [{ type: "text", text: stringOf(text) ?? "" }];
    if (type === "thinking_delta") return [{ type: "reasoning", text: stringOf(thinking) ?? "" }];
    const piece = stringOf(signature ?? partial_json) ?? "";
    this.gatheredBytes += weigh(piece);
    this.#gathered += piece;
    return piece && this.#block.type === "tool_use" ? [this.#preview(piece)] : [];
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

  #preview(text: string): ModelEvent {
    return { type: "tool-delta", id: `${this.#block.id}`, name: `${this.#block.name}`, text };
  }
}
