import type { JsonObject, ProtoError } from "@proto/core";
import {
  type Block,
  namedFrame,
  newId,
  objectOf,
  type ReplyWriter,
  seal,
  type WholeReply,
} from "@proto/models";
import { toError } from "../errors.js";
import { toStop, toUsage } from "../wire.js";

const deltas = {
  text: (text: string) => ({ type: "text_delta", text }),
  reasoning: (thinking: string) => ({ type: "thinking_delta", thinking }),
  "tool-call": (partial_json: string) => ({ type: "input_json_delta", partial_json }),
};

export class MessagesWriter implements ReplyWriter {
  readonly #id = newId("msg_");
  readonly #model: string;

  constructor(model: string) {
    this.#model = model;
  }

  start(): string {
    const usage = { input_tokens: 0, output_tokens: 0 };
    const message = this.#message([], { stop_reason: null, stop_sequence: null, usage });
    return namedFrame({ type: "message_start", message });
  }

  open(block: Block, index: number): string {
    const empty = block.type === "reasoning" ? { signature: "" } : {};
    return namedFrame({
      type: "content_block_start",
      index,
      content_block: { ...toBlock(block), ...empty },
    });
  }

  delta({ type }: Block, index: number, text: string): string {
    return namedFrame({ type: "content_block_delta", index, delta: deltas[type](text) });
  }

  close(block: Block, index: number): string {
    const stop = namedFrame({ type: "content_block_stop", index });
    if (block.type !== "reasoning") return stop;
    const delta = { type: "signature_delta", signature: toBlock(block).signature };
    return namedFrame({ type: "content_block_delta", index, delta }) + stop;
  }

  /** Other APIs count the input only at the end, and this frame may carry that too. */
  finish({ ending, usage }: WholeReply): string {
    return (
      namedFrame({ type: "message_delta", delta: toStop(ending), usage: toUsage(usage) }) +
      namedFrame({ type: "message_stop" })
    );
  }

  relay({ event, body }: { event?: string; body: JsonObject }): string {
    if (body.type !== "message_start") return namedFrame(body, event);
    return namedFrame(
      { ...body, message: { ...objectOf(body.message), model: this.#model } },
      event,
    );
  }

  fail(error: ProtoError): string {
    return namedFrame(toError(error).body);
  }

  keepAlive(): string {
    return namedFrame({ type: "ping" });
  }

  whole({ blocks, ending, usage }: WholeReply): JsonObject {
    return this.#message(blocks.map(toBlock), { ...toStop(ending), usage: toUsage(usage) });
  }

  #message(content: JsonObject[], rest: JsonObject): JsonObject {
    return {
      id: this.#id,
      type: "message",
      role: "assistant",
      model: this.#model,
      content,
      ...rest,
    };
  }
}

function toBlock(block: Block): JsonObject {
  if (block.type === "text") return { type: "text", text: block.text };
  if (block.type === "tool-call")
    return { type: "tool_use", id: block.id, name: block.name, input: block.arguments ?? {} };
  // Thinking without state is marked as nobody's, since a model would refuse it as unsigned.
  return {
    type: "thinking",
    thinking: block.text,
    signature: seal(block.state ?? { format: "", issuer: "" }),
  };
}
