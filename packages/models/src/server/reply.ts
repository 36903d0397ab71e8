import {
  budget,
  type Context,
  type JsonObject,
  type ModelEnding,
  type ModelEvent,
  ProtoError,
  renderPart,
  type ToolCallPart,
  type Usage,
} from "@proto/core";
import { argumentsOf } from "../content.js";
import type { State } from "../seal.js";

/**
 * A stretch of a reply. A call's `text` is its arguments as the model wrote them. It has `arguments`
 * once that is whole, if it is a JSON object.
 */
export type Block =
  | { type: "text"; text: string }
  | { type: "reasoning"; text: string; state?: State }
  | { type: "tool-call"; text: string; id: string; name: string; arguments?: JsonObject };

/** Writes one reply in a caller's format. What a method gives is the text of server-sent events. */
export interface ReplyWriter {
  start(): string;
  open(block: Block, index: number): string;
  delta(block: Block, index: number, text: string): string;
  close(block: Block, index: number): string;
  finish(reply: WholeReply): string;
  /** A frame from a backend of this format, in place of all the above, and what follows the last. */
  relay(frame: { event?: string; body: JsonObject }): string;
  afterRelay?: string;
  /** Is given each call that the relayed frames have brought, after the last of its frames. */
  relayedCall?(call: ToolCallPart): void;
  /** Ends a stream that has failed, however far it had got. */
  fail(error: ProtoError): string;
  /** An event that says nothing, for clients that do not count a comment as a sign of life. */
  keepAlive?(): string;
  /** The body of a reply that is not streamed. */
  whole(reply: WholeReply): JsonObject;
}

export interface WholeReply {
  blocks: Block[];
  usage: Usage;
  ending: ModelEnding;
}

/** For a format that has only objects as arguments. Leaving them out would make it another call. */
export function wholeArguments(call: Extract<Block, { type: "tool-call" }>): JsonObject {
  if (call.arguments) return call.arguments;
  throw unreadableCall(call.name);
}

export function unreadableCall(name: string): ProtoError {
  const message = `The model called the tool "${name}" with arguments that are not a JSON object. If it ran out of tokens, allow it more.`;
  return new ProtoError("backend_failed", message, { dispatched: true });
}

/** Gathers a model's events into blocks, one open at a time. Streamed or not, a reply is these blocks. */
export class Reply {
  readonly #writer?: ReplyWriter;
  readonly #warn?: Context["warn"];
  readonly #blocks: Block[] = [];
  #open?: Block;
  #usage: Usage = { inputTokens: 0, outputTokens: 0 };
  #ending?: ModelEnding;
  #size = 0;

  /** Without a writer, `add` gives nothing. */
  constructor(writer?: ReplyWriter, warn?: Context["warn"]) {
    this.#writer = writer;
    this.#warn = warn;
  }

  /** How much text it holds. */
  get size(): number {
    return this.#size;
  }

  get whole(): WholeReply {
    if (!this.#ending)
      throw new ProtoError("backend_failed", "The model stopped before finishing its reply.");
    return { blocks: this.#blocks, usage: this.#usage, ending: this.#ending };
  }

  add(event: ModelEvent): string {
    const open = this.#open;
    switch (event.type) {
      case "text":
        if (!event.text) return "";
        return (
          (open?.type === "text" ? "" : this.#begin({ type: "text", text: "" })) +
          this.#extend(event.text)
        );
      case "reasoning": {
        if (!event.text && !event.state) return "";
        const begun =
          open?.type === "reasoning" ? "" : this.#begin({ type: "reasoning", text: "" });
        const written = begun + this.#extend(event.text);
        return event.state ? written + this.#end({ state: event.state }) : written;
      }
      case "file": {
        this.#warn?.({ feature: "files", message: "A file in the reply was reduced to its name." });
        const gap = open?.type === "text" ? "\n\n" : "";
        return this.add({ type: "text", text: `${gap}${renderPart(event)}\n\n` });
      }
      case "tool-delta":
        return this.#beginCall(event) + this.#extend(event.text);
      case "tool-call": {
        const begun = this.#beginCall(event);
        const rest = this.#open?.text.trim() ? "" : this.#extend(argumentsOf(event));
        const isRead = event.unparsed === undefined;
        return begun + rest + this.#end(isRead ? { arguments: event.arguments } : undefined);
      }
      case "usage":
        this.#usage = event;
        return "";
      case "end":
        this.#ending = event;
        return this.#end();
      default:
        return "";
    }
  }

  #beginCall({ id, name }: { id: string; name: string }): string {
    const isOpen = this.#open?.type === "tool-call" && this.#open.id === id;
    return isOpen ? "" : this.#begin({ type: "tool-call", id, name, text: "" });
  }

  #begin(block: Block): string {
    const ended = this.#end();
    this.#open = block;
    const index = this.#blocks.push(block) - 1;
    return ended + (this.#writer?.open(block, index) ?? "");
  }

  #extend(text: string): string {
    if (!text || !this.#open) return "";
    this.#size += text.length;
    budget().checkSize(this.#size, "The model's reply");
    this.#open.text += text;
    return this.#writer?.delta(this.#open, this.#blocks.length - 1, text) ?? "";
  }

  #end(fields?: { state: State } | { arguments: JsonObject }): string {
    const block = this.#open;
    this.#open = undefined;
    if (!block) return "";
    Object.assign(block, fields);
    return this.#writer?.close(block, this.#blocks.length - 1) ?? "";
  }
}
