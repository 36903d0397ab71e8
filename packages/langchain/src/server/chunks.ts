import type { AIMessageChunkFields } from "@langchain/core/messages";
import {
  type Context,
  type ModelEnding,
  type ModelEvent,
  ProtoError,
  stringifyJson,
} from "@proto/core";
import { toContent, toPlain, toReasoningBlock } from "../from-wire.js";

const finishReasons = {
  stop: "stop",
  "tool-calls": "tool_calls",
  length: "length",
  refusal: "content_filter",
  other: "other",
} satisfies Record<ModelEnding["reason"], string>;

/** A model's reply as chunks. LangChain joins those of their blocks that have the same `index`. */
export async function* toChunks(
  events: AsyncIterable<ModelEvent>,
  warn: Context["warn"],
): AsyncGenerator<AIMessageChunkFields> {
  let index = -1;
  let open: string | undefined;
  let hasBlocks = false;
  let usage: AIMessageChunkFields["usage_metadata"];
  const indexFor = (type: string) => {
    if (open !== type) index++;
    open = type;
    return index;
  };

  for await (const event of events) {
    if (event.type === "text") {
      const block = { type: "text", text: event.text, index: indexFor("text") };
      yield { content: hasBlocks ? [block] : event.text };
    } else if (event.type === "reasoning") {
      hasBlocks = true;
      // LangChain's stream of events keeps a field of ours only from a block's first chunk.
      if (event.state) open = undefined;
      yield { content: [{ ...toReasoningBlock(event), index: indexFor("reasoning") }] };
      if (event.state) open = undefined;
    } else if (event.type === "file") {
      hasBlocks = true;
      open = undefined;
      yield { content: toContent([event]) };
    } else if (event.type === "tool-call") {
      // LangChain completes JSON that is cut off, and would run the call. So a call goes whole, and
      // a broken one behind a mark that makes it one of the `invalid_tool_calls`. What had to be
      // changed travels beside it, for when the reply comes back to us.
      const { id, name, unparsed } = event;
      const exact = unparsed ?? stringifyJson(event.arguments);
      const args =
        unparsed === undefined ? stringifyJson(toPlain(event.arguments, warn)) : `!${exact}`;
      const chunk = { type: "tool_call_chunk" as const, id, name, args, index: ++index };
      open = undefined;
      yield {
        content: "",
        tool_call_chunks: [args === exact ? chunk : Object.assign(chunk, { exact })],
      };
    } else if (event.type === "usage") {
      // Chunks' figures are added up, so they are given once.
      usage = {
        input_tokens: event.inputTokens,
        output_tokens: event.outputTokens,
        total_tokens: event.inputTokens + event.outputTokens,
        input_token_details: {
          cache_read: event.cacheReadTokens,
          cache_creation: event.cacheWriteTokens,
        },
        output_token_details: { reasoning: event.reasoningTokens },
      };
    } else if (event.type === "end") {
      const response_metadata = { finish_reason: finishReasons[event.reason] };
      yield { content: "", usage_metadata: usage, response_metadata };
      return;
    }
  }
  throw new ProtoError("backend_failed", "The model stopped before finishing its reply.");
}
