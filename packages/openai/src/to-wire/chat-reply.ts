import { type JsonObject, type ModelEnding, type ProtoError, stringifyJson } from "@proto/core";
import type { Block, ReplyWriter, WholeReply } from "@proto/models";
import { newId, seal } from "@proto/models/internal";
import { toError } from "../errors.js";
import { chatUsage } from "../wire.js";
import { customInput, toUsage } from "./common.js";

type Call = Block & { type: "tool-call" };

const frame = (body: JsonObject) => `data: ${stringifyJson(body)}\n\n`;

export class ChatWriter implements ReplyWriter {
  readonly afterRelay = "data: [DONE]\n\n";
  readonly #head: { id: string; created: number; model: string };
  readonly #customs: ReadonlySet<string>;
  readonly #withUsage: boolean;
  /** Every chunk up to its delta. */
  #prefix = "";
  #calls = 0;

  constructor(model: string, customs: ReadonlySet<string> = new Set(), withUsage = false) {
    this.#head = { id: newId("chatcmpl-"), created: Math.floor(Date.now() / 1000), model };
    this.#customs = customs;
    this.#withUsage = withUsage;
  }

  start(): string {
    const head = stringifyJson({ ...this.#head, object: "chat.completion.chunk" });
    this.#prefix = `data: ${head.slice(0, -1)},"choices":[{"index":0,"delta":`;
    return this.#chunk({ role: "assistant", content: "" });
  }

  open(block: Block): string {
    return this.#isStreamed(block)
      ? this.#chunk({ tool_calls: [{ index: this.#calls, ...this.#toCall(block) }] })
      : "";
  }

  delta(block: Block, _index: number, text: string): string {
    if (block.type === "text") return this.#chunk({ content: text });
    if (block.type === "reasoning") return this.#chunk({ reasoning_content: text });
    return this.#isStreamed(block)
      ? this.#chunk({ tool_calls: [{ index: this.#calls, function: { arguments: text } }] })
      : "";
  }

  close(block: Block): string {
    if (block.type !== "tool-call") return "";
    const index = this.#calls++;
    return this.#customs.has(block.name)
      ? this.#chunk({ tool_calls: [{ index, ...this.#toCall(block) }] })
      : "";
  }

  /** The SDK keeps the last value of a field that it does not know, so the details come once, whole. */
  finish({ blocks, ending, usage }: WholeReply): string {
    const reasoning_details = reasoningDetails(blocks);
    const counts = {
      ...this.#head,
      object: "chat.completion.chunk",
      choices: [],
      usage: toUsage(usage, chatUsage),
    };
    return [
      reasoning_details ? this.#chunk({ reasoning_details }) : "",
      this.#chunk({}, finishReason(ending)),
      this.#withUsage ? frame(counts) : "",
      this.afterRelay,
    ].join("");
  }

  relay({ body }: { body: JsonObject }): string {
    return frame(body.model ? { ...body, model: this.#head.model } : body);
  }

  fail(error: ProtoError): string {
    return frame(toError(error).body);
  }

  whole({ blocks, ending, usage }: WholeReply): JsonObject {
    const textOf = (type: Block["type"]) =>
      blocks.map((block) => (block.type === type ? block.text : "")).join("");
    const calls = blocks
      .filter((block) => block.type === "tool-call")
      .map((call) => this.#toCall(call));
    const message = {
      role: "assistant",
      content: textOf("text") || (calls.length > 0 ? null : ""),
      refusal: null,
      reasoning_content: textOf("reasoning") || undefined,
      reasoning_details: reasoningDetails(blocks),
      tool_calls: calls.length > 0 ? calls : undefined,
    };
    const choices = [{ index: 0, message, logprobs: null, finish_reason: finishReason(ending) }];
    return { ...this.#head, object: "chat.completion", choices, usage: toUsage(usage, chatUsage) };
  }

  /** Free text has to be taken out of its whole call. */
  #isStreamed(block: Block): block is Call {
    return block.type === "tool-call" && !this.#customs.has(block.name);
  }

  #toCall(call: Call): JsonObject {
    const { id, name, text } = call;
    return this.#customs.has(name)
      ? { id, type: "custom", custom: { name, input: customInput(call) } }
      : { id, type: "function", function: { name, arguments: text } };
  }

  #chunk(delta: JsonObject, finish: string | null = null): string {
    return `${this.#prefix}${stringifyJson(delta)},"finish_reason":${JSON.stringify(finish)}}]}\n\n`;
  }
}

function reasoningDetails(blocks: Block[]): JsonObject[] | undefined {
  const details = blocks
    .filter((block) => block.type === "reasoning")
    .filter(({ state }) => state)
    .map(({ text, state }, index) => ({
      type: "reasoning.text",
      index,
      text,
      signature: seal(state),
    }));
  return details.length > 0 ? details : undefined;
}

export function finishReason({ reason, detail }: ModelEnding): string {
  return {
    stop: "stop",
    "tool-calls": "tool_calls",
    length: "length",
    refusal: "content_filter",
    other: detail ?? "stop",
  }[reason];
}
